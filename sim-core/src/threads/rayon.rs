//! Ticking on the threads of a rayon pool.

use core::marker::PhantomData;

use rayon::ThreadPool;

use super::Executor;

/// An executor on a rayon pool.
///
/// Rayon allocates now and then when it is called from outside its pool, so this executor exists only inside
/// [`install`](Self::install). Run the whole game loop there. To keep the loop on your own thread, use
/// [`WorkerThreads`](super::WorkerThreads).
///
/// ```
/// # use sim_core::{Capacities, Settings, World, memory::HeapRegion, threads::RayonExecutor};
/// # let capacities = Capacities::new().with_bodies(16);
/// # let mut region = HeapRegion::new(&capacities)?;
/// # let mut world = World::new(&mut region, &capacities, &Settings::default())?;
/// let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
/// RayonExecutor::install(&pool, |executor| {
///     for _ in 0..60 {
///         world.tick(executor);
///     }
/// });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct RayonExecutor {
    threads: usize,
    stays_in_the_pool: PhantomData<*const ()>,
}

impl RayonExecutor {
    /// Waits for all of the pool's threads to start, since that allocates, and then runs `game_loop` on one of them.
    pub fn install<R: Send>(pool: &ThreadPool, game_loop: impl FnOnce(&Self) -> R + Send) -> R {
        pool.broadcast(|_| {
            // A thread's first look at another's queue allocates too.
            rayon::yield_now();
        });
        pool.install(|| game_loop(&Self { threads: pool.current_num_threads(), stays_in_the_pool: PhantomData }))
    }
}

impl Executor for RayonExecutor {
    fn threads(&self) -> usize {
        self.threads
    }

    fn run(&self, lead: &mut (dyn FnMut() + Send), help: &(dyn Fn() + Sync)) {
        let helpers = self.threads - 1;
        rayon::join(lead, || fork(helpers, help));
    }

    fn idle(&self) -> fn() {
        std::thread::yield_now
    }
}

/// `join` keeps its jobs on the stack; `scope` and `broadcast` would allocate.
fn fork(count: usize, help: &(dyn Fn() + Sync)) {
    match count {
        0 => {}
        1 => help(),
        _ => _ = rayon::join(|| fork(count / 2, help), || fork(count - count / 2, help)),
    }
}
