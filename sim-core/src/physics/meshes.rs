//! Triangle meshes: content that is loaded between ticks and left out of snapshots.

use core::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use twox_hash::XxHash3_64;

use super::Physics;
use super::collide::Triangles;
use super::geometry::{Aabb, Leaf, Node, Overlaps, PackedTree};
use crate::lanes::{BLOCK_LANES, Lanes};
use crate::memory::state::{Table, state};
use crate::memory::stream::Stream;
use crate::{Capacities, Capacity, Error, check};

/// Names a mesh. It is plain data, and the default names nothing.
///
/// It holds part of the mesh's hash, so it is equally good in any world that added the same meshes in the same order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct MeshId {
    pub(super) slot: u32,
    check: u32,
}

/// Three corners, each followed by one component of the unit normal, as rows for a gather.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Triangle(pub [[f32; 4]; 3]);

impl Triangle {
    /// `None` for a triangle with no area to speak of, which has no normal and which its neighbours cover.
    fn new([a, b, c]: [Vec3; 3]) -> Option<Self> {
        // In double precision, so that slivers get a true normal.
        let edge = |from: Vec3, to: Vec3| [0, 1, 2].map(|axis| f64::from(to[axis]) - f64::from(from[axis]));
        let (u, v) = (edge(a, b), edge(a, c));
        let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        let length = |[x, y, z]: [f64; 3]| libm::sqrt(x * x + y * y + z * z);
        let (area, size) = (length(normal), length(u) + length(v));
        let [x, y, z] = normal.map(|component| (component / area) as f32);
        (area > 1e-6 * size).then_some(Self([[a.x, a.y, a.z, x], [b.x, b.y, b.z, y], [c.x, c.y, c.z, z]]))
    }
}

impl Leaf for Triangle {
    #[inline]
    fn bounds(&self) -> Aabb {
        let [a, b, c] = self.0.map(|[x, y, z, _]| Vec3::new(x, y, z));
        Aabb { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    fn tie_break(&self, other: &Self) -> Ordering {
        bytemuck::cast_ref::<_, [u32; 12]>(self).cmp(bytemuck::cast_ref(other))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    /// Zero in a free slot, and odd otherwise.
    hash: u64,
    bounds: Aabb,
    first_triangle: u32,
    triangles: u32,
    first_node: u32,
    nodes: u32,
}

/// What state knows of one mesh slot. All zeroes while no body has it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct MeshUse {
    hash: u64,
    bodies: u64,
}

state! {
    pub(super) struct Meshes<'r>(capacities: &Capacities) {
        entries: Stream<'r, Entry> = capacities.meshes,
        triangles: Stream<'r, Triangle> = capacities.mesh_triangles,
        nodes: Stream<'r, Node> = PackedTree::most_nodes(capacities.mesh_triangles, capacities.meshes),
    }
}

/// One mesh, in its own frame.
#[derive(Clone, Copy)]
pub(super) struct Mesh<'a> {
    /// In the order of the tree's leaves.
    pub triangles: &'a [Triangle],
    pub tree: PackedTree<'a>,
    pub bounds: Aabb,
}

impl Meshes<'_> {
    #[inline]
    pub fn get(&self, slot: u32) -> Mesh<'_> {
        let entry = &self.entries[slot as usize];
        let triangles = &self.triangles[entry.first_triangle as usize..][..entry.triangles as usize];
        let tree = PackedTree::open(&self.nodes[entry.first_node as usize..], triangles.len());
        Mesh { triangles, tree, bounds: entry.bounds }
    }

    pub fn find(&self, id: MeshId) -> Result<Mesh<'_>, Error> {
        let entry = self.entries.get(id.slot as usize).filter(|entry| entry.hash != 0 && entry.hash as u32 == id.check);
        entry.map(|_| self.get(id.slot)).ok_or(Error::StaleHandle { what: "mesh" })
    }

    pub fn slots_used(&self) -> u32 {
        self.entries.len() as u32
    }

    pub fn triangle_count(&self) -> u32 {
        self.triangles.len() as u32
    }

    fn add(&mut self, triangles: impl Iterator<Item = Triangle> + Clone) -> Result<MeshId, Error> {
        let slot = self.entries.iter().position(|entry| entry.hash == 0).unwrap_or(self.entries.len());
        if slot == self.entries.capacity() {
            return Err(Error::Full { capacity: Capacity::Meshes, limit: slot as u64 });
        }
        if triangles.clone().count() > self.triangles.room() {
            return Err(Error::Full { capacity: Capacity::MeshTriangles, limit: self.triangles.capacity() as u64 });
        }
        let (first_triangle, first_node) = (self.triangles.len(), self.nodes.len());
        triangles.for_each(|triangle| _ = self.triangles.push(triangle));
        let added = &mut self.triangles[first_triangle..];
        let nodes = PackedTree::node_count(added.len());
        self.nodes.set_len(first_node + nodes);
        PackedTree::sort(added);
        let tree = PackedTree::build(&mut self.nodes[first_node..], added);
        let entry = Entry {
            hash: XxHash3_64::oneshot(bytemuck::cast_slice(added)) | 1,
            bounds: if added.is_empty() { Aabb::zeroed() } else { tree.bounds() },
            first_triangle: first_triangle as u32,
            triangles: added.len() as u32,
            first_node: first_node as u32,
            nodes: nodes as u32,
        };
        self.entries.put(slot as u32, entry);
        Ok(MeshId { slot: slot as u32, check: entry.hash as u32 })
    }

    /// Closes the gap, so that room is never lost to fragments.
    fn remove(&mut self, slot: u32) {
        fn close_gap<T: Pod>(stream: &mut Stream<'_, T>, first: u32, count: u32) {
            stream.copy_within((first + count) as usize.., first as usize);
            stream.set_len(stream.len() - count as usize);
        }
        let gone = core::mem::replace(&mut self.entries[slot as usize], Entry::zeroed());
        close_gap(&mut self.triangles, gone.first_triangle, gone.triangles);
        close_gap(&mut self.nodes, gone.first_node, gone.nodes);
        for entry in self.entries.iter_mut().filter(|entry| entry.first_triangle > gone.first_triangle) {
            entry.first_triangle -= gone.triangles;
            entry.first_node -= gone.nodes;
        }
    }
}

