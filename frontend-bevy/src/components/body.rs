//! Bodies: what moves them, their motion and their mass.

use bevy_ecs::prelude::*;
use bevy_math::{BVec3, Quat, Vec3};
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;

use super::forces::AppliedForces;
use super::tracking::{Agreed, Tracked};
use super::wrappers;

/// Makes an entity a body, with the [`Collider`](crate::Collider) that it has and those of its descendants. Writing its
/// `Transform` teleports it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component)]
#[require(Transform, LinearVelocity, AngularVelocity, AppliedForces, BodyState, Tracked, Agreed)]
pub enum RigidBody {
    /// Gravity, forces, contacts and joints move it.
    #[default]
    Dynamic,
    /// Nothing moves it.
    Static,
    /// It moves at its velocities, and pushes dynamic bodies.
    Kinematic,
    /// It sweeps to its `Transform` in each tick, and pushes and carries what it touches. Its velocities are not read.
    KinematicPositionBased,
}

impl RigidBody {
    /// Whether it is [`Dynamic`](Self::Dynamic).
    pub fn is_dynamic(&self) -> bool {
        *self == Self::Dynamic
    }

    /// Whether it is [`Static`](Self::Static).
    pub fn is_static(&self) -> bool {
        *self == Self::Static
    }

    /// Whether it is either of the kinematic kinds.
    pub fn is_kinematic(&self) -> bool {
        matches!(self, Self::Kinematic | Self::KinematicPositionBased)
    }
}

/// Where a body or a character was after the last tick: in the world, and never interpolated.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyState {
    pub(crate) position: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) is_sleeping: bool,
}

impl BodyState {
    /// Of its origin, or of a character's feet.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// A character's is the identity.
    pub fn rotation(&self) -> Quat {
        self.rotation
    }

    /// Whether it has come to rest, and costs nothing until it is disturbed.
    pub fn is_sleeping(&self) -> bool {
        self.is_sleeping
    }
}

wrappers! {
    /// Of the centre of mass, in metres a second along the world's axes.
    LinearVelocity(Vec3) = Vec3::ZERO;
    /// In radians a second about the world's axes.
    AngularVelocity(Vec3) = Vec3::ZERO;
    /// The whole body's, in kilograms, in place of what its colliders weigh.
    Mass(f32) = 1.0;
    /// In the body's frame, in place of its colliders'. It is not scaled.
    CenterOfMass(Vec3) = Vec3::ZERO;
    /// The moments about the body's own axes, in kg m², in place of its colliders'.
    AngularInertia(Vec3) = Vec3::ONE;
    /// Speed falls by a factor of e in one over this many seconds.
    LinearDamping(f32) = 0.0;
    /// The same for spin.
    AngularDamping(f32) = 0.0;
    /// How strongly gravity pulls a body or a character.
    GravityScale(f32) = 1.0;
    /// A direction in the body's frame. It is solid only to what lands on it from that side.
    OneWayPlatform(Vec3) = Vec3::Y;
    /// How fast a body's surface runs, in its own frame, like a conveyor belt.
    SurfaceVelocity(Vec3) = Vec3::ZERO;
}

impl LinearVelocity {
    /// At rest.
    pub const ZERO: Self = Self(Vec3::ZERO);
}

impl AngularVelocity {
    /// At rest.
    pub const ZERO: Self = Self(Vec3::ZERO);
}

/// The world's axes along and about which a dynamic body does not move.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component)]
pub struct LockedAxes {
    /// Along.
    pub translation: BVec3,
    /// About.
    pub rotation: BVec3,
}

macro_rules! locks {
    ($($method:ident: $field:ident.$axis:ident,)*) => {$(
        #[doc = concat!("Locks the ", stringify!($field), "'s ", stringify!($axis), " too.")]
        #[must_use]
        pub const fn $method(mut self) -> Self {
            self.$field.$axis = true;
            self
        }
    )*};
}

impl LockedAxes {
    /// It only turns.
    pub const TRANSLATION_LOCKED: Self = Self { translation: BVec3::TRUE, rotation: BVec3::FALSE };
    /// It never turns.
    pub const ROTATION_LOCKED: Self = Self { translation: BVec3::FALSE, rotation: BVec3::TRUE };
    /// It does neither.
    pub const ALL_LOCKED: Self = Self { translation: BVec3::TRUE, rotation: BVec3::TRUE };

    /// With nothing locked.
    pub const fn new() -> Self {
        Self { translation: BVec3::FALSE, rotation: BVec3::FALSE }
    }

    locks! {
        lock_translation_x: translation.x,
        lock_translation_y: translation.y,
        lock_translation_z: translation.z,
        lock_rotation_x: rotation.x,
        lock_rotation_y: rotation.y,
        lock_rotation_z: rotation.z,
    }
}
