//! A hint to the cache.
#![allow(unsafe_code)]

use core::ops::Range;

use super::{BLOCK_LANES, Lanes};

const LINE_BYTES: usize = 64;

/// On CPUs where that is known to pay.
#[inline(always)]
fn fetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it accepts any address.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    _ = address;
}

/// Starts to load `value` into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    prefetch_at(value);
}

/// The same for any address.
#[inline(always)]
pub(crate) fn prefetch_at<T>(address: *const T) {
    for line in 0..size_of::<T>().div_ceil(LINE_BYTES) {
        fetch_line(address.cast::<u8>().wrapping_add(LINE_BYTES * line));
    }
}

/// Where something is that a kernel will come to soon. It is no borrow, since nothing is read through it.
#[derive(Clone, Copy)]
pub(crate) struct Ahead(*const u8);

impl Ahead {
    #[inline(always)]
    pub fn new<T>(value: &T) -> Self {
        Self(core::ptr::from_ref(value).cast())
    }

    #[inline(always)]
    pub fn skip(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes))
    }

    /// Starts to load some of its `bytes`: the share of the vector at `lane`, so that a block's vectors load them all.
    #[inline(always)]
    pub fn fetch<L: Lanes>(self, bytes: Range<usize>, lane: usize) {
        let lines = bytes.len().div_ceil(LINE_BYTES).div_ceil(BLOCK_LANES / L::WIDTH);
        let start = self.0.wrapping_add(bytes.start + lane / L::WIDTH * lines * LINE_BYTES);
        for line in 0..if L::WIDTH > 1 { lines } else { 0 } {
            fetch_line(start.wrapping_add(line * LINE_BYTES));
        }
    }
}
