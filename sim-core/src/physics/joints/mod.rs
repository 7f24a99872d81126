//! The joints' state, and the changes that a game makes to it. The solver has their mechanics.

mod definition;
mod drive;
mod general;
mod invariants;
mod record;
mod verbatim;

use bytemuck::Zeroable;
use glam::Vec3;

pub use self::definition::{BrokenJoint, Joint, JointDef, JointFrame, JointId, JointKind, Motor, Spring};
pub use self::drive::JointDrive;
pub(super) use self::drive::{DrivenJoint, Servo, ServoLanes};
pub(super) use self::general::GeneralRows;
pub use self::general::{AxisDef, AxisState, JointAxis};
pub(super) use self::record::{
    AxisSettingLanes, AxisSettings, DriveLanes, ImpulseLanes, KINDS, Record, RowLayout, roles,
};
pub use self::verbatim::JointCarry;
use super::bodies::Bodies;
use super::editing::Editor;
use super::geometry::Pose;
use super::space::{Adjacency, Room};
use crate::lanes::{Quats, Vec3s};
use crate::memory::NONE;
use crate::memory::slots::Slots;
use crate::memory::state::{Table, state};
use crate::memory::stream::Stream;
use crate::{Capacities, Capacity, Error, check};

state! {
    pub(super) struct Joints<'r>(capacities: &Capacities) {
        slots: Slots<'r> = capacities.joints,
        pub list: Stream<'r, Record> = capacities.joints,
        pub general: Stream<'r, GeneralRows> = capacities.joints,
        pub driven: Stream<'r, DrivenJoint> = capacities.joints,
        /// An edge for each of the list.
        pub graph: Adjacency<'r> = Room { bodies: capacities.bodies, edges: capacities.joints },
    }
}

