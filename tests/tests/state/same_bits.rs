use std::collections::VecDeque;

use sim_assets::scene::Scene;
use sim_core::lanes::Simd;
use sim_core::threads::{Executor, RayonExecutor, Serial, WorkerThreads};
use sim_core::{Capacities, Capacity, SIMULATION_REVISION, internals};
use tests::*;

const TICKS: u32 = 900;

/// The hash and the drops after each tick.
fn churn(capacities: Capacities, simd: Simd, executor: &impl Executor) -> Vec<(u64, u64)> {
    let (mut world, game) = Churn::load(capacities, 1);
    world.set_simd(simd);
    (0..TICKS).map(|_| (game.tick(&mut world, executor).dropped.total(), world.hash())).collect()
}

fn reference() -> Vec<(u64, u64)> {
    churn(Churn::CAPACITIES, Simd::SCALAR, &Serial)
}

#[test]
fn a_change_of_bits_raises_the_simulation_revision() {
    // Add a line for each revision, and never edit an old one. One that changes only baking keeps the hash.
    const PINNED: &[(u32, u64)] = &[
        (1, 0x5341_941f_79a2_0bed),
        (2, 0x6861_e755_e22a_8d3b),
        (3, 0x2f4b_57ae_2c17_dd3c),
        (4, 0x2f4b_57ae_2c17_dd3c),
        (5, 0x9a8f_5b3e_0166_10b9),
        (6, 0x135f_d286_e337_a98a),
        (7, 0x9b7e_6d24_c302_f89a),
        (8, 0x5eec_a610_147b_444a),
    ];
    let hash = reference()[TICKS as usize - 1].1;
    assert_eq!(PINNED.last(), Some(&(SIMULATION_REVISION, hash)), "raise SIMULATION_REVISION and pin {hash:#018x}");
}

#[test]
fn every_back_end_gives_the_same_hashes() {
    let expected = reference();
    assert!(expected.iter().all(|tick| tick.0 == 0));
    for simd in internals::testable_back_ends() {
        assert!(churn(Churn::CAPACITIES, simd, &Serial) == expected, "{simd}");
    }
}

#[test]
fn larger_capacities_give_the_same_hashes() {
    let mut larger = Capacities::new();
    Capacity::ALL.iter().for_each(|&capacity| larger.set(capacity, Churn::CAPACITIES.get(capacity) * 10 + 3));
    assert!(churn(larger, Simd::widest(), &Serial) == reference());
}

#[test]
fn the_high_water_marks_are_just_enough() {
    let (mut world, game) = Churn::load(Churn::CAPACITIES, 1);
    (0..TICKS).for_each(|_| _ = game.tick(&mut world, &Serial));
    let marks = world.high_water_marks();
    assert!(churn(marks, Simd::widest(), &Serial) == reference());
    for less in [marks.with_contacts(marks.contacts - 1), marks.with_pairs(marks.pairs - 1)] {
        assert!(churn(less, Simd::widest(), &Serial).iter().any(|tick| tick.0 > 0), "{less:?}");
    }
}

#[test]
fn drops_are_the_same_on_every_back_end_and_thread_count() {
    let tight = Churn::CAPACITIES.with_contacts(20).with_pairs(45).with_particles(100);
    let expected = churn(tight, Simd::SCALAR, &Serial);
    assert!(expected.iter().filter(|tick| tick.0 > 0).count() > 100);
    for simd in internals::testable_back_ends() {
        assert!(churn(tight, simd, &WorkerThreads::new(2).unwrap()) == expected, "{simd}");
    }
}

#[test]
fn rolling_back_eight_ticks_after_every_tick_changes_nothing() {
    let ((mut world, game), mut past) = (Churn::load(Churn::CAPACITIES, 1), VecDeque::new());
    for (_, expected) in reference() {
        past.push_back(snapshot(&world));
        game.tick(&mut world, &Serial);
        if past.len() == 8 {
            world.restore(&past.pop_front().unwrap()).unwrap();
            (0..8).for_each(|_| _ = game.tick(&mut world, &Serial));
        }
        assert_eq!(world.hash(), expected);
    }
}

fn scene_hash(scene: &Scene, ticks: u32, simd: Simd, executor: &impl Executor) -> (u64, u64) {
    let mut world = play(scene).0;
    world.set_simd(simd);
    let dropped = (0..ticks).map(|_| world.tick(executor).dropped.total()).sum();
    internals::check_invariants(&world);
    (dropped, world.hash())
}

/// These are large enough for every pass to be shared between threads.
fn assert_same_everywhere(scene: &Scene, ticks: u32) -> u64 {
    let expected = scene_hash(scene, ticks, Simd::widest(), &Serial);
    for (simd, threads) in internals::testable_back_ends().zip([2, 5].into_iter().cycle()) {
        assert_eq!(
            scene_hash(scene, ticks, simd, &WorkerThreads::new(threads).unwrap()),
            expected,
            "{simd} × {threads}"
        );
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    assert_eq!(RayonExecutor::install(&pool, |executor| scene_hash(scene, ticks, Simd::widest(), executor)), expected);
    expected.0
}

#[test]
fn the_benchmark_scenes_are_the_same_on_every_back_end_and_thread_count() {
    for (name, ticks) in [("pile", 60), ("pyramid", 40), ("mixed", 45), ("level", 160), ("rubble", 65), ("junk", 65)] {
        if let Some(scene) = benchmark_scene(name) {
            assert_eq!(assert_same_everywhere(&scene, ticks), 0, "{name} dropped work");
        }
    }
}

#[test]
fn three_hundred_bodies_at_one_point_part_the_same_way_with_room_and_without() {
    let bodies = ["sphere = 0.5", "capsule = [0.3, 0.3]", "box = [0.5, 0.5, 0.5]"]
        .map(|shape| format!("[[body]]\nshape = {{ {shape} }}\nrepeat = {{ count = [100, 1, 1] }}\n"));
    for (capacities, drops) in [("", false), ("[capacities]\npairs = 20000\ncontacts = 5000\n", true)] {
        let scene = Scene::parse(&(capacities.to_owned() + &bodies.concat()), "heap.toml".as_ref()).unwrap();
        assert_eq!(assert_same_everywhere(&scene, 4) > 0, drops);
    }
}
