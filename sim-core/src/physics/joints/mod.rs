//! The joints' state, and the calls that a game makes on them. The solver has their mechanics.

mod definition;
mod record;

use bytemuck::Zeroable;
use glam::Vec3;

pub use self::definition::{Joint, JointDef, JointId, JointKind, Motor, Spring};
pub(super) use self::record::{ImpulseLanes, Impulses, KINDS, ProgressLanes, Record, RestraintLanes, Restraints};
use super::adjacency::{Adjacency, Room};
use super::geometry::Pose;
use super::{BrokenJoint, Physics};
use crate::lanes::{Quats, Vec3s};
use crate::memory::slots::Slots;
use crate::memory::state::{Table, state};
use crate::memory::stream::Stream;
use crate::{Capacities, Capacity, Error, check};

state! {
    pub(super) struct Joints<'r>(capacities: &Capacities) {
        slots: Slots<'r> = capacities.joints,
        pub list: Stream<'r, Record> = capacities.joints,
        /// An edge for each of the list.
        pub graph: Adjacency<'r> = Room { bodies: capacities.bodies, edges: capacities.joints },
    }
}

/// A call that changes a joint wakes its bodies.
impl Physics<'_> {
    /// Joins two bodies as they are now. To hold a body to the world, join it to any static body.
    pub fn add_joint(&mut self, joint: &JointDef) -> Result<JointId, Error> {
        joint.validate()?;
        let poses = [self.bodies.pose(self.row_of(joint.a)?), self.bodies.pose(self.row_of(joint.b)?)];
        if joint.a == joint.b {
            return Err(Error::Unsupported {
                reason: "a joint cannot join a body to itself: name two different bodies",
            });
        }
        self.joints.list.check_room(Capacity::Joints)?;
        let frame = Pose::new(Vec3::ZERO, frame_along(check::direction("a joint's axis", joint.axis)?));
        let handle = self.joints.slots.insert(self.joints.list.len());
        let mut record = Record {
            bodies: [joint.a.slot(), joint.b.slot()],
            slot: handle.slot,
            kind: joint.kind as u16,
            collide: joint.collide.into(),
            anchors: [0, 1].map(|side| poses[side].point_in(joint.anchors[side])),
            frames: poses.map(|pose| frame.relative_to(pose).rotation.to_row()),
            restraints: Restraints { cone: joint.cone.unwrap_or(Restraints::NONE.cone), ..Restraints::NONE },
            strength: [joint.breaking_force, joint.breaking_torque].map(|most| most.unwrap_or(f32::MAX)),
            ..Record::zeroed()
        };
        let length = joint.anchors[0].distance(joint.anchors[1]);
        let is_rod = joint.kind == JointKind::Distance && joint.motor.is_none() && joint.spring.is_none();
        record.progress.position = length;
        record.set_limits(joint.limits.or(is_rod.then_some([length; 2])));
        record.set_motor(joint.motor);
        record.set_spring(joint.spring);
        self.retie(record.bodies, |physics| {
            physics.joints.list.push(record);
            physics.joints.graph.push(record.bodies);
        });
        self.wake_dynamic(record.bodies);
        self.raise_marks();
        Ok(JointId(handle))
    }

    /// Removes a joint. Removing a body removes its joints too.
    pub fn remove_joint(&mut self, joint: JointId) -> Result<(), Error> {
        self.remove_joint_at(self.joint_index(joint)?);
        Ok(())
    }

    /// One joint's state.
    pub fn joint(&self, joint: JointId) -> Result<Joint, Error> {
        let record = &self.joints.list[self.joint_index(joint)?];
        let anchors =
            [0, 1].map(|side| self.bodies.pose(self.slots.row(record.bodies[side])).point_out(record.anchors[side]));
        let ([a, b], [force, torque]) = (record.bodies.map(|slot| self.id_in(slot)), record.load);
        Ok(Joint {
            kind: record.kind(),
            a,
            b,
            anchors,
            position: record.progress.position,
            limits: record.restraints.limits(),
            motor: record.restraints.motor(),
            spring: record.restraints.spring(),
            force,
            torque,
        })
    }

    /// Every joint.
    pub fn joint_ids(&self) -> impl ExactSizeIterator<Item = JointId> {
        self.joints.list.iter().map(|record| JointId(self.joints.slots.handle(record.slot)))
    }

    /// Gives a joint a motor, or takes it away.
    pub fn set_motor(&mut self, joint: JointId, motor: Option<Motor>) -> Result<(), Error> {
        self.change_joint(joint, |it| it.motor = motor, |record| record.set_motor(motor))
    }

    /// Gives a joint a spring, or takes it away. A stiff spring whose rest is moved is a servo.
    pub fn set_spring(&mut self, joint: JointId, spring: Option<Spring>) -> Result<(), Error> {
        self.change_joint(joint, |it| it.spring = spring, |record| record.set_spring(spring))
    }

    /// Gives a joint limits, or takes them away.
    pub fn set_limits(&mut self, joint: JointId, limits: Option<[f32; 2]>) -> Result<(), Error> {
        self.change_joint(joint, |it| it.limits = limits, |record| record.set_limits(limits))
    }

    fn change_joint(
        &mut self,
        joint: JointId,
        describe: impl FnOnce(&mut JointDef),
        change: impl FnOnce(&mut Record),
    ) -> Result<(), Error> {
        let index = self.joint_index(joint)?;
        let before = self.joints.list[index];
        let mut definition = JointDef::new(before.kind(), Zeroable::zeroed(), Zeroable::zeroed(), Vec3::ZERO);
        describe(&mut definition);
        definition.validate()?;
        let record = &mut self.joints.list[index];
        change(record);
        if record.restraints != before.restraints {
            self.wake_dynamic(before.bodies);
        }
        Ok(())
    }

    fn joint_index(&self, joint: JointId) -> Result<usize, Error> {
        self.joints.slots.find(joint.0).ok_or(Error::StaleHandle { what: "joint" })
    }

    fn remove_joint_at(&mut self, index: usize) {
        let record = self.joints.list[index];
        self.retie(record.bodies, |Physics { joints, .. }| {
            let last = joints.list.len() - 1;
            joints.list.copy_row(last, index);
            joints.slots.retarget(joints.list[index].slot, index);
            joints.list.set_len(last);
            joints.slots.remove(record.slot);
            joints.graph.swap_remove(index);
        });
        self.wake_dynamic(record.bodies);
    }

    fn wake_dynamic(&mut self, slots: [u32; 2]) {
        for slot in slots {
            if self.bodies.is_dynamic(self.slots.row(slot)) {
                self.wake_row(self.slots.row(slot));
            }
        }
    }

    pub(super) fn remove_joints_of(&mut self, slot: u32) {
        loop {
            let Some((index, _)) = self.joints.graph.of(slot).next() else { return };
            self.remove_joint_at(index);
        }
    }

    /// Wakes what is jointed to a body that has changed, and forgets impulses that may no longer suit it.
    pub(super) fn wake_jointed(&mut self, slot: u32, has_jumped: bool) {
        let mut end = self.joints.graph.first_end(slot);
        while let Some((index, next)) = end.map(|end| self.joints.graph.follow(end)) {
            let record = &mut self.joints.list[index];
            if has_jumped {
                (record.impulses, record.progress.motor_errors) = (Impulses::zeroed(), [0.0; 3]);
            }
            self.wake_dynamic(self.joints.list[index].bodies);
            end = next;
        }
    }
}

