//! Storing and freeing shapes.

use glam::Vec3;

use super::Physics;
use crate::Error;
use crate::physics::shapes::{
    Cloud, HeightFieldDef, MeshDef, PlacedShape, ShapeId, Triangle, compound, height_field, hull_builder, mesh,
};

/// Stored shapes are content, not state: add and remove them between ticks, but never from rules that may be rolled
/// back. No call here allocates, and each costs in proportion to its shape.
impl Physics<'_> {
    /// Stores the convex hull of some points, which may repeat or lie inside it. They must not be all in one plane.
    ///
    /// A hull keeps up to 1,024 corners, the outermost first. Collisions cost in proportion to their number.
    pub fn add_hull(&mut self, points: &[Vec3]) -> Result<ShapeId, Error> {
        hull_builder::add(&mut self.space.shapes, points).inspect(|_| self.raise_marks())
    }

    /// The checks that [`add_hull`](Self::add_hull) makes on its points.
    #[doc(hidden)]
    pub fn validate_hull(points: &[Vec3]) -> Result<(), Error> {
        Cloud::new(points).map(drop)
    }

    /// Stores primitives, hulls and other compounds as one rigid shape. Where parts overlap, the mass of
    /// each counts.
    pub fn add_compound(&mut self, parts: &[PlacedShape]) -> Result<ShapeId, Error> {
        compound::add(&mut self.space.shapes, parts).inspect(|_| self.raise_marks())
    }

    /// Stores two-sided triangles, for a static or kinematic body.
    pub fn add_mesh(&mut self, mesh: &MeshDef<'_>) -> Result<ShapeId, Error> {
        mesh::add(&mut self.space.shapes, mesh).inspect(|_| self.raise_marks())
    }

    /// The numbers of a stored mesh's triangles, in the order of its tree. That order is all there is to the tree's
    /// shape, so with [`MeshDef::with_tree`] the same mesh is stored again without the work of finding it.
    pub fn mesh_tree(&self, shape: ShapeId) -> Result<impl ExactSizeIterator<Item = u32>, Error> {
        let triangles =
            self.space.shapes.surface(self.space.shapes.find(shape)?).and_then(|surface| surface.mesh_triangles());
        Ok(triangles.ok_or(Error::NotMesh)?.iter().map(Triangle::number))
    }

    /// Stores a two-sided grid of heights, for a static or kinematic body.
    pub fn add_height_field(&mut self, field: &HeightFieldDef<'_>) -> Result<ShapeId, Error> {
        height_field::add(&mut self.space.shapes, field).inspect(|_| self.raise_marks())
    }

    /// Frees a stored shape that no body or compound has. Snapshots that use it are refused until the same shape is
    /// back in its slot.
    pub fn remove_shape(&mut self, shape: ShapeId) -> Result<(), Error> {
        let slot = self.space.shapes.find(shape)?;
        if self.space.shape_uses.is_held(slot) {
            return Err(Error::InUse { what: "shape", cure: "remove the bodies that have it" });
        }
        if self.space.shapes.entry(slot).compounds > 0 {
            return Err(Error::InUse { what: "hull", cure: "remove the compounds that have it" });
        }
        self.space.shapes.remove(slot);
        Ok(())
    }
}
