//! One tick of a crowd, half a second after it starts. Each sample begins from that same state.

use std::cell::RefCell;

use benches::steering::Crowd;
use divan::Bencher;
use sim_core::lanes::Simd;
use sim_core::threads::Serial;

const COUNTS: [u32; 2] = [10_000, 100_000];
const WARM_TICKS: u32 = 30;

#[divan::bench(consts = COUNTS, args = Simd::available(), sample_size = 1, sample_count = 200, max_time = 3)]
fn evenframe<const COUNT: u32>(bencher: Bencher<'_, '_>, simd: Simd) {
    let mut world = Crowd::new(COUNT).in_evenframe(simd).0;
    (0..WARM_TICKS).for_each(|_| _ = world.tick(&Serial));
    let mut saved = vec![0; world.snapshot_bytes()];
    world.save(&mut saved).unwrap();
    let world = RefCell::new(world);
    let bencher = bencher.counter(COUNT).with_inputs(|| world.borrow_mut().restore(&saved).unwrap());
    bencher.bench_local_values(|()| world.borrow_mut().tick(&Serial));
}

#[divan::bench(args = COUNTS, sample_size = 1, sample_count = 200, max_time = 3)]
fn plain(bencher: Bencher<'_, '_>, count: u32) {
    let mut crowd = Crowd::new(count).plain();
    (0..WARM_TICKS).for_each(|_| crowd.tick());
    let (saved, crowd) = (crowd.agents.clone(), RefCell::new(crowd));
    let bencher = bencher.counter(count).with_inputs(|| crowd.borrow_mut().agents.copy_from_slice(&saved));
    bencher.bench_local_values(|()| crowd.borrow_mut().tick());
}
