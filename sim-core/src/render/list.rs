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
        let Some(room) = self.room[self.len..].get_mut(..items.len()) else {
            self.dropped = self.dropped.saturating_add(items.len() as u32);
            return None;
        };
        room.copy_from_slice(items);
        self.len += items.len();
        Some(self.len - items.len())
    }

    pub fn into_slice(self) -> &'a [T] {
        &self.room[..self.len]
    }
}
