//! What threads wait and hand over with. Under `cfg(loom)` it is the model checker's: see `.ci/threads`.

#[cfg(not(loom))]
pub(crate) use core::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
#[cfg(all(feature = "std", not(loom)))]
pub(crate) use std::sync::{Condvar, Mutex, MutexGuard};

#[cfg(loom)]
pub(crate) use loom::cell::UnsafeCell;
#[cfg(loom)]
pub(crate) use loom::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
#[cfg(loom)]
pub(crate) use loom::sync::{Condvar, Mutex, MutexGuard};

/// Spins before a waiting thread gives way, in case the one that it waits for needs its core.
const SPINS_BEFORE_IDLE: u32 = if cfg!(loom) { 0 } else { 512 };

/// A cell whose accesses have a beginning and an end, which is how the model checker sees them overlap.
#[cfg(not(loom))]
pub(crate) struct UnsafeCell<T>(core::cell::UnsafeCell<T>);

#[cfg(not(loom))]
impl<T> UnsafeCell<T> {
    pub const fn new(value: T) -> Self {
        Self(core::cell::UnsafeCell::new(value))
    }

    #[inline(always)]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    #[inline(always)]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}

pub(crate) fn spin() {
    #[cfg(loom)]
    loom::thread::yield_now();
    core::hint::spin_loop();
}

#[cfg(feature = "std")]
pub(crate) fn yield_now() {
    #[cfg(loom)]
    loom::thread::yield_now();
    std::thread::yield_now();
}

/// `idle` is the executor's, and may panic.
pub(crate) fn wait_until(idle: fn(), mut ready: impl FnMut() -> bool) {
    let mut spins_left = SPINS_BEFORE_IDLE;
    while !ready() {
        if let Some(left) = spins_left.checked_sub(1) {
            spins_left = left;
            spin();
        } else {
            idle();
        }
    }
}

/// Runs its closure when it goes out of scope, by a panic too.
pub(crate) struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
