//! Shares the passes of one tick between the leading thread and its helpers.
//!
//! A tick has about a hundred passes of a few microseconds each, too short to wake a thread for. So helpers watch a
//! board for the whole tick, and the leader posts each pass on it.
#![allow(unsafe_code)]

use core::cell::UnsafeCell;
use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

use super::Executor;
use super::split::Split;
use crate::lanes::Simd;

/// Spins before a waiting thread gives way, in case the one that it waits for needs its core.
const SPINS_BEFORE_IDLE: u32 = 512;

/// Takes chunks until none is left. The argument says whether the caller is the leader.
type Pass<'a> = &'a (dyn Fn(bool) + Sync);

#[repr(align(128))]
struct Board {
    /// Points at a [`Pass`] on the leader's stack while one is posted.
    pass: AtomicPtr<()>,
    posts: AtomicU32,
    /// Helpers that may be holding the pass.
    inside: AtomicU32,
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

    /// Cuts `rows` rows of `data` into chunks of `chunk` rows, and calls `work` with each one and its first row.
    ///
    /// The cuts do not depend on the threads, so neither do the results, as long as chunks do not affect each other.
    pub fn for_each<D: Split>(&self, mut data: D, rows: usize, chunk: usize, work: impl Fn(usize, D) + Sync) {
        let Some(board) = self.board.filter(|_| rows > chunk) else {
            return (0..rows).step_by(chunk).for_each(|first| work(first, data.take_front(chunk.min(rows - first))));
        };
        let left = Lock { held: AtomicBool::new(false), value: UnsafeCell::new((data, 0..rows)) };
        board.post(&|leading| {
            // The leader works from the front and helpers from the back, so rows tend to stay in one core's cache.
            while let Some((first, part)) = left.with(board.idle, |(data, rows)| {
                if rows.start >= rows.end {
                    None
                } else if leading {
                    let taken = rows.take_front(chunk.min(rows.len()));
                    Some((taken.start, data.take_front(taken.len())))
                } else {
                    rows.end = (rows.end - 1) / chunk * chunk;
                    let front = data.take_front(rows.len());
                    Some((rows.end, core::mem::replace(data, front)))
                }
            }) {
                work(first, part);
            }
        });
    }
}

impl Board {
    fn post(&self, pass: Pass<'_>) {
        {
            // Also when the leader panics: no helper may still hold the pass once this frame is gone.
            let _withdraw = OnDrop(|| {
                self.pass.store(ptr::null_mut(), SeqCst);
                wait_until(self.idle, || self.inside.load(SeqCst) == 0);
            });
            self.pass.store(ptr::from_ref(&pass).cast_mut().cast(), SeqCst);
            self.posts.fetch_add(1, Release);
            pass(true);
        }
        assert!(!self.helper_panicked.load(Acquire), "a helper thread panicked in this tick");
    }

    fn help(&self) {
        let mut seen = 0;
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
                pass(false);
            }
            core::mem::forget(unwinding);
        }
    }
}

/// Held for the few instructions that it takes to cut off a chunk.
#[repr(align(128))]
struct Lock<T> {
    held: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: `held` lets one thread at a time reach the value.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    fn with<R>(&self, idle: fn(), action: impl FnOnce(&mut T) -> R) -> R {
        wait_until(idle, || !self.held.swap(true, Acquire));
        let _release = OnDrop(|| self.held.store(false, Release));
        // SAFETY: this thread set `held`, and nothing that `action` returns can borrow the value.
        action(unsafe { &mut *self.value.get() })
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
