//! Catches heap allocations inside a tick.
//!
//! Install [`GuardedAllocator`], and run each frame inside [`Guard::watch`]. In a development build, an allocation
//! there stops at a breakpoint under a debugger, and otherwise aborts with its size and a backtrace. In a release build
//! it is counted. Reallocations and zeroed allocations count too; freeing does not. Calls into wgpu and the like are
//! marked as [`foreign`], and counted apart.
//!
//! ```
//! use alloc_guard::{Guard, GuardedAllocator, Policy};
//! use sim_core::{Capacities, Settings, World, memory::HeapRegion, threads::WorkerThreads};
//!
//! #[global_allocator]
//! static ALLOCATOR: GuardedAllocator = GuardedAllocator;
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let capacities = Capacities::for_bodies(100);
//!     let mut region = HeapRegion::new(&capacities)?;
//!     let mut world = World::new(&mut region, &capacities, &Settings::default())?;
//!     let (guard, workers) = (Guard::new(Policy::default()), WorkerThreads::new(2)?);
//!     guard.watch(|| world.tick(&guard.executor(&workers)));
//!     assert_eq!(guard.allocations(), 0);
//!     Ok(())
//! }
//! ```

mod allocator;
mod audit;
mod exhaustion;
#[cfg_attr(target_arch = "wasm32", path = "page_trap.rs")]
mod trap;

use std::sync::atomic::{AtomicU64, Ordering};

pub use allocator::{GuardedAllocator, foreign, overlook_growth, process_allocations};
pub use audit::Audit;
pub use exhaustion::ExitWhenFull;
use sim_core::threads::Executor;

/// What a [`Guard`] does about an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// Counts it.
    Count,
    /// Counts it and stops at a breakpoint, or aborts if there is no debugger.
    Trap,
}

/// [`Trap`](Policy::Trap) in a build with debug assertions, and [`Count`](Policy::Count) otherwise.
impl Default for Policy {
    fn default() -> Self {
        if cfg!(debug_assertions) { Self::Trap } else { Self::Count }
    }
}

/// A library that allocates inside itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Library {
    /// The GPU's.
    Wgpu,
    /// The window's.
    Winit,
    /// The gamepads', except on Linux.
    Gilrs,
    /// Rollback's, with the `Vec` and the messages that its socket trait asks for.
    Ggrs,
}

impl Library {
    /// Every one.
    pub const ALL: &[Self] = &[Self::Wgpu, Self::Winit, Self::Gilrs, Self::Ggrs];

    /// Its name in lower case.
    pub const fn name(self) -> &'static str {
        ["wgpu", "winit", "gilrs", "ggrs"][self as usize]
    }
}

/// Watches the threads of one game. Other threads may allocate freely.
#[derive(Debug)]
pub struct Guard {
    policy: Policy,
    allocations: AtomicU64,
    foreign: [AtomicU64; Library::ALL.len()],
}

impl Guard {
    /// Panics unless [`GuardedAllocator`] is the global allocator, since the guard would then never see anything.
    pub fn new(policy: Policy) -> Self {
        Self::if_installed(policy).expect("alloc_guard::GuardedAllocator is not the #[global_allocator]")
    }

    /// A guard, if [`GuardedAllocator`] is the global allocator.
    pub fn if_installed(policy: Policy) -> Option<Self> {
        let fresh = |policy| Self { policy, allocations: AtomicU64::new(0), foreign: Default::default() };
        let probe = fresh(Policy::Count);
        probe.watch(|| drop(std::hint::black_box(Box::new(0_u8))));
        (probe.allocations() > 0).then(|| fresh(policy))
    }

    /// Runs `frame` with this thread watched. For the tick's other threads, see [`executor`](Self::executor).
    pub fn watch<R>(&self, frame: impl FnOnce() -> R) -> R {
        allocator::with_guard(Some(self), frame)
    }

    /// Wraps an executor, so that its threads are watched while they work on a tick.
    pub fn executor<'a, E: Executor>(&'a self, executor: &'a E) -> Watched<'a, E> {
        Watched { guard: self, executor }
    }

    /// The allocations that it has seen, but for the [`foreign`] ones.
    pub fn allocations(&self) -> u64 {
        self.allocations.load(Ordering::Relaxed)
    }

    /// Those that it has seen inside a library. What C code allocates, such as a driver, is not seen.
    pub fn foreign_allocations(&self, library: Library) -> u64 {
        self.foreign[library as usize].load(Ordering::Relaxed)
    }

    fn notice(&self, bytes: usize, inside: Option<Library>) {
        inside.map_or(&self.allocations, |library| &self.foreign[library as usize]).fetch_add(1, Ordering::Relaxed);
        if self.policy == Policy::Trap && inside.is_none() {
            trap::spring(bytes);
        }
    }
}

/// An executor whose threads a [`Guard`] watches.
pub struct Watched<'a, E> {
    guard: &'a Guard,
    executor: &'a E,
}

impl<E: Executor> Executor for Watched<'_, E> {
    fn threads(&self) -> usize {
        self.executor.threads()
    }

    fn run(&self, lead: &mut (dyn FnMut() + Send), help: &(dyn Fn() + Sync)) {
        let guard = self.guard;
        self.executor.run(&mut || guard.watch(&mut *lead), &|| guard.watch(help));
    }

    fn idle(&self) -> fn() {
        self.executor.idle()
    }
}
