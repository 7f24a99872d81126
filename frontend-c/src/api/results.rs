//! Why a call failed.

use std::ffi::c_char;

use crate::boundary::last_message;

/// Why this thread's last failed call failed, in UTF-8: the cause, and the cure if there is one. It is never null, and
/// stays as it is until another call fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn efGetLastError() -> *const c_char {
    last_message()
}
