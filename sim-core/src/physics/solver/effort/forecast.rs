//! Foresees how far each constraint would give way in the base batch, from its load and its bodies.
//!
//! A soft constraint sags by its load times its bodies' inverse masses times the square of the sub-step. That is known
//! before it happens, and is still known while a hard island is being kept from it.

use glam::Vec3;

use super::load::{self, BodyLoad, JOINTED_MASS_RATIO};
use crate::lanes::Lanes;
use crate::memory::Arena;
use crate::physics::constants::{
    CONTACT_SAG, JOINT_SAG, MAX_SUB_STEPS, PLASTIC_RESTITUTION, STANDARD_GRAVITY, SUB_STEPS,
};
use crate::physics::contacts::{Link, Manifold, OVERFLOW, link_marks};
use crate::physics::joints::JointKind;
use crate::physics::joints::Record;
use crate::physics::shapes::PackedShape;
use crate::physics::solver::body_view::BodyView;
use crate::physics::solver::demand::{Demand, sustain, warm_start_share};
use crate::physics::solver::riders::Rider;
use crate::physics::space::Adjacency;

/// The overlap that is let be, as a share of the thinner body.
const OVERLAP_SHARE: f32 = 0.012;
/// The stretch that is let be, as a share of the shorter link, and the bend.
const STRETCH_SHARE: f32 = 0.007;
const BEND_RADIANS: f32 = 0.01;
/// A limb that is wedged against its limits may give more.
const LIMB_BEND_RADIANS: f32 = 0.05;
/// The most that a link should swing in a sub-step. Its joints' error grows with the cube of this.
const SWING_RADIANS: f32 = 0.25;
/// A body that bears this many times its own weight makes the iteration slow, and not only soft.
const STIFF_LOAD_RATIO: f32 = 4.0;
/// A body that is struck by one this much heavier, and is held from behind, throws it back like a spring. A limb, which
/// gives way, counts from [`JOINTED_MASS_RATIO`]...
const UNEQUAL_MASS_RATIO: f32 = 4.5;
/// ...by enough to see, from this speed.
const UNEQUAL_METRES_PER_SECOND: f32 = 0.5;
/// Even equal masses are thrown back a little, from this speed.
const PASSING_METRES_PER_SECOND: f32 = 1.5;
/// A hard island stays so until its loads have fallen by this factor. It would twitch if it went back and forth.
const KEEPING_MARGIN: f32 = 1.6;
/// A spring would throw out a body that has sunk by this share of the thinner one.
const SUNK_SHARE: f32 = 0.1;
/// A column of soft contacts buckles once its foot's strain times the square of its layers is about 2.
const BUCKLING_NUMBER: f32 = 0.4;

pub struct Demands<'a> {
    view: &'a BodyView<'a>,
    joints: &'a Adjacency<'a>,
    /// By awake row.
    body_loads: &'a [BodyLoad],
    /// The length of a base sub-step.
    seconds: f32,
}

impl<'a> Demands<'a> {
    pub fn new(
        view: &'a BodyView<'a>,
        joints: &[Record],
        graph: &'a Adjacency<'a>,
        riders: &[Rider],
        scratch: &'a Arena<'_>,
    ) -> Self {
        let body_loads = load::list(view, joints, riders, scratch);
        Self { view, joints: graph, body_loads, seconds: view.tick_seconds / SUB_STEPS as f32 }
    }

    #[inline(always)]
    fn body_load(&self, row: usize) -> BodyLoad {
        *self.body_loads.get(row).unwrap_or(&BodyLoad::IMMOVABLE)
    }

    /// Most contacts need nothing even at the worst that their bodies could do, and are not looked at further.
    #[inline(always)]
    pub fn of_contact(&self, rows: [usize; 2], link: &Link, manifold: &Manifold) -> Demand {
        if link.colour == OVERFLOW {
            return self.look_at_overflow(rows, link, manifold);
        }
        let [a, b] = [self.body_load(rows[0]), self.body_load(rows[1])];
        let (load, light) = (
            Lanes::max(link.sustained_load, Lanes::max(a.weight, b.weight)),
            Lanes::max(a.inverse_mass, b.inverse_mass),
        );
        let sag = load * (a.inverse_mass + b.inverse_mass) * self.compliance(CONTACT_SAG);
        let (layers, thickness) = (load * light * (1.0 / STANDARD_GRAVITY), Lanes::min(a.thickness, b.thickness));
        let is_shared =
            (a.inverse_mass * b.inverse_mass > 0.0) | (light * Lanes::max(a.assembly_mass, b.assembly_mass) > 1.01);
        let is_easy = (sag <= OVERLAP_SHARE * thickness)
            & (layers * layers * sag <= BUCKLING_NUMBER * thickness)
            & (light * Lanes::max(a.assembly_mass, b.assembly_mass) < UNEQUAL_MASS_RATIO)
            & ((a.velocity.distance_squared(b.velocity) < PASSING_METRES_PER_SECOND * PASSING_METRES_PER_SECOND)
                | !is_shared);
        let is_known = link.marks & link_marks::PROMOTED == 0
            && (link.marks & link_marks::NEW == 0
                || !is_shared
                || manifold.least_separation() > -SUNK_SHARE * thickness);
        if is_easy & is_known { Demand::NONE } else { self.look_at_contact(rows, [a, b], link, manifold) }
    }

