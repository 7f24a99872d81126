//! The passes that apply impulses, to one joint in each lane.

use glam::Vec3;

use super::block::JointBlock;
use super::points;
use crate::lanes::{Lanes, Mask, Vec3s};
use crate::physics::constants::{
    JOINT_CLOSING_PER_SECOND, JOINT_CORRECTION_PER_SECOND, JOINT_GIVE, MAX_METRES_PER_SECOND, MAX_RADIANS_PER_SECOND,
    MOST_IMPULSE,
};
use crate::physics::joints::JointKind;
use crate::physics::solver::entry::readable;
use crate::physics::solver::members::indices;
use crate::physics::solver::motion::{Responses, Twists};
use crate::physics::solver::shared_bodies::SharedBodies;
use crate::physics::solver::sub_step::Pass;

#[inline(always)]
pub fn apply<L: Lanes>(pass: Pass, seconds: f32, bodies: &SharedBodies<'_>, mut blocks: &mut [JointBlock]) {
    while let Some(block) = blocks.split_off_first_mut() {
        if block.is_of_points() {
            points::apply::<L>(pass, bodies, block, blocks.first());
            continue;
        }
        if L::WIDTH > 1 && block.members.is_mixed != 0 {
            apply_singly(pass, seconds, bodies, block);
            continue;
        }
        for lane in block.members.offsets::<L>() {
            let mut pair = bodies.velocities_of::<L>(&block.members, lane);
            if pass != Pass::Relax {
                push_owed(&mut pair, block, lane);
            }
            if pass != Pass::WarmStart {
                let changes = Step::new(block, lane, &pair, pass == Pass::Push, seconds).solve();
                push(&mut pair, block, lane, block.effect(lane, &changes));
            }
            store(bodies, block, lane, pair);
        }
    }
}

#[inline(never)]
fn apply_singly(pass: Pass, seconds: f32, bodies: &SharedBodies<'_>, block: &mut JointBlock) {
    apply::<f32>(pass, seconds, bodies, core::slice::from_mut(block));
}

/// Applies the impulses that the block still owes its bodies, and clears them.
#[inline(always)]
pub(super) fn push_owed<L: Lanes>(pair: &mut [Twists<L>; 2], block: &mut JointBlock, lane: usize) {
    let [force, on_a, on_b] = &block.owed;
    push(pair, block, lane, [Vec3s::get(force, lane), Vec3s::get(on_a, lane), Vec3s::get(on_b, lane)]);
    for owed in &mut block.owed {
        Vec3s::<L>::zero().set(owed, lane);
    }
}

#[inline(always)]
pub(super) fn push<L: Lanes>(
    [a, b]: &mut [Twists<L>; 2],
    block: &JointBlock,
    lane: usize,
    [force, on_a, on_b]: [Vec3s<L>; 3],
) {
    a.linear -= force * Vec3s::get(&block.sides[0].inverse_mass, lane);
    b.linear += force * Vec3s::get(&block.sides[1].inverse_mass, lane);
    a.angular -= on_a * block.sides[0].weight.get::<L>(lane);
    b.angular += on_b * block.sides[1].weight.get::<L>(lane);
}

#[inline(always)]
pub(super) fn store<L: Lanes>(bodies: &SharedBodies<'_>, block: &JointBlock, lane: usize, [a, b]: [Twists<L>; 2]) {
    bodies.set_velocities(&block.members, lane, [capped(a, bodies, block, lane, 0), capped(b, bodies, block, lane, 1)]);
}

/// A joint that cannot be met, as against a locked axis, asks for any speed at all. It must not overflow.
#[cfg_attr(not(unoptimised), inline(always))]
fn capped<L: Lanes>(
    motion: Twists<L>,
    bodies: &SharedBodies<'_>,
    block: &JointBlock,
    lane: usize,
    side: usize,
) -> Twists<L> {
    let (mut angular, most) = (motion.angular, L::splat(2.0 * MAX_RADIANS_PER_SECOND));
    let is_wild = !(angular.length_squared() * block.sides[side].spin_gain.get::<L>(lane)).le(most * most);
    if is_wild.any() {
        let rows = indices::<L>(&block.members.rows[side], lane);
        let basis = Responses::<L>::gather(|lane| &bodies.responses[readable(rows[lane])]).basis;
        let finite = angular.within(Vec3s::splat(Vec3::splat(MOST_IMPULSE)));
        let spin = (basis * finite).abs();
        angular = Vec3s::select(is_wild, finite * (most / spin.x.max(spin.y).max(spin.z).max(most)), angular);
    }
    Twists { linear: motion.linear.within(Vec3s::splat(Vec3::splat(2.0 * MAX_METRES_PER_SECOND))), angular }
}

