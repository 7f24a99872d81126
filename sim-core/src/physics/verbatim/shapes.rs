//! Stored shapes. Each reader gives nothing for a shape of another kind.

use glam::Vec3;

use crate::Error;
use crate::physics::shapes::{ShapeKind, compound};
use crate::physics::{HeightFieldDef, Material, Physics, PlacedShape, ShapeId};

/// Its number, its corners and its material's index.
type MeshTriangle = (u32, [Vec3; 3], u8);

#[doc(hidden)]
impl Physics<'_> {
    /// Every stored shape, by index.
    pub fn shape_ids(&self) -> impl Iterator<Item = ShapeId> {
        self.space.shapes.heap.ids().map(ShapeId)
    }

    /// Whether the handle names one.
    pub fn has_shape(&self, shape: ShapeId) -> bool {
        self.space.shapes.find(shape).is_ok()
    }

    /// In the order of the points that it was made from.
    pub fn hull_corners(&self, shape: ShapeId) -> Option<impl Iterator<Item = Vec3>> {
        let hull = self.space.shapes.hull(self.slot_of(shape, ShapeKind::Hull)?);
        Some((0..hull.corner_count()).map(move |index| hull.corner(index)))
    }

    /// Its convex parts in any order, each with its place among them and the number that a hit on it reports.
    pub fn compound_parts(&self, shape: ShapeId) -> Option<impl Iterator<Item = ([u32; 2], PlacedShape)>> {
        Some(self.space.shapes.compound(self.slot_of(shape, ShapeKind::Compound)?).parts(&self.space.shapes))
    }

    /// Stores a compound whose parts have these numbers, and keep their rotations as they are given.
    pub fn restore_compound(&mut self, parts: &[PlacedShape], numbers: &[u32]) -> Result<ShapeId, Error> {
        compound::add_numbered(&mut self.space.shapes, parts, numbers).inspect(|_| self.raise_marks())
    }

    /// Its materials, and its triangles in any order.
    pub fn mesh_triangles(&self, shape: ShapeId) -> Option<(&[Material], impl Iterator<Item = MeshTriangle>)> {
        let surface = self.space.shapes.surface(self.slot_of(shape, ShapeKind::Mesh)?)?;
        Some((surface.materials, surface.mesh_triangles()?.iter().map(|it| (it.number(), it.corners(), it.material()))))
    }

    /// It has an index for every triangle.
    pub fn height_field(&self, shape: ShapeId) -> Option<HeightFieldDef<'_>> {
        self.space.shapes.surface(self.slot_of(shape, ShapeKind::HeightField)?)?.height_field()
    }

    fn slot_of(&self, shape: ShapeId, kind: ShapeKind) -> Option<u32> {
        self.space.shapes.pack(shape.into()).ok().filter(|it| it.kind() == kind).map(|it| it.slot())
    }
}
