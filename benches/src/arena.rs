//! Allocates values of 32 bytes one at a time, and then frees them all.

use std::hint::black_box;

use sim_core::memory::Arena;

/// How many.
pub const VALUES: u64 = 1024;
const BYTES: usize = 64 * VALUES as usize;

/// In the core's arena.
pub fn evenframe() -> impl FnMut() {
    let mut arena = Arena::new(vec![0; BYTES].leak());
    move || {
        (0..VALUES).for_each(|value| _ = black_box(arena.alloc([value; 4]).unwrap()));
        arena.rewind();
    }
}

/// In bumpalo's.
pub fn bumpalo() -> impl FnMut() {
    let mut bump = bumpalo::Bump::with_capacity(BYTES);
    move || {
        (0..VALUES).for_each(|value| _ = black_box(bump.alloc([value; 4])));
        bump.reset();
    }
}