/// The speed at which an error along a force's row is taken away.
#[inline(always)]
pub(super) fn closing<L: Lanes>(block: &JointBlock, lane: usize, error: L) -> L {
    let most = block.closing_speed.get::<L>(lane) + error.abs() * JOINT_CLOSING_PER_SECOND;
    (error * block.closing_rate.get::<L>(lane)).within(most.min(L::splat(JOINT_CORRECTION_PER_SECOND)))
}

/// One solve of a joint, in terms of its rows alone.
struct Step<'a, L> {
    block: &'a mut JointBlock,
    lane: usize,
    /// Whether it corrects errors of position, and applies springs.
    is_pushing: bool,
    seconds: f32,
    /// For a free row, as it will be once the locked rows are solved.
    speeds: [L; 6],
    changes: [L; 6],
}

impl<'a, L: Lanes> Step<'a, L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(block: &'a mut JointBlock, lane: usize, [a, b]: &[Twists<L>; 2], is_pushing: bool, seconds: f32) -> Self {
        let (locked, count) = block.counts(lane);
        let mut step = Self { block, lane, is_pushing, seconds, speeds: [L::zero(); 6], changes: [L::zero(); 6] };
        for (index, row) in step.block.rows[..count].iter().enumerate() {
            let turning = Vec3s::get(&row.arms[1], lane).dot(b.angular) - Vec3s::get(&row.arms[0], lane).dot(a.angular);
            let mut speed = Vec3s::get(&row.direction, lane).dot(b.linear - a.linear) + turning;
            if is_pushing {
                speed += row.curvature.get(lane);
            }
            if index < locked {
                speed += step.bias(index, row.offset.get(lane));
            }
            for pivot in 0..index.min(locked) {
                speed -= step.factor(index, pivot) * step.speeds[pivot];
            }
            step.speeds[index] = speed;
        }
        step
    }

    /// Returns the change of impulse along each row.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn solve(mut self) -> [L; 6] {
        let ((locked, count), lane) = (self.block.counts(self.lane), self.lane);
        for row in locked..count {
            if self.is_pushing && self.block.members.has_springs != 0 {
                self.apply_spring(row, row - locked);
            }
            if self.block.members.has_motors != 0 {
                self.apply_motor(row, row - locked);
            }
        }
        if count > locked && self.block.kind() == JointKind::Ball {
            self.keep_in_cone();
        }
        for row in locked..count {
            if self.block.has_target(row - locked) {
                self.keep_in_limits(row, row - locked);
            }
        }
        for pivot in (0..locked).rev() {
            let mut change = -self.speeds[pivot] * self.factor(pivot, pivot);
            for row in pivot + 1..count {
                change -= self.factor(row, pivot) * self.changes[row];
            }
            self.changes[pivot] = change;
        }
        for row in 0..locked {
            let before = self.block.impulses.rigid[row].get::<L>(lane);
            let impulse = (before + self.changes[row]).within(L::splat(MOST_IMPULSE)) * self.firmness();
            self.block.impulses.rigid[row].set(lane, impulse);
            self.changes[row] = impulse - before;
        }
        self.changes
    }

    /// F = -k (C - rest) - c C', by an implicit step, which no stiffness can make unstable.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn apply_spring(&mut self, row: usize, free: usize) {
        let (lane, seconds, coupling, settings) =
            (self.lane, self.seconds, self.factor(row, row), self.block.settings(free));
        let (stiffness, damping) = (settings.stiffness.get::<L>(lane), settings.damping.get::<L>(lane));
        let rest = if self.block.has_target(free) { settings.rest.get(lane) } else { L::zero() };
        let (before, stretch) = (self.block.drives[free].spring_impulse.get::<L>(lane), self.offset(row) - rest);
        let drag = (damping + stiffness * seconds) * seconds;
        let (unaided, scale) = (self.speeds[row] - before * coupling, L::splat(1.0) / (drag * coupling + 1.0));
        let impulse = self.change(row, before, -(stiffness * stretch * seconds + drag * unaided) * scale);
        self.block.drives[free].spring_impulse.set(lane, impulse);
    }

    /// C' = speed, with a bounded force.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn apply_motor(&mut self, row: usize, free: usize) {
        let (lane, settings) = (self.lane, self.block.settings(free));
        let mut speed = -self.bias(row, self.block.drives[free].motor_error.get(lane));
        if self.block.has_target(free) {
            // A motor slows for a limit by itself. If it pressed on it, a strong one would force its way through.
            let (below, above) = self.room(row, free);
            speed = (speed + settings.motor_speed.get::<L>(lane))
                .max(-self.allowed(row, below))
                .min(self.allowed(row, above));
        }
        let (before, most) =
            (self.block.drives[free].motor_impulse.get::<L>(lane), settings.motor_force.get::<L>(lane) * self.seconds);
        let wanted = (before + (speed - self.speeds[row]) * self.factor(row, row).recip_above(1e-30)) * self.firmness();
        let impulse = self.change(row, before, wanted.within(most));
        self.block.drives[free].motor_impulse.set(lane, impulse);
    }

    /// To the lower limit, and to the upper.
    #[inline(always)]
    fn room(&self, row: usize, free: usize) -> (L, L) {
        let (position, settings) = (self.offset(row), self.block.settings(free));
        (position - settings.lower_limit.get::<L>(self.lane), settings.upper_limit.get::<L>(self.lane) - position)
    }

    /// How fast `room` may close. If there is none, it must open.
    #[inline(always)]
    fn allowed(&self, row: usize, room: L) -> L {
        L::select(room.gt(L::zero()), room * (1.0 / self.seconds), self.bias(row, room))
    }

    /// lower <= C <= upper. One impulse serves both.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn keep_in_limits(&mut self, row: usize, free: usize) {
        let ((below, above), mass) = (self.room(row, free), self.factor(row, row).recip_above(1e-30));
        let before = self.block.impulses.rigid[row].get::<L>(self.lane);
        let wanted = self.stop(row, below, self.speeds[row], mass, before)
            - self.stop(row, above, -self.speeds[row], mass, -before);
        let impulse = self.change(row, before, wanted);
        self.block.impulses.rigid[row].set(self.lane, impulse);
    }

    /// C = cone - swing >= 0, whose row is a blend of the two swing rows.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn keep_in_cone(&mut self) {
        let (lane, [_, first, second]) = (self.lane, self.block.layout(self.lane).torque_rows());
        let (y, z) = (self.block.swing_shares[0].get::<L>(lane), self.block.swing_shares[1].get::<L>(lane));
        let coupling = self.factor(first, first) * y * y
            + self.factor(second, first) * y * z * 2.0
            + self.factor(second, second) * z * z;
        let room = self.block.settings(0).cone.get::<L>(lane) - self.block.swing_angle.get::<L>(lane);
        let (speed, before) =
            (self.speeds[first] * y + self.speeds[second] * z, self.block.impulses.cone.get::<L>(lane));
        let impulse = -self.stop(first, room, -speed, coupling.recip_above(1e-30), -before);
        self.block.impulses.cone.set(lane, impulse);
        self.add(first, (impulse - before) * y);
        self.add(second, (impulse - before) * z);
    }

    /// The impulse that keeps `room` from closing, as at a contact.
    #[inline(always)]
    fn stop(&self, row: usize, room: L, speed: L, mass: L, before: L) -> L {
        let firmness = L::select(room.gt(L::zero()), L::splat(1.0), L::splat(self.firmness()));
        ((before - (speed + self.allowed(row, room)) * mass) * firmness).max(L::zero()).min(L::splat(MOST_IMPULSE))
    }

    /// The speed at which an error is taken away.
    #[inline(always)]
    fn bias(&self, row: usize, error: L) -> L {
        if !self.is_pushing {
            return L::zero();
        }
        if self.block.layout(self.lane).is_force(row) {
            return closing(self.block, self.lane, error);
        }
        (error * self.block.closing_rate.get::<L>(self.lane)).within(L::splat(JOINT_CORRECTION_PER_SECOND))
    }

    #[inline(always)]
    fn firmness(&self) -> f32 {
        if self.is_pushing { 1.0 - JOINT_GIVE } else { 1.0 }
    }

    #[inline(always)]
    fn factor(&self, row: usize, column: usize) -> L {
        self.block.factors[row.max(column)][row.min(column)].get(self.lane)
    }

    #[inline(always)]
    fn offset(&self, row: usize) -> L {
        self.block.rows[row].offset.get(self.lane)
    }

    /// Changes one of the impulses along a free row, and returns it as it is to be kept.
    #[inline(always)]
    fn change(&mut self, row: usize, before: L, wanted: L) -> L {
        let impulse = wanted.within(L::splat(MOST_IMPULSE));
        self.add(row, impulse - before);
        impulse
    }

    /// Adds an impulse along a free row.
    #[inline(always)]
    fn add(&mut self, row: usize, impulse: L) {
        let (locked, count) = self.block.counts(self.lane);
        self.changes[row] += impulse;
        for other in locked..count {
            self.speeds[other] += self.factor(other, row) * impulse;
        }
    }
}
