//! The threads' hand-offs under loom, which tries their interleavings, up to a few preemptions, and fails on a data race. See `.ci/threads`.
#![allow(unsafe_code)]

use std::boxed::Box;
use std::vec::Vec;

use super::Executor;
use super::stages::{Cuts, Order};
use super::team::ThreadTeam;
use super::workers::Mailbox;
use crate::lanes::Simd;
use crate::memory::SpscRing;
use crate::sync::{UnsafeCell, wait_until, yield_now};

/// Plain data, of which loom watches every access.
struct Watched(UnsafeCell<u32>);

// SAFETY: loom fails the test at an access that nothing orders.
unsafe impl Sync for Watched {}

impl Watched {
    fn new() -> Self {
        Self(UnsafeCell::new(0))
    }

    fn add(&self, amount: u32) -> u32 {
        // SAFETY: as above.
        self.0.with_mut(|value| unsafe {
            *value += amount;
            *value
        })
    }
}

/// Runs `lead` here and `help` on `helpers` other threads.
struct Spawning(usize);

impl Executor for Spawning {
    fn threads(&self) -> usize {
        self.0 + 1
    }

    fn run(&self, lead: &mut (dyn FnMut() + Send), help: &(dyn Fn() + Sync)) {
        // SAFETY: the threads are joined below.
        let help = unsafe { core::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(help) };
        let helpers: Vec<_> = (0..self.0).map(|_| loom::thread::spawn(help)).collect();
        lead();
        helpers.into_iter().for_each(|helper| helper.join().unwrap());
    }

    fn idle(&self) -> fn() {
        yield_now
    }
}

fn model(preemptions: usize, test: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    (builder.preemption_bound, builder.max_branches) = (Some(preemptions), 100_000);
    builder.check(test);
}

#[test]
fn each_pass_sees_all_of_the_last_and_each_row_once() {
    model(2, || {
        let rows = [(); 3].map(|()| Watched::new());
        ThreadTeam::gather(&Spawning(1), Simd::SCALAR, &mut |team| {
            team.for_each(0..3, 3, 1, |row, _| assert_eq!(rows[row].add(1), 1));
            team.for_each(0..3, 3, 1, |row, _| assert_eq!(rows[2 - row].add(1), 2));
            rows.iter().for_each(|row| assert_eq!(row.add(0), 2));
        });
    });
}

#[test]
fn each_stage_sees_all_of_the_last() {
    model(2, || {
        let (bodies, mut room) = ([(); 6].map(|()| Watched::new()), [0; Cuts::room(2)]);
        let mut cuts = Cuts::new(&mut room, 2);
        [6, 12].into_iter().for_each(|end| cuts.add_stage(end, &[]));
        ThreadTeam::gather(&Spawning(1), Simd::SCALAR, &mut |team| {
            team.for_stages(&cuts, Order::InTurn, |items| {
                for item in items {
                    let (body, visits) = if item < 6 { (item, 1) } else { (11 - item, 2) };
                    assert_eq!(bodies[body].add(1), visits);
                }
            });
            bodies.iter().for_each(|body| assert_eq!(body.add(0), 2));
        });
    });
}

#[test]
fn a_worker_has_let_go_of_a_job_when_its_run_returns() {
    model(4, || {
        let mailbox = std::sync::Arc::new(Mailbox::default());
        let serving = std::sync::Arc::clone(&mailbox);
        let (worker, data) = (loom::thread::spawn(move || serving.serve()), Watched::new());
        for _ in 0..2 {
            mailbox.run(&mut yield_now, &|| _ = data.add(1));
            data.add(1);
        }
        mailbox.close();
        worker.join().unwrap();
    });
}

#[test]
fn a_ring_hands_each_cell_over_and_back() {
    model(2, || {
        let (mut producer, mut consumer) = Box::leak(Box::new(SpscRing::<u32, 2>::new())).split();
        let pushing = loom::thread::spawn(move || {
            for value in 0..3 {
                while producer.push(value).is_err() {
                    yield_now();
                }
            }
        });
        for value in 0..3 {
            let mut popped = None;
            wait_until(yield_now, || {
                popped = consumer.pop();
                popped.is_some()
            });
            assert_eq!(popped, Some(value));
        }
        pushing.join().unwrap();
    });
}
