//! The passes that apply impulses, to one joint in each lane.

use core::mem::offset_of;

use glam::Vec3;

use super::block::JointBlock;
use super::form::{Direction, Form, dispatch_form, for_rows};
use crate::lanes::{Ahead, Lanes, Mask, Vec3s};
use crate::physics::constants::{
    JOINT_CLOSING_PER_SECOND, JOINT_CORRECTION_PER_SECOND, JOINT_GIVE, MAX_METRES_PER_SECOND, MAX_RADIANS_PER_SECOND,
    MOST_IMPULSE,
};
use crate::physics::joints::{AxisSettingLanes, JointKind};
use crate::physics::solver::motion::{Responses, Twists};
use crate::physics::solver::shared_bodies::SharedBodies;
use crate::physics::solver::sub_step::Pass;

/// One visit to every joint.
#[derive(Clone, Copy)]
pub struct Sweep {
    pub pass: Pass,
    pub seconds: f32,
    /// Whether it is the first to apply impulses since the rows were worked out, and so pays what they owe.
    pub pays: bool,
}

#[inline(always)]
pub fn apply<L: Lanes>(sweep: Sweep, bodies: &SharedBodies<'_>, mut blocks: &mut [JointBlock]) {
    while let Some(block) = blocks.split_off_first_mut() {
        let ahead = Ahead::new(blocks.first().unwrap_or(block));
        dispatch_form!(L, block, apply_to(sweep, bodies, block, ahead));
    }
}

#[inline(never)]
fn apply_to<L: Lanes, const FORM: usize>(
    sweep: Sweep,
    bodies: &SharedBodies<'_>,
    block: &mut JointBlock,
    ahead: Ahead,
) {
    L::enter(
        #[inline(always)]
        || {
            for lane in block.members.offsets::<L>() {
                apply_vector::<L, FORM>(sweep, bodies, block, lane, ahead);
            }
        },
    );
}

#[cfg_attr(not(unoptimised), inline(always))]
fn apply_vector<L: Lanes, const FORM: usize>(
    Sweep { pass, seconds, pays }: Sweep,
    bodies: &SharedBodies<'_>,
    block: &mut JointBlock,
    lane: usize,
    ahead: Ahead,
) {
    let form = block.form::<FORM>(lane);
    ahead.fetch::<L>(JointBlock::bytes_of_head(form.counts().1), lane);
    let mut pair = bodies.velocities_of::<L>(&block.members, lane);
    if pays {
        ahead.fetch::<L>(offset_of!(JointBlock, owed)..offset_of!(JointBlock, rows), lane);
        let [force, on_a, on_b] = &block.owed;
        push(&mut pair, block, lane, [Vec3s::get(force, lane), Vec3s::get(on_a, lane), Vec3s::get(on_b, lane)]);
    }
    if pass != Pass::WarmStart {
        let (speeds, changes) = ([L::zero(); 6], [L::zero(); 6]);
        let mut step = Step { block, form, lane, is_pushing: pass == Pass::Push, seconds, speeds, changes };
        step.find_speeds(&pair, ahead);
        let changes = step.solve();
        push(&mut pair, block, lane, block.effect(form, lane, &changes));
    }
    store(bodies, block, lane, pair);
}

#[inline(always)]
fn push<L: Lanes>([a, b]: &mut [Twists<L>; 2], block: &JointBlock, lane: usize, [force, on_a, on_b]: [Vec3s<L>; 3]) {
    a.linear -= force * Vec3s::get(&block.mobilities[0].inverse_mass, lane);
    b.linear += force * Vec3s::get(&block.mobilities[1].inverse_mass, lane);
    a.angular -= on_a * block.mobilities[0].weight.get::<L>(lane);
    b.angular += on_b * block.mobilities[1].weight.get::<L>(lane);
}

#[inline(always)]
fn store<L: Lanes>(bodies: &SharedBodies<'_>, block: &JointBlock, lane: usize, [a, b]: [Twists<L>; 2]) {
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
    let is_wild = !(angular.length_squared() * block.mobilities[side].spin_gain.get::<L>(lane)).le(most * most);
    if is_wild.any() {
        let basis = Responses::<L>::gather(block.members.side::<L>(side, lane).of(bodies.responses)).basis;
        let finite = angular.within(Vec3s::splat(Vec3::splat(MOST_IMPULSE)));
        let spin = (basis * finite).abs();
        angular = Vec3s::select(is_wild, finite * (most / spin.x.max(spin.y).max(spin.z).max(most)), angular);
    }
    Twists { linear: motion.linear.within(Vec3s::splat(Vec3::splat(2.0 * MAX_METRES_PER_SECOND))), angular }
}

