use std::collections::VecDeque;

use sim_assets::Model;
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::threads::{Executor, RayonExecutor, Serial, WorkerThreads};
use sim_core::{Capacities, Capacity, OwnedWorld, World, internals};
use tests::*;

const TICKS: usize = 70;
const SMALL: TownSize = TownSize { agents: 600, knights: 10, bodies: 40 };

fn load(size: TownSize, knight: Option<&Model>, room: u32) -> (OwnedWorld, Town) {
    benches::poses::with_figure(|figure| Town::load(size, knight, figure, room))
}

fn hashes(size: TownSize, knight: Option<&Model>, simd: Simd, executor: &impl Executor) -> Vec<u64> {
    let (mut world, town) = load(size, knight, 1);
    world.set_simd(simd);
    world.set_panic_on_drop(true);
    (0..TICKS).map(|_| (town.tick(&mut world, executor), world.hash()).1).collect()
}

#[test]
fn ten_thousand_agents_and_two_hundred_knights_among_two_thousand_bodies_give_one_hash() {
    let knight = data_folder(Town::KNIGHT).map(|data| Model::load(&data.join(Town::KNIGHT)).unwrap());
    let (size, knight) = (TownSize::FULL, knight.as_ref());
    let expected = hashes(size, knight, Simd::widest(), &Serial);
    for (simd, threads) in internals::testable_back_ends().zip([1, 2, 5].into_iter().cycle()) {
        assert!(hashes(size, knight, simd, &WorkerThreads::new(threads).unwrap()) == expected, "{simd} × {threads}");
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert!(RayonExecutor::install(&pool, |executor| hashes(size, knight, Simd::widest(), executor)) == expected);

    let ((mut world, town), mut past) = (load(size, knight, 1), VecDeque::new());
    for expected in expected {
        past.push_back(snapshot(&world));
        town.tick(&mut world, &Serial);
        if past.len() == 4 {
            world.restore(&past.pop_front().unwrap()).unwrap();
            (0..4).for_each(|_| _ = town.tick(&mut world, &Serial));
        }
        let frame = town.draw(&mut world).unwrap();
        assert!(frame.dropped.total() == 0 && frame.instances.len() > 2000, "{:?}", frame.dropped);
        assert_eq!(world.hash(), expected);
    }
}

#[test]
fn a_change_of_the_towns_bits_raises_the_simulation_revision() {
    // Add a line for each revision that changes it, and never edit an old one.
    const PINNED: &[(u32, u64)] = &[
        (3, 0x6064_aa2b_314a_85f4),
        (5, 0xef97_839b_6a3b_92b7),
        (6, 0x33ba_d9bd_deea_192d),
        (7, 0x09c5_b6ca_be9a_070e),
        (8, 0x7f0f_1317_aca8_347d),
        (9, 0x9b09_5333_9e3a_302f),
    ];
    let (hash, (revision, pinned)) = (hashes(SMALL, None, Simd::SCALAR, &Serial)[TICKS - 1], PINNED[PINNED.len() - 1]);
    assert!(
        hash == pinned && revision <= sim_core::SIMULATION_REVISION,
        "raise SIMULATION_REVISION and pin {hash:#018x}"
    );
}

#[test]
fn a_town_carries_on_in_a_world_that_was_overwritten_or_larger() {
    let ((mut world, town), (mut roomy, _)) = (load(SMALL, None, 1), load(SMALL, None, 3));
    for round in 0..4 {
        let mut other = load(SMALL, None, 1).0;
        internals::scribble(&mut other, [0xFF, 0x3F][round % 2]);
        other.restore(&snapshot(&world)).unwrap();
        let mut region = HeapRegion::new(roomy.capacities()).unwrap();
        World::grow(&world, &mut region, roomy.capacities()).unwrap();
        let mut grown = OwnedWorld::resume(region).unwrap();
        for _ in 0..25 {
            let hashes =
                [&mut world, &mut other, &mut roomy, &mut grown].map(|it| (town.tick(it, &Serial), it.hash()).1);
            assert_eq!(hashes, [hashes[0]; 4]);
        }
    }
    assert!(world.snapshot_bytes() <= world.capacities().max_snapshot_bytes());
    let marks = world.high_water_marks();
    assert!(Capacity::ALL.iter().all(|&it| marks.get(it) <= world.capacities().get(it)));
    assert_eq!((marks.agents, marks.animators, marks.rig_bytes), (600, 10, world.capacities().rig_bytes));
}

#[test]
fn a_snapshot_is_refused_where_its_content_is_missing() {
    let world = load(SMALL, None, 1).0;
    let mut empty = world_with(*world.capacities(), Default::default());
    says(empty.restore(&snapshot(&world)), "other content: walk graph 0 is missing");
}

#[test]
fn a_subsystem_with_no_capacity_takes_next_to_no_room() {
    assert!(Capacities::new().region_bytes() < 24 << 10, "{}", Capacities::new().region_bytes());
    assert!(world_with(Capacities::new(), Default::default()).snapshot_bytes() < 2304);
}
