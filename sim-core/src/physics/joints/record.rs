//! One joint's state.

use core::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{AxisDef, JointKind, Motor, Spring};
use crate::lanes::{Quats, Vec3s, with_lanes};
use crate::memory::NONE;
use crate::physics::bodies::Bodies;
use crate::physics::geometry::Pose;

/// A limit that is never reached.
pub const NO_LIMIT: f32 = 1e9;
pub const KINDS: [JointKind; 6] =
    [JointKind::Ball, JointKind::Hinge, JointKind::Slider, JointKind::Fixed, JointKind::Distance, JointKind::General];

with_lanes! {
    /// What acts on the motions that a joint leaves free.
    AxisSettings, AxisSettingLanes {
        motor_speed,
        motor_force,
        stiffness,
        damping,
        rest,
        lower_limit,
        upper_limit,
        cone,
    }
}

with_lanes! {
    /// Over one sub-step.
    Impulses, ImpulseLanes {
        /// Of each row's lock, or of its limits: positive at the lower, and negative at the upper.
        rigid[6],
        cone,
        padding,
    }
}

with_lanes! {
    /// The state of one free row's motor, spring and drive.
    Drive, DriveLanes {
        motor_impulse,
        spring_impulse,
        /// How far the row is ahead of where its motor should have it.
        motor_error,
        drive_impulse,
    }
}

/// The order of a joint's rows. The locked ones are first, and its position is along the first free one.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct RowLayout {
    /// How many are locked, and how many are solved.
    pub counts: [u8; 2],
    /// The rows along x, y and z, and then those of the twist and of the two swings.
    pub rows: [u8; 6],
}

impl RowLayout {
    /// A general joint starts with all its rows locked.
    pub const fn of(kind: JointKind) -> Self {
        let (counts, rows) = match kind {
            JointKind::Ball => ([3, 6], [0, 1, 2, 3, 4, 5]),
            JointKind::Hinge => ([5, 6], [0, 1, 2, 5, 3, 4]),
            JointKind::Slider => ([5, 6], [5, 0, 1, 2, 3, 4]),
            JointKind::Fixed | JointKind::General => ([6, 6], [0, 1, 2, 3, 4, 5]),
            JointKind::Distance => ([0, 1], [0, 1, 2, 3, 4, 5]),
        };
        Self { counts, rows }
    }

    #[inline(always)]
    pub fn locked(self) -> usize {
        usize::from(self.counts[0]).min(self.count())
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        usize::from(self.counts[1]).min(6)
    }

    #[inline(always)]
    pub fn force_rows(self) -> [usize; 3] {
        [self.rows[0].into(), self.rows[1].into(), self.rows[2].into()]
    }

    #[inline(always)]
    pub fn torque_rows(self) -> [usize; 3] {
        [self.rows[3].into(), self.rows[4].into(), self.rows[5].into()]
    }

    #[inline(always)]
    pub fn is_force(self, row: usize) -> bool {
        let [x, y, z] = self.force_rows();
        (row == x) | (row == y) | (row == z)
    }

    /// Whether its anchors may come apart.
    #[inline(always)]
    pub fn slides(self) -> bool {
        let [x, y, z] = self.force_rows();
        x.max(y).max(z) >= self.locked()
    }
}

/// What acts on one free row, as bits.
pub mod roles {
    pub const SPRING: u8 = 1;
    pub const MOTOR: u8 = 1 << 1;
    /// Its motor has a speed.
    pub const RUNNING: u8 = 1 << 2;
    pub const LIMITS: u8 = 1 << 3;
    /// Its limits are equal.
    pub const PINNED: u8 = 1 << 4;
    pub const DRIVE: u8 = 1 << 5;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    /// Their slots.
    pub bodies: [u32; 2],
    pub(super) slot: u32,
    pub kind: u16,
    pub collide: u16,
    /// In each body's frame.
    pub anchors: [Vec3; 2],
    /// In each body's frame. x is along the axis.
    pub frames: [[f32; 4]; 2],
    pub layout: RowLayout,
    /// Of a general joint: the [`roles`] of each free row, and how far its frames are [rolled](Self::rolled).
    pub(super) roles: [u8; 6],
    pub(super) roll: u8,
    pub(super) padding: u8,
    /// The index of its [`GeneralRows`](super::GeneralRows), which stand in for the settings and the drives.
    pub general: u32,
    /// The index of its drive, if it has one.
    pub driven: u32,
    pub settings: AxisSettings,
    /// Of the last sub-step, scaled to the base rate of sub-steps.
    pub impulses: Impulses,
    pub drives: [Drive; 3],
    /// For a general joint, the twist.
    pub position: f32,
    /// The mean force and torque of its last tick.
    pub load: [f32; 2],
    /// The same, but for brief peaks and dips.
    pub sustained_load: [f32; 2],
    /// How far its anchors were apart after its last tick, times the square of that tick's sub-steps. It falls slowly.
    pub scaled_error: f32,
    /// The friction that it has for now, as a limb that is falling asleep.
    pub settling_torque: f32,
    /// For how long neither body has done more than twitch.
    pub calm_seconds: f32,
    pub(super) strength: [f32; 2],
}

impl AxisSettings {
    pub const NONE: Self = Self {
        motor_speed: 0.0,
        motor_force: 0.0,
        stiffness: 0.0,
        damping: 0.0,
        rest: 0.0,
        lower_limit: -NO_LIMIT,
        upper_limit: NO_LIMIT,
        cone: NO_LIMIT,
    };