/// Wakes the bodies that hang from a kinematic body that has begun to move.
pub(super) fn wake_followers(physics: &mut Physics<'_>) {
    for index in 0..physics.joints.list.len() {
        let [a, b] = physics.joints.list[index].bodies.map(|slot| physics.slots.row(slot));
        let (leader, follower) = (a.min(b), a.max(b));
        if leader < physics.awake() && follower >= physics.awake() && physics.bodies.is_dynamic(follower) {
            physics.wake_row(follower);
        }
    }
}

/// Removes the joints that were overloaded in this tick. Returns how many there was no room to report.
pub(super) fn break_overloaded(physics: &mut Physics<'_>) -> u64 {
    let mut dropped = 0;
    physics.events.broken.set_len(0);
    for index in (0..physics.joints.list.len()).rev() {
        let Record { bodies, slot, load: [force, torque], strength, .. } = physics.joints.list[index];
        if force > strength[0] || torque > strength[1] {
            let (joint, [a, b]) = (JointId(physics.joints.slots.handle(slot)), bodies.map(|slot| physics.id_in(slot)));
            match physics.events.broken.room() {
                0 => dropped += 1,
                _ => _ = physics.events.broken.push(BrokenJoint { joint, a, b, force, torque }),
            }
            physics.remove_joint_at(index);
        }
    }
    physics.events.broken.sort_unstable_by_key(|event| event.joint);
    dropped
}

/// A rotation that takes x to a unit vector.
fn frame_along(axis: Vec3) -> Quats<f32> {
    let arc = |from: Vec3| Quats { xyz: Vec3s::splat(from.cross(axis)), w: 1.0 + from.dot(axis) }.normalized();
    if axis.x >= 0.0 { arc(Vec3::X) } else { arc(Vec3::NEG_X) * Quats::from_row([0.0, 1.0, 0.0, 0.0]) }
}
