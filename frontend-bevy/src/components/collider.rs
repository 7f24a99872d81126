//! Colliders: their shapes, surfaces and filters.

use bevy_ecs::prelude::*;
use bevy_math::primitives::{Capsule3d, Cone, Cuboid, Cylinder, Sphere};
use bevy_math::{Quat, Vec3};
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;
use sim_core::glam::vec2;
use sim_core::physics::Shape;

use super::tracking::{Agreed, Tracked};
use super::wrappers;
use crate::frame::{Convert, Pose};
use crate::geometry::{Data, Geometry};

/// A shape, on the nearest [`RigidBody`](crate::RigidBody) among the entity and its ancestors, or static if there is none.
/// It follows the scale of its transforms. Clones share their data.
///
/// ```
/// use bevy::prelude::*;
/// use frontend_bevy::prelude::*;
///
/// assert_eq!(Collider::from(Cuboid::new(1.0, 2.0, 3.0)), Collider::cuboid(1.0, 2.0, 3.0));
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform, Tracked, Agreed)]
pub struct Collider(pub(crate) Geometry);

impl Default for Collider {
    fn default() -> Self {
        Self::cuboid(1.0, 1.0, 1.0)
    }
}

impl Collider {
    /// A ball.
    pub const fn sphere(radius: f32) -> Self {
        Self(Geometry::Primitive(Shape::sphere(radius)))
    }

    /// A box with these whole lengths.
    pub const fn cuboid(x_length: f32, y_length: f32, z_length: f32) -> Self {
        Self(Geometry::Primitive(Shape::cuboid(0.5 * x_length, 0.5 * y_length, 0.5 * z_length)))
    }

    /// Along y. The length is that of the straight part.
    pub const fn capsule(radius: f32, length: f32) -> Self {
        Self(Geometry::Primitive(Shape::capsule(radius, 0.5 * length)))
    }

    /// Along y.
    pub const fn cylinder(radius: f32, height: f32) -> Self {
        Self(Geometry::Primitive(Shape::cylinder(radius, 0.5 * height)))
    }

    /// With its tip up, and its origin half way there from its base.
    pub const fn cone(radius: f32, height: f32) -> Self {
        Self(Geometry::Primitive(Shape::cone(radius, 0.5 * height)))
    }

    /// The convex hull of some points, which must not be all in one plane.
    pub fn convex_hull(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self::of(Data::Hull(points.into_iter().map(Convert::convert).collect()))
    }

    /// Two-sided triangles, for a body that is not dynamic.
    pub fn trimesh(vertices: impl IntoIterator<Item = Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self::of(Data::Mesh { vertices: vertices.into_iter().map(Convert::convert).collect(), triangles })
    }

    /// A grid of `heights[x][z]` about its origin, for a body that is not dynamic. `scale` has its whole size along x and z,
    /// and along y what the heights are multiplied by. A grid that is not rectangular is refused.
    pub fn heightfield(heights: Vec<Vec<f32>>, scale: Vec3) -> Self {
        let (columns, rows) = (heights.len(), heights.first().map_or(0, Vec::len));
        let rows = if heights.iter().all(|line| line.len() == rows) { rows } else { 0 };
        let spacing = vec2(scale.x / (columns as f32 - 1.0), scale.z / (rows as f32 - 1.0));
        let heights = (0..rows).flat_map(|z| heights.iter().map(move |line| line[z] * scale.y)).collect();
        Self::of(Data::HeightField { heights, columns, spacing })
    }

    /// Primitives, hulls and compounds as one shape, each at a position and a rotation.
    pub fn compound(parts: impl IntoIterator<Item = (Vec3, Quat, Collider)>) -> Self {
        let placed = |(position, rotation, part): (Vec3, Quat, Collider)| (Pose { position, rotation }, part.0);
        Self::of(Data::Compound(parts.into_iter().map(placed).collect()))
    }

    fn of(data: Data) -> Self {
        Self(Geometry::Content(data.into()))
    }
}

impl From<Sphere> for Collider {
    fn from(sphere: Sphere) -> Self {
        Self::sphere(sphere.radius)
    }
}

impl From<Cuboid> for Collider {
    fn from(cuboid: Cuboid) -> Self {
        Self::cuboid(cuboid.size().x, cuboid.size().y, cuboid.size().z)
    }
}

impl From<Capsule3d> for Collider {
    fn from(capsule: Capsule3d) -> Self {
        Self::capsule(capsule.radius, 2.0 * capsule.half_length)
    }
}

impl From<Cylinder> for Collider {
    fn from(cylinder: Cylinder) -> Self {
        Self::cylinder(cylinder.radius, 2.0 * cylinder.half_height)
    }
}

impl From<Cone> for Collider {
    fn from(cone: Cone) -> Self {
        Self::cone(cone.radius, cone.height)
    }
}

wrappers! {
    /// A collider's, or on a body that of its colliders that have none. A pair uses the geometric mean.
    Friction(f32) = 0.6;
    /// From 0 to 1, and inherited like [`Friction`]. A pair uses the larger.
    Restitution(f32) = 0.0;
    /// The most torque against rolling, over the normal force times the radius. It is inherited like [`Friction`].
    RollingResistance(f32) = 0.0;
    /// In kilograms for each cubic metre, and inherited like [`Friction`].
    ColliderDensity(f32) = 1.0;
}

impl Friction {
    /// Ice.
    pub const ZERO: Self = Self(0.0);

    /// From its coefficient.
    pub const fn new(coefficient: f32) -> Self {
        Self(coefficient)
    }
}

impl Restitution {
    /// No bounce.
    pub const ZERO: Self = Self(0.0);

    /// From its coefficient.
    pub const fn new(coefficient: f32) -> Self {
        Self(coefficient)
    }
}

/// Two colliders or characters meet when each one's memberships share a bit with the other's filters. On a body, it is for
/// those of its colliders that have none.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component)]
pub struct CollisionLayers {
    /// The layers that it is on.
    pub memberships: u32,
    /// The layers that it meets.
    pub filters: u32,
}

impl CollisionLayers {
    /// On the first layer, and meeting all.
    pub const DEFAULT: Self = Self::new(1, u32::MAX);
    /// On every layer, and meeting all.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);
    /// It meets nothing.
    pub const NONE: Self = Self::new(0, 0);

    /// From its two sets of bits.
    pub const fn new(memberships: u32, filters: u32) -> Self {
        Self { memberships, filters }
    }
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// A collider that stops nothing and weighs nothing. It reports the bodies that enter and leave it, apart from static ones and
/// other sensors.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component)]
pub struct Sensor;

/// On a collider or its body, asks for its collisions and impacts. A [`Sensor`] needs none.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component)]
pub struct CollisionEventsEnabled;

/// Takes this entity's collider out of the physics, with its mass.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component)]
pub struct ColliderDisabled;