impl Joints<'_> {
    pub fn find(&self, joint: JointId) -> Result<usize, Error> {
        self.slots.find(joint.0).ok_or(Error::StaleHandle { what: "joint" })
    }

    pub fn id(&self, record: &Record) -> JointId {
        JointId(self.slots.handle(record.slot))
    }

    /// For a definition that has been validated.
    pub fn add(&mut self, joint: &JointDef, editor: &mut Editor<'_, '_>) -> Result<JointId, Error> {
        let bodies = &editor.space.bodies;
        let rows = [bodies.find(joint.a)?, bodies.find(joint.b)?];
        let poses = rows.map(|row| bodies.pose(row, bodies.origin(row)));
        if joint.a == joint.b {
            return Err(Error::JoinedToItself);
        }
        self.list.check_room(Capacity::Joints)?;
        let (anchors, frames) = match joint.frames {
            Some([a, b]) => ([a.position, b.position], [check::rotation(a.rotation)?, check::rotation(b.rotation)?]),
            None => {
                let frame = Pose::new(Vec3::ZERO, frame_along(check::direction("a joint's axis", joint.axis)?));
                (
                    [0, 1].map(|side| poses[side].point_in(joint.places()[side].seen_from(bodies.origin(rows[side])))),
                    poses.map(|pose| frame.relative_to(pose).rotation),
                )
            }
        };
        let handle = self.slots.insert(self.list.len(), &[joint.a, joint.b]);
        let mut record = Record {
            bodies: [joint.a.slot(), joint.b.slot()],
            slot: handle.slot,
            kind: joint.kind as u16,
            collide: joint.collide.into(),
            anchors,
            frames: frames.map(Quats::to_row),
            layout: RowLayout::of(joint.kind),
            general: NONE,
            driven: NONE,
            settings: AxisSettings::NONE,
            strength: [joint.breaking_force, joint.breaking_torque].map(|most| most.unwrap_or(f32::MAX)),
            ..Record::zeroed()
        };
        if joint.kind == JointKind::General {
            record.general = self.general.push(GeneralRows { slot: handle.slot, ..GeneralRows::zeroed() });
            set_axes(&mut record, &mut self.general, &joint.axes, bodies);
        } else {
            record.position = starting_position(joint, &record, bodies);
            let is_rod = joint.kind == JointKind::Distance && joint.motor.is_none() && joint.spring.is_none();
            let limits = joint.limits.or(is_rod.then_some([record.position; 2]));
            let axis = AxisDef { locked: false, limits, motor: joint.motor, spring: joint.spring };
            record.settings = AxisSettings {
                cone: joint.cone.unwrap_or(AxisSettings::NONE.cone),
                ..AxisSettings::new(&axis, record.position)
            };
        }
        let index = self.list.push(record);
        self.set_drive(index as usize, joint.drive.as_ref());
        self.graph.push(record.bodies);
        editor.relink(record.bodies, |exclusions| {
            *exclusions.joints += 1;
            if !joint.collide {
                exclusions.jointed.push(record.bodies);
            }
        });
        editor.wake_dynamic(record.bodies);
        Ok(JointId(handle))
    }

    pub fn remove(&mut self, index: usize, editor: &mut Editor<'_, '_>) {
        self.set_drive(index, None);
        let (record, last) = (self.list[index], self.list.len() - 1);
        if record.general != NONE {
            let moved = self.general.len() - 1;
            self.list[self.slots.row(self.general[moved].slot)].general = record.general;
            self.general.copy_row(moved, record.general as usize);
            self.general.set_len(moved);
        }
        self.list.copy_row(last, index);
        self.slots.retarget(self.list[index].slot, index);
        self.list.set_len(last);
        self.slots.remove(record.slot);
        self.graph.swap_remove(index);
        editor.relink(record.bodies, |exclusions| {
            *exclusions.joints -= 1;
            if record.collide == 0 {
                let edge = exclusions.jointed.between(record.bodies).next().expect("each such joint has an edge");
                exclusions.jointed.swap_remove(edge);
            }
        });
        editor.wake_dynamic(record.bodies);
    }

    pub fn remove_all_of(&mut self, slot: u32, editor: &mut Editor<'_, '_>) {
        loop {
            let Some((index, _)) = self.graph.of(slot).next() else { return };
            self.remove(index, editor);
        }
    }

    pub fn state(&self, index: usize, bodies: &Bodies<'_>) -> Joint {
        let record = &self.list[index];
        let ([a, b], [force, torque], rotations) =
            (record.bodies.map(|slot| bodies.id_in(slot)), record.load, record.unrolled_frames());
        let AxisDef { limits, motor, spring, .. } = record.settings.definition();
        let places = [0, 1].map(|side| {
            let row = bodies.row(record.bodies[side]);
            bodies.place(row).shifted(bodies.axes(row).turn(record.anchors[side]))
        });
        Joint {
            kind: record.kind(),
            a,
            b,
            anchors: places.map(|it| it.rounded),
            precise_anchors: places.map(|it| it.precise()),
            frames: [0, 1].map(|side| JointFrame::new(record.anchors[side], rotations[side].into())),
            position: if record.general == NONE { record.position } else { 0.0 },
            limits,
            motor,
            spring,
            drive: self.drive(record),
            force,
            torque,
        }
    }

    /// Changes the limits, the motor or the spring of any but a general joint.
    pub fn change(
        &mut self,
        index: usize,
        change: impl Fn(&mut AxisDef),
        editor: &mut Editor<'_, '_>,
    ) -> Result<(), Error> {
        let (record, mut given) = (&mut self.list[index], AxisDef::FREE);
        change(&mut given);
        let plain = JointDef::new(record.kind(), Zeroable::zeroed(), Zeroable::zeroed(), Vec3::ZERO);
        JointDef { limits: given.limits, motor: given.motor, spring: given.spring, ..plain }.validate()?;
        let mut axis = record.settings.definition();
        change(&mut axis);
        let settings = AxisSettings { cone: record.settings.cone, ..AxisSettings::new(&axis, record.position) };
        if core::mem::replace(&mut record.settings, settings) != settings {
            editor.wake_dynamic(record.bodies);
        }
        Ok(())
    }

    pub fn axis(&self, index: usize, axis: JointAxis, bodies: &Bodies<'_>) -> Result<AxisState, Error> {
        let record = &self.list[index];
        let definition = record.axis(self.general.get(record.general as usize).ok_or(Error::NotGeneralJoint)?, axis);
        Ok(AxisState { definition, position: record.measure(bodies, record.position)[record.rolled(axis)] })
    }

    pub fn set_axis(
        &mut self,
        index: usize,
        axis: JointAxis,
        definition: &AxisDef,
        editor: &mut Editor<'_, '_>,
    ) -> Result<(), Error> {
        let record = &mut self.list[index];
        let rows = self.general.get(record.general as usize).ok_or(Error::NotGeneralJoint)?;
        definition.validate(axis)?;
        let mut axes = JointAxis::ALL.map(|axis| record.axis(rows, axis));
        if core::mem::replace(&mut axes[axis as usize], *definition) != *definition {
            set_axes(record, &mut self.general, &axes, &editor.space.bodies);
            editor.wake_dynamic(record.bodies);
        }
        Ok(())
    }

    /// Wakes what is jointed to a body that has changed, and forgets impulses that may no longer suit it.
    pub fn follow_change(&mut self, slot: u32, has_jumped: bool, editor: &mut Editor<'_, '_>) {
        for (index, _) in self.graph.of(slot) {
            let record = &mut self.list[index];
            if has_jumped {
                (record.impulses, record.drives) = Zeroable::zeroed();
                self.general
                    .get_mut(record.general as usize)
                    .into_iter()
                    .for_each(|rows| rows.drives = Zeroable::zeroed());
            }
            editor.wake_dynamic(record.bodies);
        }
    }

    /// Wakes the bodies that hang from a kinematic body that has begun to move.
    pub fn wake_followers(&self, editor: &mut Editor<'_, '_>) {
        for slots in self.graph.all() {
            let (bodies, [a, b]) = (&editor.space.bodies, slots.map(|slot| editor.space.bodies.row(slot)));
            let (leader, follower) = (a.min(b), a.max(b));
            if leader < bodies.awake() && follower >= bodies.awake() && bodies.is_dynamic(follower) {
                editor.wake(bodies.slot[follower]);
            }
        }
    }

    /// Removes the joints that were overloaded in this tick, and lists them. Returns how many there was no room to list.
    pub fn break_overloaded(&mut self, editor: &mut Editor<'_, '_>, broken: &mut Stream<'_, BrokenJoint>) -> u64 {
        let mut dropped = 0;
        broken.set_len(0);
        for index in (0..self.list.len()).rev() {
            let record @ &Record { load: [force, torque], strength, .. } = &self.list[index];
            if force > strength[0] || torque > strength[1] {
                let (joint, [a, b]) = (self.id(record), record.bodies.map(|slot| editor.space.bodies.id_in(slot)));
                match broken.room() {
                    0 => dropped += 1,
                    _ => _ = broken.push(BrokenJoint { joint, a, b, force, torque }),
                }
                self.remove(index, editor);
            }
        }
        broken.sort_unstable_by_key(|event| event.joint);
        dropped
    }
}

