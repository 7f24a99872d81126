//! What changes in an arena. It is plain cells, unless the arena belongs to a world that threads may share.
#![allow(unsafe_code)]

use core::cell::Cell;
use core::ptr::NonNull;
#[cfg(feature = "std")]
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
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

    /// Moves it to where `step` says, if anywhere, and returns where it was. `step` may be called again.
    #[inline(always)]
    pub fn advance(&self, mut step: impl FnMut(NonNull<u8>) -> Option<NonNull<u8>>) -> Option<NonNull<u8>> {
        #[cfg(feature = "std")]
        if let Some((next, _)) = self.atomics() {
            core::hint::cold_path();
            return next
                .try_update(AcqRel, Acquire, |next| step(non_null(next)).map(NonNull::as_ptr))
                .ok()
                .map(non_null);
        }
        Some(self.next.replace(step(self.next.get())?))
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
