//! The allocator hooks.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr;

use stats_alloc::INSTRUMENTED_SYSTEM;

use crate::Guard;

thread_local! {
    /// Constant and with no destructor, so that reading it never allocates.
    static WATCHER: Cell<*const Guard> = const { Cell::new(ptr::null()) };
}

/// The system allocator, counted, and reporting to the [`Guard`] that watches the calling thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct GuardedAllocator;

/// The allocations and reallocations of the whole process so far, on every thread.
pub fn process_allocations() -> u64 {
    let stats = INSTRUMENTED_SYSTEM.stats();
    (stats.allocations + stats.reallocations) as u64
}

pub(crate) fn with_guard<R>(guard: Option<&Guard>, action: impl FnOnce() -> R) -> R {
    struct Restore(*const Guard);
    impl Drop for Restore {
        fn drop(&mut self) {
            WATCHER.set(self.0);
        }
    }
    let _restore = Restore(WATCHER.replace(guard.map_or(ptr::null(), ptr::from_ref)));
    action()
}

#[inline]
fn report(bytes: usize) {
    // SAFETY: `with_guard` borrows the guard for as long as the pointer is set.
    let Some(guard) = (unsafe { WATCHER.get().as_ref() }) else { return };
    // A panic allocates its message, and that message is the more useful one.
    if !std::thread::panicking() {
        with_guard(None, || guard.notice(bytes));
    }
}

// SAFETY: every call is passed to the system allocator unchanged, and `report` does not unwind.
unsafe impl GlobalAlloc for GuardedAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        report(layout.size());
        // SAFETY: the caller's contract is the same.
        unsafe { INSTRUMENTED_SYSTEM.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        report(layout.size());
        // SAFETY: the caller's contract is the same.
        unsafe { INSTRUMENTED_SYSTEM.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        report(new_size);
        // SAFETY: the caller's contract is the same.
        unsafe { INSTRUMENTED_SYSTEM.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { INSTRUMENTED_SYSTEM.dealloc(block, layout) }
    }
}
