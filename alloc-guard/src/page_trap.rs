//! Stopping in a web page, which has no standard error.

/// A panic's message reaches the page, and the browser's console has the backtrace.
#[cold]
pub(crate) fn spring(bytes: usize) {
    panic!("alloc-guard: an allocation of {bytes} bytes inside a tick");
}