    /// For an axis that is at `position`.
    pub(super) fn new(axis: &AxisDef, position: f32) -> Self {
        let [motor_speed, motor_force] = axis.motor.map_or([0.0; 2], |motor| [motor.speed, motor.max_force]);
        let [stiffness, damping, rest] =
            axis.spring.map_or([0.0; 3], |it| [it.stiffness, it.damping, it.rest.unwrap_or(position)]);
        let [lower_limit, upper_limit] = axis.limits.unwrap_or([-NO_LIMIT, NO_LIMIT]);
        Self { motor_speed, motor_force, stiffness, damping, rest, lower_limit, upper_limit, cone: NO_LIMIT }
    }

    pub(super) fn definition(&self) -> AxisDef {
        AxisDef { locked: false, limits: self.limits(), motor: self.motor(), spring: self.spring() }
    }

    pub(super) fn roles(&self) -> u8 {
        let (motor, limits) = (self.motor(), self.limits());
        let has = [
            self.spring().is_some(),
            motor.is_some(),
            motor.is_some_and(|it| it.speed != 0.0),
            limits.is_some(),
            self.lower_limit == self.upper_limit,
        ];
        has.into_iter()
            .zip([roles::SPRING, roles::MOTOR, roles::RUNNING, roles::LIMITS, roles::PINNED])
            .map(|(has, bit)| u8::from(has) * bit)
            .sum()
    }

    pub fn motor(&self) -> Option<Motor> {
        (self.motor_force > 0.0).then_some(Motor::new(self.motor_speed, self.motor_force))
    }

    pub fn spring(&self) -> Option<Spring> {
        (self.stiffness + self.damping > 0.0).then_some(Spring::new(self.stiffness, self.damping).with_rest(self.rest))
    }

    pub fn limits(&self) -> Option<[f32; 2]> {
        (self.upper_limit < NO_LIMIT).then_some([self.lower_limit, self.upper_limit])
    }

    pub fn has_cone(&self) -> bool {
        self.cone < NO_LIMIT
    }

    pub fn is_any(&self) -> bool {
        self.motor().is_some() || self.spring().is_some() || self.limits().is_some() || self.has_cone()
    }
}

impl Record {
    pub fn kind(&self) -> JointKind {
        KINDS[usize::from(self.kind)]
    }

    pub fn is_driven(&self) -> bool {
        self.settings.motor().is_some_and(|motor| motor.speed != 0.0)
            || self.roles.iter().any(|it| it & roles::RUNNING != 0)
    }

    pub fn is_weld(&self) -> bool {
        self.layout.locked() == 6
    }

    /// The [`roles`] of one free row. A ball's swings share its twist's motor and spring.
    pub fn roles(&self, free: usize) -> u8 {
        match self.kind() {
            JointKind::General => self.roles[free],
            _ => {
                let shared = if free == 0 { u8::MAX } else { roles::SPRING | roles::MOTOR };
                self.acting_settings().roles() & shared | (u8::from(self.driven != NONE) * roles::DRIVE)
            }
        }
    }

    /// Whether it is a ball or a hinge with limits, and with no motor, spring or drive.
    pub fn is_limb(&self) -> bool {
        let it = &self.settings;
        matches!(self.kind(), JointKind::Ball | JointKind::Hinge)
            && (it.limits().is_some() || it.has_cone())
            && it.motor().is_none()
            && it.spring().is_none()
            && self.driven == NONE
    }

    /// With the friction of settling, which is a motor with no speed.
    #[inline(always)]
    pub fn acting_settings(&self) -> AxisSettings {
        let is_settling = self.settling_torque > 0.0 && self.is_limb();
        if is_settling { AxisSettings { motor_force: self.settling_torque, ..self.settings } } else { self.settings }
    }

    /// The size of the force among its impulses, but for a spring's or a motor's.
    pub fn force_impulse(&self) -> f32 {
        Vec3::from_array(self.layout.force_rows().map(|row| self.impulses.rigid[row])).length()
    }

    /// All but a spring's and a motor's.
    pub fn scale_impulses(&mut self, share: f32) {
        let Impulses { rigid, cone, .. } = &mut self.impulses;
        rigid.iter_mut().chain([cone]).for_each(|impulse| *impulse *= share);
    }

    /// Where its bodies have it now: along the axes of A's frame, its twist within a half turn of `near`, and its swings.
    pub(super) fn measure(&self, bodies: &Bodies<'_>, near: f32) -> [f32; 6] {
        let rows = self.bodies.map(|slot| bodies.row(slot));
        let [a, b] = [0, 1].map(|side| {
            bodies
                .pose(rows[side], bodies.origin_of_pair(rows))
                .then(Pose::new(self.anchors[side], Quats::from_row(self.frames[side])))
        });
        let Pose { position, rotation } = b.relative_to(a);
        let (Vec3s { x, y, z }, w) = (rotation.xyz.flipped_by(rotation.w), rotation.w.abs());
        let twist = 2.0 * libm::atan2f(x, w);
        let angle = 2.0 * libm::atan2f(libm::hypotf(y, z), libm::hypotf(w, x));
        let swing = Vec3::new(0.0, w * y - x * z, w * z + x * y).normalize_or_zero() * angle;
        [position.x, position.y, position.z, twist + libm::roundf((near - twist) / TAU) * TAU, swing.y, swing.z]
    }
}
