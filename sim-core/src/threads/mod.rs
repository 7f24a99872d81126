//! Ticking on several threads, with the same bits as on one.
//!
//! | Executor | Use it when | Feature |
//! |---|---|---|
//! | [`Serial`] | One thread is enough, or there are no threads | |
//! | `WorkerThreads` | You own the loop, on any thread | `std` |
//! | `RayonExecutor` | Your loop can run inside a rayon pool | `rayon` |

mod float_mode;
mod job_board;
#[cfg(all(test, loom))]
mod models;
#[cfg(feature = "rayon")]
mod rayon;
pub(crate) mod scattered;
pub(crate) mod shared;
mod shares;
pub(crate) mod split;
pub(crate) mod stages;
pub(crate) mod team;
#[cfg(feature = "std")]
mod workers;

pub use self::float_mode::with_default_float_mode;
#[cfg(feature = "rayon")]
pub use self::rayon::RayonExecutor;
#[cfg(feature = "std")]
pub use workers::WorkerThreads;

/// Lends threads to a tick. Implement it to use a job system of your own.
///
/// A tick calls [`run`](Self::run) once and shares out its work itself, so it pays for waking threads only once.
pub trait Executor {
    /// How many threads work on a tick, the calling one included.
    fn threads(&self) -> usize;

    /// Calls `lead` once, and meanwhile `help` once on each other thread. Returns when every call has returned.
    ///
    /// `help` returns soon after `lead` does, and not before, so it must never be called ahead of `lead` on the same
    /// thread. A helper may start late or not at all: that costs time and changes no result.
    fn run(&self, lead: &mut (dyn FnMut() + Send), help: &(dyn Fn() + Sync));

    /// What a thread calls when it has waited a while for another, such as `std::thread::yield_now`.
    fn idle(&self) -> fn() {
        core::hint::spin_loop
    }
}

/// Ticks on the calling thread alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Serial;

impl Executor for Serial {
    fn threads(&self) -> usize {
        1
    }

    fn run(&self, lead: &mut (dyn FnMut() + Send), _: &(dyn Fn() + Sync)) {
        lead();
    }
}
