//! Triangle meshes.

use bytemuck::Zeroable;
use glam::Vec3;

use super::store::Summary;
use super::surface::Source;
use super::{Material, ShapeId, ShapeKind, Shapes, Surface, Triangle};
use crate::memory::layout::{Reader, bytes_of};
use crate::physics::geometry::{Aabb, Leaf, Node, PackedTree};
use crate::{Error, Random, check};

/// A mesh to [store](crate::physics::Physics::add_mesh). It need not be welded or closed, and triangles with no area
/// are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshDef<'a> {
    /// The corners.
    pub vertices: &'a [Vec3],
    /// Three indices into `vertices` each.
    pub triangles: &'a [[u32; 3]],
    /// Up to 255. With none, every triangle has its body's friction and restitution.
    pub materials: &'a [Material],
    /// For each triangle, an index into `materials` or [`Material::HOLE`]. If it is empty, all have the first.
    pub triangle_materials: &'a [u8],
    /// What [`mesh_tree`](crate::physics::Physics::mesh_tree) gave for the same mesh. If it is empty, a tree is built.
    pub tree: &'a [u32],
}

impl<'a> MeshDef<'a> {
    /// The most triangles in one mesh or height field.
    pub const MAX_TRIANGLES: usize = Triangle::MOST;

    /// With no materials of its own.
    pub const fn new(vertices: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        Self { vertices, triangles, materials: &[], triangle_materials: &[], tree: &[] }
    }

    /// Sets the materials, and which of them each triangle has.
    #[must_use]
    pub const fn with_materials(self, materials: &'a [Material], triangle_materials: &'a [u8]) -> Self {
        Self { materials, triangle_materials, ..self }
    }

    /// Sets [`tree`](Self#structfield.tree).
    #[must_use]
    pub const fn with_tree(self, tree: &'a [u32]) -> Self {
        Self { tree, ..self }
    }

    fn triangle(&self, number: usize) -> Option<Triangle> {
        let corners = self.triangles.get(number)?.map(|index| self.vertices[index as usize]);
        Triangle::new(corners, number, self.triangle_materials)
    }

    /// Fills `triangles` in the tree's order, and says whether the tree names each of them once.
    fn follow_tree(&self, triangles: &mut [Triangle]) -> bool {
        let mark = |number: usize| Random::new(number as u64).bits();
        // The marks of all triangles, less those of the tree's: what is left must be those that have no area.
        let mut left = (0..self.triangles.len()).map(mark).fold(0, u64::wrapping_add);
        for (place, &number) in triangles.iter_mut().zip(self.tree) {
            let Some(triangle) = self.triangle(number as usize) else { return false };
            (*place, left) = (triangle, left.wrapping_sub(mark(number as usize)));
        }
        let left_out = (0..self.triangles.len()).filter(|&number| self.triangle(number).is_none());
        left == 0 || left == left_out.map(mark).fold(0, u64::wrapping_add)
    }

    /// The checks that storing it makes, apart from those on room and on the tree.
    pub fn validate(&self) -> Result<(), Error> {
        if self.triangles.len() > Self::MAX_TRIANGLES {
            return Err(Error::TooMany { what: "triangles", of: "a mesh", most: Self::MAX_TRIANGLES });
        }
        self.vertices.iter().try_for_each(|&vertex| check::vector("a mesh vertex", vertex).map(drop))?;
        for (triangle, corners) in self.triangles.iter().enumerate() {
            if let Some(&index) = corners.iter().find(|&&index| index as usize >= self.vertices.len()) {
                return Err(Error::TriangleIndex { triangle, index, vertices: self.vertices.len() });
            }
        }
        Material::validate_all(self.materials, self.triangle_materials, self.triangles.len())
    }
}

pub(super) const fn bytes(triangles: usize, materials: usize) -> u64 {
    bytes_of::<Node>(PackedTree::node_count(triangles) as u64)
        + bytes_of::<Triangle>(triangles as u64)
        + bytes_of::<Material>(materials as u64)
}

pub fn add(shapes: &mut Shapes<'_>, mesh: &MeshDef<'_>) -> Result<ShapeId, Error> {
    mesh.validate()?;
    let kept = (0..mesh.triangles.len()).filter_map(|number| mesh.triangle(number));
    let count = if mesh.tree.is_empty() { kept.clone().count() } else { mesh.tree.len() };
    let materials = mesh.materials.len();
    let slot = shapes.reserve(bytes(count, materials))?;
    let mut room = shapes.bytes_mut(slot);
    let (nodes, triangles) = (room.slice(PackedTree::node_count(count)), room.slice::<Triangle>(count));
    room.slice(materials).copy_from_slice(mesh.materials);
    if mesh.tree.is_empty() {
        triangles.iter_mut().zip(kept).for_each(|(place, triangle)| *place = triangle);
        PackedTree::sort(triangles);
    } else if !mesh.follow_tree(triangles) {
        shapes.remove(slot);
        return Err(Error::TreeOfAnotherMesh);
    }
    let tree = PackedTree::build(nodes, triangles.iter().map(Leaf::bounds));
    let summary = Summary {
        kind: ShapeKind::Mesh as u32,
        counts: [count as u32, materials as u32, 0, 0],
        bounds: if count == 0 { Aabb::zeroed() } else { tree.bounds() },
        thickness: f32::MAX,
        ..Summary::zeroed()
    };
    Ok(shapes.seal(slot, summary, bytes(count, materials)))
}

#[inline(always)]
pub(super) fn open<'a>(bytes: &mut Reader<'a>, summary: &Summary) -> Surface<'a> {
    let [count, materials, ..] = summary.counts.map(|count| count as usize);
    let tree = PackedTree::open(bytes.slice(PackedTree::node_count(count)), count);
    Surface { tree, source: Source::Mesh(bytes.slice(count)), materials: bytes.slice(materials) }
}
