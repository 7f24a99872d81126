//! A seeded simulator: random calls, valid and not, on worlds with too little room, with rollbacks, exports and growth.
//!
//! Each seed is one episode, played on two worlds at once: one scalar and serial, the other on some back end and number
//! of threads. `EVENFRAME_TICKS` sets the length of the whole run, and `EVENFRAME_SEED` the first seed.
//! `EVENFRAME_THREADED=1` plays every episode on several threads.

mod calls;
mod crowd;
mod event_check;
mod features;
mod transfers;
mod values;

use alloc_guard::process_allocations;
use sim_core::glam::Vec3;
use sim_core::memory::HeapRegion;
use sim_core::threads::{Executor, Serial, WorkerThreads};
use sim_core::{Capacities, Capacity, Random, Settings, World, internals};

use self::calls::Caller;
use self::event_check::EventCheck;
use self::transfers::Transfers;

#[global_allocator]
static ALLOCATOR: alloc_guard::GuardedAllocator = alloc_guard::GuardedAllocator;

const EPISODE_TICKS: u64 = 400;

/// Everything that a rollback takes back, apart from the worlds.
#[derive(Clone, Copy)]
struct Player {
    caller: Caller,
    event_check: EventCheck,
}

#[derive(Debug, Default)]
struct Tally {
    ticks: u64,
    calls: u64,
    refused: u64,
    dropped: u64,
    rollbacks: u64,
}

struct NameOnPanic(u64);

impl Drop for NameOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the simulator failed: run it again with EVENFRAME_SEED={}", self.0);
        }
    }
}

fn main() {
    let setting = |name, default: u64| std::env::var(name).map_or(default, |it| it.parse().expect("a whole number"));
    let (first, ticks) = (setting("EVENFRAME_SEED", 0), setting("EVENFRAME_TICKS", 12_000));
    let (workers, mut tally) = ([2, 3].map(|threads| WorkerThreads::new(threads).unwrap()), Tally::default());
    let always_threaded = setting("EVENFRAME_THREADED", 0) != 0;
    (first..).zip(&workers).for_each(|(seed, workers)| crowd::episode(seed, workers));
    for seed in first..first + ticks.div_ceil(EPISODE_TICKS) {
        let _name = NameOnPanic(seed);
        match workers.get(seed as usize % if always_threaded { workers.len() } else { 7 }) {
            Some(workers) => episode(seed, workers, &mut tally),
            None => episode(seed, &Serial, &mut tally),
        }
    }
    println!("simulator: passed, with no allocation: {tally:?}");
    assert!(tally.refused > 0 && tally.refused < tally.calls * 2 / 3 && tally.rollbacks > 0, "it tried too little");
}

fn any_capacities(random: &mut Random) -> Capacities {
    let bodies = if random.below(20) == 0 { 60 } else { 4 + random.below(20) };
    let mut capacities = Capacities::new().with_bodies(bodies).with_shape_bytes(4000 + random.below(40_000));
    let most = [
        (Capacity::Contacts, 4),
        (Capacity::Pairs, 8),
        (Capacity::Colliders, 2),
        (Capacity::Joints, 1),
        (Capacity::Events, 1),
        (Capacity::Touches, 1),
    ];
    most.into_iter().for_each(|(capacity, each)| capacities.set(capacity, random.below(each * bodies)));
    capacities.with_characters(random.below(3)).with_ignored_pairs(random.below(4)).with_shapes(random.below(8))
}

