//! Shows that each element of a pool has just one owner.

use super::arena::Arena;
use super::layout::bytes_of;

pub(crate) struct Claims<'a> {
    words: &'a mut [u32],
    len: usize,
    unclaimed: usize,
}

impl<'a> Claims<'a> {
    pub const fn bytes(len: u32) -> u64 {
        bytes_of::<u32>(len.div_ceil(32) as u64)
    }

    pub fn new(len: usize, scratch: &'a Arena<'_>) -> Self {
        let words = scratch.scratch(len.div_ceil(32));
        words.fill(0);
        Self { words, len, unclaimed: len }
    }

    /// Returns false if there is no such element, or if it was claimed before.
    pub fn claim(&mut self, index: u32) -> bool {
        let (index, bit) = (index as usize, 1 << (index % 32));
        let is_free = index < self.len && self.words[index / 32] & bit == 0;
        if is_free {
            (self.words[index / 32], self.unclaimed) = (self.words[index / 32] | bit, self.unclaimed - 1);
        }
        is_free
    }

    /// Claims a run of elements.
    pub fn claim_run(&mut self, first: u32, count: u32) -> bool {
        first.checked_add(count).is_some_and(|end| end as usize <= self.len && (first..end).all(|it| self.claim(it)))
    }

    pub fn is_complete(&self) -> bool {
        self.unclaimed == 0
    }
}
