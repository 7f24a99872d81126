//! A joint as a scene dump reads and restores it.

use glam::{Quat, Vec3};

use super::general::THIRD_TURN;
use super::{JointAxis, JointDef, JointDrive, JointKind, Joints, Servo};
use crate::invariant::HUGE;
use crate::lanes::Quats;
use crate::physics::bodies::Bodies;
use crate::rounding::already_unit;
use crate::{Error, check};

/// A rotation whose components are whole numbers of steps is rolled and unrolled with no rounding.
const STEPS: f32 = (1 << 21) as f32;

/// What a joint has that its definition does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JointCarry {
    /// Its position, or a general joint's twist. The poses of its bodies do not tell the whole turns.
    pub position: Option<f32>,
    /// Which of a general joint's axes it twists about, from 0 to 2.
    pub twist_axis: Option<u8>,
    /// Its drive, about the axes of its frame on the first body.
    pub drive: Option<JointDrive>,
    /// Whether it is a distance joint whose limits were taken away.
    pub slack: bool,
    /// In place of its frames' positions, where one of those is further off than a frame may be.
    pub far_anchors: Option<[Vec3; 2]>,
    /// Its last force and torque, those that it has sustained, and its error. The solver's effort in the next tick follows from them.
    pub strain: [f32; 5],
}

impl JointCarry {
    /// The checks that restoring it makes.
    pub fn validate(&self, kind: JointKind) -> Result<(), Error> {
        check::range("a joint's position", self.position.unwrap_or(0.0), -HUGE, HUGE)?;
        check::index("axis", self.twist_axis.unwrap_or(0).into(), 3)?;
        self.far_anchors.iter().flatten().try_for_each(|&it| check::vector_within("an anchor", it, 1e8).map(drop))?;
        self.strain.iter().try_for_each(|&it| check::range("a joint's strain", it, 0.0, HUGE * HUGE).map(drop))?;
        self.drive.iter().try_for_each(|drive| drive.validate(kind))
    }
}

impl Joints<'_> {
    pub fn foretell(&mut self, handles: &[[u32; 2]]) -> Result<(), Error> {
        self.slots.foretell(handles)
    }

    pub fn definition(&self, index: usize, bodies: &Bodies<'_>) -> (JointDef, JointCarry) {
        let (record, mut state) = (&self.list[index], self.state(index, bodies));
        for frame in state.frames.iter_mut().filter(|_| record.roll != 0) {
            frame.rotation = Quat::from_array(frame.rotation.to_array().map(|it| libm::roundf(it * STEPS) / STEPS));
        }
        let far_anchors = Some(record.anchors).filter(|it| it.iter().any(|&it| check::vector("", it).is_err()));
        state.frames.iter_mut().filter(|_| far_anchors.is_some()).for_each(|frame| frame.position = Vec3::ZERO);
        let [breaking_force, breaking_torque] = record.strength.map(|most| Some(most).filter(|&it| it < f32::MAX));
        let mut definition = JointDef {
            limits: state.limits,
            cone: record.settings.has_cone().then_some(record.settings.cone),
            motor: state.motor,
            spring: state.spring,
            breaking_force,
            breaking_torque,
            collide: record.collide != 0,
            ..JointDef::from_frames(state.kind, state.a, state.b, state.frames)
        };
        let rows = self.general.get(record.general as usize);
        rows.into_iter().for_each(|rows| definition.axes = JointAxis::ALL.map(|axis| record.axis(rows, axis)));
        let drive = state.drive.zip(self.driven.get(record.driven as usize)).map(|(drive, driven)| {
            drive.with_target(Quat::from_array(driven.servo.target)).with_spin(driven.servo.spin.into())
        });
        let slack = state.kind == JointKind::Distance && !record.settings.is_any();
        (
            definition,
            JointCarry {
                position: Some(record.position),
                twist_axis: rows.map(|_| record.roll),
                drive,
                slack,
                far_anchors,
                strain: [
                    record.load[0],
                    record.load[1],
                    record.sustained_load[0],
                    record.sustained_load[1],
                    record.scaled_error,
                ],
            },
        )
    }

    /// For a joint that has just been added.
    pub fn restore(&mut self, index: usize, definition: &JointDef, carry: &JointCarry, bodies: &Bodies<'_>) {
        let record = &mut self.list[index];
        let rows = self.general.get_mut(record.general as usize);
        if let Some([Some(a), Some(b)]) = definition.frames.map(|frames| frames.map(|it| already_unit(it.rotation))) {
            record.roll = carry.twist_axis.filter(|_| rows.is_some()).unwrap_or(record.roll);
            record.frames = [a, b].map(|frame| (0..record.roll).fold(frame, |frame, _| frame * THIRD_TURN).to_row());
        }
        record.anchors = carry.far_anchors.unwrap_or(record.anchors);
        record.position = carry.position.unwrap_or(record.position);
        let [force, torque, sustained_force, sustained_torque, error] = carry.strain;
        (record.load, record.sustained_load, record.scaled_error) =
            ([force, torque], [sustained_force, sustained_torque], error);
        if let Some(rows) = rows {
            let positions = record.measure(bodies, record.position);
            record.set_axes(rows, &definition.axes, positions);
        }
        if carry.slack && definition.limits.is_none() {
            let none = super::AxisSettings::NONE;
            (record.settings.lower_limit, record.settings.upper_limit) = (none.lower_limit, none.upper_limit);
        }
        if let Some(drive) = &carry.drive {
            self.set_drive(index, Some(drive));
            let servo = Servo::new(drive, Quats::splat(Quat::IDENTITY));
            let target = already_unit(drive.target).map_or(servo.target, Quats::to_row);
            self.driven[self.list[index].driven as usize].servo = Servo { target, spin: drive.spin.into(), ..servo };
        }
    }
}
