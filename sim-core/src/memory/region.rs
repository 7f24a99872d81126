//! Aligned bytes to lend to a world. Any other 64-byte-aligned `&mut [u8]`, such as a mapping, serves as well.

use core::ops::{Deref, DerefMut};

/// A region of `BYTES` bytes, for a `static` or the stack. Take `BYTES` from
/// [`Capacities::region_bytes`](crate::Capacities::region_bytes).
#[repr(C, align(64))]
pub struct FixedRegion<const BYTES: usize>([u8; BYTES]);

impl<const BYTES: usize> FixedRegion<BYTES> {
    /// All zeroes, so a `static` takes no room in the executable.
    pub const fn new() -> Self {
        Self([0; BYTES])
    }
}

impl<const BYTES: usize> Default for FixedRegion<BYTES> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const BYTES: usize> Deref for FixedRegion<BYTES> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl<const BYTES: usize> DerefMut for FixedRegion<BYTES> {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}
