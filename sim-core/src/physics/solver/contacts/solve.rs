//! The passes that apply impulses, to one contact in each lane.

use core::mem::offset_of;

use super::block::{ContactBlock, PointRow, Row};
use super::rolling;
use super::springs::{Softness, Springs};
use crate::lanes::{Ahead, Lanes, Mask, Vec3s, unrolled};
use crate::physics::solver::motion::{Twist, Twists};
use crate::physics::solver::shared_bodies::SharedBodies;
use crate::physics::solver::sub_step::Pass;

#[inline(always)]
pub fn apply<L: Lanes>(pass: Pass, springs: &Springs, bodies: &SharedBodies<'_>, mut blocks: &mut [ContactBlock]) {
    while let Some(block) = blocks.split_off_first_mut() {
        // Two ahead, since main memory takes about a block's time to answer.
        let ahead = Ahead::new(blocks.get(1).unwrap_or(block));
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
    ahead: Ahead,
) {
    for lane in block.members.offsets::<L>() {
        // A block is not read in order, so the CPU cannot foresee it. Asking for all of it at once would stall.
        ahead.fetch::<L>(0..offset_of!(ContactBlock, tangents), lane);
        if pass == Pass::Relax {
            set_separations::<L>(block.members.twists(lane, bodies.displacements), block, lane);
        }
        let mut pair = Pair::<L, EXTRA>::new(bodies.velocities_of(&block.members, lane), block, lane);
        ahead.fetch::<L>(offset_of!(ContactBlock, tangents)..offset_of!(ContactBlock, twist), lane);
        match pass {
            Pass::WarmStart => pair.warm_start(block, lane, ahead),
            Pass::Push => pair.solve_points::<true>(springs, block, lane, ahead),
            Pass::Relax => pair.solve_points::<false>(springs, block, lane, ahead),
        }
        if EXTRA && block.members.resists != 0 {
            pair.resist_rolling(pass, bodies, block, lane);
        }
        if block.members.has_twist() {
            ahead.fetch::<L>(offset_of!(ContactBlock, twist)..offset_of!(ContactBlock, points), lane);
        }
        if pass != Pass::WarmStart {
            pair.solve_friction(block, lane);
        }
        pair.apply_linear(block, lane);
        bodies.set_velocities(&block.members, lane, [pair.a, pair.b]);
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
    set_separations::<L>(block.members.twists(lane, displacements), block, lane);
}

#[inline(always)]
fn set_separations<L: Lanes>([a, b]: [Twists<L>; 2], block: &mut ContactBlock, lane: usize) {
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
    normal: Vec3s<L>,
    /// On B. It is in the spins, but not yet in the linear velocities.
    pending: Vec3s<L>,
    /// The points' total impulse, and its moment about their middle.
    load: L,
    leverage: L,
}

impl<L: Lanes, const EXTRA: bool> Pair<L, EXTRA> {
    #[inline(always)]
    fn new([a, b]: [Twists<L>; 2], block: &ContactBlock, lane: usize) -> Self {
        let normal = Vec3s::get(&block.normal, lane);
        Self { a, b, normal, pending: Vec3s::zero(), load: L::zero(), leverage: L::zero() }
    }

    #[inline(always)]
    fn apply_linear(&mut self, block: &ContactBlock, lane: usize) {
        let [mut on_a, mut on_b] = [self.pending; 2];
        if EXTRA {
            (on_a, on_b) = (on_a * block.movement(0, lane), on_b * block.movement(1, lane));
        }
        self.a.linear -= on_a * block.inverse_masses[0].get::<L>(lane);
        self.b.linear += on_b * block.inverse_masses[1].get::<L>(lane);
        self.pending = Vec3s::zero();
    }

    /// The angular effect of an impulse along a row. A body at rest has no arms, and a kinematic one counts as an extra.
    #[inline(always)]
    fn apply_angular(&mut self, block: &ContactBlock, row: &Row, lane: usize, impulse: L) {
        let [mut on_a, mut on_b] = [impulse; 2];
        if EXTRA {
            on_a = L::select(block.inverse_masses[0].get::<L>(lane).gt(L::zero()), impulse, L::zero());
            on_b = L::select(block.inverse_masses[1].get::<L>(lane).gt(L::zero()), impulse, L::zero());
        }
        self.a.angular -= Vec3s::get(&row.arms[0], lane) * on_a;
        self.b.angular += Vec3s::get(&row.arms[1], lane) * on_b;
    }

    #[inline(always)]
    fn turning(&self, row: &Row, lane: usize) -> L {
        row.turning(lane, self.a.angular, self.b.angular)
    }

    #[inline(always)]
    fn apply_friction_impulse(&mut self, block: &ContactBlock, lane: usize, tangents: [Vec3s<L>; 2], impulses: [L; 2]) {
        self.pending += tangents[0] * impulses[0] + tangents[1] * impulses[1];
        self.apply_angular(block, &block.tangents[0], lane, impulses[0]);
        self.apply_angular(block, &block.tangents[1], lane, impulses[1]);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn warm_start(&mut self, block: &ContactBlock, lane: usize, ahead: Ahead) {
        for (index, point) in block.points[..block.members.points()].iter().enumerate() {
            ahead.skip(index * size_of::<PointRow>()).fetch::<L>(ContactBlock::bytes_of_point(0), lane);
            self.load += point.row.impulse.get(lane);
            self.apply_angular(block, &point.row, lane, point.row.impulse.get(lane));
        }
        self.pending = self.normal * self.load;
        let impulses = [block.tangents[0].impulse.get(lane), block.tangents[1].impulse.get(lane)];
        self.apply_friction_impulse(block, lane, block.tangent_directions(lane), impulses);
        if block.members.has_twist() {
            self.apply_angular(block, &block.twist, lane, block.twist.impulse.get(lane));
        }
    }

    /// Each point sees those before it through their couplings, and not through the bodies, so it has less to wait for.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn solve_points<const PUSH: bool>(
        &mut self,
        springs: &Springs,
        block: &mut ContactBlock,
        lane: usize,
        ahead: Ahead,
    ) {
        let softness = if PUSH { springs.softness::<L>(block, lane) } else { Softness::rigid(springs) };
        let (parting, mut changes) = ((self.b.linear - self.a.linear).dot(self.normal), [L::zero(); 4]);
        // The passes take them in opposite orders, so that the first point's head start does not make stacks lean.
        unrolled!(for turn in [0, 1, 2, 3] {
            let index = if PUSH { turn } else { 3 - turn };
            if index == 0 || index < block.members.points() {
                ahead.fetch::<L>(ContactBlock::bytes_of_point(index), lane);
                ahead.fetch::<L>(ContactBlock::bytes_of_couplings(index), lane);
                let point = &block.points[index];
                let mut speed =
                    parting + softness.bias::<PUSH>(point.separation.get(lane)) + self.turning(&point.row, lane);
                unrolled!(for earlier in [0, 1, 2] {
                    let other = if PUSH { earlier } else { 3 - earlier };
                    if earlier < turn && (PUSH || other < block.members.points()) {
                        speed += block.coupling(index, other).get::<L>(lane) * changes[other];
                    }
                });
                changes[index] = self.change_impulse::<PUSH>(block, (index, lane), speed, &softness);
            }
        });
        let mut total = L::zero();
        unrolled!(for index in [0, 1, 2, 3] {
            if index == 0 || index < block.members.points() {
                self.apply_angular(block, &block.points[index].row, lane, changes[index]);
                total += changes[index];
            }
        });
        self.pending = self.normal * total;
    }

    /// Of one point, to take away its `speed`, but never to a pull. Returns the change.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn change_impulse<const PUSH: bool>(
        &mut self,
        block: &mut ContactBlock,
        (index, lane): (usize, usize),
        speed: L,
        softness: &Softness<L>,
    ) -> L {
        let point = &mut block.points[index];
        let (before, mass) = (point.row.impulse.get::<L>(lane), point.mass.get::<L>(lane));
        let (apart, mut change) = (point.separation.get::<L>(lane).gt(L::zero()), -mass * speed);
        if PUSH {
            let give = L::select(apart, L::zero(), softness.give);
            change = (mass * give - mass) * speed - before * give;
        } else if block.members.bouncy != 0 {
            // It must still have its speed when it bounces.
            let is_coming = block.restitution.get::<L>(lane).gt(L::zero()) & apart & before.le(L::zero());
            change = L::select(is_coming, L::zero(), change);
        }
        let change = change.max(-before);
        point.row.impulse.set(lane, before + change);
        self.load += before + change;
        self.leverage += (before + change) * point.lever.get::<L>(lane);
        change
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn resist_rolling(&mut self, pass: Pass, bodies: &SharedBodies<'_>, block: &mut ContactBlock, lane: usize) {
        let rows = rolling::Rows::<L>::new(block, lane, bodies.responses);
        let impulses = match pass {
            Pass::WarmStart => [block.rolling_impulses[0].get(lane), block.rolling_impulses[1].get(lane)],
            _ => rows.solve(block, lane, self.load, &self.a, &self.b),
        };
        rows.apply(impulses, &mut self.a, &mut self.b);
    }

    /// Coulomb friction, bounded by the points' total impulse and by its moment about the middle.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn solve_friction(&mut self, block: &mut ContactBlock, lane: usize) {
        if EXTRA {
            // With a locked axis, a push along the normal moves a body along the surface too.
            self.apply_linear(block, lane);
        }
        let (tangents, relative) = (block.tangent_directions::<L>(lane), self.b.linear - self.a.linear);
        let mut first = relative.dot(tangents[0]) + self.turning(&block.tangents[0], lane);
        let mut second = relative.dot(tangents[1]) + self.turning(&block.tangents[1], lane);
        if EXTRA {
            (first, second) = (first + block.drift[0].get::<L>(lane), second + block.drift[1].get::<L>(lane));
        }

        let friction = block.friction.get::<L>(lane);
        if block.members.has_twist() {
            let (before, mut most) = (block.twist.impulse.get::<L>(lane), self.leverage * friction);
            if EXTRA && block.members.resists != 0 {
                most += self.load * block.resistances[1].get::<L>(lane);
            }
            let impulse = (before - block.twist_mass.get::<L>(lane) * self.turning(&block.twist, lane)).within(most);
            block.twist.impulse.set(lane, impulse);
            first += block.twist_couplings[0].get::<L>(lane) * (impulse - before);
            second += block.twist_couplings[1].get::<L>(lane) * (impulse - before);
            self.apply_angular(block, &block.twist, lane, impulse - before);
        }

        let mass = Vec3s::<L>::get(&block.tangent_mass, lane);
        let before: [L; 2] = [block.tangents[0].impulse.get(lane), block.tangents[1].impulse.get(lane)];
        let wanted = [before[0] - (mass.x * first + mass.z * second), before[1] - (mass.z * first + mass.y * second)];
        let (squared, most) = (wanted[0] * wanted[0] + wanted[1] * wanted[1], self.load * friction);
        let (is_loaded, mut share) = (most.gt(L::zero()), L::splat(1.0));
        let slides = is_loaded & squared.gt(most * most);
        if slides.any() {
            share = L::select(slides, most / squared.sqrt().max(L::splat(1e-30)), share);
        }
        let share = L::select(is_loaded, share, L::zero());
        let impulses = [wanted[0] * share, wanted[1] * share];
        block.tangents[0].impulse.set(lane, impulses[0]);
        block.tangents[1].impulse.set(lane, impulses[1]);
        self.apply_friction_impulse(block, lane, tangents, [impulses[0] - before[0], impulses[1] - before[1]]);
    }
}
