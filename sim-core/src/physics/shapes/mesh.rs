//! Triangle meshes.

use bytemuck::Zeroable;
use glam::Vec3;

use super::store::Summary;
use super::surface::Source;
use super::{Material, ShapeId, Shapes, Surface, Triangle};
use crate::memory::layout::{Reader, bytes_of};
use crate::physics::bodies::Form;
use crate::physics::geometry::{Aabb, Leaf, Node, PackedTree};
use crate::{Error, check};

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
}

impl<'a> MeshDef<'a> {
    /// The most triangles in one mesh or height field.
    pub const MAX_TRIANGLES: usize = Triangle::MOST;

    /// With no materials of its own.
    pub const fn new(vertices: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        Self { vertices, triangles, materials: &[], triangle_materials: &[] }
    }

    /// Sets the materials, and which of them each triangle has.
    #[must_use]
    pub const fn with_materials(self, materials: &'a [Material], triangle_materials: &'a [u8]) -> Self {
        Self { materials, triangle_materials, ..self }
    }

    /// The checks that storing it makes, apart from room.
    pub fn validate(&self) -> Result<(), Error> {
        if self.triangles.len() > Self::MAX_TRIANGLES {
            return Err(Error::Unsupported { reason: "a mesh has at most 16,777,216 triangles: split it" });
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

pub(super) fn add(shapes: &mut Shapes<'_>, mesh: &MeshDef<'_>) -> Result<ShapeId, Error> {
    mesh.validate()?;
    let kept = mesh.triangles.iter().enumerate().filter_map(|(number, corners)| {
        Triangle::new(corners.map(|index| mesh.vertices[index as usize]), number, mesh.triangle_materials)
    });
    let (count, materials) = (kept.clone().count(), mesh.materials.len());
    let slot = shapes.reserve(bytes(count, materials))?;
    let mut room = shapes.bytes_mut(slot);
    let (nodes, triangles) = (room.slice(PackedTree::node_count(count)), room.slice::<Triangle>(count));
    room.slice(materials).copy_from_slice(mesh.materials);
    triangles.iter_mut().zip(kept).for_each(|(place, triangle)| *place = triangle);
    PackedTree::sort(triangles);
    let tree = PackedTree::build(nodes, triangles.iter().map(Leaf::bounds));
    let summary = Summary {
        form: Form::Mesh as u32,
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
