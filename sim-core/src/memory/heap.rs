//! Room for content: one run of bytes for each item, which holds no pointer and so may move.
//!
//! A new item takes a gap. If none is wide enough, the fewest bytes are moved that join up enough gaps. So no room is
//! ever lost to fragments, and with a tenth of it free an item moves no more than about twenty times its own size.

use bytemuck::{Pod, Zeroable};
use twox_hash::XxHash3_64;

use super::state::{Single, Table, state};
use super::stream::Stream;
use crate::lanes::Block;
use crate::{Capacities, Capacity, Error};

const BLOCK_BYTES: usize = size_of::<Block>();

/// One kind of content: what errors call it, and the capacities that bound it.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub name: &'static str,
    pub count: Capacity,
    pub bytes: Capacity,
}

/// A slot and part of its item's hash. So it is equally good in any world that stored the same items in the same order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ContentId {
    pub slot: u32,
    check: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Run {
    /// Zero in a free slot, and odd otherwise.
    hash: u64,
    first_block: u32,
    blocks: u32,
}

state! {
    pub(crate) struct Heap<'r>(room: (&Capacities, Kind)) {
        runs: Stream<'r, Run> = room.0.get(room.1.count),
        /// The slots in use, by the place of their bytes.
        order: Stream<'r, u32> = room.0.get(room.1.count),
        /// As long as the most that was ever in use.
        blocks: Stream<'r, Block> = room.0.get(room.1.bytes) / BLOCK_BYTES as u32,
        /// The blocks in use, and the most that were needed at once.
        usage: Single<'r, [u32; 2]> = (),
    }
}

impl Heap<'_> {
    pub fn find(&self, id: ContentId, kind: Kind) -> Result<u32, Error> {
        let hash = self.hash(id.slot);
        (hash != 0 && hash as u32 == id.check).then_some(id.slot).ok_or(Error::StaleHandle { what: kind.name })
    }

    pub fn id(&self, slot: u32) -> ContentId {
        ContentId { slot, check: self.hash(slot) as u32 }
    }

    pub fn ids(&self) -> impl Iterator<Item = ContentId> {
        (0..self.runs.len() as u32).filter(|&slot| self.hash(slot) != 0).map(|slot| self.id(slot))
    }

    /// Zero for a free slot.
    pub fn hash(&self, slot: u32) -> u64 {
        self.runs.get(slot as usize).map_or(0, |run| run.hash)
    }

    #[inline]
    pub fn get(&self, slot: u32) -> &[u8] {
        let Run { first_block, blocks, .. } = self.runs[slot as usize];
        bytemuck::cast_slice(&self.blocks[first_block as usize..][..blocks as usize])
    }

    pub fn get_mut(&mut self, slot: u32) -> &mut [u8] {
        let Run { first_block, blocks, .. } = self.runs[slot as usize];
        bytemuck::cast_slice_mut(&mut self.blocks[first_block as usize..][..blocks as usize])
    }

    pub fn free_bytes(&self) -> u64 {
        ((self.blocks.capacity() - self.usage[0] as usize) * BLOCK_BYTES) as u64
    }

    pub fn full(&self, kind: Kind) -> Error {
        Error::Full { capacity: kind.bytes, limit: (self.blocks.capacity() * BLOCK_BYTES) as u64 }
    }

    pub fn report_marks(&self, marks: &mut Capacities, kind: Kind) {
        marks.set(kind.count, self.runs.len() as u32);
        marks.set(kind.bytes, self.usage[1] * BLOCK_BYTES as u32);
    }

    /// Finds zeroed room for a new item, and returns its slot. The caller must [`seal`](Self::seal) or remove it.
    pub fn reserve(&mut self, bytes: u64, kind: Kind) -> Result<u32, Error> {
        let slot = self.take(bytes, kind)?;
        self.usage[1] = self.usage[1].max(self.usage[0]);
        Ok(slot)
    }

    /// Reserves all that is free, for an item whose size is not known yet.
    pub fn reserve_all(&mut self, kind: Kind) -> Result<u32, Error> {
        self.take(self.free_bytes(), kind)
    }

    /// Completes an item that turned out to need only its first `bytes`. `seed` is the hash of what is kept elsewhere.
    pub fn seal(&mut self, slot: u32, bytes: u64, seed: u64) -> ContentId {
        let blocks = bytes.div_ceil(BLOCK_BYTES as u64) as u32;
        self.usage[0] -= core::mem::replace(&mut self.runs[slot as usize].blocks, blocks) - blocks;
        self.usage[1] = self.usage[1].max(self.usage[0]);
        self.runs[slot as usize].hash = XxHash3_64::oneshot_with_seed(seed, self.get(slot)) | 1;
        self.id(slot)
    }

    pub fn remove(&mut self, slot: u32) {
        self.usage[0] -= core::mem::replace(&mut self.runs[slot as usize], Run::zeroed()).blocks;
        self.order.retain(|&other| other != slot);
    }

    fn take(&mut self, bytes: u64, kind: Kind) -> Result<u32, Error> {
        self.order.check_room(kind.count)?;
        if bytes > self.free_bytes() {
            return Err(self.full(kind));
        }
        let blocks = bytes.div_ceil(BLOCK_BYTES as u64) as u32;
        let (place, first_block) = self.make_gap(blocks);
        let end = first_block as usize + blocks as usize;
        self.blocks.set_len(self.blocks.len().max(end));
        self.blocks[first_block as usize..end].fill(Block::zeroed());
        let has_free_slot = self.order.len() < self.runs.len();
        let free_slot = has_free_slot.then(|| self.runs.iter().position(|run| run.hash == 0)).flatten();
        let slot = free_slot.unwrap_or(self.runs.len()) as u32;
        self.runs.put(slot, Run { hash: 0, first_block, blocks });
        self.order.insert(place, slot);
        self.usage[0] += blocks;
        Ok(slot)
    }

    /// Returns the gap's place in the order, and its first block.
    fn make_gap(&mut self, wanted: u32) -> (usize, u32) {
        let run = |place: usize| self.order.get(place).map(|&slot| &self.runs[slot as usize]);
        let gap_start = |place: usize| run(place.wrapping_sub(1)).map_or(0, |it| it.first_block + it.blocks);
        let gap_end = |place: usize| run(place).map_or(self.blocks.capacity() as u32, |it| it.first_block);
        // With no gap before the end, as while a level loads, there is nothing to search.
        if wanted > 0 && gap_start(self.order.len()) == self.usage[0] {
            return (self.order.len(), self.usage[0]);
        }
        // The gaps from `first` to `last` have `between` blocks of shapes between them.
        let (mut first, mut between, mut best) = (0, 0, (u32::MAX, 0, 0));
        for last in 0..=self.order.len() {
            while first <= last && gap_end(last) - gap_start(first) >= between + wanted {
                best = best.min((between, first, last));
                if first == last {
                    break;
                }
                between -= run(first).map_or(0, |it| it.blocks);
                first += 1;
            }
            between += run(last).map_or(0, |it| it.blocks);
        }
        let (_, first, last) = best;
        let mut next = gap_start(first);
        for &slot in &self.order[first..last] {
            let run = &mut self.runs[slot as usize];
            let from = core::mem::replace(&mut run.first_block, next) as usize;
            self.blocks.copy_within(from..from + run.blocks as usize, next as usize);
            next += run.blocks;
        }
        (last, next)
    }
}
