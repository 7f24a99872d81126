//! Shares the passes of one tick between the leading thread and its helpers.
//!
//! A tick has about a hundred passes of a few microseconds each, too short to wake a thread for. So helpers watch a
//! board for the whole tick, and the leader posts each pass on it.
#![allow(unsafe_code)]

use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

use super::Executor;
use super::shares::Shares;
use super::split::Split;
use super::stages::{Cuts, Order, Stages};
use crate::lanes::Simd;

/// Spins before a waiting thread gives way, in case the one that it waits for needs its core.
const SPINS_BEFORE_IDLE: u32 = 512;

/// Takes chunks until none is left. The argument is the thread's number, which is 0 for the leader.
type Pass<'a> = &'a (dyn Fn(usize) + Sync);

#[repr(align(128))]
struct Board {
    /// Points at a [`Pass`] on the leader's stack while one is posted.
    pass: AtomicPtr<()>,
    posts: AtomicU32,
    /// Helpers that may be holding the pass.
    inside: AtomicU32,
    /// Helpers that have arrived in this tick.
    arrived: AtomicU32,
    threads: usize,
    closed: AtomicBool,
    helper_panicked: AtomicBool,
    idle: fn(),
}

/// The leader's means to run a pass: its threads and its back end. Not `Sync`, so passes cannot nest.
pub(crate) struct Crew<'a> {
    board: Option<&'a Board>,
    pub simd: Simd,
    one_thread: core::marker::PhantomData<*const ()>,
}

