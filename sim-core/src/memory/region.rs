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

#[cfg(feature = "std")]
pub use heap::HeapRegion;

#[cfg(feature = "std")]
mod heap {
    use std::vec::Vec;

    use super::{Deref, DerefMut};
    use crate::lanes::Block;
    use crate::{Capacities, Error};

    /// A region on the heap. It is allocated once, and its pages are touched, so that no tick takes a page fault.
    #[derive(Clone)]
    pub struct HeapRegion(Vec<Block>);

    impl HeapRegion {
        /// A zeroed region for these capacities. They are checked before any memory is taken.
        pub fn new(capacities: &Capacities) -> Result<Self, Error> {
            capacities.validate()?;
            let bytes = capacities.region_bytes();
            let mut blocks = Vec::new();
            blocks.try_reserve_exact(bytes / size_of::<Block>()).map_err(|_| Error::OutOfMemory { bytes })?;
            // Hidden from the optimiser, which would otherwise ask for lazily zeroed pages.
            blocks.resize(bytes / size_of::<Block>(), core::hint::black_box(Block::default()));
            Ok(Self(blocks))
        }

        /// Keeps the region for the rest of the process, for a `World<'static>` that is easy to store in a struct.
        pub fn leak(self) -> &'static mut [u8] {
            bytemuck::cast_slice_mut(self.0.leak())
        }
    }

    impl Deref for HeapRegion {
        type Target = [u8];

        fn deref(&self) -> &[u8] {
            bytemuck::cast_slice(&self.0)
        }
    }

    impl DerefMut for HeapRegion {
        fn deref_mut(&mut self) -> &mut [u8] {
            bytemuck::cast_slice_mut(&mut self.0)
        }
    }
}
