//! The symbols that the library exports. Each allocation is noted, and then made by glibc.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::ledger;

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
/// Set on a thread while it is inside this library. Rust's thread-locals may allocate on their first use.
static BUSY: OnceLock<libc::pthread_key_t> = OnceLock::new();

/// Runs `work` unless this thread is in the library already. What it allocates is not counted.
fn unseen(work: impl FnOnce()) {
    let Some(&key) = BUSY.get() else { return };
    // SAFETY: the key was created, and its value is only a flag.
    let set = |value: *const c_void| unsafe { libc::pthread_setspecific(key, value) };
    // SAFETY: as above.
    if unsafe { libc::pthread_getspecific(key) }.is_null() {
        set(ptr::dangling());
        work();
        set(ptr::null());
    }
}

fn note() {
    if IS_COUNTING.load(Ordering::Relaxed) {
        unseen(ledger::note);
    }
}

/// The key is made before any other, since glibc allocates to hold all but the first 32.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = {
    extern "C" fn at_exit() {
        IS_COUNTING.store(false, Ordering::Relaxed);
        unseen(ledger::report);
    }
    extern "C" fn at_load() {
        let mut key = 0;
        // SAFETY: `key` may be written, and `at_exit` lasts as long as the process.
        if unsafe { libc::pthread_key_create(&mut key, None) == 0 && libc::atexit(at_exit) == 0 } {
            _ = BUSY.set(key);
        }
        ledger::check_output();
    }
    at_load
};

#[unsafe(no_mangle)]
extern "C" fn alloc_guard_set_counting(is_counting: bool) {
    if IS_COUNTING.swap(is_counting, Ordering::Relaxed) && !is_counting {
        unseen(|| ledger::finish_phase("after_the_last_phase"));
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn alloc_guard_finished(name: *const u8, length: usize) {
    // SAFETY: the caller lends these bytes.
    unseen(|| ledger::finish_phase(&String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(name, length) })));
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*) => $real:ident,)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> *mut c_void {
            unsafe extern "C" {
                fn $real($($argument: $type),*) -> *mut c_void;
            }
            note();
            // SAFETY: the caller's contract is the same.
            unsafe { $real($($argument),*) }
        }
    )*};
}

// `strdup`, `operator new` and the like reach glibc's heap through these.
forward! {
    malloc(bytes: usize) => __libc_malloc,
    calloc(count: usize, bytes: usize) => __libc_calloc,
    realloc(block: *mut c_void, bytes: usize) => __libc_realloc,
    memalign(alignment: usize, bytes: usize) => __libc_memalign,
    aligned_alloc(alignment: usize, bytes: usize) => __libc_memalign,
    valloc(bytes: usize) => __libc_valloc,
    pvalloc(bytes: usize) => __libc_pvalloc,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn reallocarray(block: *mut c_void, count: usize, bytes: usize) -> *mut c_void {
    // SAFETY: the caller's contract is the same. A size that overflows becomes one that is refused.
    unsafe { realloc(block, count.saturating_mul(bytes)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn posix_memalign(block: *mut *mut c_void, alignment: usize, bytes: usize) -> c_int {
    if !alignment.is_power_of_two() || alignment < size_of::<usize>() {
        return libc::EINVAL;
    }
    // SAFETY: the alignment is valid, and the caller lends `block`.
    unsafe {
        let new = memalign(alignment, bytes);
        if new.is_null() {
            return libc::ENOMEM;
        }
        *block = new;
    }
    0
}
