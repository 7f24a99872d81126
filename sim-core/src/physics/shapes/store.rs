//! Room for stored shapes: one run of bytes for each, which holds no pointer and so may move.
//!
//! A new shape takes a gap. If none is wide enough, the fewest bytes are moved that join up enough gaps. So no room is
//! ever lost to fragments, and with a tenth of it free a shape moves no more than about twenty times its own size.

use bytemuck::{Pod, Zeroable};
use twox_hash::XxHash3_64;

use super::compound::Compound;
use super::{Hull, ShapeId, Solid, Surface, height_field, mesh};
use crate::lanes::{Block, Simd};
use crate::memory::layout::{Carver, Reader};
use crate::memory::state::{Single, Table, state};
use crate::memory::stream::Stream;
use crate::physics::bodies::Form;
use crate::physics::geometry::Aabb;
use crate::{Capacities, Capacity, Error};

const BLOCK_BYTES: usize = size_of::<Block>();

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
    /// Zero in a free slot, and odd otherwise.
    hash: u64,
    pub summary: Summary,
    /// The parts of compounds that are this hull.
    pub compounds: u32,
    first_block: u32,
    blocks: u32,
}

/// A stored shape, opened.
pub enum Stored<'a> {
    Hull(Hull<'a>),
    Compound(Compound<'a>),
    Surface(Surface<'a>),
}

/// The back end that hulls are searched with. It belongs to the CPU, so it is not in the region.
pub struct Backend(pub Simd);

impl Backend {
    const fn bytes((): ()) -> u64 {
        0
    }

    fn carve(_: &mut Carver<'_>, (): ()) -> Self {
        Self(Simd::widest())
    }

    fn copy_from(&mut self, other: &Self) {
        self.0 = other.0;
    }
}

state! {
    pub struct Shapes<'r>(capacities: &Capacities) {
        entries: Stream<'r, Entry> = capacities.shapes,
        /// The slots in use, by the place of their bytes.
        order: Stream<'r, u32> = capacities.shapes,
        /// As long as the most that was ever in use.
        heap: Stream<'r, Block> = capacities.shape_bytes / BLOCK_BYTES as u32,
        /// The blocks in use, and the most that were needed at once.
        usage: Single<'r, [u32; 2]> = (),
    }
    outside {
        pub backend: Backend = (),
    }
}

impl Shapes<'_> {
    pub fn find(&self, id: ShapeId) -> Result<u32, Error> {
        let hash = self.hash(id.slot);
        (hash != 0 && hash as u32 == id.check).then_some(id.slot).ok_or(Error::StaleHandle { what: "shape" })
    }

    pub fn id(&self, slot: u32) -> ShapeId {
        ShapeId { slot, check: self.hash(slot) as u32 }
    }

    pub fn hash(&self, slot: u32) -> u64 {
        self.entries.get(slot as usize).map_or(0, |entry| entry.hash)
    }

    #[inline]
    pub fn entry(&self, slot: u32) -> &Entry {
        &self.entries[slot as usize]
    }

    pub(super) fn entry_mut(&mut self, slot: u32) -> &mut Entry {
        &mut self.entries[slot as usize]
    }

    pub fn get(&self, slot: u32) -> Stored<'_> {
        let Entry { summary, first_block, blocks, .. } = self.entry(slot);
        let bytes = &mut Reader(bytemuck::cast_slice(&self.heap[*first_block as usize..][..*blocks as usize]));
        match Form::from_index(summary.form as u8) {
            Form::Hull => Stored::Hull(Hull::open(bytes, summary, self.backend.0)),
            Form::Compound => Stored::Compound(Compound::open(bytes, summary)),
            Form::Mesh => Stored::Surface(mesh::open(bytes, summary)),
            _ => Stored::Surface(height_field::open(bytes, summary)),
        }
    }

    pub fn raise_marks(&self, marks: &mut Capacities) {
        (marks.shapes, marks.shape_bytes) = (self.entries.len() as u32, self.usage[1] * BLOCK_BYTES as u32);
    }

    /// Finds zeroed room for a new shape, and returns its slot. The caller must [`seal`](Self::seal) it.
    pub(super) fn reserve(&mut self, bytes: u64) -> Result<u32, Error> {
        self.order.check_room(Capacity::Shapes)?;
        let (blocks, all) = (bytes.div_ceil(BLOCK_BYTES as u64), self.heap.capacity() as u64);
        if blocks > all - u64::from(self.usage[0]) {
            return Err(Error::Full { capacity: Capacity::ShapeBytes, limit: all * BLOCK_BYTES as u64 });
        }
        let (place, first_block) = self.make_gap(blocks as u32);
        let end = first_block as usize + blocks as usize;
        self.heap.set_len(self.heap.len().max(end));
        self.heap[first_block as usize..end].fill(Block::zeroed());
        let slot = self.entries.iter().position(|entry| entry.hash == 0).unwrap_or(self.entries.len()) as u32;
        self.entries.put(slot, Entry { first_block, blocks: blocks as u32, ..Entry::zeroed() });
        self.order.insert(place, slot);
        let used = self.usage[0] + blocks as u32;
        *self.usage = [used, used.max(self.usage[1])];
        Ok(slot)
    }

    pub(super) fn bytes_mut(&mut self, slot: u32) -> Carver<'_> {
        let Entry { first_block, blocks, .. } = *self.entry(slot);
        Carver(bytemuck::cast_slice_mut(&mut self.heap[first_block as usize..][..blocks as usize]))
    }

    /// Completes a shape that turned out to need only its first `bytes`.
    pub(super) fn seal(&mut self, slot: u32, summary: Summary, bytes: u64) -> ShapeId {
        let blocks = bytes.div_ceil(BLOCK_BYTES as u64) as u32;
        self.usage[0] -= core::mem::replace(&mut self.entry_mut(slot).blocks, blocks) - blocks;
        let hash = XxHash3_64::oneshot(bytemuck::bytes_of(&summary));
        let hash = XxHash3_64::oneshot_with_seed(hash, self.bytes_mut(slot).0) | 1;
        *self.entry_mut(slot) = Entry { hash, summary, ..*self.entry(slot) };
        self.id(slot)
    }

    pub(super) fn remove(&mut self, slot: u32) {
        self.usage[0] -= core::mem::replace(self.entry_mut(slot), Entry::zeroed()).blocks;
        self.order.retain(|&other| other != slot);
    }

    /// Returns the gap's place in the order, and its first block.
    fn make_gap(&mut self, wanted: u32) -> (usize, u32) {
        let entry = |place: usize| self.order.get(place).map(|&slot| self.entry(slot));
        let gap_start = |place: usize| entry(place.wrapping_sub(1)).map_or(0, |it| it.first_block + it.blocks);
        let gap_end = |place: usize| entry(place).map_or(self.heap.capacity() as u32, |it| it.first_block);
        // The gaps from `first` to `last` have `between` blocks of shapes between them.
        let (mut first, mut between, mut best) = (0, 0, (u32::MAX, 0, 0));
        for last in 0..=self.order.len() {
            while first <= last && gap_end(last) - gap_start(first) >= between + wanted {
                best = best.min((between, first, last));
                if first == last {
                    break;
                }
                between -= entry(first).map_or(0, |it| it.blocks);
                first += 1;
            }
            between += entry(last).map_or(0, |it| it.blocks);
        }
        let (_, first, last) = best;
        let mut next = gap_start(first);
        for &slot in &self.order[first..last] {
            let entry = &mut self.entries[slot as usize];
            let from = core::mem::replace(&mut entry.first_block, next) as usize;
            self.heap.copy_within(from..from + entry.blocks as usize, next as usize);
            next += entry.blocks;
        }
        (last, next)
    }
}
