//! Stored shapes: their bytes, and what is known of each without opening it.

use bytemuck::{Pod, Zeroable};
use twox_hash::XxHash3_64;

use super::compound::Compound;
use super::{Hull, ShapeId, Solid, Surface, height_field, mesh};
use crate::memory::Backend;
use crate::memory::heap::{Heap, Kind};
use crate::memory::layout::{Carver, Reader};
use crate::memory::state::state;
use crate::memory::stream::Stream;
use crate::physics::bodies::Form;
use crate::physics::geometry::Aabb;
use crate::{Capacities, Capacity, Error};

pub(crate) const SHAPES: Kind = Kind { name: "shape", count: Capacity::Shapes, bytes: Capacity::ShapeBytes };

/// What is known of a stored shape without opening it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    pub form: u32,
    /// The lengths of its arrays, as its kind defines them.
    pub counts: [u32; 4],
    pub bounds: Aabb,
    /// From the middle of its thinnest convex piece to that piece's surface.
    pub thickness: f32,
    /// All zeroes for triangles.
    pub solid: Solid,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub summary: Summary,
    /// The parts of compounds that are this hull.
    pub compounds: u32,
}

state! {
    pub struct Shapes<'r>(capacities: &Capacities) {
        entries: Stream<'r, Entry> = capacities.shapes,
        pub(crate) heap: Heap<'r> = (capacities, SHAPES),
    }
    outside {
        pub(crate) backend: Backend = (),
    }
}

impl Shapes<'_> {
    pub fn find(&self, id: ShapeId) -> Result<u32, Error> {
        self.heap.find(id.0, SHAPES)
    }

    pub fn id(&self, slot: u32) -> ShapeId {
        ShapeId(self.heap.id(slot))
    }

    #[inline]
    pub fn entry(&self, slot: u32) -> &Entry {
        &self.entries[slot as usize]
    }

    pub(super) fn entry_mut(&mut self, slot: u32) -> &mut Entry {
        &mut self.entries[slot as usize]
    }

    /// For a slot that holds a hull.
    #[inline(always)]
    pub fn hull(&self, slot: u32) -> Hull<'_> {
        Hull::open(&mut Reader(self.heap.get(slot)), &self.entry(slot).summary, self.backend.0)
    }

    /// For a slot that holds a compound.
    #[inline(always)]
    pub fn compound(&self, slot: u32) -> Compound<'_> {
        Compound::open(&mut Reader(self.heap.get(slot)), &self.entry(slot).summary)
    }

    /// `None` unless the slot holds a mesh or a height field.
    pub fn surface(&self, slot: u32) -> Option<Surface<'_>> {
        let (summary, bytes) = (&self.entry(slot).summary, &mut Reader(self.heap.get(slot)));
        match Form::from_index(summary.form as u8) {
            Form::Mesh => Some(mesh::open(bytes, summary)),
            Form::HeightField => Some(height_field::open(bytes, summary)),
            _ => None,
        }
    }

    pub fn raise_marks(&self, marks: &mut Capacities) {
        self.heap.report_marks(marks, SHAPES);
    }

    /// Finds zeroed room for a new shape, and returns its slot. The caller must [`seal`](Self::seal) it.
    pub(super) fn reserve(&mut self, bytes: u64) -> Result<u32, Error> {
        self.heap.reserve(bytes, SHAPES).inspect(|&slot| self.entries.put(slot, Entry::zeroed()))
    }

    pub(super) fn bytes_mut(&mut self, slot: u32) -> Carver<'_> {
        Carver(self.heap.get_mut(slot))
    }

    /// Completes a shape that turned out to need only its first `bytes`.
    pub(super) fn seal(&mut self, slot: u32, summary: Summary, bytes: u64) -> ShapeId {
        self.entry_mut(slot).summary = summary;
        ShapeId(self.heap.seal(slot, bytes, XxHash3_64::oneshot(bytemuck::bytes_of(&summary))))
    }

    pub(super) fn remove(&mut self, slot: u32) {
        self.heap.remove(slot);
    }
}