    /// One of its bodies may have no other contact, and so no load listed.
    #[cold]
    fn look_at_overflow(&self, rows: [usize; 2], link: &Link, manifold: &Manifold) -> Demand {
        let is_listed = |row: usize| row >= self.view.awake || self.view.bodies.colours[row] != 0;
        let load_of = |row| {
            if is_listed(row) { self.body_load(row) } else { BodyLoad::of(self.view, row, self.view.gravity.length()) }
        };
        self.look_at_contact(rows, rows.map(load_of), link, manifold)
    }

    #[inline(never)]
    fn look_at_contact(&self, rows: [usize; 2], body_loads: [BodyLoad; 2], link: &Link, manifold: &Manifold) -> Demand {
        let normal = Vec3::from(manifold.normal_and_friction().0);
        let side = usize::from(body_loads[1].inverse_mass > body_loads[0].inverse_mass);
        let (light, other, bodies) = (body_loads[side], body_loads[1 - side], self.view.bodies);
        let (mut load, mut mass) = (Lanes::max(link.sustained_load, light.weight), light.assembly_mass);
        // A light body that nothing holds from behind just gives way.
        let is_held = |row: usize| bodies.colours[row].count_ones() > 1 || self.joints.degree(bodies.slot[row]) > 0;
        let (is_held, is_either_held) = (is_held(rows[side]), rows.into_iter().any(is_held));
        if is_held && other.inverse_mass > 0.0 {
            let pull = self.view.gravity * other.assembly_mass + Vec3::from_array(bodies.force.get(rows[1 - side]));
            let presses = pull.dot(if side == 0 { -normal } else { normal }) > 0.3 * pull.length();
            (load, mass) =
                (Lanes::max(load, if presses { other.weight } else { 0.0 }), Lanes::max(mass, other.assembly_mass));
        }
        let (thickness, ratio) = (Lanes::min(light.thickness, other.thickness), mass * light.inverse_mass);
        let is_chained = ratio > 1.01 || (is_either_held && other.inverse_mass > 0.0);
        let approach = if is_chained { self.approach(rows, manifold) } else { 0.0 };
        let is_limb =
            self.joints.degree(bodies.slot[rows[side]]) > 0 && light.assembly_mass * light.inverse_mass < 1.01;
        let blow = if ratio >= if is_limb { JOINTED_MASS_RATIO } else { UNEQUAL_MASS_RATIO } { approach } else { 0.0 };
        let dent = blow * self.seconds * Lanes::sqrt(ratio) / thickness;
        let strain = load * (light.inverse_mass + other.inverse_mass) * self.compliance(CONTACT_SAG) / thickness;
        let (layers, excess) = (load * light.inverse_mass / STANDARD_GRAVITY, (strain + dent) / OVERLAP_SHARE);
        let keeping = if link.marks & link_marks::PROMOTED == 0 { 1.0 } else { KEEPING_MARGIN };
        let demand = Demand::of_excess(if excess > 1.0 { excess } else { excess * keeping });
        let is_sunk = is_chained && manifold.least_separation() < -SUNK_SHARE * thickness;
        let demand = demand
            .with(Demand::STIFF, demand != Demand::NONE && layers * keeping > STIFF_LOAD_RATIO)
            .with(Demand::TALL, layers * layers * strain * (keeping * keeping * keeping) > BUCKLING_NUMBER)
            .with(Demand::IMPACT, blow > UNEQUAL_METRES_PER_SECOND || dent > OVERLAP_SHARE)
            // Only the iterated contacts pass a bounce on.
            .with(
                Demand::PASSING,
                approach > PASSING_METRES_PER_SECOND && manifold.restitution() <= PLASTIC_RESTITUTION || is_sunk,
            );
        if is_limb { demand.of_limb() } else { demand }
    }

    /// The greatest closing speed of the points that will touch in this tick.
    fn approach(&self, rows: [usize; 2], manifold: &Manifold) -> f32 {
        let (bodies, manifold) = (self.view.bodies, manifold.unpack());
        let (normal, [a, b], mut most) = (Vec3::from(manifold.normal), rows.map(|row| bodies.spin_of(row)), 0.0);
        let of_origins =
            (bodies.velocity_of(rows[0]) - bodies.velocity_of(rows[1]) - b.cross(manifold.offset.into())).dot(normal);
        let by_turning = normal.cross(a - b);
        for point in 0..4 {
            let speed = of_origins + by_turning.dot(manifold.anchor[point].into());
            let will_touch = manifold.separation[point] < 2.0 * speed * self.view.tick_seconds;
            most = Lanes::max(most, if will_touch { speed } else { 0.0 });
        }
        most
    }

