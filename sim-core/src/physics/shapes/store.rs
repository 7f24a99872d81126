//! Stored shapes: their bytes, and what is known of each without opening it.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use twox_hash::XxHash3_64;

use super::compound::Compound;
use super::{Convex, Hull, MassProperties, PackedShape, Shape, ShapeKind, Surface, compound, height_field, mesh};
use crate::lanes::Simd;
use crate::memory::Backend;
use crate::memory::heap::{ContentId, Heap, Kind};
use crate::memory::layout::{Carver, Reader};
use crate::memory::slots::id;
use crate::memory::state::state;
use crate::memory::stream::Stream;
use crate::physics::geometry::{Aabb, Pose};
use crate::{Capacities, Capacity, Error};

pub(crate) const SHAPES: Kind = Kind { name: "shape", count: Capacity::Shapes, bytes: Capacity::ShapeBytes };

id! {
    /// Names a stored shape. It holds part of the shape's hash, so it is equally good in any world that stored the same
    /// shapes in the same order.
    ShapeId(ContentId)
}

/// What is known of a stored shape without opening it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    pub kind: u32,
    /// The lengths of its arrays, as its kind defines them.
    pub counts: [u32; 4],
    pub bounds: Aabb,
    /// From the middle of its thinnest convex piece to that piece's surface.
    pub thickness: f32,
    /// All zeroes for triangles.
    pub mass: MassProperties,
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

    #[inline(always)]
    pub fn simd(&self) -> Simd {
        self.backend.0
    }

    pub fn id(&self, slot: u32) -> ShapeId {
        ShapeId(self.heap.id(slot))
    }

    /// For a shape whose sizes have been checked.
    pub fn pack(&self, shape: Shape) -> Result<PackedShape, Error> {
        PackedShape::of_primitive(shape).or_else(|id| {
            let slot = self.find(id)?;
            let Summary { kind, bounds, thickness, .. } = self.entry(slot).summary;
            let mut packed = PackedShape::new(ShapeKind::from_index(kind as u16), bounds.half(), 0.0, thickness);
            packed.slot = slot as u16;
            Ok(packed)
        })
    }

    /// What [`pack`](Self::pack) makes of a shape of this kind, size and slot, if those are in range. Its thickness is not read.
    pub fn repack(&self, shape: &PackedShape) -> Option<PackedShape> {
        let shape = Some(self.unpack(shape)).filter(|it| it.validate().is_ok())?;
        self.pack(shape).ok()
    }

    /// Whether any bytes are a shape that is safe to use.
    pub fn could_pack(&self, shape: &PackedShape) -> bool {
        self.repack(shape).is_some_and(|it| bytemuck::bytes_of(&it) == bytemuck::bytes_of(shape))
    }

    pub fn unpack(&self, shape: &PackedShape) -> Shape {
        let primitive = || shape.geometry().and_then(|it| it.shape()).unwrap_or(Shape::Empty);
        if shape.kind().is_stored() { Shape::Stored(self.id(shape.slot())) } else { primitive() }
    }

    /// For any but an empty shape, like the next two.
    pub fn mass_properties(&self, shape: &PackedShape) -> MassProperties {
        shape.mass_properties().unwrap_or_else(|| self.entry(shape.slot()).summary.mass)
    }

    /// The middle of a shape's box, in its own frame.
    #[inline(always)]
    pub fn middle(&self, shape: &PackedShape) -> Vec3 {
        if shape.kind().is_stored() { self.entry(shape.slot()).summary.bounds.centre() } else { Vec3::ZERO }
    }

    /// In its own frame.
    #[inline(always)]
    pub fn own_bounds(&self, shape: &PackedShape) -> Aabb {
        Aabb::around(self.middle(shape), shape.half + shape.radius)
    }

    #[inline]
    pub fn bounds(&self, shape: &PackedShape, pose: Pose<f32>) -> Aabb {
        if shape.kind().core().is_some() {
            return shape.box_bounds(pose);
        }
        if shape.kind() == ShapeKind::Hull {
            return self.hull(shape.slot()).tight_bounds(pose);
        }
        shape.geometry().map_or_else(|| pose.bounds_out(self.entry(shape.slot()).summary.bounds), |it| it.bounds(pose))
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
        match ShapeKind::from_index(summary.kind as u16) {
            ShapeKind::Mesh => Some(mesh::open(bytes, summary)),
            ShapeKind::HeightField => Some(height_field::open(bytes, summary)),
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

    pub fn remove(&mut self, slot: u32) {
        compound::count_hulls(self, slot, -1);
        self.heap.remove(slot);
    }
}
