//! A snapshot's contents are trusted for the result, but not for safety.

use std::panic::{AssertUnwindSafe, catch_unwind};

use sim_core::glam::vec3;
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::{Serial, WorkerThreads};
use sim_core::{Capacities, OwnedWorld, Settings, internals};
use tests::*;

/// Enough sliding boxes for every pass to be shared.
fn crowd() -> OwnedWorld {
    let mut world = world_with(Capacities::for_bodies(1100), Settings::default());
    world.physics.create(&ground()).unwrap();
    for index in 0..1024 {
        let at = vec3((index % 32) as f32 * 2.0, 0.5, (index / 32) as f32 * 2.0);
        let body = BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(at).with_velocity(vec3(3.0, 0.0, 0.0));
        world.physics.create(&body).unwrap();
    }
    run(&mut world, 2);
    world
}

#[test]
fn pairs_that_share_a_contact_are_a_panic_and_no_race() {
    let (workers, mut world) = (WorkerThreads::new(3).unwrap(), crowd());
    let sound = snapshot(&world);
    // Past the links, a contact once went unchecked though it still had a manifold.
    for links in [1024, 0] {
        world.restore(&sound).unwrap();
        internals::rewrite_stream(&mut world, "physics.contacts.pairs", |_, words| {
            words.as_chunks_mut::<5>().0.iter_mut().for_each(|pair| pair[2] = 1000);
        });
        internals::rewrite_stream(&mut world, "physics.contacts.links", |len, _| *len = links);
        assert!(catch_unwind(AssertUnwindSafe(|| world.tick(&workers))).is_err(), "{links} links");
    }
    world.restore(&sound).unwrap();
    let mut other = crowd();
    assert_eq!((world.tick(&workers), world.hash()), (other.tick(&Serial), other.hash()));
}

#[test]
fn contacts_of_one_colour_on_one_body_are_a_panic_and_no_race() {
    let (workers, mut world) = (WorkerThreads::new(3).unwrap(), crowd());
    internals::rewrite_stream(&mut world, "physics.bodies.slots.table", |_, words| {
        // Every box's slot leads to the first box's row.
        words.as_chunks_mut::<2>().0[1..1025].iter_mut().for_each(|slot| slot[1] = 0);
    });
    let panic = catch_unwind(AssertUnwindSafe(|| internals::solve(&mut world))).unwrap_err();
    assert!(panic.downcast_ref::<&str>().unwrap().contains("share a body"));
    assert!(catch_unwind(AssertUnwindSafe(|| world.tick(&workers))).is_err());
}
