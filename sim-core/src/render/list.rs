//! A list in the draw arena that counts what it has no room for.

use bytemuck::Pod;

use crate::Error;
use crate::memory::Arena;

pub(super) struct List<'a, T> {
    pub room: &'a mut [T],
    pub len: usize,
    pub dropped: u32,
}

impl<'a, T: Pod> List<'a, T> {
    pub fn new(arena: &'a Arena<'_>, limit: u32) -> Result<Self, Error> {
        Ok(Self { room: arena.stale(limit as usize)?, len: 0, dropped: 0 })
    }

    /// Returns the item's index, if it fits.
    #[inline]
    pub fn push(&mut self, item: T) -> Option<usize> {
        self.extend(&[item])
    }

    /// Adds all the items or none, and returns the index of the first.
    #[inline]
    pub fn extend(&mut self, items: &[T]) -> Option<usize> {
        let (first, room) = self.claim(items.len())?;
        room.copy_from_slice(items);
        Some(first)
    }

    /// The same for `count` items that the caller then writes.
    #[inline]
    pub fn claim(&mut self, count: usize) -> Option<(usize, &mut [T])> {
        let Some(room) = self.room[self.len..].get_mut(..count) else {
            self.dropped = self.dropped.saturating_add(count as u32);
            return None;
        };
        self.len += count;
        Some((self.len - count, room))
    }

    pub fn into_slice(self) -> &'a [T] {
        &self.room[..self.len]
    }
}
