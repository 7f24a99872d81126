//! Drives, which turn a joint toward a rotation.

use core::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::{JointKind, Joints, Record};
use crate::lanes::{Quats, Vec3s, with_lanes};
use crate::memory::NONE;
use crate::memory::state::Table;
use crate::physics::constants::{MAX_LOAD, MAX_RADIANS_PER_SECOND, MOMENT_KILOGRAM_SQUARE_METRES};
use crate::settings::builders;
use crate::{Error, check};

/// Turns a ball joint or a hinge toward a rotation, by the shortest way, like a muscle.
///
/// ```
/// use sim_core::glam::{Quat, Vec3};
/// use sim_core::physics::{BodyId, JointDef, JointDrive};
///
/// let raised = JointDrive::toward(Quat::from_xyzw(0.0, 0.0, 0.383, 0.924)).with_hertz(10.0).with_max_torque(500.0);
/// assert!(JointDef::ball(BodyId::default(), BodyId::default(), Vec3::Y).with_drive(raised).validate().is_ok());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointDrive {
    /// The turn of `b` against `a` from where the joint's frames agree, about the axes of `a`. It is normalised.
    pub target: Quat,
    /// How fast the target turns through the next tick, about the axes of `a`, and there it stops. With this a joint follows an
    /// animation with no lag.
    pub spin: Vec3,
    /// The frequency at which it would swing about the target with no damping. The default is 30.
    pub hertz: f32,
    /// The default is 1, which gets there soonest with no overshoot.
    pub damping_ratio: f32,
    /// In newton metres. By default there is no limit.
    pub max_torque: f32,
    /// What the frequency is reckoned for, in kg m². The default is the two bodies alone, so give it for a joint that swings more.
    pub inertia: Option<f32>,
}

impl JointDrive {
    /// With the defaults.
    pub const fn toward(target: Quat) -> Self {
        Self { target, spin: Vec3::ZERO, hertz: 30.0, damping_ratio: 1.0, max_torque: MAX_LOAD, inertia: None }
    }

    builders! {
        with_target(target: Quat),
        with_spin(spin: Vec3),
        with_hertz(hertz: f32),
        with_damping_ratio(damping_ratio: f32),
        with_max_torque(max_torque: f32),
    }

    builders! {
        some: with_inertia(inertia: f32),
    }

    pub(in crate::physics) fn validate(&self, kind: JointKind) -> Result<(), Error> {
        if !matches!(kind, JointKind::Ball | JointKind::Hinge) {
            return Err(Error::NotDrivable);
        }
        check::rotation(self.target)?;
        check::vector_within("a drive's spin", self.spin, 32.0 * MAX_RADIANS_PER_SECOND)?;
        check::range("a drive's hertz", self.hertz, 0.0, 1e4)?;
        check::range("a drive's damping_ratio", self.damping_ratio, 0.0, 1e3)?;
        let (least, most) = MOMENT_KILOGRAM_SQUARE_METRES;
        self.inertia.map(|it| check::range("a drive's inertia", it, least, most)).transpose()?;
        check::range("a drive's max_torque", self.max_torque, 0.0, MAX_LOAD).map(drop)
    }
}

with_lanes! {
    /// A drive, in the joint's frame on A.
    Servo, ServoLanes {
        target[4],
        spin[3],
        radians_per_second,
        damping_ratio,
        max_torque,
        /// Zero for that of the two bodies.
        inertia,
        hertz,
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct DrivenJoint {
    pub servo: Servo,
    pub(super) slot: u32,
}

impl Servo {
    pub const NONE: Self = Self {
        target: Quat::IDENTITY.to_array(),
        spin: [0.0; 3],
        radians_per_second: 0.0,
        damping_ratio: 0.0,
        max_torque: 0.0,
        inertia: 0.0,
        hertz: 0.0,
    };

    /// For a drive that has been checked.
    pub(super) fn new(drive: &JointDrive, frame: Quats<f32>) -> Self {
        let target = check::rotation(drive.target).expect("it was checked");
        Self {
            target: (frame.conjugate() * target * frame).to_row(),
            spin: frame.conjugate().rotate(Vec3s::splat(drive.spin)).to_array(),
            radians_per_second: TAU * drive.hertz,
            damping_ratio: drive.damping_ratio,
            max_torque: drive.max_torque,
            inertia: drive.inertia.unwrap_or(0.0),
            hertz: drive.hertz,
        }
    }
}

impl Joints<'_> {
    pub(super) fn drive(&self, record: &Record) -> Option<JointDrive> {
        let (servo, frame) = (&self.driven.get(record.driven as usize)?.servo, Quats::from_row(record.frames[0]));
        Some(JointDrive {
            target: (frame * Quats::from_row(servo.target) * frame.conjugate()).into(),
            spin: frame.rotate(Vec3s::from_array(servo.spin)).into(),
            hertz: servo.hertz,
            damping_ratio: servo.damping_ratio,
            max_torque: servo.max_torque,
            inertia: Some(servo.inertia).filter(|&it| it > 0.0),
        })
    }

    /// For a drive that has been checked. Returns whether that changed it by more than rounding.
    pub fn set_drive(&mut self, index: usize, drive: Option<&JointDrive>) -> bool {
        let Record { slot, driven, frames, .. } = self.list[index];
        let Some(servo) = drive.map(|it| Servo::new(it, Quats::from_row(frames[0]))) else {
            if driven != NONE {
                let last = self.driven.len() - 1;
                self.list[self.slots.row(self.driven[last].slot)].driven = driven;
                self.driven.copy_row(last, driven as usize);
                self.driven.set_len(last);
                self.list[index].driven = NONE;
                self.list[index].drives.iter_mut().for_each(|row| row.drive_impulse = 0.0);
            }
            return driven != NONE;
        };
        if let Some(before) = self.driven.get(driven as usize).map(|it| it.servo) {
            let turn = Quats::from_row(before.target).conjugate() * Quats::from_row(servo.target);
            if (Servo { target: before.target, ..servo }) == before && turn.xyz.length_squared() < 1e-12 {
                return false;
            }
        }
        self.list[index].driven = driven.min(self.driven.len() as u32);
        self.driven.put(self.list[index].driven, DrivenJoint { servo, slot });
        true
    }

    /// Takes each target to where its spin has had it at the end of the tick.
    pub fn advance_targets(&mut self, seconds: f32) {
        for DrivenJoint { servo, .. } in self.driven.iter_mut().filter(|it| it.servo.spin != [0.0; 3]) {
            let turn = Quats::from_turn(Vec3s::from_array(core::mem::take(&mut servo.spin)) * seconds);
            servo.target = (turn * Quats::from_row(servo.target)).normalized().to_row();
        }
    }
}
