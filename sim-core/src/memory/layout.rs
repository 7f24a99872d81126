//! Cutting a region into aligned, typed pieces.

use bytemuck::Pod;

/// A region must start at a multiple of this many bytes. So does every stream in it.
pub const REGION_ALIGNMENT: usize = 64;

/// The room that `count` values take in a region or an arena, padding included. Sizes are `u64` so that capacities too
/// large for a 32-bit target are refused instead of wrapping.
pub(crate) const fn bytes_of<T>(count: u64) -> u64 {
    (count * size_of::<T>() as u64).next_multiple_of(REGION_ALIGNMENT as u64)
}

/// Hands out a region's bytes from the front. The caller has checked the size and alignment.
pub(crate) struct Carver<'r>(pub &'r mut [u8]);

impl<'r> Carver<'r> {
    pub fn slice<T: Pod>(&mut self, count: usize) -> &'r mut [T] {
        let (piece, rest) = core::mem::take(&mut self.0).split_at_mut(bytes_of::<T>(count as u64) as usize);
        self.0 = rest;
        bytemuck::cast_slice_mut(&mut piece[..count * size_of::<T>()])
    }

    pub fn value<T: Pod>(&mut self) -> &'r mut T {
        &mut self.slice(1)[0]
    }
}

/// Finds the pieces again that a [`Carver`] handed out.
pub(crate) struct Reader<'r>(pub &'r [u8]);

impl<'r> Reader<'r> {
    #[inline]
    pub fn slice<T: Pod>(&mut self, count: usize) -> &'r [T] {
        let (piece, rest) = self.0.split_at(bytes_of::<T>(count as u64) as usize);
        self.0 = rest;
        bytemuck::cast_slice(&piece[..count * size_of::<T>()])
    }
}
