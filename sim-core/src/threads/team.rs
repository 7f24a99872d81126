//! Shares the passes of one tick between the leading thread and its helpers.

use core::ops::Range;

use super::job_board::{JobBoard, Leader};
use super::shares::Shares;
use super::split::Split;
use super::stages::{Cuts, Order, Stages};
use super::{Executor, with_default_float_mode};
use crate::lanes::Simd;

/// The leader's means to run a pass: its threads and its back end. Not `Sync`, so passes cannot nest.
pub(crate) struct ThreadTeam<'a> {
    leader: Option<Leader<'a>>,
    threads: usize,
    pub simd: Simd,
}

impl<'a> ThreadTeam<'a> {
    pub fn alone(simd: Simd) -> Self {
        Self { leader: None, threads: 1, simd }
    }

    /// Calls `lead` with a team of the executor's threads, each in the default floating-point mode.
    pub fn gather(executor: &dyn Executor, simd: Simd, lead: &mut (dyn FnMut(&ThreadTeam<'_>) + Send)) {
        let threads = executor.threads();
        if threads <= 1 || !cfg!(feature = "threads") {
            return with_default_float_mode(|| lead(&ThreadTeam::alone(simd)));
        }
        let board = JobBoard::new(executor.idle());
        let mut lead = || {
            if let leader @ Some(_) = board.leader() {
                with_default_float_mode(|| lead(&ThreadTeam { leader, threads, simd }));
            }
        };
        executor.run(&mut lead, &|| with_default_float_mode(|| board.help()));
        assert!(board.is_closed(), "the executor did not call `lead`");
    }

    /// Plainly absent without the feature, so that the sharing is not compiled.
    #[inline(always)]
    fn leader(&self) -> Option<&Leader<'a>> {
        self.leader.as_ref().filter(|_| cfg!(feature = "threads"))
    }

    pub fn threads(&self) -> usize {
        self.threads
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
        match self.leader() {
            Some(leader) if rows > chunk => share(leader, self.threads, data, rows, chunk, &work),
            _ if rows > 0 => work(0, rows, data.take_front(rows)),
            _ => {}
        }
    }

    /// Calls `work` with runs of the items that `cuts` has, each item once. Results must not depend on the runs.
    pub fn for_stages(&self, cuts: &Cuts<'_>, order: Order, work: impl Fn(Range<usize>) + Sync) {
        match self.leader() {
            Some(leader) if cuts.is_shared() => share_stages(leader, cuts, order, &work),
            _ => work(0..cuts.end()),
        }
    }
}

#[inline(never)]
fn share_stages(leader: &Leader<'_>, cuts: &Cuts<'_>, order: Order, work: &(dyn Fn(Range<usize>) + Sync)) {
    let stages = &Stages::new(cuts, leader.idle());
    leader.post(&move |thread| stages.run_until_done(thread, order, work));
}

/// Not inlined, so that a tick on one thread has no shares on its stack.
#[inline(never)]
fn share<D: Split>(
    leader: &Leader<'_>,
    threads: usize,
    data: D,
    rows: usize,
    chunk: usize,
    work: &(dyn Fn(usize, usize, D) + Sync),
) {
    let shares = Shares::new(data, rows, chunk, threads, leader.idle());
    leader.post(&|thread| shares.run_until_done(thread, work));
}

#[cfg(all(test, feature = "std", not(loom)))]
mod tests {
    use core::sync::atomic::AtomicU32;
    use core::sync::atomic::Ordering::SeqCst;
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::{thread, vec};

    use super::*;
    use crate::sync::wait_until;
    use crate::threads::WorkerThreads;

    #[test]
    fn each_row_is_worked_once_in_fixed_chunks() {
        let workers = WorkerThreads::new(3).unwrap();
        for rows in [0, 1, 7, 8, 1001] {
            let mut values = vec![0; rows];
            ThreadTeam::gather(&workers, Simd::SCALAR, &mut |team| {
                for _ in 0..50 {
                    team.for_each(&mut values[..], rows, 7, |first, part| {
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
            let mut lead = |team: &ThreadTeam<'_>| {
                team.for_each(0..2, 2, 1, |_, _| {
                    arrived.fetch_add(1, SeqCst);
                    wait_until(thread::yield_now, || arrived.load(SeqCst) == 2);
                    assert!((thread::current().id() == leader) != panic_on_leader, "planted");
                });
            };
            assert!(catch_unwind(AssertUnwindSafe(|| ThreadTeam::gather(&workers, Simd::SCALAR, &mut lead))).is_err());
        }
    }

    /// Runs helpers on threads of its own, answers `threads` from a list, and idles as it is told.
    struct Unruly {
        answers: [usize; 2],
        asked: AtomicU32,
        idle: fn(),
    }

    impl Executor for Unruly {
        fn threads(&self) -> usize {
            self.answers[self.asked.fetch_add(1, SeqCst).min(1) as usize]
        }

        fn run(&self, lead: &mut (dyn FnMut() + Send), help: &(dyn Fn() + Sync)) {
            thread::scope(|scope| {
                thread::Builder::new().name("helper".into()).spawn_scoped(scope, help).unwrap();
                lead();
            });
        }

        fn idle(&self) -> fn() {
            self.idle
        }
    }

    #[test]
    fn a_pass_outlasts_its_helpers_when_idle_panics() {
        let idle = || assert_eq!(thread::current().name(), Some("helper"), "planted");
        let (inside, mut left_inside) = (AtomicU32::new(0), None);
        ThreadTeam::gather(&Unruly { answers: [2, 2], asked: 0.into(), idle }, Simd::SCALAR, &mut |team| {
            let leader = thread::current().id();
            let pass = |_, _| {
                if thread::current().id() == leader {
                    wait_until(thread::yield_now, || inside.load(SeqCst) == 1);
                } else {
                    inside.store(1, SeqCst);
                    thread::sleep(core::time::Duration::from_millis(200));
                    inside.store(0, SeqCst);
                }
            };
            // It waits only if the helper is still asleep by then.
            _ = catch_unwind(AssertUnwindSafe(|| team.for_each(0..2, 2, 1, pass)));
            left_inside = Some(inside.load(SeqCst));
        });
        assert_eq!(left_inside, Some(0));
    }

    #[test]
    fn the_first_answer_to_threads_stands() {
        for second in [0, 1] {
            let executor = Unruly { answers: [2, second], asked: 0.into(), idle: thread::yield_now };
            let mut values = [0; 9];
            ThreadTeam::gather(&executor, Simd::SCALAR, &mut |team| {
                assert_eq!(team.threads(), 2);
                team.for_each(&mut values[..], 9, 1, |_, value| value[0] += 1);
            });
            assert_eq!(values, [1; 9]);
        }
    }
}