    /// Also brings its sustained load up to date.
    pub fn of_joint(&self, rows: [usize; 2], record: &mut Record) -> Demand {
        let ([a, b], link) = (rows.map(|row| self.body_load(row)), link_metres(self.view, rows, record));
        let (light, heavy) = (Lanes::max(a.inverse_mass, b.inverse_mass), Lanes::min(a.inverse_mass, b.inverse_mass));
        // What hangs from the world takes few blows, and bears all of its own weight.
        let (weight, is_anchored) = (STANDARD_GRAVITY / light, (a.is_anchored | b.is_anchored) != 0);
        let floors = if is_anchored { [f32::MAX; 2] } else { [weight, weight * link] };
        record.sustained_load =
            [0, 1].map(|part| sustain(record.sustained_load[part], record.load[part], floors[part], false));
        let [force, torque] = record.sustained_load;
        record.scale_impulses(warm_start_share(record.force_impulse() / self.seconds, Lanes::max(force, weight)));

        let is_unequal = light * Lanes::max(a.assembly_mass, b.assembly_mass) >= JOINTED_MASS_RATIO;
        let force = Lanes::max(force, if is_unequal || is_anchored { Lanes::max(a.weight, b.weight) } else { 0.0 });
        let stretch = force * (light + heavy) * self.compliance(JOINT_SAG) / (STRETCH_SHARE * link);
        let inverse_inertia_trace: f32 = rows.into_iter().map(|row| self.view.inverse_bending_inertia(row)).sum();
        let bend = if record.is_limb() && !is_anchored && !is_unequal { LIMB_BEND_RADIANS } else { BEND_RADIANS };
        let by_load = Lanes::max(stretch, torque * inverse_inertia_trace * self.compliance(JOINT_SAG) / bend);
        let is_violent = joint_sub_steps(self.view, rows, record, link) > SUB_STEPS as f32;
        // A slack chain that snaps taut is torn by about as far as its links move in a sub-step.
        let may_snap = Lanes::max(a.velocity.length(), b.velocity.length()) * self.seconds > STRETCH_SHARE * link;
        let is_chain = heavy > 0.0 && is_anchored && (by_load > 0.5 || is_violent || may_snap);
        let is_burdened = force * light > JOINTED_MASS_RATIO * STANDARD_GRAVITY || heavy > 0.0 && is_unequal;
        let is_stiff = by_load > STIFF_LOAD_RATIO || is_chain || is_burdened;
        let demand = Demand::of_excess(by_load).with(Demand::STIFF, is_stiff).with(Demand::PASSING, is_violent);
        if is_anchored || is_unequal { demand } else { demand.of_limb() }
    }

    #[inline(always)]
    fn compliance(&self, sag: f32) -> f32 {
        sag * self.seconds * self.seconds
    }
}

/// The length of the shorter of a joint's dynamic bodies, as far as its anchor.
#[inline(always)]
fn link_metres(view: &BodyView<'_>, rows: [usize; 2], record: &Record) -> f32 {
    let mut shortest = f32::MAX;
    for (row, anchor) in rows.into_iter().zip(record.anchors) {
        let (PackedShape { half, radius, .. }, arm) = (view.shape(row), anchor - view.extra(row).centre);
        let length = 2.0 * Lanes::max(arm.length(), Lanes::max(Lanes::max(half.x, half.y), half.z) + radius);
        shortest = Lanes::min(shortest, if view.inverse_mass(row) > 0.0 { length } else { f32::MAX });
    }
    let rod = if record.kind() == JointKind::Distance { record.position } else { 0.0 };
    Lanes::max(shortest, rod)
}

/// The sub-steps that a joint's own motion needs, whatever solves it: by how fast its links swing, and by its last error.
fn joint_sub_steps(view: &BodyView<'_>, rows: [usize; 2], record: &Record, link: f32) -> f32 {
    let mut most = Lanes::sqrt(record.scaled_error / (STRETCH_SHARE * link));
    for (row, anchor) in rows.into_iter().zip(record.anchors) {
        let turn = Vec3::from_array(view.bodies.spin.get(row)) * (view.tick_seconds / SWING_RADIANS);
        if turn.length_squared() > 1.0 {
            let arm = view.bodies.pose(row).turn(anchor - view.extra(row).centre);
            most = Lanes::max(most, turn.cross(arm).length() / Lanes::max(arm.length(), 0.5 * link));
        }
    }
    Lanes::min(most, MAX_SUB_STEPS as f32)
}

/// The same as a count, times a `margin`.
pub fn motion_sub_steps(view: &BodyView<'_>, record: &Record, margin: f32) -> u32 {
    let rows = record.bodies.map(|slot| view.bodies.row(slot));
    let wanted = margin * joint_sub_steps(view, rows, record, link_metres(view, rows, record));
    (wanted as u32 + 1).next_power_of_two().clamp(SUB_STEPS as u32, MAX_SUB_STEPS)
}
