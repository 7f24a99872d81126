//! What bodies are shaped like.
//!
//! Spheres, capsules and boxes are plain values. The others are content: stored between ticks, shared by any number of
//! bodies, and left out of snapshots.

mod compound;
mod height_field;
mod hull;
mod mesh;
mod piece;
mod quickhull;
mod solid;
mod store;
mod surface;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

pub use self::compound::PlacedShape;
pub use self::height_field::HeightFieldDef;
pub(super) use self::hull::{Face, Hull};
pub use self::mesh::MeshDef;
pub(super) use self::piece::{Geometry, Piece};
pub(super) use self::solid::Solid;
pub(super) use self::store::Shapes;
pub use self::surface::Material;
pub(super) use self::surface::{Surface, Triangle};
use super::Physics;
use super::constants::SIZE_METRES;
use crate::capacities::saturate_u32;
use crate::memory::heap::ContentId;
use crate::memory::library::Holdings;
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
    /// A [hull](Physics::add_hull), [compound](Physics::add_compound), [mesh](Physics::add_mesh) or
    /// [height field](Physics::add_height_field).
    Stored(ShapeId),
}

/// Names a stored shape. It is plain data, and the default names nothing.
///
/// It holds part of the shape's hash, so it is equally good in any world that stored the same shapes in the same order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ShapeId(ContentId);

impl From<ShapeId> for Shape {
    fn from(id: ShapeId) -> Self {
        Self::Stored(id)
    }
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

    /// Checks the sizes. Only a world can check a stored shape's handle.
    pub fn validate(&self) -> Result<(), Error> {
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
            Self::Stored(_) => Ok(()),
        }
    }
}

/// The most of [`Capacities::shape_bytes`](crate::Capacities::shape_bytes) that one stored shape takes. Add them up.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ShapeBytes;

impl ShapeBytes {
    /// The hull of this many points. Most of it is needed only while the hull is built.
    pub const fn hull(points: u32) -> u32 {
        saturate_u32(hull::most_bytes(points as usize))
    }

    /// A compound of this many parts, counting those of the compounds in it.
    pub const fn compound(parts: u32) -> u32 {
        saturate_u32(compound::bytes(parts as usize))
    }

    /// A mesh of this many triangles: about 78 bytes for each.
    pub const fn mesh(triangles: u32) -> u32 {
        saturate_u32(mesh::bytes(triangles as usize, Material::MOST))
    }

    /// A height field of this many heights along x and z: about 13 bytes for each.
    pub const fn height_field(columns: u32, rows: u32) -> u32 {
        saturate_u32(height_field::bytes(columns as usize, rows as usize, Material::MOST))
    }
}

/// Stored shapes are content, not state: add and remove them between ticks, but never from rules that may be rolled
/// back. No call here allocates, and each costs in proportion to its shape.
impl Physics<'_> {
    /// Stores the convex hull of some points, which may repeat or lie inside it. They must not be all in one plane.
    ///
    /// A hull keeps up to 1,024 corners, the outermost first. Collisions cost in proportion to their number.
    pub fn add_hull(&mut self, points: &[Vec3]) -> Result<ShapeId, Error> {
        hull::add(&mut self.shapes, points).inspect(|_| self.raise_marks())
    }

    /// The checks that [`add_hull`](Self::add_hull) makes on its points.
    #[doc(hidden)]
    pub fn validate_hull(points: &[Vec3]) -> Result<(), Error> {
        quickhull::Cloud::new(points).map(drop)
    }

    /// Stores spheres, capsules, boxes, hulls and other compounds as one rigid shape. Where parts overlap, the mass of
    /// each counts.
    pub fn add_compound(&mut self, parts: &[PlacedShape]) -> Result<ShapeId, Error> {
        compound::add(&mut self.shapes, parts).inspect(|_| self.raise_marks())
    }

    /// Stores two-sided triangles, for a static or kinematic body.
    pub fn add_mesh(&mut self, mesh: &MeshDef<'_>) -> Result<ShapeId, Error> {
        mesh::add(&mut self.shapes, mesh).inspect(|_| self.raise_marks())
    }

    /// The numbers of a stored mesh's triangles, in the order of its tree. That order is all there is to the tree's
    /// shape, so with [`MeshDef::with_tree`] the same mesh is stored again without the work of finding it.
    pub fn mesh_tree(&self, shape: ShapeId) -> Result<impl ExactSizeIterator<Item = u32>, Error> {
        match self.shapes.surface(self.shapes.find(shape)?) {
            Some(Surface { source: surface::Source::Mesh(triangles), .. }) => {
                Ok(triangles.iter().map(Triangle::number))
            }
            _ => Err(Error::Unsupported { reason: "the shape is not a mesh" }),
        }
    }

    /// Stores a two-sided grid of heights, for a static or kinematic body.
    pub fn add_height_field(&mut self, field: &HeightFieldDef<'_>) -> Result<ShapeId, Error> {
        height_field::add(&mut self.shapes, field).inspect(|_| self.raise_marks())
    }

    /// Frees a stored shape that no body or compound has. Snapshots that use it are refused until the same shape is
    /// back in its slot.
    pub fn remove_shape(&mut self, shape: ShapeId) -> Result<(), Error> {
        let slot = self.shapes.find(shape)?;
        if self.shape_uses.is_held(slot) {
            return Err(Error::Unsupported { reason: "the shape is in use: remove the bodies that have it first" });
        }
        if self.shapes.entry(slot).compounds > 0 {
            return Err(Error::Unsupported { reason: "the hull is in use: remove the compounds that have it first" });
        }
        compound::count_hulls(&mut self.shapes, slot, -1);
        self.shapes.remove(slot);
        Ok(())
    }

    pub(super) fn hold_shape(&mut self, slot: u32) {
        self.shape_uses.hold(slot, &self.shapes.heap);
    }

    pub(super) fn release_shape(&mut self, slot: u32) {
        self.shape_uses.release(slot);
    }

    pub(crate) fn holdings(&self) -> Holdings<'_> {
        Holdings { kind: store::SHAPES, uses: &self.shape_uses, heap: &self.shapes.heap }
    }
}
