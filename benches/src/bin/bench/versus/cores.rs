//! How far apart the cores are, which bounds what a second thread can gain on a short tick.

use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::{Duration, Instant};

const SAMPLES: usize = 31;
const HAND_OVERS: u32 = 4000;
/// Long enough for a virtual machine's host to place the cores anew.
const REST: Duration = Duration::from_millis(50);
/// A new thread starts on its parent's core, and is moved only once both have been busy for a while.
const PARTING: Duration = Duration::from_millis(50);
const SPINS_BEFORE_YIELDING: u32 = 10_000;

pub fn show_distance() {
    let mut all = [(); SAMPLES].map(|()| hand_over_ns());
    all.sort_by(f64::total_cmp);
    let (least, median) = (all[0], all[SAMPLES / 2]);
    println!("\nA cache line passes between two threads in {median:.0} ns as a median, and {least:.0} at best.");
}

/// Two threads take turns to raise one counter.
fn hand_over_ns() -> f64 {
    thread::sleep(REST);
    let (counter, parted) = (AtomicU32::new(0), Instant::now() + PARTING);
    let part = || while Instant::now() < parted {};
    let take_turn = |turn: u32| {
        while !(0..SPINS_BEFORE_YIELDING).any(|_| counter.load(Ordering::Acquire) == turn) {
            thread::yield_now();
        }
        counter.store(turn + 1, Ordering::Release);
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            part();
            (0..=HAND_OVERS).step_by(2).for_each(take_turn);
        });
        part();
        take_turn(1);
        let start = Instant::now();
        (3..=HAND_OVERS + 1).step_by(2).for_each(take_turn);
        start.elapsed().as_secs_f64() * 1e9 / f64::from(HAND_OVERS)
    })
}
