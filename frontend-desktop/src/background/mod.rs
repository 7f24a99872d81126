//! Serving devices for as long as a play lasts: each on a thread of its own, or in a page by turns within each frame.

#[cfg_attr(not(target_arch = "wasm32"), path = "threads.rs")]
#[cfg_attr(target_arch = "wasm32", path = "page.rs")]
mod system;

use alloc_guard::Guard;

pub use self::system::{Background, during};

/// What serves one device.
pub trait Service {
    /// A moment's work, with no allocation. It returns false if its device is to be opened again.
    fn turn(&mut self) -> bool;

    /// May allocate.
    #[cfg(not(target_arch = "wasm32"))]
    fn reopen(&mut self) {}
}

impl<F: FnMut()> Service for F {
    fn turn(&mut self) -> bool {
        self();
        true
    }
}

pub fn watch<R>(guard: Option<&Guard>, work: impl FnOnce() -> R) -> R {
    match guard {
        Some(guard) => guard.watch(work),
        None => work(),
    }
}
