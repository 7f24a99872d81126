//! One joint's state.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{JointKind, Motor, Spring};
use crate::lanes::Block;

/// A limit that is never reached.
pub const NO_LIMIT: f32 = 1e9;
pub const KINDS: [JointKind; 5] =
    [JointKind::Ball, JointKind::Hinge, JointKind::Slider, JointKind::Fixed, JointKind::Distance];

/// Declares a struct of floats, and its twin with a [`Block`] for each.
macro_rules! with_lanes {
    ($(#[$meta:meta])* $one:ident, $many:ident { $($(#[$field_meta:meta])* $field:ident $([$len:literal])?,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
        #[repr(C)]
        pub struct $one {
            $($(#[$field_meta])* pub $field: with_lanes!(@of f32 $($len)?),)*
        }

        #[doc = concat!("The [`", stringify!($one), "`] of sixteen joints.")]
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub struct $many {
            $(pub $field: with_lanes!(@of Block $($len)?),)*
        }
    };
    (@of $type:ident) => { $type };
    (@of $type:ident $len:literal) => { [$type; $len] };
}

with_lanes! {
    /// What acts on the motions that a joint leaves free.
    Restraints, RestraintLanes {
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
    /// Over one sub-step. Motors and springs have one for each free row.
    Impulses, ImpulseLanes {
        locked[6],
        motor[3],
        spring[3],
        /// Positive at the lower limit, and negative at the upper.
        limit,
        cone,
        padding[2],
    }
}

with_lanes! {
    /// How far a joint has moved.
    Progress, ProgressLanes {
        position,
        /// How far each free row is ahead of where its motor should have it.
        motor_errors[3],
    }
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
    /// In each body's frame. They start as one, with x along the axis.
    pub frames: [[f32; 4]; 2],
    pub restraints: Restraints,
    /// Of the last sub-step, scaled to the base rate of sub-steps.
    pub impulses: Impulses,
    pub progress: Progress,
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

impl Restraints {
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

impl JointKind {
    /// How many of its rows are locked, and how many are free.
    pub(in crate::physics) const fn rows(self) -> (usize, usize) {
        match self {
            Self::Ball => (3, 3),
            Self::Hinge | Self::Slider => (5, 1),
            Self::Fixed => (6, 0),
            Self::Distance => (0, 1),
        }
    }
}

impl Record {
    pub fn kind(&self) -> JointKind {
        KINDS[usize::from(self.kind)]
    }

    pub fn is_driven(&self) -> bool {
        self.restraints.motor().is_some_and(|motor| motor.speed != 0.0)
    }

    /// Whether it is a ball or a hinge with limits, and with no motor or spring.
    pub fn is_limb(&self) -> bool {
        let it = &self.restraints;
        matches!(self.kind(), JointKind::Ball | JointKind::Hinge)
            && (it.limits().is_some() || it.has_cone())
            && it.motor().is_none()
            && it.spring().is_none()
    }

    /// With the friction of settling, which is a motor with no speed.
    #[inline(always)]
    pub fn acting_restraints(&self) -> Restraints {
        let is_settling = self.settling_torque > 0.0 && self.is_limb();
        if is_settling { Restraints { motor_force: self.settling_torque, ..self.restraints } } else { self.restraints }
    }

    /// The size of the force among its impulses, but for a spring's or a motor's.
    pub fn force_impulse(&self) -> f32 {
        let ([x, y, z, ..], limit) = (self.impulses.locked, self.impulses.limit);
        match self.kind() {
            JointKind::Distance => limit.abs(),
            JointKind::Slider => Vec3::new(x, y, limit).length(),
            _ => Vec3::new(x, y, z).length(),
        }
    }

    /// All but a spring's and a motor's.
    pub fn scale_impulses(&mut self, share: f32) {
        let Impulses { locked, limit, cone, .. } = &mut self.impulses;
        locked.iter_mut().chain([limit, cone]).for_each(|impulse| *impulse *= share);
    }

    pub(super) fn set_motor(&mut self, motor: Option<Motor>) {
        let it = &mut self.restraints;
        [it.motor_speed, it.motor_force] = motor.map_or([0.0; 2], |motor| [motor.speed, motor.max_force]);
    }

    pub(super) fn set_spring(&mut self, spring: Option<Spring>) {
        let (it, position) = (&mut self.restraints, self.progress.position);
        [it.stiffness, it.damping, it.rest] =
            spring.map_or([0.0; 3], |spring| [spring.stiffness, spring.damping, spring.rest.unwrap_or(position)]);
    }

    pub(super) fn set_limits(&mut self, limits: Option<[f32; 2]>) {
        [self.restraints.lower_limit, self.restraints.upper_limit] = limits.unwrap_or([-NO_LIMIT, NO_LIMIT]);
    }
}
