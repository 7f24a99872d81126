//! The passes that apply impulses, to one joint in each lane.

use glam::Vec3;

use super::block::{CONE, JointBlock, LIMIT, MOTOR, SPRING, Side};
use crate::lanes::{Lanes, Vec3s};
use crate::physics::constants::{
    JOINT_CLOSING_SHARE, JOINT_GIVE, JOINT_MENDING_PER_SECOND, MAX_METRES_PER_SECOND, MAX_RADIANS_PER_SECOND,
    SETTLING_PER_SECOND, SETTLING_RADIANS_PER_SECOND_SQUARED,
};
use crate::physics::solver::impulses::Pass;
use crate::physics::solver::shared_bodies::Bodies;
use crate::physics::solver::twist::Twists;

/// More than any real joint needs, and little enough to be squared.
const MOST_IMPULSE: f32 = 1e15;

#[inline(always)]
pub fn apply<L: Lanes>(pass: Pass, seconds: f32, bodies: &Bodies<'_>, blocks: &mut [JointBlock]) {
    for block in blocks {
        for lane in block.members.offsets::<L>() {
            let mut pair = bodies.velocities_of::<L>(&block.members, lane);
            if pass != Pass::Relax {
                let [force, on_a, on_b] = &block.owed;
                push(&mut pair, block, lane, [Vec3s::get(force, lane), Vec3s::get(on_a, lane), Vec3s::get(on_b, lane)]);
                for owed in &mut block.owed {
                    Vec3s::<L>::zero().set(owed, lane);
                }
            }
            if pass != Pass::WarmStart {
                let changes = Step::new(block, lane, &pair, pass == Pass::Push, seconds).solve();
                push(&mut pair, block, lane, block.effect(lane, &changes));
            }
            bodies.set_velocities(
                &block.members,
                lane,
                [capped(pair[0], &block.sides[0], lane), capped(pair[1], &block.sides[1], lane)],
            );
        }
    }
}

#[inline(always)]
fn push<L: Lanes>([a, b]: &mut [Twists<L>; 2], block: &JointBlock, lane: usize, [force, on_a, on_b]: [Vec3s<L>; 3]) {
    a.linear -= force * Vec3s::get(&block.sides[0].inverse_mass, lane);
    b.linear += force * Vec3s::get(&block.sides[1].inverse_mass, lane);
    a.angular -= on_a * block.sides[0].weight.get::<L>(lane);
    b.angular += on_b * block.sides[1].weight.get::<L>(lane);
}

/// A joint that cannot be met, as against a locked axis, asks for any speed at all. It must not overflow.
#[cfg_attr(not(unoptimised), inline(always))]
fn capped<L: Lanes>(motion: Twists<L>, side: &Side, lane: usize) -> Twists<L> {
    let angular = motion.angular.within(Vec3s::splat(Vec3::splat(MOST_IMPULSE)));
    let spin = (side.basis(lane) * angular).abs();
    let most = L::splat(2.0 * MAX_RADIANS_PER_SECOND);
    let share = most / spin.x.max(spin.y).max(spin.z).max(most);
    Twists {
        linear: motion.linear.within(Vec3s::splat(Vec3::splat(2.0 * MAX_METRES_PER_SECOND))),
        angular: angular * share,
    }
}

/// One solve of a joint, in terms of its rows alone.
struct Step<'a, L> {
    block: &'a mut JointBlock,
    lane: usize,
    /// Whether it mends errors of position, and applies springs.
    is_pushing: bool,
    seconds: f32,
    /// For a free row, as it will be once the locked rows are solved.
    speeds: [L; 6],
    changes: [L; 6],
}

