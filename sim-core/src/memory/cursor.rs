//! What changes in an arena. It is plain cells, unless the arena belongs to a world that threads may share.
#![allow(unsafe_code)]

use core::cell::Cell;
use core::ptr::NonNull;
#[cfg(feature = "std")]
use core::sync::atomic::Ordering::{AcqRel, Relaxed, Release};
#[cfg(feature = "std")]
use core::sync::atomic::{AtomicPtr, AtomicUsize};

#[cfg(feature = "std")]
const _: () = assert!(align_of::<usize>() == size_of::<usize>(), "an atomic is aligned to its size");

pub(super) struct Cursor {
    /// The first free byte. A pointer and not an offset, so that allocating is one addition.
    next: Cell<NonNull<u8>>,
    peak: Cell<usize>,
    #[cfg(feature = "std")]
    pub is_atomic: bool,
}

impl Cursor {
    pub fn new(next: NonNull<u8>) -> Self {
        Self {
            next: Cell::new(next),
            peak: Cell::new(0),
            #[cfg(feature = "std")]
            is_atomic: false,
        }
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    fn atomics(&self) -> Option<(&AtomicPtr<u8>, &AtomicUsize)> {
        // SAFETY: the cells have the atomics' size and alignment. The flag changes only under `&mut self`, and while it
        // is set every access comes through here.
        self.is_atomic.then(|| unsafe {
            (AtomicPtr::from_ptr(self.next.as_ptr().cast()), AtomicUsize::from_ptr(self.peak.as_ptr()))
        })
    }

    #[inline(always)]
    pub fn next(&self) -> NonNull<u8> {
        #[cfg(feature = "std")]
        if let Some((next, _)) = self.atomics() {
            return non_null(next.load(Relaxed));
        }
        self.next.get()
    }

    /// Takes the range that `fit` finds from the first free byte, if it finds one, and returns its start.
    #[inline(always)]
    pub fn take(&self, fit: impl Fn(NonNull<u8>) -> Option<[NonNull<u8>; 2]>) -> Option<NonNull<u8>> {
        #[cfg(feature = "std")]
        if let Some((next, _)) = self.atomics() {
            core::hint::cold_path();
            loop {
                let seen = next.load(Relaxed);
                let [first, end] = fit(non_null(seen))?;
                if next.compare_exchange_weak(seen, end.as_ptr(), AcqRel, Relaxed).is_ok() {
                    return Some(first);
                }
            }
        }
        let [first, end] = fit(self.next.get())?;
        self.next.set(end);
        Some(first)
    }

    /// Whoever takes the bytes that this frees sees the last writes to them.
    #[inline(always)]
    pub fn set_next(&self, place: NonNull<u8>) {
        #[cfg(feature = "std")]
        if let Some((next, _)) = self.atomics() {
            return next.store(place.as_ptr(), Release);
        }
        self.next.set(place);
    }

    #[inline(always)]
    pub fn peak(&self) -> usize {
        #[cfg(feature = "std")]
        if let Some((_, peak)) = self.atomics() {
            return peak.load(Relaxed);
        }
        self.peak.get()
    }

    #[inline(always)]
    pub fn raise_peak(&self, used: usize) {
        #[cfg(feature = "std")]
        if let Some((_, peak)) = self.atomics() {
            peak.fetch_max(used, Relaxed);
            return;
        }
        self.peak.set(self.peak.get().max(used));
    }
}

#[cfg(feature = "std")]
#[inline(always)]
fn non_null(place: *mut u8) -> NonNull<u8> {
    NonNull::new(place).expect("only places in the arena are stored")
}
