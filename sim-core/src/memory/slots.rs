//! Generational handles: stable names for rows that move.

use bytemuck::{Pod, Zeroable};
use twox_hash::XxHash3_64;

use super::claims::Claims;
use super::state::{Single, state};
use super::stream::Stream;
use crate::invariant::{Checked, require};

/// A slot and the generation that it had when it was handed out. All zeroes names nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Handle {
    pub slot: u32,
    pub generation: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Slot {
    /// Odd while in use.
    pub generation: u32,
    /// The row while in use, else the next free slot.
    pub target: u32,
}

/// A new salt from an old one.
#[inline]
pub fn mix(salt: u32, contents: &impl Pod) -> u32 {
    XxHash3_64::oneshot_with_seed(salt.into(), bytemuck::bytes_of(contents)) as u32
}

impl Slot {
    /// One that has never been used. Its generation starts from a `salt`, into which its contents have been [`mix`]ed.
    ///
    /// So a handle depends on all that its world has made, and another level's world refuses it. A count of worlds would
    /// do that too, but would differ between machines.
    pub fn salted(salt: u32) -> Self {
        Self { generation: salt & !1, target: 0 }
    }

    /// Goes from free to in use, or back.
    pub fn turn_over(&mut self, target: u32) -> u32 {
        *self = Self { generation: self.generation.wrapping_add(1), target };
        self.generation
    }

    /// The row of a handle that is still good.
    #[inline]
    pub fn find(slots: &[Self], handle: Handle) -> Option<usize> {
        let entry = slots.get(handle.slot as usize)?;
        (entry.generation == handle.generation && entry.generation % 2 == 1).then_some(entry.target as usize)
    }
}

/// Declares a public name for a [`Handle`] or a content id.
macro_rules! id {
    ($(#[$meta:meta])* $name:ident($inner:ty)) => {
        $(#[$meta])*
        ///
        /// It is plain data and checked on every use. The default names nothing.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub(crate) $inner);

        impl $crate::plain::Plain for $name {}
    };
}
pub(crate) use id;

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

    /// Claims each of its elements, and returns whether it could.
    pub fn claim(mut self, claims: &mut Claims<'_>, link_of: impl Fn(usize) -> u32) -> bool {
        while self.count > 0 && claims.claim(self.first) {
            self.pop(&link_of);
        }
        self.count == 0
    }

    /// That it has each free one of `slots` once, and that those in use lead to `rows` rows, which lead back by `slot_of`.
    pub fn check_slots(self, slots: &[Slot], rows: usize, slot_of: impl Fn(u32, usize) -> Option<u32>) -> Checked {
        let in_use = (0..).zip(slots).filter(|it| it.1.generation % 2 == 1);
        let is_bound = in_use.clone().all(|(slot, it)| slot_of(slot, it.target as usize) == Some(slot));
        require(is_bound && in_use.count() == rows, "a handle does not lead to its row")?;
        require(self.count() == slots.len() - rows, "a list of free handles has the wrong length")?;
        let link = |slot: u32| slots.get(slot as usize).filter(|it| it.generation % 2 == 0).map(|it| it.target);
        let free = || core::iter::successors(Some(self.first), |&slot| link(slot)).take(self.count());
        // In a list that runs in a circle, the last has come before.
        let is_whole = |last| link(last).is_some() && free().position(|it| it == last) == Some(self.count() - 1);
        require(free().last().is_none_or(is_whole), "a list of free handles is broken")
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
        pub(super) free: Single<'r, FreeList> = (),
        pub salt: Single<'r, u32> = (),
        pub(super) table: Stream<'r, Slot> = capacity,
    }
}

impl Slots<'_> {
    /// A handle to `row`, which is to hold `contents`. The caller has checked that there is room for another row.
    pub fn insert(&mut self, row: usize, contents: &impl Pod) -> Handle {
        let reused = self.free.pop(|slot| self.table[slot].target);
        let slot = reused.unwrap_or_else(|| {
            *self.salt = mix(*self.salt, contents);
            self.table.push(Slot::salted(*self.salt))
        });
        Handle { slot, generation: self.table[slot as usize].turn_over(row as u32) }
    }

    pub fn remove(&mut self, slot: u32) {
        self.table[slot as usize].turn_over(self.free.push(slot));
    }

    #[inline]
    pub fn find(&self, handle: Handle) -> Option<usize> {
        Slot::find(&self.table, handle)
    }

    /// That those in use lead to `rows` rows, which lead back by `slot_of`. That is given a slot and its row.
    pub fn check(&self, rows: usize, slot_of: impl Fn(u32, usize) -> Option<u32>) -> Checked {
        self.free.check_slots(&self.table, rows, slot_of)
    }

    /// The row of a slot, if there is one and it is in use.
    pub fn try_row(&self, slot: u32) -> Option<usize> {
        self.table.get(slot as usize).filter(|it| it.generation % 2 == 1).map(|it| it.target as usize)
    }

    pub fn in_use(&self) -> usize {
        self.table.len() - self.free.count()
    }

    pub fn is_in_use(&self, slot: usize) -> bool {
        self.table[slot].generation % 2 == 1
    }

    /// The row of a slot that is in use.
    #[inline(always)]
    pub fn row(&self, slot: u32) -> usize {
        self.table[slot as usize].target as usize
    }

    #[inline(always)]
    pub fn table(&self) -> &[Slot] {
        &self.table
    }

    pub fn handle(&self, slot: u32) -> Handle {
        Handle { slot, generation: self.table[slot as usize].generation }
    }

    pub fn retarget(&mut self, slot: u32, row: usize) {
        self.table[slot as usize].target = row as u32;
    }
}
