//! A pass in stages, such as the solver's colours, which are too short to be posted one by one.
//!
//! Each thread has the same share of every stage and counts what it has done, so the next stage starts one cache miss
//! after the last has ended. A thread that has waited a while takes from the others' shares.

use core::ops::Range;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::shares::MAX_SHARES;
use crate::sync::{AtomicBool, AtomicU32, OnDrop, spin, wait_until};

/// An item that changes threads costs several times its work in cache misses, so it is worth this wait first.
const SPINS_BEFORE_TAKING: u32 = if cfg!(loom) { 0 } else { 128 };
/// Fewer are done before another thread could have heard of them.
const LEAST_ITEMS: u32 = 3;

/// Where each share of each stage begins, and where the last ends.
pub struct Cuts<'a> {
    at: &'a mut [u32],
    len: usize,
    shares: usize,
    is_shared: bool,
}

impl<'a> Cuts<'a> {
    pub const fn room(stages: usize) -> usize {
        stages * MAX_SHARES + 1
    }

    pub fn new(room: &'a mut [u32], threads: usize) -> Self {
        room[0] = 0;
        Self { at: room, len: 1, shares: threads.clamp(1, MAX_SHARES), is_shared: false }
    }

    /// Adds a stage that runs on to `end`, in even shares. A cut that is near one of the `seams` moves onto it.
    pub fn add_stage(&mut self, end: u32, seams: &[u32]) {
        let start = self.at[self.len - 1];
        let (len, shares) = (end.checked_sub(start).expect("stages follow one another"), self.shares as u32);
        let parts = (len / LEAST_ITEMS).clamp(1, shares);
        for part in (1..=shares).filter(|_| len > 0) {
            let even = start + len * part.min(parts) / parts;
            let nearest = seams.iter().copied().min_by_key(|seam| seam.abs_diff(even));
            let seam = nearest.filter(|seam| part < parts && seam.abs_diff(even) <= 1 + len / parts / 8);
            self.at[self.len] = seam.unwrap_or(even).clamp(self.at[self.len - 1], end);
            self.len += 1;
        }
        self.is_shared |= parts > 1;
    }

    pub(super) fn is_shared(&self) -> bool {
        self.is_shared
    }

    pub(super) fn end(&self) -> usize {
        self.at[self.len - 1] as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// Each stage ends before the next begins.
    InTurn,
    Any,
}

#[derive(Default)]
#[repr(align(128))]
struct Counter(AtomicU32);

pub(super) struct Stages<'a> {
    cuts: &'a [u32],
    shares: usize,
    idle: fn(),
    panicked: AtomicBool,
    /// Each share's items before this one have been taken.
    taken: [Counter; MAX_SHARES],
    done: [Counter; MAX_SHARES],
}

impl<'a> Stages<'a> {
    #[inline]
    pub fn new(cuts: &'a Cuts<'_>, idle: fn()) -> Self {
        let (shares, panicked) = (cuts.shares, AtomicBool::new(false));
        Self { cuts: &cuts.at[..cuts.len], shares, idle, panicked, taken: <_>::default(), done: <_>::default() }
    }

    /// Calls `work` with runs of items until none is left.
    pub fn run_until_done(&self, thread: usize, order: Order, work: &dyn Fn(Range<usize>)) {
        let unwinding = OnDrop(|| self.panicked.store(true, Relaxed));
        let (own, stages) = (thread % self.shares, self.cuts.windows(self.shares + 1).step_by(self.shares));
        let everyone = (own..self.shares).chain(0..own);
        if order == Order::Any {
            everyone.for_each(|share| stages.clone().for_each(|stage| self.drain(stage, share, own, work)));
        } else {
            let mut patience = SPINS_BEFORE_TAKING;
            for stage in stages.take_while(|_| !self.panicked.load(Relaxed)) {
                self.drain(stage, own, own, work);
                if !self.ends_within(stage, patience) {
                    // A thread that has not begun its share is away, and is not waited for again.
                    let is_away = |share: usize| {
                        stage[share] < stage[share + 1] && self.taken[share].0.load(Relaxed) <= stage[share]
                    };
                    patience = if everyone.clone().any(is_away) { 0 } else { SPINS_BEFORE_TAKING };
                    everyone.clone().for_each(|share| self.drain(stage, share, own, work));
                    wait_until(self.idle, || self.ends_within(stage, 0) || self.panicked.load(Relaxed));
                }
            }
        }
        core::mem::forget(unwinding);
    }

