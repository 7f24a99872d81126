//! Reads and writes from several threads to elements of one slice, for a caller that keeps them apart.
#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::ops::Range;

use bytemuck::Pod;

use crate::lanes::prefetch_at;

/// A slice whose elements the threads of one pass read and write by index.
///
/// Where each element has one user, [`Scattered`](super::scattered::Scattered) needs no `unsafe`.
pub(crate) struct Shared<'a, T> {
    start: *mut T,
    len: usize,
    elements: PhantomData<&'a mut [T]>,
}

// SAFETY: the elements are plain data, and are reached only through unsafe calls.
unsafe impl<T: Pod> Sync for Shared<'_, T> {}

impl<'a, T: Pod> Shared<'a, T> {
    pub fn new(elements: &'a mut [T]) -> Self {
        Self { start: elements.as_mut_ptr(), len: elements.len(), elements: PhantomData }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Starts to load an element into the cache. Any index will do.
    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        prefetch_at(self.start.wrapping_add(index));
    }

    /// # Safety
    ///
    /// `index` must be in range, and no other thread may be writing this element.
    #[inline(always)]
    pub unsafe fn read_unchecked(&self, index: usize) -> T {
        // SAFETY: by the contract.
        unsafe { *self.start.add(index) }
    }

    /// # Safety
    ///
    /// `index` must be in range, and no other thread may be using this element.
    #[inline(always)]
    pub unsafe fn write_unchecked(&self, index: usize, value: T) {
        // SAFETY: by the contract.
        unsafe { *self.start.add(index) = value };
    }

    /// Does nothing if `index` is out of range, which is how a lane is left out.
    ///
    /// # Safety
    ///
    /// No other thread may be using this element.
    #[inline(always)]
    pub unsafe fn write(&self, index: u32, value: T) {
        // With no branch, since no CPU could predict which lanes are left out.
        let (mut nowhere, element) = (core::mem::MaybeUninit::uninit(), self.start.wrapping_add(index as usize));
        // SAFETY: either local or in bounds, and the caller rules out a race.
        unsafe {
            *core::hint::select_unpredictable((index as usize) < self.len, element, nowhere.as_mut_ptr()) = value
        };
    }

    /// Lends some elements to `change`. Panics if they are out of range.
    ///
    /// # Safety
    ///
    /// Nothing else may be using them.
    #[inline(always)]
    pub unsafe fn change(&self, range: Range<usize>, change: impl FnOnce(&mut [T])) {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: in bounds, and the caller rules out any other use.
        change(unsafe { core::slice::from_raw_parts_mut(self.start.add(range.start), range.len()) });
    }
}
