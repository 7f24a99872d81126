//! The rows of one pass, parted among the threads.
//!
//! Each thread gets the same part of every pass, so that what it wrote in the last is still in its cache. One that
//! runs out takes from the far end of the others', so a late or slow thread holds up no more than it has in hand.
#![allow(unsafe_code)]

use core::ops::Range;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::split::Split;
use crate::sync::{AtomicBool, OnDrop, UnsafeCell, wait_until};

/// Further threads double up.
pub(super) const MAX_SHARES: usize = if cfg!(loom) { 2 } else { 16 };

pub(super) struct Shares<D> {
    all: [Option<Share<D>>; MAX_SHARES],
    count: usize,
    chunk: usize,
    idle: fn(),
}

/// On cache lines of its own, so that its thread takes from it at no cost to the others.
#[repr(align(128))]
struct Share<D> {
    /// For the few instructions that it takes to cut off a run.
    held: AtomicBool,
    is_empty: AtomicBool,
    left: UnsafeCell<(Range<usize>, D)>,
}

// SAFETY: `held` lets one thread at a time reach what is left.
unsafe impl<D: Send> Sync for Share<D> {}

impl<D: Split> Shares<D> {
    #[inline]
    pub fn new(mut data: D, rows: usize, chunk: usize, threads: usize, idle: fn()) -> Self {
        let chunks = rows.div_ceil(chunk);
        let count = threads.min(chunks).min(MAX_SHARES);
        let start = |share: usize| ((chunks * share).div_ceil(count) * chunk).min(rows);
        let share = |index: usize| {
            let range = start(index)..start(index + 1);
            let left = UnsafeCell::new((range.clone(), data.take_front(range.len())));
            Some(Share { held: AtomicBool::new(false), is_empty: AtomicBool::new(false), left })
        };
        let mut shares = Self { all: [const { None }; MAX_SHARES], count, chunk, idle };
        shares.all.iter_mut().zip((0..count).map(share)).for_each(|(place, share)| *place = share);
        shares
    }

    /// Calls `work` with runs, each with its first row and its length, until no share has any left.
    pub fn run_until_done(&self, thread: usize, work: &dyn Fn(usize, usize, D)) {
        let (earlier, later) = self.all[..self.count].split_at(thread % self.count);
        for (step, share) in later.iter().chain(earlier).flatten().enumerate() {
            while let Some((range, run)) = share.take(step == 0, self.chunk, self.idle) {
                work(range.start, range.len(), run);
            }
        }
    }
}

impl<D: Split> Share<D> {
    /// About a third of what is left: long runs at first, which are cheap, and short ones to end together.
    fn take(&self, from_front: bool, chunk: usize, idle: fn()) -> Option<(Range<usize>, D)> {
        if self.is_empty.load(Relaxed) {
            return None;
        }
        wait_until(idle, || self.held.compare_exchange(false, true, Acquire, Relaxed).is_ok());
        let _release = OnDrop(|| self.held.store(false, Release));
        // SAFETY: this thread set `held`, and nothing that it returns borrows from the cell.
        self.left.with_mut(|left| self.cut(unsafe { &mut *left }, from_front, chunk))
    }

    fn cut(&self, left: &mut (Range<usize>, D), from_front: bool, chunk: usize) -> Option<(Range<usize>, D)> {
        let (rows, chunks) = (left.0.len(), left.0.len().div_ceil(chunk));
        if chunks <= 1 {
            self.is_empty.store(true, Relaxed);
        }
        let taken = if from_front {
            left.take_front(rows.min(chunks.div_ceil(3) * chunk))
        } else {
            let front = left.take_front((chunks - chunks.div_ceil(3)) * chunk);
            let back = rows - front.0.len();
            core::mem::replace(left, front).take_front(back)
        };
        (rows > 0).then_some(taken)
    }
}
