//! Writes from several threads to scattered elements of one slice.
#![allow(unsafe_code)]

use core::marker::PhantomData;

use bytemuck::Pod;

/// A slice whose elements the threads of one pass read and write by index.
///
/// Indices are checked here. That no thread writes an element that another is using is checked where the indices are
/// made: by the solver's schedules, and by the narrow phase's commit.
pub(crate) struct Shared<'a, T> {
    start: *mut T,
    len: usize,
    elements: PhantomData<&'a mut [T]>,
}

// SAFETY: see above; the elements are plain data.
unsafe impl<T: Pod> Sync for Shared<'_, T> {}

impl<'a, T: Pod> Shared<'a, T> {
    pub fn new(elements: &'a mut [T]) -> Self {
        Self { start: elements.as_mut_ptr(), len: elements.len(), elements: PhantomData }
    }

    #[inline(always)]
    pub fn read(&self, index: u32) -> T {
        assert!((index as usize) < self.len);
        // SAFETY: in bounds, and no other thread is writing this element.
        unsafe { *self.start.add(index as usize) }
    }

    /// Does nothing if `index` is out of range, which is how a lane is left out.
    #[inline(always)]
    pub fn write(&self, index: u32, value: T) {
        // With no branch, since no CPU could predict which lanes are left out.
        let (mut nowhere, element) = (core::mem::MaybeUninit::uninit(), self.start.wrapping_add(index as usize));
        // SAFETY: either local or in bounds, and no other thread is using this element.
        unsafe {
            *core::hint::select_unpredictable((index as usize) < self.len, element, nowhere.as_mut_ptr()) = value
        };
    }

    /// As [`write`](Self::write), for a part of an element. `change` must not use this slice.
    #[inline(always)]
    pub fn change(&self, index: u32, change: impl FnOnce(&mut T)) {
        if (index as usize) < self.len {
            // SAFETY: in bounds, and nothing else is using this element.
            change(unsafe { &mut *self.start.add(index as usize) });
        }
    }
}
