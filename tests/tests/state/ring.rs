use std::collections::BTreeMap;

use sim_core::particles::{Pool, Spray};
use sim_core::{Capacities, Random, Settings, SnapshotRing};
use tests::*;

const CAPACITIES: Capacities = Capacities::new().with_particles(4000).with_cosmetic_particles(10);

#[test]
fn a_ring_keeps_its_promised_number_through_snapshots_of_any_size_and_any_rollbacks() {
    for promised in [1, 2, 7] {
        let (mut world, mut random) = (world_with(CAPACITIES, Settings::default()), Random::new(promised));
        let mut ring = SnapshotRing::new(vec![0; CAPACITIES.ring_bytes(promised as usize)]);
        let (mut hashes, mut furthest, mut most_kept) = (BTreeMap::new(), 0, 0);
        for _ in 0..2000 {
            world.particles.clear(Pool::Simulated);
            world.particles.burst(&Spray::default(), [0, 10, 1500, 4000][random.below(4) as usize]).unwrap();
            ring.save(&world).unwrap();
            hashes.insert(world.ticks(), world.hash());
            furthest = world.ticks().max(furthest);
            let kept = ring.kept_ticks().unwrap();
            assert!(*kept.end() == world.ticks() && *kept.start() <= (furthest + 1).saturating_sub(promised));
            most_kept = kept.clone().count().max(most_kept);
            if random.below(8) == 0 {
                for ticks in kept.clone() {
                    ring.restore(&mut world, ticks).unwrap();
                    assert_eq!(world.hash(), hashes[&ticks]);
                }
                ring.restore(&mut world, kept.end().saturating_sub(random.below(4).into()).max(*kept.start())).unwrap();
            }
            run(&mut world, 1);
        }
        assert!(most_kept as u64 > promised + 1 && furthest > 1000);
    }
}

#[test]
fn it_restores_an_earlier_tick_only_when_asked_to_and_refuses_what_it_cannot_do() {
    let mut world = world_with(CAPACITIES, Settings::default());
    let mut ring = SnapshotRing::new([0; 20_000]);
    says(ring.restore(&mut world, 5), "no snapshot from tick 5");
    for _ in 0..3 {
        run(&mut world, 10);
        ring.save(&world).unwrap();
    }
    says(ring.restore_at_or_before(&mut world, 9), "no snapshot from tick 9");
    says(ring.restore(&mut world, 29), "no snapshot from tick 29");
    for (wanted, kept) in [(99, 30), (29, 20), (10, 10)] {
        assert_eq!((ring.restore_at_or_before(&mut world, wanted), world.ticks()), (Ok(kept), kept));
    }
    world.particles.burst(&Spray::default(), 4000).unwrap();
    says(ring.save(&world), "the buffer is too small");
    assert_eq!(ring.kept_ticks(), Some(10..=30));
    ring.clear();
    assert_eq!(ring.kept_ticks(), None);
}

#[test]
fn cosmetic_particles_wait_through_a_rollback_but_not_once_the_future_is_forgotten() {
    for (forgets, expected) in [(false, 0), (true, 10)] {
        let mut world = world_with(CAPACITIES, Settings::default());
        let start = snapshot(&world);
        run(&mut world, 50);
        world.restore(&start).unwrap();
        forgets.then(|| world.forget_future());
        world.particles.burst(&Spray::default().in_pool(Pool::Cosmetic), 10).unwrap();
        assert_eq!(world.particles.streams(Pool::Cosmetic).len(), expected);
    }
}

#[test]
fn a_ring_that_no_machine_has_memory_for_is_an_error() {
    let capacities = sim_core::Capacities::for_bodies(1);
    says(SnapshotRing::on_heap(&capacities, usize::MAX), "out of memory");
    let (mut ring, mut world) =
        (SnapshotRing::on_heap(&capacities, 3).unwrap(), world_with(capacities, Default::default()));
    for _ in 0..50 {
        ring.save(&world).unwrap();
        run(&mut world, 1);
    }
    ring.restore(&mut world, 47).unwrap();
}
