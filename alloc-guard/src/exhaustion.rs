//! Running out of memory is an error that says what for, and not an abort.
//!
//! Most of a large file's memory is taken inside parsers, which cannot fail, so the allocator is the one place to say it.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use alloc_guard::GuardedAllocator;

/// The start of the message, made while there was still memory for it.
static FAILURE: Mutex<String> = Mutex::new(String::new());

/// Says what memory is taken for from now on.
pub fn is_for(path: &Path, purpose: &str) {
    let failure = format!("{}: out of memory for {purpose}", path.display());
    *FAILURE.lock().expect("nothing panics with the lock") = failure;
}

pub struct ExitWhenFull;

fn or_exit(block: *mut u8, bytes: usize) -> *mut u8 {
    if block.is_null() {
        // The lock is kept, so that only one thread speaks and exits.
        let lock = FAILURE.lock();
        let failure = lock.as_deref().ok().filter(|it| !it.is_empty()).map_or("out of memory", String::as_str);
        _ = writeln!(std::io::stderr(), "error: {failure} (the system refused {bytes} bytes)");
        std::process::exit(1);
    }
    block
}

// SAFETY: every call is passed on unchanged, and `or_exit` does not unwind.
unsafe impl GlobalAlloc for ExitWhenFull {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        or_exit(unsafe { GuardedAllocator.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        or_exit(unsafe { GuardedAllocator.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        or_exit(unsafe { GuardedAllocator.realloc(block, layout, new_size) }, new_size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract is the same.
        unsafe { GuardedAllocator.dealloc(block, layout) }
    }
}
