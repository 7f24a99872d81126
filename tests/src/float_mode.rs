//! Setting MXCSR, as audio and maths libraries do.
#![allow(unsafe_code)]

use std::arch::asm;
use std::hint::black_box;

/// What Rust assumes.
pub const DEFAULT: u32 = 0x1F80;
/// For inputs and for results.
pub const FLUSH_TO_ZERO: u32 = DEFAULT | 0x8040;
/// Towards positive infinity.
pub const ROUND_UP: u32 = DEFAULT | 0x4000;

/// Checks that `work` leaves the mode as it found it.
pub fn in_mode<R>(mode: u32, work: impl FnOnce() -> R) -> R {
    let exchange = |new: u32| {
        let mut old = 0_u32;
        // SAFETY: both are locals, and this does only what the libraries in question do.
        unsafe { asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new) };
        old
    };
    let before = exchange(mode);
    let result = black_box(black_box(work)());
    assert_eq!(exchange(before) & 0xFFC0, mode);
    result
}
