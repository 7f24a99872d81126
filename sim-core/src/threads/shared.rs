//! Writes from several threads to scattered elements of one slice.
#![allow(unsafe_code)]

use core::marker::PhantomData;

use bytemuck::Pod;

/// A slice of rows of `N` × 4 floats, which the solver's threads read and write by index.
///
/// Indices are checked here. That no two threads use one element at a time is checked where the indices are made, by
/// the solver's schedule, which is the only source of them.
pub(crate) struct Shared<'a, const N: usize> {
    start: *mut [[f32; 4]; N],
    len: usize,
    rows: PhantomData<&'a mut [f32]>,
}

// SAFETY: see above; the elements are plain floats.
unsafe impl<const N: usize> Sync for Shared<'_, N> {}

impl<'a, const N: usize> Shared<'a, N> {
    pub fn new<T: Pod>(elements: &'a mut [T]) -> Self {
        const { assert!(size_of::<T>() == size_of::<[[f32; 4]; N]>()) };
        let rows: &mut [[[f32; 4]; N]] = bytemuck::cast_slice_mut(elements);
        Self { start: rows.as_mut_ptr(), len: rows.len(), rows: PhantomData }
    }

    #[inline(always)]
    pub fn read(&self, index: u32, row: usize) -> [f32; 4] {
        assert!((index as usize) < self.len);
        // SAFETY: in bounds, and no other thread is writing this element.
        unsafe { (*self.start.add(index as usize))[row] }
    }

    /// Does nothing if `index` is out of range, which is how a lane is left out.
    #[inline(always)]
    pub fn write(&self, index: u32, row: usize, values: [f32; 4]) {
        if (index as usize) < self.len {
            // SAFETY: in bounds, and no other thread is using this element.
            unsafe { (*self.start.add(index as usize))[row] = values };
        }
    }
}
