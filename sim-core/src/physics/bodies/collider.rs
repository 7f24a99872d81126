//! A body's shape and surface, in half a cache line.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::BodyKind;
use crate::Error;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::Shape;
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::shapes::Shapes;

/// The kinds of shape. In a pair, the earlier one is A.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Box,
    Capsule,
    Sphere,
    Hull,
    Compound,
    Mesh,
    HeightField,
}

impl Form {
    #[inline(always)]
    pub fn from_index(index: u8) -> Self {
        use Form::*;
        [Box, Capsule, Sphere, Hull, Compound, Mesh, HeightField, HeightField][usize::from(index) % 8]
    }

    #[inline(always)]
    pub fn is_stored(self) -> bool {
        self >= Self::Hull
    }

    /// Whether it is triangles, with no inside.
    #[inline(always)]
    pub fn is_surface(self) -> bool {
        self >= Self::Mesh
    }
}

/// The bits of [`Collider::traits`].
pub mod traits {
    pub const SENSOR: u8 = 1;
    pub const BULLET: u8 = 1 << 1;
    /// Its contacts, impacts and sleep are events.
    pub const WATCHED: u8 = 1 << 2;
    pub const ONE_WAY: u8 = 1 << 3;
    /// It has an [`Extra`](super::super::Extra).
    pub const EXTRA: u8 = 1 << 4;
    pub const CHARACTER: u8 = 1 << 5;
    /// It has had a joint or an ignored pair.
    pub const TIED: u8 = 1 << 6;
}

/// A primitive is a box, its core, grown by a radius: a capsule's core is a line and a sphere's is a point. A stored
/// shape has the half extents of its bounds.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Collider {
    pub half: Vec3,
    pub radius: f32,
    pub friction: f32,
    pub restitution: f32,
    /// From the middle of its thinnest convex piece to that piece's surface. Triangles do not count.
    pub thickness: f32,
    slot: u16,
    /// The kind, above the form's three bits.
    class: u8,
    pub traits: u8,
}

impl Collider {
    pub(in crate::physics) fn new(shape: Shape, shapes: &Shapes<'_>) -> Result<Self, Error> {
        Ok(match shape {
            Shape::Sphere { radius } => Self::primitive(Form::Sphere, Vec3::ZERO, radius),
            Shape::Capsule { radius, half_length } => Self::primitive(Form::Capsule, Vec3::Y * half_length, radius),
            Shape::Box { half_extents } => Self::primitive(Form::Box, half_extents, 0.0),
            Shape::Stored(id) => {
                let slot = shapes.find(id)?;
                let summary = &shapes.entry(slot).summary;
                let (half, thickness) = (summary.bounds.half(), summary.thickness);
                Self { half, thickness, slot: slot as u16, class: summary.form as u8, ..Self::zeroed() }
            }
        })
    }

    #[inline(always)]
    pub fn primitive(form: Form, half: Vec3, radius: f32) -> Self {
        let thickness = Lanes::min(Lanes::min(half.x, half.y), half.z) + radius;
        Self { half, radius, thickness, class: form as u8, ..Self::zeroed() }
    }

    pub fn of_kind(self, kind: BodyKind) -> Self {
        Self { class: (kind as u8) << 3 | self.form() as u8, ..self }
    }

    pub(in crate::physics) fn shape(&self, shapes: &Shapes<'_>) -> Shape {
        match self.form() {
            Form::Sphere => Shape::sphere(self.radius),
            Form::Capsule => Shape::capsule(self.radius, self.half.y),
            Form::Box => Shape::Box { half_extents: self.half },
            _ => Shape::Stored(shapes.id(self.slot())),
        }
    }

    #[inline(always)]
    pub fn form(&self) -> Form {
        Form::from_index(self.class)
    }

    #[inline(always)]
    pub fn kind(&self) -> BodyKind {
        match self.class >> 3 {
            0 => BodyKind::Dynamic,
            1 => BodyKind::Kinematic,
            _ => BodyKind::Static,
        }
    }

    /// Of its stored shape.
    #[inline(always)]
    pub fn slot(&self) -> u32 {
        self.slot.into()
    }

    /// Whether it has any of these [`traits`].
    #[inline(always)]
    pub fn is(&self, traits: u8) -> bool {
        self.traits & traits != 0
    }

    /// The half extents and the radius, as a row for a gather.
    #[inline(always)]
    pub fn core_row(&self) -> [f32; 4] {
        bytemuck::cast_ref::<_, [[f32; 4]; 2]>(self)[0]
    }

    /// The friction, the restitution and the thickness, first in a row for a gather.
    #[inline(always)]
    pub fn surface_row(&self) -> [f32; 4] {
        bytemuck::cast_ref::<_, [[f32; 4]; 2]>(self)[1]
    }

    /// The tight bounds of a primitive.
    #[inline(always)]
    pub fn primitive_bounds(&self, pose: Pose<f32>) -> Aabb {
        pose.bounds_of_box(Vec3s::splat(self.half)).grown(self.radius)
    }

    /// The middle of its bounds, in its own frame.
    pub(in crate::physics) fn middle(&self, shapes: &Shapes<'_>) -> Vec3 {
        if self.form().is_stored() { shapes.entry(self.slot()).summary.bounds.centre() } else { Vec3::ZERO }
    }

    #[inline(always)]
    pub(in crate::physics) fn bounds(&self, pose: Pose<f32>, shapes: &Shapes<'_>) -> Aabb {
        if self.form().is_stored() {
            return pose.bounds_out(shapes.entry(self.slot()).summary.bounds);
        }
        self.primitive_bounds(pose)
    }
}
