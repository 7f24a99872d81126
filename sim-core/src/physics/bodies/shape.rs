//! What a body is shaped like, and the mass that follows.

use core::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::BodyKind;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::MeshId;
use crate::physics::constants::SIZE_METRES;
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::meshes::Meshes;
use crate::{Error, check};

/// A body's shape, about its origin. Sizes are from 0.1 mm to 100 km.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A ball.
    Sphere {
        /// From the centre to the surface.
        radius: f32,
    },
    /// A cylinder along y with round ends.
    Capsule {
        /// From the axis to the surface.
        radius: f32,
        /// Half the straight part. It may be zero.
        half_length: f32,
    },
    /// A box.
    Box {
        /// From the centre to each face.
        half_extents: Vec3,
    },
    /// Two-sided triangles, from [`add_mesh`](crate::physics::Physics::add_mesh). The body cannot be dynamic.
    Mesh(MeshId),
}

impl Shape {
    /// A [`Shape::Sphere`].
    pub const fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// A [`Shape::Capsule`].
    pub const fn capsule(radius: f32, half_length: f32) -> Self {
        Self::Capsule { radius, half_length }
    }

    /// A [`Shape::Box`] with these half extents.
    pub const fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self::Box { half_extents: Vec3::new(x, y, z) }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        let size = |what, value| check::range(what, value, SIZE_METRES.0, SIZE_METRES.1).map(drop);
        match *self {
            Self::Sphere { radius } => size("a sphere's radius", radius),
            Self::Capsule { radius, half_length } => {
                size("a capsule's radius", radius)?;
                check::range("a capsule's half length", half_length, 0.0, SIZE_METRES.1).map(drop)
            }
            Self::Box { half_extents } => {
                half_extents.to_array().into_iter().try_for_each(|half| size("a box's half extent", half))
            }
            Self::Mesh(_) => Ok(()),
        }
    }

    /// The volume, and the moments of inertia for each kilogram. A mesh has neither.
    pub(super) fn solid(&self) -> Option<(f32, Vec3)> {
        match *self {
            Self::Sphere { radius } => Self::capsule(radius, 0.0).solid(),
            Self::Capsule { radius: r, half_length: h } => {
                let (cylinder, ends) = (2.0 * PI * r * r * h, 4.0 / 3.0 * PI * r * r * r);
                let along = cylinder * (0.5 * r * r) + ends * (0.4 * r * r);
                let across = cylinder * (0.25 * r * r + h * h / 3.0) + ends * (0.4 * r * r + h * h + 0.75 * r * h);
                Some((cylinder + ends, Vec3::new(across, along, across) / (cylinder + ends)))
            }
            Self::Box { half_extents: half } => {
                let Vec3 { x, y, z } = half * half;
                Some((8.0 * half.x * half.y * half.z, Vec3::new(y + z, x + z, x + y) / 3.0))
            }
            Self::Mesh(_) => None,
        }
    }
}

/// The kinds of shape. In a pair, the earlier one is A.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Box,
    Capsule,
    Sphere,
    Mesh,
}

/// A body's shape and surface. Every convex shape is a box, its core, grown by a radius: a capsule's core is a line and
/// a sphere's is a point. A mesh's core is a box that holds it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Collider {
    pub half: Vec3,
    pub radius: f32,
    pub friction: f32,
    pub restitution: f32,
    pub mesh: u32,
    form: u16,
    kind: u16,
}

impl Collider {
    pub(super) fn new(shape: Shape, kind: BodyKind, meshes: &Meshes<'_>) -> Result<Self, Error> {
        let (form, half, radius, mesh) = match shape {
            Shape::Sphere { radius } => (Form::Sphere, Vec3::ZERO, radius, 0),
            Shape::Capsule { radius, half_length } => (Form::Capsule, Vec3::new(0.0, half_length, 0.0), radius, 0),
            Shape::Box { half_extents } => (Form::Box, half_extents, 0.0, 0),
            Shape::Mesh(id) => (Form::Mesh, meshes.find(id)?.reach(), 0.0, id.slot),
        };
        Ok(Self { half, radius, mesh, form: form as u16, kind: kind as u16, ..Self::zeroed() })
    }

    #[inline(always)]
    pub fn form(&self) -> Form {
        [Form::Box, Form::Capsule, Form::Sphere, Form::Mesh][usize::from(self.form) % 4]
    }

    #[inline(always)]
    pub fn kind(&self) -> BodyKind {
        match self.kind {
            0 => BodyKind::Dynamic,
            1 => BodyKind::Kinematic,
            _ => BodyKind::Static,
        }
    }

    /// The half extents and the radius, as a row for a gather.
    #[inline(always)]
    pub fn core_row(&self) -> [f32; 4] {
        bytemuck::cast_ref::<_, [[f32; 4]; 2]>(self)[0]
    }

    /// The friction and the restitution, first in a row for a gather.
    #[inline(always)]
    pub fn surface_row(&self) -> [f32; 4] {
        bytemuck::cast_ref::<_, [[f32; 4]; 2]>(self)[1]
    }

    /// The distance from a convex shape's centre to its nearest surface.
    #[inline(always)]
    pub fn thickness(&self) -> f32 {
        Lanes::min(Lanes::min(self.half.x, self.half.y), self.half.z) + self.radius
    }

    /// A ball at a convex shape's centre, well inside it.
    #[inline(always)]
    pub fn inner_ball(&self) -> Self {
        Self { half: Vec3::ZERO, radius: 0.5 * self.thickness(), form: Form::Sphere as u16, ..*self }
    }

    /// The tight bounds of a convex shape.
    #[inline(always)]
    pub fn convex_bounds(&self, pose: Pose<f32>) -> Aabb {
        pose.bounds_of_box(Vec3s::splat(self.half)).grown(self.radius)
    }

    #[inline(always)]
    pub(in crate::physics) fn bounds(&self, pose: Pose<f32>, meshes: &Meshes<'_>) -> Aabb {
        if self.form() != Form::Mesh {
            return self.convex_bounds(pose);
        }
        let Aabb { min, max } = meshes.get(self.mesh).bounds;
        let position = pose.transform(Vec3s::splat((min + max) * 0.5));
        Pose { position, ..pose }.bounds_of_box(Vec3s::splat((max - min) * 0.5))
    }
}
