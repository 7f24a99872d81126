//! Generational handles: stable names for rows that move.

use bytemuck::{Pod, Zeroable};

use super::state::{Single, state};
use super::stream::Stream;

/// A slot and the generation that it had when it was handed out. All zeroes names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Handle {
    pub slot: u32,
    pub generation: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    /// Odd while in use.
    generation: u32,
    /// The row while in use, else the next free slot.
    target: u32,
}

/// A last-in, first-out list of free indices, threaded through the freed elements. All zeroes is empty.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FreeList {
    first: u32,
    count: u32,
}

impl FreeList {
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// Frees `index`, and returns the link that its element must keep.
    pub fn push(&mut self, index: u32) -> u32 {
        self.count += 1;
        core::mem::replace(&mut self.first, index)
    }

    /// Takes a free index, reading its link with `link_of`.
    pub fn pop(&mut self, link_of: impl FnOnce(usize) -> u32) -> Option<u32> {
        self.count = self.count.checked_sub(1)?;
        let next = link_of(self.first as usize);
        Some(core::mem::replace(&mut self.first, next))
    }
}

state! {
    /// Maps handles to rows. The free list is state, so a restored world hands out the same handles.
    pub(crate) struct Slots<'r>(capacity: u32) {
        free: Single<'r, FreeList> = (),
        table: Stream<'r, Slot> = capacity,
    }
}

impl Slots<'_> {
    /// A handle to `row`. The caller has checked that there is room for another row.
    pub fn insert(&mut self, row: usize) -> Handle {
        let reused = self.free.pop(|slot| self.table[slot].target);
        let slot = reused.unwrap_or_else(|| self.table.push(Slot::zeroed()));
        let entry = &mut self.table[slot as usize];
        *entry = Slot { generation: entry.generation.wrapping_add(1), target: row as u32 };
        Handle { slot, generation: entry.generation }
    }

    pub fn remove(&mut self, slot: u32) {
        let entry = &mut self.table[slot as usize];
        *entry = Slot { generation: entry.generation.wrapping_add(1), target: self.free.push(slot) };
    }

    /// The row of a handle that is still good.
    #[inline]
    pub fn find(&self, handle: Handle) -> Option<usize> {
        let entry = self.table.get(handle.slot as usize)?;
        (entry.generation == handle.generation && entry.generation % 2 == 1).then_some(entry.target as usize)
    }

    /// The row of a slot that is in use.
    #[inline(always)]
    pub fn row(&self, slot: u32) -> usize {
        self.table[slot as usize].target as usize
    }

    pub fn handle(&self, slot: u32) -> Handle {
        Handle { slot, generation: self.table[slot as usize].generation }
    }

    pub fn retarget(&mut self, slot: u32, row: usize) {
        self.table[slot as usize].target = row as u32;
    }
}