impl Crew<'_> {
    pub fn alone(simd: Simd) -> Self {
        Self { board: None, simd, one_thread: core::marker::PhantomData }
    }

    /// Calls `lead` with a crew of the executor's threads.
    pub fn gather(executor: &dyn Executor, simd: Simd, lead: &mut (dyn FnMut(&Crew<'_>) + Send)) {
        if executor.threads() <= 1 {
            return lead(&Crew::alone(simd));
        }
        let board = Board {
            pass: AtomicPtr::new(ptr::null_mut()),
            posts: AtomicU32::new(0),
            inside: AtomicU32::new(0),
            arrived: AtomicU32::new(0),
            threads: executor.threads(),
            closed: AtomicBool::new(false),
            helper_panicked: AtomicBool::new(false),
            idle: executor.idle(),
        };
        let mut lead = || {
            if !board.closed.load(Relaxed) {
                let _close = OnDrop(|| board.closed.store(true, Release));
                lead(&Crew { board: Some(&board), ..Crew::alone(simd) });
            }
        };
        executor.run(&mut lead, &|| board.help());
        assert!(board.closed.load(Acquire), "the executor did not call `lead`");
    }

    pub fn threads(&self) -> usize {
        self.board.map_or(1, |board| board.threads)
    }

    /// Cuts `rows` rows of `data` into chunks of `chunk` rows, and calls `work` with each one and its first row.
    ///
    /// The cuts do not depend on the threads, so neither do the results, as long as chunks do not affect each other.
    pub fn for_each<D: Split>(&self, data: D, rows: usize, chunk: usize, work: impl Fn(usize, D) + Sync) {
        self.for_runs(data, rows, chunk, |first, count, mut run| {
            for done in (0..count).step_by(chunk) {
                work(first + done, run.take_front(chunk.min(count - done)));
            }
        });
    }

    /// The same with runs of whole chunks, each with its first row and its length. Those depend on the threads, so this
    /// is only for work that gives the same results however it is cut.
    pub fn for_runs<D: Split>(&self, mut data: D, rows: usize, chunk: usize, work: impl Fn(usize, usize, D) + Sync) {
        match self.board {
            Some(board) if rows > chunk => board.share(data, rows, chunk, &work),
            _ if rows > 0 => work(0, rows, data.take_front(rows)),
            _ => {}
        }
    }

    /// Calls `work` with runs of `items`, each with the index of its first. Results must not depend on the cuts.
    pub fn for_stages<T: Send>(
        &self,
        items: &mut [T],
        cuts: &Cuts<'_>,
        order: Order,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) {
        match self.board {
            Some(board) if cuts.is_shared() => board.relay(items, cuts, order, &work),
            _ => work(0, &mut items[..cuts.end()]),
        }
    }
}

impl Board {
    #[inline(never)]
    fn relay<T: Send>(&self, items: &mut [T], cuts: &Cuts<'_>, order: Order, work: &(dyn Fn(usize, &mut [T]) + Sync)) {
        let stages = &Stages::new(items, cuts, self.idle);
        self.post(&move |thread| stages.work_off(thread, order, work));
    }

    /// Not inlined, so that a tick on one thread has no shares on its stack.
    #[inline(never)]
    fn share<D: Split>(&self, data: D, rows: usize, chunk: usize, work: &(dyn Fn(usize, usize, D) + Sync)) {
        let shares = Shares::new(data, rows, chunk, self.threads, self.idle);
        self.post(&|thread| shares.work_off(thread, work));
    }

    fn post(&self, pass: Pass<'_>) {
        {
            // Also when the leader panics: no helper may still hold the pass once this frame is gone.
            let _withdraw = OnDrop(|| {
                self.pass.store(ptr::null_mut(), SeqCst);
                wait_until(self.idle, || self.inside.load(SeqCst) == 0);
            });
            self.pass.store(ptr::from_ref(&pass).cast_mut().cast(), SeqCst);
            self.posts.fetch_add(1, Release);
            pass(0);
        }
        assert!(!self.helper_panicked.load(Acquire), "a helper thread panicked in this tick");
    }

    fn help(&self) {
        let (thread, mut seen) = (self.arrived.fetch_add(1, Relaxed) as usize + 1, 0);
        loop {
            wait_until(self.idle, || self.posts.load(Acquire) != seen || self.closed.load(Acquire));
            if self.closed.load(Acquire) {
                return;
            }
            seen = self.posts.load(Acquire);
            self.inside.fetch_add(1, SeqCst);
            let _leave = OnDrop(|| _ = self.inside.fetch_sub(1, SeqCst));
            let unwinding = OnDrop(|| self.helper_panicked.store(true, Release));
            // SAFETY: this helper was counted before it read the pointer, and the leader clears the pointer before it
            // reads the count. So either the pointer is null here, or the leader waits for `_leave`.
            if let Some(pass) = unsafe { self.pass.load(SeqCst).cast::<Pass<'_>>().as_ref() } {
                pass(thread);
            }
            core::mem::forget(unwinding);
        }
    }
}

pub(super) fn wait_until(idle: fn(), mut ready: impl FnMut() -> bool) {
    let mut spins = 0;
    while !ready() {
        if spins < SPINS_BEFORE_IDLE {
            spins += 1;
            core::hint::spin_loop();
        } else {
            idle();
        }
    }
}

/// Runs its closure when it goes out of scope, by a panic too.
pub(super) struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::{thread, vec};

    use super::*;
    use crate::threads::WorkerThreads;

    #[test]
    fn each_row_is_worked_once_in_fixed_chunks() {
        let workers = WorkerThreads::new(3).unwrap();
        for rows in [0, 1, 7, 8, 1001] {
            let mut values = vec![0; rows];
            Crew::gather(&workers, Simd::SCALAR, &mut |crew| {
                for _ in 0..50 {
                    crew.for_each(&mut values[..], rows, 7, |first, part| {
                        assert_eq!((first % 7, part.len()), (0, (rows - first).min(7)));
                        part.iter_mut().zip(first..).for_each(|(value, row)| *value += row);
                    });
                }
            });
            assert!(values.iter().enumerate().all(|(row, &value)| value == 50 * row));
        }
    }

    #[test]
    fn a_panic_on_either_side_reaches_the_caller_and_the_workers_survive() {
        let (workers, leader) = (WorkerThreads::new(2).unwrap(), thread::current().id());
        for panic_on_leader in [false, true, false] {
            let arrived = AtomicU32::new(0);
            let mut lead = |crew: &Crew<'_>| {
                crew.for_each(0..2, 2, 1, |_, _| {
                    arrived.fetch_add(1, SeqCst);
                    wait_until(thread::yield_now, || arrived.load(SeqCst) == 2);
                    assert!((thread::current().id() == leader) != panic_on_leader, "planted");
                });
            };
            assert!(catch_unwind(AssertUnwindSafe(|| Crew::gather(&workers, Simd::SCALAR, &mut lead))).is_err());
        }
    }
}