/// The speed at which an error along a force's row is taken away.
#[inline(always)]
fn closing<L: Lanes>(block: &JointBlock, lane: usize, error: L) -> L {
    let most = block.closing_speed.get::<L>(lane) + error.abs() * JOINT_CLOSING_PER_SECOND;
    (error * block.closing_rate.get::<L>(lane)).within(most.min(L::splat(JOINT_CORRECTION_PER_SECOND)))
}

/// One solve of a joint, in terms of its rows alone.
struct Step<'a, L, const FORM: usize> {
    block: &'a mut JointBlock,
    form: Form<FORM>,
    lane: usize,
    /// Whether it corrects errors of position, and applies springs.
    is_pushing: bool,
    seconds: f32,
    /// For a free row, as it will be once the locked rows are solved.
    speeds: [L; 6],
    changes: [L; 6],
}

impl<L: Lanes, const FORM: usize> Step<'_, L, FORM> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn find_speeds(&mut self, [a, b]: &[Twists<L>; 2], ahead: Ahead) {
        let ((locked, count), lane, relative) = (self.form.counts(), self.lane, b.linear - a.linear);
        for_rows!(FORM, index in 0..count, {
            ahead.fetch::<L>(JointBlock::bytes_of_row(index), lane);
            let row = &self.block.rows[index];
            let mut speed = Vec3s::get(&row.arms[1], lane).dot(b.angular) - Vec3s::get(&row.arms[0], lane).dot(a.angular);
            match self.form.direction(index) {
                Direction::None => {}
                Direction::Axis(axis) => speed += relative.to_array()[axis],
                Direction::Given => speed += Vec3s::get(&row.direction, lane).dot(relative),
            }
            if self.is_pushing {
                let curvature = row.curvature.get::<L>(lane);
                speed += if index < locked { curvature + self.bias(index, row.offset.get(lane)) } else { curvature };
            }
            for pivot in 0..index.min(locked) {
                speed -= self.factor(index, pivot) * self.speeds[pivot];
            }
            self.speeds[index] = speed;
        });
    }

    /// Returns the change of impulse along each row.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn solve(mut self) -> [L; 6] {
        let ((locked, count), lane) = (self.form.counts(), self.lane);
        if self.form.may_be_driven() && self.block.members.has_drives != 0 && self.form.kind() == JointKind::Ball {
            self.apply_drives_together();
        }
        for_rows!(FORM, row in locked..count, {
            if self.is_pushing && self.block.members.has_springs != 0 {
                self.apply_spring(row, row - locked);
            }
            if self.block.members.has_motors != 0 {
                self.apply_motor(row, row - locked);
            }
            if self.form.may_be_driven() && self.block.members.has_drives != 0 {
                self.apply_drive(row, row - locked);
            }
        });
        if count > locked && self.form.kind() == JointKind::Ball {
            self.keep_in_cone();
        }
        for_rows!(FORM, row in locked..count, {
            if self.form.has_target(row - locked) {
                self.keep_in_limits(row, row - locked);
            }
        });
        for_rows!(FORM, later in 0..locked, {
            let pivot = locked - 1 - later;
            let mut change = -self.speeds[pivot] * self.factor(pivot, pivot);
            for row in (pivot + 1..count).rev() {
                change -= self.factor(row, pivot) * self.changes[row];
            }
            self.changes[pivot] = change;
        });
        // A drive would answer the give of a long arm's anchor, and make it tremble.
        let mut firmness = L::splat(self.firmness());
        if self.form.may_be_driven() && self.block.members.has_drives != 0 {
            firmness =
                L::select(self.block.servo.radians_per_second.get::<L>(lane).gt(L::zero()), L::splat(1.0), firmness);
        }
        for_rows!(FORM, row in 0..locked, {
            let before = self.block.impulses.rigid[row].get::<L>(lane);
            let impulse = (before + self.changes[row]).within(L::splat(MOST_IMPULSE)) * firmness;
            self.block.impulses.rigid[row].set(lane, impulse);
            self.changes[row] = impulse - before;
        });
        self.changes
    }

    #[inline(always)]
    fn settings(&self, free: usize) -> &AxisSettingLanes {
        &self.block.all_settings[self.form.settings(free)]
    }

    /// F = -k (C - rest) - c C', by an implicit step, which no stiffness can make unstable.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn apply_spring(&mut self, row: usize, free: usize) {
        let (lane, seconds, coupling, settings) = (self.lane, self.seconds, self.factor(row, row), self.settings(free));
        let (stiffness, damping) = (settings.stiffness.get::<L>(lane), settings.damping.get::<L>(lane));
        let rest = if self.form.has_target(free) { settings.rest.get(lane) } else { L::zero() };
        let (before, stretch) = (self.block.drives[free].spring_impulse.get::<L>(lane), self.offset(row) - rest);
        let drag = (damping + stiffness * seconds) * seconds;
        let (unaided, scale) = (self.speeds[row] - before * coupling, L::splat(1.0) / (drag * coupling + 1.0));
        let impulse = self.change(row, before, -(stiffness * stretch * seconds + drag * unaided) * scale);
        self.block.drives[free].spring_impulse.set(lane, impulse);
    }

    /// The same for a [drive](super::drive), whose torque is bounded.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn apply_drive(&mut self, row: usize, free: usize) {
        let (lane, seconds, coupling, drive) =
            (self.lane, self.seconds, self.factor(row, row), &self.block.drive_rows[free % 3]);
        let (stiffness, before) =
            (drive.stiffness.get::<L>(lane), self.block.drives[free].drive_impulse.get::<L>(lane));

        let drag = (drive.damping.get::<L>(lane) + stiffness * seconds) * seconds;
        let unaided = self.speeds[row] - drive.speed.get::<L>(lane) - before * coupling;
        let wanted = -(stiffness * drive.error.get::<L>(lane) * seconds + drag * unaided) / (drag * coupling + 1.0);
        let impulse = self.change(row, before, wanted.within(drive.max_torque.get::<L>(lane) * seconds));
        self.block.drives[free].drive_impulse.set(lane, impulse);
    }

    /// A ball joint's three at once, unless that needs more than its torque. In turn they are slow to agree on a slender limb.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn apply_drives_together(&mut self) {
        let (lane, seconds) = (self.lane, self.seconds);
        let (mut matrix, mut wanted, mut before) = ([Vec3s::<L>::zero(); 3], [L::zero(); 3], [L::zero(); 3]);
        for free in 0..3 {
            let (drive, row) = (&self.block.drive_rows[free], 3 + free);
            let stiffness = drive.stiffness.get::<L>(lane) * seconds;
            let drag = (drive.damping.get::<L>(lane) + stiffness) * seconds;
            let scale = L::splat(1.0) / (drag * self.factor(row, row) + 1.0);
            let mut couplings =
                (Vec3s::new(self.factor(row, 3), self.factor(row, 4), self.factor(row, 5)) * (drag * scale)).to_array();
            (couplings[free], before[free]) = (L::splat(1.0), self.block.drives[free].drive_impulse.get(lane));
            let speed = self.speeds[row] - drive.speed.get::<L>(lane);
            wanted[free] = -(stiffness * drive.error.get::<L>(lane) + drag * speed + before[free]) * scale;
            matrix[free] = Vec3s::from_array(couplings);
        }
        // Cramer's rule.
        let [x, y, z] = matrix;
        let sum = y.cross(z) * wanted[0] + z.cross(x) * wanted[1] + x.cross(y) * wanted[2];
        let changes = (sum * x.dot(y.cross(z)).recip_above(1e-5)).to_array();
        let mut excess = L::zero();
        for (drive, (before, change)) in self.block.drive_rows.iter().zip(before.into_iter().zip(changes)) {
            excess = excess.max((before + change).abs() - drive.max_torque.get::<L>(lane) * seconds);
        }
        for free in 0..3 {
            let impulse = self.change(
                3 + free,
                before[free],
                before[free] + L::select(excess.gt(L::zero()), L::zero(), changes[free]),
            );
            self.block.drives[free].drive_impulse.set(lane, impulse);
        }
    }

    /// C' = speed, with a bounded force.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn apply_motor(&mut self, row: usize, free: usize) {
        let (lane, settings) = (self.lane, self.settings(free));
        let mut speed = -self.bias(row, self.block.drives[free].motor_error.get(lane));
        if self.form.has_target(free) {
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
        let (position, settings) = (self.offset(row), self.settings(free));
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
        let (lane, [_, first, second]) = (self.lane, self.form.layout().torque_rows());
        let (y, z) = (self.block.swing_shares[0].get::<L>(lane), self.block.swing_shares[1].get::<L>(lane));
        let coupling = self.factor(first, first) * y * y
            + self.factor(second, first) * y * z * 2.0
            + self.factor(second, second) * z * z;
        let room = self.settings(0).cone.get::<L>(lane) - self.block.swing_angle.get::<L>(lane);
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
        if self.form.layout().is_force(row) {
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
        self.block.rows[row.max(column)].factors[row.min(column)].get(self.lane)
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
        let (locked, count) = self.form.counts();
        self.changes[row] += impulse;
        for other in locked..count {
            self.speeds[other] += self.factor(other, row) * impulse;
        }
    }
}
