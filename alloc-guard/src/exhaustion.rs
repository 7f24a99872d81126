//! Running out of memory is an error that says what for, and not an abort.
//!
//! Most of a large file's memory is taken inside parsers, which cannot fail, so the allocator is the one place to say it.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use crate::GuardedAllocator;

/// The start of the message, made while there was still memory for it.
static FAILURE: Mutex<Option<String>> = Mutex::new(None);

/// A [`GuardedAllocator`] that can end the program with a message and exit code 1 when the system refuses memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExitWhenFull;

impl ExitWhenFull {
    /// From now on a refusal exits with this message, even where the caller could have gone on without the memory.
    pub fn say(failure: impl Into<String>) {
        set_failure(Some(failure.into()));
    }

    /// From now on a refusal is the caller's to deal with, as it is at first.
    pub fn stand_down() {
        set_failure(None);
    }
}

fn set_failure(failure: Option<String>) {
    *FAILURE.lock().unwrap_or_else(PoisonError::into_inner) = failure;
}

fn or_exit(block: *mut u8, bytes: usize) -> *mut u8 {
    // The lock is kept, so that only one thread speaks and exits.
    if block.is_null()
        && let Ok(Some(failure)) = FAILURE.lock().as_deref()
    {
        // A page has no standard error, and hears only of a panic, which aborts there.
        if cfg!(target_arch = "wasm32") {
            panic!("{failure} (the browser refused {bytes} bytes)");
        }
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
