//! Sixteen values in a cache line: the unit of layout on every back end.

use bytemuck::{Pod, Zeroable};

use super::Lanes;

/// Streams are padded to this many lanes, so that layout does not depend on the CPU.
pub const BLOCK_LANES: usize = 16;

/// Sixteen values, aligned for the widest load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [f32; BLOCK_LANES]);

impl Block {
    /// The lanes from `lane` on, which must come from [`offsets`].
    #[inline(always)]
    pub fn get<L: Lanes>(&self, lane: usize) -> L {
        L::load(&self.0[in_bounds::<L>(lane)..])
    }

    /// Overwrites the lanes from `lane` on, which must come from [`offsets`].
    #[inline(always)]
    pub fn set<L: Lanes>(&mut self, lane: usize, value: L) {
        value.store(&mut self.0[in_bounds::<L>(lane)..]);
    }
}

/// The first lane of each vector in a [`Block`].
#[inline(always)]
pub fn offsets<L: Lanes>() -> impl Iterator<Item = usize> {
    (0..BLOCK_LANES / L::WIDTH).map(|vector| vector * L::WIDTH)
}

/// The same offset, in a form that lets the compiler drop the bounds check.
#[inline(always)]
fn in_bounds<L: Lanes>(lane: usize) -> usize {
    debug_assert!(lane < BLOCK_LANES && lane.is_multiple_of(L::WIDTH), "lane {lane} does not start a vector");
    lane & (BLOCK_LANES - L::WIDTH)
}