impl<'a, L: Lanes> Step<'a, L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(block: &'a mut JointBlock, lane: usize, [a, b]: &[Twists<L>; 2], is_pushing: bool, seconds: f32) -> Self {
        let (locked, count) = block.counts();
        let mut step = Self { block, lane, is_pushing, seconds, speeds: [L::zero(); 6], changes: [L::zero(); 6] };
        for (index, row) in step.block.rows[..count].iter().enumerate() {
            let turning = Vec3s::get(&row.arms[1], lane).dot(b.angular) - Vec3s::get(&row.arms[0], lane).dot(a.angular);
            let mut speed = Vec3s::get(&row.direction, lane).dot(b.linear - a.linear) + turning;
            if index < locked {
                speed += step.mending(row.offset.get(lane));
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
        let ((locked, count), lane) = (self.block.counts(), self.lane);
        for row in locked..count {
            self.drive(row, row - locked);
        }
        if count > locked + 1 {
            self.keep_in_cone();
        }
        if count > locked {
            self.keep_in_limits(locked);
        }
        for pivot in (0..locked).rev() {
            let mut change = -self.speeds[pivot] * self.factor(pivot, pivot);
            for row in pivot + 1..count {
                change -= self.factor(row, pivot) * self.changes[row];
            }
            self.changes[pivot] = change;
        }
        for row in 0..locked {
            let before = self.block.impulses[row].get::<L>(lane);
            let impulse = (before + self.changes[row]).within(L::splat(MOST_IMPULSE)) * self.firmness();
            self.block.impulses[row].set(lane, impulse);
            self.changes[row] = impulse - before;
        }
        self.changes
    }

    /// The spring and the motor of one free row. Only the first has a rest position and a speed.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn drive(&mut self, row: usize, free: usize) {
        let (lane, seconds, coupling) = (self.lane, self.seconds, self.factor(row, row));
        let [speed, max_force, stiffness, damping] = &self.block.drive;
        let (stiffness, damping, most) =
            (stiffness.get::<L>(lane), damping.get::<L>(lane), max_force.get::<L>(lane) * seconds);
        let (speed, rest) = if free == 0 {
            (self.short_of_limits(row, speed.get(lane)), self.block.range[3].get(lane))
        } else {
            (L::zero(), L::zero())
        };
        if self.is_pushing {
            // An implicit step, which no stiffness can make unstable.
            let (before, stretch) = (self.impulse(SPRING + free), self.block.rows[row].offset.get::<L>(lane) - rest);
            let drag = (damping + stiffness * seconds) * seconds;
            let (unaided, scale) = (self.speeds[row] - before * coupling, L::splat(1.0) / (drag * coupling + 1.0));
            self.set_impulse(SPRING + free, row, -(stiffness * stretch * seconds + drag * unaided) * scale);
        }
        let mass = coupling.recip_above(1e-30);
        let wanted = self.impulse(MOTOR + free) + (speed - self.speeds[row]) * mass;
        // A joint that settles has no motor, so what is wanted would stop it.
        let friction = (wanted.abs() * SETTLING_PER_SECOND).min(mass * SETTLING_RADIANS_PER_SECOND_SQUARED) * seconds;
        self.set_impulse(MOTOR + free, row, wanted.within(most + friction * self.block.settling.get::<L>(lane)));
    }

    /// A motor slows for a limit by itself. If it pressed on it, a strong one would force its way through.
    #[inline(always)]
    fn short_of_limits(&self, row: usize, speed: L) -> L {
        let position = self.block.rows[row].offset.get::<L>(self.lane);
        let (lower, upper) = (self.block.range[0].get::<L>(self.lane), self.block.range[1].get::<L>(self.lane));
        speed.max(-self.allowed(position - lower)).min(self.allowed(upper - position))
    }

    /// How fast `room` may close. If there is none, it must open.
    #[inline(always)]
    fn allowed(&self, room: L) -> L {
        L::select(room.gt(L::zero()), room * (1.0 / self.seconds), self.mending(room))
    }

    /// One impulse serves both limits: it is positive at the lower and negative at the upper.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn keep_in_limits(&mut self, row: usize) {
        let (position, mass) =
            (self.block.rows[row].offset.get::<L>(self.lane), self.factor(row, row).recip_above(1e-30));
        let (lower, upper) = (self.block.range[0].get::<L>(self.lane), self.block.range[1].get::<L>(self.lane));
        let from_lower = self.stop(position - lower, self.speeds[row], mass, self.impulse(LIMIT));
        let from_upper = self.stop(upper - position, -self.speeds[row], mass, -self.impulse(LIMIT));
        self.set_impulse(LIMIT, row, from_lower - from_upper);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn keep_in_cone(&mut self) {
        let (Vec3s { x: y, y: z, z: angle }, before) =
            (Vec3s::<L>::get(&self.block.swing, self.lane), self.impulse(CONE));
        let coupling = self.factor(4, 4) * y * y + self.factor(5, 4) * y * z * 2.0 + self.factor(5, 5) * z * z;
        let (room, speed) = (self.block.range[2].get::<L>(self.lane) - angle, self.speeds[4] * y + self.speeds[5] * z);
        let impulse = -self.stop(room, -speed, coupling.recip_above(1e-30), -before);
        self.block.impulses[CONE].set(self.lane, impulse);
        self.add(4, (impulse - before) * y);
        self.add(5, (impulse - before) * z);
    }

    /// The impulse that keeps `room` from closing, as at a contact.
    #[inline(always)]
    fn stop(&self, room: L, speed: L, mass: L, before: L) -> L {
        let firmness = L::select(room.gt(L::zero()), L::splat(1.0), L::splat(self.firmness()));
        ((before - (speed + self.allowed(room)) * mass) * firmness).max(L::zero()).min(L::splat(MOST_IMPULSE))
    }

    /// The speed at which an error is taken away.
    #[inline(always)]
    fn mending(&self, error: L) -> L {
        let rate = if self.is_pushing { JOINT_CLOSING_SHARE / self.seconds } else { 0.0 };
        (error * rate).within(L::splat(JOINT_MENDING_PER_SECOND))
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
    fn impulse(&self, place: usize) -> L {
        self.block.impulses[place].get(self.lane)
    }

    #[inline(always)]
    fn set_impulse(&mut self, place: usize, row: usize, impulse: L) {
        let impulse = impulse.within(L::splat(MOST_IMPULSE));
        self.add(row, impulse - self.impulse(place));
        self.block.impulses[place].set(self.lane, impulse);
    }

    /// Adds an impulse along a free row.
    #[inline(always)]
    fn add(&mut self, row: usize, impulse: L) {
        let (locked, count) = self.block.counts();
        self.changes[row] += impulse;
        for other in locked..count {
            self.speeds[other] += self.factor(other, row) * impulse;
        }
    }
}