fn starting_position(joint: &JointDef, record: &Record, bodies: &Bodies<'_>) -> f32 {
    if joint.frames.is_none() {
        let [a, b] = joint.places();
        return a.seen_from(a.origin()).distance(b.seen_from(a.origin()));
    }
    // A hinge starts on the turn that is nearest to its limits.
    let near =
        joint.limits.filter(|_| joint.kind == JointKind::Hinge).map_or(0.0, |[lower, upper]| 0.5 * (lower + upper));
    let ([x, y, z, twist, ..], [.., within_half_turn, _, _]) =
        (record.measure(bodies, near), record.measure(bodies, 0.0));
    match joint.kind {
        JointKind::Slider => x,
        JointKind::Distance => Vec3::new(x, y, z).length(),
        _ if joint.limits.is_some_and(|[lower, upper]| (lower..=upper).contains(&within_half_turn)) => within_half_turn,
        _ => twist,
    }
}

fn set_axes(record: &mut Record, general: &mut [GeneralRows], axes: &[AxisDef; 6], bodies: &Bodies<'_>) {
    let rows = &mut general[record.general as usize];
    let has_rolled = record.roll_frames(axes);
    if has_rolled {
        (record.impulses, rows.drives) = Zeroable::zeroed();
    }
    // A wheel that is locked, limited or sprung does not unwind its whole turns.
    let twist = &axes[3 + usize::from(record.roll)];
    let counts_turns = !has_rolled && !twist.locked && twist.limits.is_none() && twist.spring.is_none();
    let positions = record.measure(bodies, if counts_turns { record.position } else { 0.0 });
    record.position = positions[3];
    record.set_axes(rows, axes, positions);
}

/// A rotation that takes x to a unit vector.
fn frame_along(axis: Vec3) -> Quats<f32> {
    let arc = |from: Vec3| Quats { xyz: Vec3s::splat(from.cross(axis)), w: 1.0 + from.dot(axis) }.normalized();
    if axis.x >= 0.0 { arc(Vec3::X) } else { arc(Vec3::NEG_X) * Quats::from_row([0.0, 1.0, 0.0, 0.0]) }
}
