//! The arena beside bumpalo, and the rings beside `VecDeque` and rtrb.

use std::collections::VecDeque;
use std::hint::black_box;

use benches::arena;
use divan::Bencher;
use sim_core::memory::{Ring, SpscRing};

const ITEMS: usize = 1024;

#[divan::bench(args = ["evenframe", "bumpalo"])]
fn arena(bencher: Bencher<'_, '_>, contender: &str) {
    match contender {
        "evenframe" => bencher.counter(arena::VALUES).bench_local(arena::evenframe()),
        _ => bencher.counter(arena::VALUES).bench_local(arena::bumpalo()),
    }
}

/// Fills a queue and drains it, on one thread.
#[divan::bench(args = ["Ring", "VecDeque", "SpscRing", "rtrb"])]
fn rings(bencher: Bencher<'_, '_>, contender: &str) {
    fn cycle<Q>(
        bencher: Bencher<'_, '_>,
        mut queue: Q,
        push: impl Fn(&mut Q, u64),
        pop: impl Fn(&mut Q) -> Option<u64>,
    ) {
        bencher.counter(ITEMS).bench_local(|| {
            (0..ITEMS as u64).for_each(|value| push(&mut queue, black_box(value)));
            std::iter::from_fn(|| pop(&mut queue)).sum::<u64>()
        });
    }
    let mut shared = SpscRing::<u64, ITEMS>::new();
    match contender {
        "Ring" => cycle(bencher, Ring::<u64, ITEMS>::new(), |ring, value| ring.push(value).unwrap(), Ring::pop),
        "VecDeque" => cycle(bencher, VecDeque::with_capacity(ITEMS), VecDeque::push_back, VecDeque::pop_front),
        "SpscRing" => cycle(bencher, shared.split(), |ends, value| ends.0.push(value).unwrap(), |ends| ends.1.pop()),
        _ => {
            cycle(bencher, rtrb::RingBuffer::new(ITEMS), |ends, it| ends.0.push(it).unwrap(), |ends| ends.1.pop().ok())
        }
    }
}
