//! The passes that apply impulses, to one contact in each lane.

use core::f32::consts::TAU;

use super::block::{ContactBlock, Row};
use super::rolling;
use crate::lanes::{BLOCK_LANES, Lanes, Vec3s, prefetch};
use crate::physics::constants::{
    CONTACT_CYCLES_PER_SUB_STEP, CONTACT_DAMPING_RATIO, STATIC_CONTACT_CYCLES_PER_SUB_STEP,
};
use crate::physics::solver::motion::{Twist, Twists};
use crate::physics::solver::shared_bodies::SharedBodies;
use crate::physics::solver::sub_step::Pass;

/// A damped spring as an implicit step sees it (Catto, "Soft Constraints").
#[derive(Clone, Copy)]
struct Spring {
    /// The speed of pushing out, for each metre of overlap.
    rate: f32,
    /// The share of its impulse that the spring lets go in each pass.
    give: f32,
}

pub struct Springs {
    per_second: f32,
    dynamic: Spring,
    fixed: Spring,
}

impl Springs {
    pub fn new(sub_step_seconds: f32) -> Self {
        let per_second = 1.0 / sub_step_seconds;
        let spring = |cycles: f32| {
            let (phase, damping) = (TAU * cycles, 2.0 * CONTACT_DAMPING_RATIO + TAU * cycles);
            Spring { rate: per_second * phase / damping, give: 1.0 / (1.0 + phase * damping) }
        };
        Self {
            per_second,
            dynamic: spring(CONTACT_CYCLES_PER_SUB_STEP),
            fixed: spring(STATIC_CONTACT_CYCLES_PER_SUB_STEP),
        }
    }
}

