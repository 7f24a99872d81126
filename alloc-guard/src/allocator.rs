//! The allocator hooks.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::ptr;

use stats_alloc::INSTRUMENTED_SYSTEM;

use crate::{Guard, Library};

thread_local! {
    /// Constant and with no destructor, so that reading it never allocates.
    static WATCHER: Cell<Watcher> = const { Cell::new(Watcher { guard: ptr::null(), inside: None }) };
}

#[derive(Clone, Copy)]
struct Watcher {
    guard: *const Guard,
    inside: Option<Library>,
}

/// The system allocator, counted, and reporting to the [`Guard`] that watches the calling thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct GuardedAllocator;

/// The allocations and reallocations of the whole process so far, on every thread.
pub fn process_allocations() -> u64 {
    let stats = INSTRUMENTED_SYSTEM.stats();
    (stats.allocations + stats.reallocations) as u64
}

/// Runs a call into a library that allocates. A [`Guard`] counts what it does apart, and does not trap it.
///
/// Keep all else out of `call`. The `LD_PRELOAD` library finds what hides there, since it goes by the stack.
#[inline]
pub fn foreign<R>(library: Library, call: impl FnOnce() -> R) -> R {
    with_watcher(Watcher { inside: Some(library), ..WATCHER.get() }, call)
}

/// Has no [`Guard`] count or trap the allocations of a world that grows rather than drop work. Its ticks report those.
pub fn overlook_growth(world: &mut sim_core::World<'_>) {
    world.set_growth_scope(|grow| with_guard(None, grow));
}

pub(crate) fn with_guard<R>(guard: Option<&Guard>, action: impl FnOnce() -> R) -> R {
    with_watcher(Watcher { guard: guard.map_or(ptr::null(), ptr::from_ref), inside: None }, action)
}

#[inline]
fn with_watcher<R>(watcher: Watcher, action: impl FnOnce() -> R) -> R {
    struct Restore(Watcher);
    impl Drop for Restore {
        fn drop(&mut self) {
            WATCHER.set(self.0);
        }
    }
    let _restore = Restore(WATCHER.replace(watcher));
    action()
}

#[inline]
fn report(bytes: usize) {
    let Watcher { guard, inside } = WATCHER.get();
    // SAFETY: `with_guard` borrows the guard for as long as the pointer is set.
    let Some(guard) = (unsafe { guard.as_ref() }) else { return };
    // A panic allocates its message, and that message is the more useful one.
    if !std::thread::panicking() {
        notice(guard, bytes, &inside);
    }
}

/// An allocator must not unwind. The trap prints and starts a thread, and the C convention turns a panic there into an
/// abort.
extern "C" fn notice(guard: &Guard, bytes: usize, inside: &Option<Library>) {
    with_guard(None, || guard.notice(bytes, *inside));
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
