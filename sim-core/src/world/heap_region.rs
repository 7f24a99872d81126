//! A region on the heap, of the size that a world needs.

use core::ops::{Deref, DerefMut};
use std::vec::Vec;

use crate::lanes::Block;
use crate::{Capacities, Error};

/// A region on the heap. It is allocated once, and its pages are touched, so that no tick takes a page fault.
///
/// An [`OwnedWorld`](crate::OwnedWorld) makes and keeps one for you.
#[derive(Clone)]
pub struct HeapRegion(pub(super) Vec<Block>);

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

    /// Keeps the region for the rest of the process.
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