fn episode(seed: u64, executor: &impl Executor, tally: &mut Tally) {
    let mut random = Random::new(seed);
    let small = features::with_any_room(any_capacities(&mut random), &mut random);
    let large = small.with_bodies(small.bodies + 4).with_contacts(small.contacts + 17).with_events(small.events + 1);
    let settings = Settings::default().with_tick_rate([30.0, 60.0, 60.0, 240.0][random.below(4) as usize]);
    let [mut a, mut b, mut grown_a, mut grown_b] = [small, small, large, large].map(|it| HeapRegion::new(&it).unwrap());
    let mut snapshots = [(); 2].map(|()| vec![0; large.max_snapshot_bytes()]);
    let mut worlds = [&mut a, &mut b].map(|region| World::new(region, &small, &settings).unwrap());
    worlds.iter_mut().for_each(|world| world.set_panic_on_drop(false));
    worlds[0].set_simd(sim_core::lanes::Simd::SCALAR);
    worlds[1].set_simd(internals::testable_back_ends().take(1 + seed as usize % 5).last().unwrap());
    let [content, _] = worlds.each_mut().map(|world| features::Content::store(world).unwrap());
    // At the origin, where positions begin to need double precision, or far beyond.
    let centre = Vec3::splat([0.0, 0.0, 255.0, -1e6][random.below(4) as usize]);
    let mut player = Player { caller: Caller::new(random.bits(), content, centre), event_check: EventCheck::new() };

    let mut transfers = Transfers::new(&large, &worlds[0]);
    let (before, mut spare) = (process_allocations(), Some([&mut grown_a, &mut grown_b]));
    while worlds[0].ticks() < EPISODE_TICKS {
        // Content and regions change only where no rollback crosses.
        player.caller.call(&mut worlds, calls::on_content, tally);
        if let Some([a, b]) = spare.take_if(|_| random.below(40) == 0) {
            let hash = worlds[0].hash();
            worlds = [worlds[0].grow(a, &large).unwrap(), worlds[1].grow(b, &large).unwrap()];
            assert_eq!([worlds[0].hash(), worlds[1].hash()], [hash; 2], "growing changed the state");
        }
        // What a call leaves for the next tick is sent too.
        if worlds[0].ticks() % 200 < 110 {
            player.caller.call(&mut worlds, calls::on_state, tally);
        }
        transfers.send(&mut worlds, random.below(2) == 0);
        worlds.iter().zip(&mut snapshots).for_each(|(world, snapshot)| _ = world.save(snapshot).unwrap());
        let (start, ticks) = (player, 1 + random.below(12));
        let hash = player.play(&mut worlds, ticks, executor, tally);
        tally.ticks += u64::from(ticks);
        if random.below(5) == 0 {
            internals::scribble(&mut worlds[1], 0xFF);
            worlds
                .iter_mut()
                .zip(snapshots.iter().rev())
                .for_each(|(world, snapshot)| world.restore(snapshot).unwrap());
            (player, tally.rollbacks) = (start, tally.rollbacks + 1);
            assert_eq!(player.play(&mut worlds, ticks, executor, tally), hash, "a rollback changed the result");
        }
    }
    assert_eq!(process_allocations(), before, "something allocated");
}

impl Player {
    /// Returns the last hash.
    fn play(&mut self, worlds: &mut [World<'_>; 2], ticks: u32, executor: &impl Executor, tally: &mut Tally) -> u64 {
        for _ in 0..ticks {
            // Quiet spells let bodies fall asleep.
            let is_busy = worlds[0].ticks() % 200 < 110;
            for _ in 0..if is_busy { self.caller.random.below(4) } else { self.caller.random.below(40) / 39 } {
                self.caller.call(worlds, calls::on_state, tally);
            }
            let report = worlds[0].tick(&Serial);
            assert_eq!(worlds[1].tick(executor), report, "the reports differ");
            assert!(
                worlds[0].hash() == worlds[1].hash(),
                "after tick {}, {:?} differ",
                worlds[0].ticks(),
                differences(worlds)
            );
            internals::check_invariants(&worlds[0]);
            self.event_check.check(&worlds[0].physics.events());
            tally.dropped += report.dropped.total();
        }
        worlds[0].hash()
    }
}

fn differences(worlds: &[World<'_>; 2]) -> Vec<String> {
    let mut streams = Vec::new();
    worlds[0].hash_streams(|name, hash| streams.push((name, hash)));
    worlds[1].hash_streams(|name, hash| streams.retain(|&other| other != (name, hash)));
    streams.iter().map(|stream| stream.0.to_string()).collect()
}