    fn ends_within(&self, stage: &[u32], spins: u32) -> bool {
        let has_ended =
            || self.done[..self.shares].iter().map(|it| it.0.load(Acquire)).sum::<u32>() >= stage[self.shares];
        has_ended() || (0..spins).inspect(|_| spin()).any(|_| has_ended())
    }

    /// Works off one share of a stage. All of that share in the earlier stages has been taken.
    fn drain(&self, stage: &[u32], share: usize, own: usize, work: &dyn Fn(Range<usize>)) {
        // Most of what is left: long runs at first, which are cheap, and short ones to end together.
        let run = |taken: u32| -> Range<u32> {
            let first = taken.max(stage[share]);
            let left = stage[share + 1].saturating_sub(first);
            first..first + (left * 5 / 8).max(4 * LEAST_ITEMS).min(left)
        };
        let advance = |taken| Some(run(taken)).filter(|run| !run.is_empty()).map(|run| run.end);
        let mut count = 0;
        while let Ok(run) = self.taken[share].0.fetch_update(Relaxed, Relaxed, advance).map(run) {
            // The cuts are in order, and `taken` only grows, so no item is taken twice. Callers' safety rests on that.
            work(run.start as usize..run.end as usize);
            count += run.end - run.start;
        }
        if count > 0 {
            self.done[own].0.fetch_add(count, Release);
        }
    }
}

#[cfg(all(test, feature = "std", not(loom)))]
mod tests {
    use super::*;
    use crate::lanes::Simd;
    use crate::threads::WorkerThreads;
    use crate::threads::team::ThreadTeam;

    const ENDS: [u32; 6] = [400, 400, 402, 1000, 1007, 1500];

    fn run(threads: usize, order: Order, work: impl Fn(Range<usize>) + Sync) {
        let mut room = [0; Cuts::room(ENDS.len())];
        let mut cuts = Cuts::new(&mut room, threads);
        ENDS.into_iter().for_each(|end| cuts.add_stage(end, &[190, 720]));
        ThreadTeam::gather(&WorkerThreads::new(threads).unwrap(), Simd::SCALAR, &mut |team| {
            team.for_stages(&cuts, order, &work);
        });
    }

    #[test]
    fn each_item_is_done_once_and_after_the_stages_before_its_own() {
        for (threads, order) in [2, 3, 20].into_iter().flat_map(|it| [(it, Order::InTurn), (it, Order::Any)]) {
            let (done, visits) = (AtomicU32::new(0), [0; 1501].map(AtomicU32::new));
            run(threads, order, |items| {
                let earlier = ENDS.into_iter().filter(|&end| end as usize <= items.start).max().unwrap_or(0);
                assert!(order == Order::Any || done.load(Acquire) >= earlier);
                std::thread::sleep(core::time::Duration::from_micros(200));
                visits[items.clone()].iter().for_each(|item| _ = item.fetch_add(1, Relaxed));
                done.fetch_add(items.len() as u32, Release);
            });
            assert!(
                visits.map(AtomicU32::into_inner).into_iter().eq([1; 1500].into_iter().chain([0])),
                "{threads} threads"
            );
        }
    }

    #[test]
    #[should_panic]
    fn a_panic_in_one_stage_leaves_no_thread_waiting_for_it() {
        run(3, Order::InTurn, |items| assert!(!items.contains(&399)));
    }

    #[test]
    fn a_cut_moves_onto_a_seam_only_if_that_is_near() {
        let mut room = [0; Cuts::room(2)];
        let mut cuts = Cuts::new(&mut room, 2);
        cuts.add_stage(100, &[0, 47]);
        cuts.add_stage(200, &[100, 120]);
        assert_eq!(cuts.at[..cuts.len], [0, 47, 100, 150, 200]);
    }
}
