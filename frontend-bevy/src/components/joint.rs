//! Joints.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_reflect::Reflect;
use sim_core::physics::{AxisDef, JointAxis, JointKind, Motor, Spring};

use super::tracking::Tracked;

/// Joins two bodies, from any entity. It acts while both are in the physics, and waits while either is not.
///
/// ```
/// use bevy::prelude::*;
/// use frontend_bevy::prelude::*;
///
/// fn hang(mut commands: Commands) {
///     let post = commands.spawn(RigidBody::Static).id();
///     let door = commands.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 2.0, 0.1), Transform::from_xyz(0.5, 0.0, 0.0))).id();
///     commands.spawn(Joint::revolute(post, door).with_anchor(Vec3::ZERO).with_axis(Vec3::Y).with_limits(0.0, 1.5));
/// }
/// # bevy::ecs::system::assert_is_system(hang);
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Tracked)]
#[non_exhaustive]
pub struct Joint {
    /// What it leaves free.
    pub kind: JointKind,
    /// Positions are those of the second body against this one.
    #[entities]
    pub body1: Entity,
    /// The other.
    #[entities]
    pub body2: Entity,
    /// Where it holds the first body, in that body's frame and not scaled.
    pub local_anchor1: Vec3,
    /// The same for the second.
    pub local_anchor2: Vec3,
    /// Its axes on the first body. Its position is zero where they agree with those on the second.
    pub local_basis1: Quat,
    /// Those on the second.
    pub local_basis2: Quat,
    /// A point in the world, at which to join the bodies as they are. When that is done, it is cleared, and the local anchors
    /// and the second basis are set.
    pub anchor: Option<Vec3>,
    /// In each basis: a hinge's axle, a slider's direction, or a ball's axis of twist.
    pub axis: Vec3,
    /// The least and greatest position, in radians or metres.
    pub limits: Option<[f32; 2]>,
    /// A rod's. If it has none, this is set to how far apart its anchors are when it is joined.
    pub length: Option<f32>,
    /// How far a ball's axis may swing, in radians.
    pub swing_limit: Option<f32>,
    /// A motor, if it has one.
    pub motor: Option<Motor>,
    /// A spring, if it has one.
    pub spring: Option<Spring>,
    /// Those of a generic joint, in the order of [`JointAxis::ALL`].
    pub axes: [AxisDef; 6],
    /// It [breaks](crate::JointBroken) under more force than this.
    pub breaking_force: Option<f32>,
    /// The same for torque.
    pub breaking_torque: Option<f32>,
    /// Whether its bodies collide with each other. The default is false.
    pub collide: bool,
}

macro_rules! builders {
    ($($method:ident($field:ident: $type:ty) = $value:expr;)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self#structfield.", stringify!($field), ").")]
        #[must_use]
        pub const fn $method(mut self, $field: $type) -> Self {
            self.$field = $value;
            self
        }
    )*};
}

impl Joint {
    const fn new(kind: JointKind, body1: Entity, body2: Entity, axis: Vec3) -> Self {
        Self {
            kind,
            body1,
            body2,
            local_anchor1: Vec3::ZERO,
            local_anchor2: Vec3::ZERO,
            local_basis1: Quat::IDENTITY,
            local_basis2: Quat::IDENTITY,
            anchor: None,
            axis,
            limits: None,
            length: None,
            swing_limit: None,
            motor: None,
            spring: None,
            axes: [AxisDef::LOCKED; 6],
            breaking_force: None,
            breaking_torque: None,
            collide: false,
        }
    }

    /// A weld.
    pub const fn fixed(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Fixed, body1, body2, Vec3::X)
    }

    /// A hinge, by default about z.
    pub const fn revolute(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Hinge, body1, body2, Vec3::Z)
    }

    /// A slider, by default along x.
    pub const fn prismatic(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Slider, body1, body2, Vec3::X)
    }

    /// A ball and socket, which by default twists about y.
    pub const fn spherical(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Ball, body1, body2, Vec3::Y)
    }

    /// A rod as long as its anchors start apart, or with limits a rope.
    pub const fn distance(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::Distance, body1, body2, Vec3::X)
    }

    /// Six axes, which are locked but for those given to [`with_joint_axis`](Self::with_joint_axis).
    pub const fn generic(body1: Entity, body2: Entity) -> Self {
        Self::new(JointKind::General, body1, body2, Vec3::X)
    }

    builders! {
        with_local_anchor1(local_anchor1: Vec3) = local_anchor1;
        with_local_anchor2(local_anchor2: Vec3) = local_anchor2;
        with_local_basis1(local_basis1: Quat) = local_basis1;
        with_local_basis2(local_basis2: Quat) = local_basis2;
        with_anchor(anchor: Vec3) = Some(anchor);
        with_axis(axis: Vec3) = axis;
        with_length(length: f32) = Some(length);
        with_swing_limit(swing_limit: f32) = Some(swing_limit);
        with_motor(motor: Motor) = Some(motor);
        with_spring(spring: Spring) = Some(spring);
        with_breaking_force(breaking_force: f32) = Some(breaking_force);
        with_breaking_torque(breaking_torque: f32) = Some(breaking_torque);
        with_collide(collide: bool) = collide;
    }

    /// Sets [`limits`](Self#structfield.limits).
    #[must_use]
    pub const fn with_limits(mut self, least: f32, greatest: f32) -> Self {
        self.limits = Some([least, greatest]);
        self
    }

    /// Sets one of the [`axes`](Self#structfield.axes).
    #[must_use]
    pub const fn with_joint_axis(mut self, axis: JointAxis, definition: AxisDef) -> Self {
        self.axes[axis as usize] = definition;
        self
    }
}

/// Takes this entity's joint out of the physics. One that breaks is given it, so removing it mends the joint.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component)]
pub struct JointDisabled;