/// The triangles whose bounds overlap a box, a vector at a time.
pub(super) struct Batches<'a> {
    triangles: &'a [Triangle],
    overlaps: Overlaps<'a>,
    /// Of the last batch's triangles.
    pub indices: [usize; BLOCK_LANES],
}

impl Batches<'_> {
    /// The triangles, and the lanes that hold one.
    #[inline(always)]
    pub fn next<L: Lanes>(&mut self) -> Option<(Triangles<L>, L::Mask)> {
        let mut count = 0;
        while count < L::WIDTH
            && let Some(index) = self.overlaps.next::<L>()
        {
            self.indices[count] = index;
            count += 1;
        }
        if count == 0 {
            return None;
        }
        Some((Triangles::gather(|lane| &self.triangles[self.indices[lane]]), L::first(count)))
    }
}

impl<'a> Mesh<'a> {
    #[inline(always)]
    pub fn batches<L: Lanes>(&self, query: Aabb) -> Batches<'a> {
        Batches { triangles: self.triangles, overlaps: self.tree.overlapping::<L>(query), indices: [0; BLOCK_LANES] }
    }

    /// The half extents of a box about the origin that holds the mesh.
    pub fn reach(&self) -> Vec3 {
        Vec3::from_array([0, 1, 2].map(|axis| Lanes::max(self.bounds.min[axis].abs(), self.bounds.max[axis].abs())))
    }
}

impl Physics<'_> {
    /// Copies a two-sided triangle mesh into the world, for [`Shape::Mesh`](super::Shape::Mesh).
    ///
    /// Vertices need not be welded, and triangles with no area are left out. Meshes are content, not state: add and
    /// remove them while loading, never from rules that may be rolled back.
    pub fn add_mesh(&mut self, vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<MeshId, Error> {
        Self::validate_mesh(vertices, triangles)?;
        let corners = triangles.iter().map(|corners| corners.map(|index| vertices[index as usize]));
        let id = self.meshes.add(corners.filter_map(Triangle::new))?;
        self.raise_marks();
        Ok(id)
    }

    /// The checks that [`add_mesh`](Self::add_mesh) makes on its arguments.
    pub fn validate_mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<(), Error> {
        vertices.iter().try_for_each(|&vertex| check::vector("a mesh vertex", vertex).map(drop))?;
        for (triangle, corners) in triangles.iter().enumerate() {
            if let Some(&index) = corners.iter().find(|&&index| index as usize >= vertices.len()) {
                return Err(Error::TriangleIndex { triangle, index, vertices: vertices.len() });
            }
        }
        Ok(())
    }

    /// Frees a mesh that no body has. Snapshots that use it are refused until the same mesh is back in its slot.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<(), Error> {
        self.meshes.find(mesh)?;
        if self.mesh_uses.get(mesh.slot as usize).is_some_and(|uses| uses.bodies > 0) {
            return Err(Error::Unsupported { reason: "the mesh is in use: remove the bodies that have it first" });
        }
        self.meshes.remove(mesh.slot);
        Ok(())
    }

    pub(super) fn hold_mesh(&mut self, slot: u32) {
        while self.mesh_uses.len() <= slot as usize {
            self.mesh_uses.push(MeshUse::zeroed());
        }
        let bodies = self.mesh_uses[slot as usize].bodies + 1;
        self.mesh_uses[slot as usize] = MeshUse { hash: self.mesh_hash(slot), bodies };
    }

    pub(super) fn release_mesh(&mut self, slot: u32) {
        let uses = &mut self.mesh_uses[slot as usize];
        *uses = if uses.bodies == 1 { MeshUse::zeroed() } else { MeshUse { bodies: uses.bodies - 1, ..*uses } };
    }

    /// For each slot, the hash of the mesh that bodies have there, or zero.
    pub(crate) fn meshes_in_use(&self) -> impl ExactSizeIterator<Item = u64> {
        self.mesh_uses.iter().map(|uses| uses.hash)
    }

    /// The hash of the mesh that is loaded in `slot`, or zero.
    pub(crate) fn mesh_hash(&self, slot: u32) -> u64 {
        self.meshes.entries.get(slot as usize).map_or(0, |entry| entry.hash)
    }
}
