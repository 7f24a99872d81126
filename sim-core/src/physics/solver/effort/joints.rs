//! Foresees how far each joint would give way in the base batch, and how fast it swings.

use bytemuck::{Pod, Zeroable};

use super::load::{BodyLoad, JOINTED_MASS_RATIO};
use super::{STIFF_LOAD_RATIO, compliance};
use crate::lanes::Lanes;
use crate::memory::Arena;
use crate::physics::constants::{JOINT_SAG, MAX_SUB_STEPS, STANDARD_GRAVITY, SUB_STEPS};
use crate::physics::joints::{JointKind, Record};
use crate::physics::solver::body_view::BodyView;
use crate::physics::solver::demand::{Demand, sustain, warm_start_share};
use crate::physics::solver::entry::Entry;
use crate::threads::team::ThreadTeam;

const JOINTS_PER_CHUNK: usize = 256;

/// The stretch that is let be, as a share of the shorter link, and the bend.
const STRETCH_SHARE: f32 = 0.007;
const BEND_RADIANS: f32 = 0.01;
/// A limb that is wedged against its limits may give more.
const LIMB_BEND_RADIANS: f32 = 0.05;
/// The most that a link should swing in a sub-step. Its joints' error grows with the cube of this.
const SWING_RADIANS: f32 = 0.25;

/// What the plan needs of one joint, so that it does not read the record again.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Strain {
    /// What its own motion needs, whatever solves it.
    sub_steps: f32,
    /// For each body, the joint's force times its arm.
    pub tensions: [f32; 2],
    demand: Demand,
    padding: [u8; 3],
}

impl Strain {
    /// As a count, times a `margin`.
    pub fn sub_steps(&self, margin: f32) -> u32 {
        ((margin * self.sub_steps) as u32 + 1).next_power_of_two().clamp(SUB_STEPS as u32, MAX_SUB_STEPS)
    }
}

/// Gives each of the entries its demand, and brings the sustained loads up to date. Returns a strain for each record, which is
/// stale unless that has an entry.
pub fn judge<'a>(
    view: &BodyView<'_>,
    loads: &[BodyLoad],
    (entries, records): (&mut [Entry], &mut [Record]),
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> &'a [Strain] {
    let strains = scratch.scratch::<Strain>(if entries.is_empty() { 0 } else { records.len() });
    let count = strains.len();
    team.for_runs((records, &mut *strains), count, JOINTS_PER_CHUNK, |_, _, (records, strains)| {
        for (record, strain) in records.iter_mut().zip(strains) {
            let rows = record.bodies.map(|slot| view.bodies.row(slot));
            let [a, b] = rows.map(|row| &loads[if row < view.awake { row } else { loads.len() - 1 }]);
            if rows.into_iter().any(|row| row < view.awake && view.bodies.is_dynamic(row)) {
                *strain = look_at(view, rows, [a, b], record);
            }
        }
    });
    entries.iter_mut().for_each(|entry| entry.demand = strains[entry.constraint as usize].demand);
    strains
}

#[cfg_attr(not(unoptimised), inline(always))]
fn look_at(view: &BodyView<'_>, rows: [usize; 2], [a, b]: [&BodyLoad; 2], record: &mut Record) -> Strain {
    let (seconds, compliance) = (view.tick_seconds / SUB_STEPS as f32, compliance(JOINT_SAG, view.tick_seconds));
    let arms = [record.anchors[0] - view.extra(rows[0]).centre, record.anchors[1] - view.extra(rows[1]).centre];
    let lengths = [arms[0].length(), arms[1].length()];
    // The length of the shorter of its dynamic bodies, as far as its anchor.
    let link_of = |load: &BodyLoad, arm: f32| {
        if load.inverse_mass > 0.0 { 2.0 * Lanes::max(arm, load.half_length) } else { f32::MAX }
    };
    let rod = if record.kind() == JointKind::Distance { record.position } else { 0.0 };
    let link = Lanes::max(Lanes::min(link_of(a, lengths[0]), link_of(b, lengths[1])), rod);

    // By its last error, and by how fast its links swing.
    let mut sub_steps = Lanes::sqrt(record.scaled_error / (STRETCH_SHARE * link));
    for (side, load) in [a, b].into_iter().enumerate() {
        let turn = load.spin * (view.tick_seconds / SWING_RADIANS);
        if turn.length_squared() > 1.0 {
            let swing = turn.cross(view.bodies.axes(rows[side]).turn(arms[side])).length();
            sub_steps = Lanes::max(sub_steps, swing / Lanes::max(lengths[side], 0.5 * link));
        }
    }

    let (light, heavy) = (Lanes::max(a.inverse_mass, b.inverse_mass), Lanes::min(a.inverse_mass, b.inverse_mass));
    // What hangs from the world takes few blows, and bears all of its own weight.
    let (weight, is_anchored) = (STANDARD_GRAVITY / light, a.is_anchored() | b.is_anchored());
    let floors = if is_anchored { [f32::MAX; 2] } else { [weight, weight * link] };
    record.sustained_load =
        [0, 1].map(|part| sustain(record.sustained_load[part], record.load[part], floors[part], false));
    let [force, torque] = record.sustained_load;
    let share = warm_start_share(record.force_impulse() / seconds, Lanes::max(force, weight));
    if share < 1.0 {
        record.scale_impulses(share);
    }
    let tensions = lengths.map(|arm| arm * Lanes::max(record.load[0], force));

    let is_unequal = light * Lanes::max(a.assembly_mass, b.assembly_mass) >= JOINTED_MASS_RATIO;
    let force = Lanes::max(force, if is_unequal || is_anchored { Lanes::max(a.weight, b.weight) } else { 0.0 });
    let stretch = force * (light + heavy) * compliance / (STRETCH_SHARE * link);
    let per_bend =
        if !is_anchored && !is_unequal && record.is_limb() { 1.0 / LIMB_BEND_RADIANS } else { 1.0 / BEND_RADIANS };
    let by_load =
        Lanes::max(stretch, torque * (a.inverse_bending_inertia + b.inverse_bending_inertia) * compliance * per_bend);

    let is_violent = sub_steps > SUB_STEPS as f32;
    // A slack chain that snaps taut is torn by about as far as its links move in a sub-step.
    let may_snap = || Lanes::max(a.velocity.length(), b.velocity.length()) * seconds > STRETCH_SHARE * link;
    let is_chain = heavy > 0.0 && is_anchored && (by_load > 0.5 || is_violent || may_snap());
    let is_burdened = force * light > JOINTED_MASS_RATIO * STANDARD_GRAVITY || heavy > 0.0 && is_unequal;
    let is_stiff = by_load > STIFF_LOAD_RATIO || is_chain || is_burdened;
    let demand = Demand::of_excess(by_load).with(Demand::STIFF, is_stiff).with(Demand::PASSING, is_violent);
    let demand = if is_anchored || is_unequal { demand } else { demand.of_limb() };
    Strain { sub_steps: Lanes::min(sub_steps, MAX_SUB_STEPS as f32), tensions, demand, padding: [0; 3] }
}