#[inline(always)]
pub fn apply<L: Lanes>(pass: Pass, springs: &Springs, bodies: &SharedBodies<'_>, mut blocks: &mut [ContactBlock]) {
    while let Some(block) = blocks.split_off_first_mut() {
        // Two ahead, since main memory takes about a block's time to answer. That one has most likely as many points,
        // and to ask it would be a cache miss.
        let ahead = blocks.get(1).map_or(&[][..], |ahead| ahead.bytes_for(block.members.points()));

        // Compiled twice, so that plain bodies pay nothing for the others.
        match block.members.extra {
            0 => apply_to::<L, false>(pass, springs, bodies, block, ahead),
            _ => apply_to::<L, true>(pass, springs, bodies, block, ahead),
        }
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn apply_to<L: Lanes, const EXTRA: bool>(
    pass: Pass,
    springs: &Springs,
    bodies: &SharedBodies<'_>,
    block: &mut ContactBlock,
    ahead: &[u8],
) {
    // A block is not read in order, so the CPU cannot foresee it. Asking for all of it at once would stall.
    let mut ahead = ahead.chunks((ahead.len() / (4 * BLOCK_LANES / L::WIDTH) + 1).next_multiple_of(64));
    for lane in block.members.offsets::<L>() {
        prefetch(ahead.next().unwrap_or_default());
        let mut pair = Pair::<L, EXTRA>::load(bodies, block, lane);
        prefetch(ahead.next().unwrap_or_default());
        match pass {
            Pass::WarmStart => pair.warm_start(block, lane),
            Pass::Push => pair.push(springs, block, lane),
            Pass::Relax => {
                measure::<L>(bodies.displacements, block, lane);
                pair.relax(springs, block, lane);
            }
        }
        if EXTRA && block.members.resists != 0 {
            pair.resist_rolling(pass, bodies, block, lane);
        }
        prefetch(ahead.next().unwrap_or_default());
        if matches!(pass, Pass::Push | Pass::Relax) {
            pair.solve_friction(block, lane);
        }
        prefetch(ahead.next().unwrap_or_default());
        pair.store(bodies, block, lane);
    }
}

#[inline(always)]
pub fn measure_all<L: Lanes>(blocks: &mut [ContactBlock], displacements: &[Twist]) {
    for block in blocks {
        for lane in block.members.offsets::<L>() {
            measure::<L>(displacements, block, lane);
        }
    }
}

/// Updates the separations from how far the bodies have moved, to first order.
#[inline(always)]
pub(super) fn measure<L: Lanes>(displacements: &[Twist], block: &mut ContactBlock, lane: usize) {
    let [a, b] = block.members.twists::<L>(
        lane,
        #[inline(always)]
        |row| displacements[row as usize],
    );
    let parted = (b.linear - a.linear).dot(Vec3s::get(&block.normal, lane));
    for point in &mut block.points[..block.members.points()] {
        let change = parted + point.row.turning(lane, a.angular, b.angular);
        point.separation.set(lane, point.start_separation.get::<L>(lane) + change);
    }
}

/// The two bodies of the contact in each lane.
struct Pair<L: Lanes, const EXTRA: bool> {
    a: Twists<L>,
    b: Twists<L>,
    inverse_masses: [L; 2],
    dynamic: [L::Mask; 2],
    normal: Vec3s<L>,
    /// Of both bodies, along the normal.
    inverse_mass: L,
    /// How fast the centres part along the normal.
    parting: L,
    /// Normal impulse that is in `parting` and the spins, but not yet in the linear velocities.
    pending: L,
}

impl<L: Lanes, const EXTRA: bool> Pair<L, EXTRA> {
    #[inline(always)]
    fn load(bodies: &SharedBodies<'_>, block: &ContactBlock, lane: usize) -> Self {
        let [a, b] = bodies.velocities_of::<L>(&block.members, lane);
        let inverse_masses: [L; 2] = [block.inverse_masses[0].get(lane), block.inverse_masses[1].get(lane)];
        let dynamic = [inverse_masses[0].gt(L::zero()), inverse_masses[1].gt(L::zero())];
        let normal = Vec3s::get(&block.normal, lane);
        let mut inverse_mass = inverse_masses[0] + inverse_masses[1];
        if EXTRA {
            let [a, b] = &block.movements;
            let along_axes = Vec3s::get(a, lane) * inverse_masses[0] + Vec3s::get(b, lane) * inverse_masses[1];
            inverse_mass = normal.dot(along_axes * normal);
        }
        let parting = (b.linear - a.linear).dot(normal);
        Self { a, b, inverse_masses, dynamic, normal, inverse_mass, parting, pending: L::zero() }
    }

    #[inline(always)]
    fn store(mut self, bodies: &SharedBodies<'_>, block: &ContactBlock, lane: usize) {
        self.apply_linear(block, lane, self.normal * self.pending);
        bodies.set_velocities(&block.members, lane, [self.a, self.b]);
    }

    /// The linear effect of an impulse on B, and of its opposite on A.
    #[inline(always)]
    fn apply_linear(&mut self, block: &ContactBlock, lane: usize, impulse: Vec3s<L>) {
        let [mut on_a, mut on_b] = [impulse; 2];
        if EXTRA {
            (on_a, on_b) = (on_a * Vec3s::get(&block.movements[0], lane), on_b * Vec3s::get(&block.movements[1], lane));
        }
        self.a.linear -= on_a * self.inverse_masses[0];
        self.b.linear += on_b * self.inverse_masses[1];
    }

    /// The angular effect of an impulse along a row.
    #[inline(always)]
    fn apply_angular(&mut self, row: &Row, lane: usize, impulse: L) {
        self.a.angular -= Vec3s::get(&row.arms[0], lane) * L::select(self.dynamic[0], impulse, L::zero());
        self.b.angular += Vec3s::get(&row.arms[1], lane) * L::select(self.dynamic[1], impulse, L::zero());
    }

    #[inline(always)]
    fn turning(&self, row: &Row, lane: usize) -> L {
        row.turning(lane, self.a.angular, self.b.angular)
    }

    /// Applies an impulse along the normal at one point.
    #[inline(always)]
    fn apply_normal_impulse(&mut self, row: &Row, lane: usize, impulse: L) {
        self.apply_angular(row, lane, impulse);
        self.parting += impulse * self.inverse_mass;
        self.pending += impulse;
    }

    /// Changes a point's impulse to `wanted`, but never to a pull.
    #[inline(always)]
    fn set_normal_impulse(&mut self, row: &mut Row, lane: usize, wanted: L) {
        let impulse = wanted.max(L::zero());
        self.apply_normal_impulse(row, lane, impulse - row.impulse.get::<L>(lane));
        row.impulse.set(lane, impulse);
    }

    /// Applies impulses along the two tangents.
    #[inline(always)]
    fn apply_friction_impulse(&mut self, block: &ContactBlock, lane: usize, tangents: [Vec3s<L>; 2], impulses: [L; 2]) {
        self.apply_linear(block, lane, tangents[0] * impulses[0] + tangents[1] * impulses[1]);
        self.apply_angular(&block.tangents[0], lane, impulses[0]);
        self.apply_angular(&block.tangents[1], lane, impulses[1]);
    }

    #[inline(always)]
    fn tangent_directions(&self, block: &ContactBlock, lane: usize) -> [Vec3s<L>; 2] {
        let tangent = Vec3s::get(&block.tangent, lane);
        [tangent, self.normal.cross(tangent)]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn warm_start(&mut self, block: &ContactBlock, lane: usize) {
        for point in &block.points[..block.members.points()] {
            self.apply_normal_impulse(&point.row, lane, point.row.impulse.get(lane));
        }
        let impulses = [block.tangents[0].impulse.get(lane), block.tangents[1].impulse.get(lane)];
        self.apply_friction_impulse(block, lane, self.tangent_directions(block, lane), impulses);
        if block.members.has_twist() {
            self.apply_angular(&block.twist, lane, block.twist.impulse.get(lane));
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn push(&mut self, springs: &Springs, block: &mut ContactBlock, lane: usize) {
        let (both, most_push_out) = (self.dynamic[0] & self.dynamic[1], block.push_out.get::<L>(lane));
        let rate = L::select(both, L::splat(springs.dynamic.rate), L::splat(springs.fixed.rate));
        let firmness = L::select(both, L::splat(1.0 - springs.dynamic.give), L::splat(1.0 - springs.fixed.give));
        for point in &mut block.points[..block.members.points()] {
            // A point that is still apart may close its gap in this sub-step, and is then stopped rigidly.
            let separation = point.separation.get::<L>(lane);
            let apart = separation.gt(L::zero());
            let push_out = (separation * rate).max(-most_push_out);
            let bias = L::select(apart, separation * springs.per_second, push_out);
            let firmness = L::select(apart, L::splat(1.0), firmness);
            let speed = self.parting + bias + self.turning(&point.row, lane);
            let wanted = (point.row.impulse.get::<L>(lane) - point.mass.get::<L>(lane) * speed) * firmness;
            self.set_normal_impulse(&mut point.row, lane, wanted);
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn relax(&mut self, springs: &Springs, block: &mut ContactBlock, lane: usize) {
        // Against the order of `push`, so that the first point's head start does not make stacks lean.
        for point in block.points[..block.members.points()].iter_mut().rev() {
            let gap = point.separation.get::<L>(lane).max(L::zero());
            let speed = self.parting + gap * springs.per_second + self.turning(&point.row, lane);
            let before = point.row.impulse.get::<L>(lane);
            let mut wanted = before - point.mass.get::<L>(lane) * speed;
            if block.members.bouncy != 0 {
                // It must still have its speed when it bounces.
                let is_coming =
                    block.restitution.get::<L>(lane).gt(L::zero()) & gap.gt(L::zero()) & before.le(L::zero());
                wanted = L::select(is_coming, L::zero(), wanted);
            }
            self.set_normal_impulse(&mut point.row, lane, wanted);
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn resist_rolling(&mut self, pass: Pass, bodies: &SharedBodies<'_>, block: &mut ContactBlock, lane: usize) {
        let (rows, mut load) = (rolling::Rows::<L>::new(block, lane, bodies.responses), L::zero());
        for point in &block.points[..block.members.points()] {
            load += point.row.impulse.get(lane);
        }
        let impulses = match pass {
            Pass::WarmStart => [block.rolling_impulses[0].get(lane), block.rolling_impulses[1].get(lane)],
            _ => rows.solve(block, lane, load, &self.a, &self.b),
        };
        rows.apply(impulses, &mut self.a, &mut self.b);
    }

    /// Coulomb friction, bounded by the points' total impulse and by its moment about the middle.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn solve_friction(&mut self, block: &mut ContactBlock, lane: usize) {
        let (mut load, mut leverage) = (L::zero(), L::zero());
        for point in &block.points[..block.members.points()] {
            load += point.row.impulse.get(lane);
            leverage += point.row.impulse.get::<L>(lane) * point.lever.get::<L>(lane);
        }
        let friction = block.friction.get::<L>(lane);
        if block.members.has_twist() {
            let before = block.twist.impulse.get::<L>(lane);
            let wanted = before - block.twist_mass.get::<L>(lane) * self.turning(&block.twist, lane);
            let mut most = leverage * friction;
            if EXTRA && block.members.resists != 0 {
                most += load * block.resistances[1].get::<L>(lane);
            }
            let impulse = wanted.within(most);
            block.twist.impulse.set(lane, impulse);
            self.apply_angular(&block.twist, lane, impulse - before);
        }

        if EXTRA {
            // With a locked axis, a push along the normal moves a body along the surface too.
            self.apply_linear(block, lane, self.normal * self.pending);
            self.pending = L::zero();
        }
        let (tangents, relative) = (self.tangent_directions(block, lane), self.b.linear - self.a.linear);
        let mut first = relative.dot(tangents[0]) + self.turning(&block.tangents[0], lane);
        let mut second = relative.dot(tangents[1]) + self.turning(&block.tangents[1], lane);
        if EXTRA {
            (first, second) = (first + block.drift[0].get::<L>(lane), second + block.drift[1].get::<L>(lane));
        }
        let mass = Vec3s::<L>::get(&block.tangent_mass, lane);
        let before: [L; 2] = [block.tangents[0].impulse.get(lane), block.tangents[1].impulse.get(lane)];
        let wanted = [before[0] - (mass.x * first + mass.z * second), before[1] - (mass.z * first + mass.y * second)];
        let size = (wanted[0] * wanted[0] + wanted[1] * wanted[1]).sqrt();
        let share = (load * friction / size.max(L::splat(1e-30))).min(L::splat(1.0));
        let impulses = [wanted[0] * share, wanted[1] * share];
        block.tangents[0].impulse.set(lane, impulses[0]);
        block.tangents[1].impulse.set(lane, impulses[1]);
        self.apply_friction_impulse(block, lane, tangents, [impulses[0] - before[0], impulses[1] - before[1]]);
    }
}
