//! Running out of room is never a wrong world.

use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, BodyId, BodyKind, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Capacity, Dropped, Error, OwnedWorld, Random, Settings, World};
use tests::{any_primitive, ground, samples, snapshot, world_with};

const AMPLE: Capacities = Capacities::for_bodies(400).with_bodies(130);

/// A heap falls through a sensor onto the ground.
fn fill(world: &mut World<'_>, random: &mut Random) -> Vec<BodyId> {
    world.physics.create(&ground()).unwrap();
    world.physics.create(&BodyDef::fixed(Shape::cuboid(9.0, 0.5, 9.0)).at(Vec3::Y).with_sensor(true)).unwrap();
    let mut body = |index: u32| {
        let at = vec3((index % 4) as f32, 1.0 + (index / 16) as f32, (index / 4 % 4) as f32) * 0.9;
        world.physics.create(&BodyDef::dynamic(any_primitive(random, 0.2, 0.25)).at(at).with_events(true)).unwrap()
    };
    (0..128).map(&mut body).collect()
}

fn owned(capacities: Capacities) -> OwnedWorld {
    OwnedWorld::new(&capacities, &Settings::default()).unwrap()
}

#[test]
fn a_world_that_grows_is_one_that_had_room_from_the_start() {
    samples(12, |random| {
        let mut few = AMPLE;
        Capacity::OF_A_TICK.into_iter().for_each(|it| few.set(it, random.range(0.0, 200.0) as u32));
        let ([mut small, mut large], mut grown) = ([few, AMPLE].map(owned), Dropped::default());
        fill(&mut small, &mut { *random });
        fill(&mut large, random);
        let start = snapshot(&small);
        for _ in 0..120 {
            let (of_small, of_large) = (small.tick(&Serial), large.tick(&Serial));
            assert_eq!((of_small.dropped.total(), of_large.grown.total(), small.hash()), (0, 0, large.hash()));
            grown += of_small.grown;
        }
        assert!(grown.pairs > 0 && small.capacities().pairs > few.pairs && *large.capacities() == AMPLE);

        small.restore(&start).unwrap();
        assert!((0..120).all(|_| small.tick(&Serial).grown.total() == 0));
        assert_eq!(small.hash(), large.hash(), "a rollback past the growth");

        let (later, [mut fresh, mut fixed]) = (snapshot(&small), [few; 2].map(owned));
        fresh.restore(&later).unwrap();
        assert_eq!(fresh.hash(), small.hash(), "in a world that has yet to grow");
        fixed.forbid_growth();
        assert!(fixed.restore(&later).is_err() && *fixed.capacities() == few);
    });
}

#[test]
fn a_quiet_world_drops_nothing_when_it_is_rearranged_at_a_stroke() {
    let rearrangements: [fn(&mut World<'_>, &[BodyId]); 2] = [
        |world, balls| balls.iter().for_each(|&it| world.physics.teleport(it, Vec3::ZERO, Quat::IDENTITY).unwrap()),
        |world, _| {
            let sensor = BodyDef::fixed(Shape::cuboid(900.0, 900.0, 900.0)).with_sensor(true);
            (0..40).for_each(|_| _ = world.physics.create(&sensor).unwrap());
        },
    ];
    for rearrange in rearrangements {
        let mut world = owned(Capacities::for_bodies(440));
        let ball =
            |at: u32| BodyDef::dynamic(Shape::sphere(0.5)).at(vec3((at % 20) as f32, 0.0, (at / 20) as f32) * 9.0);
        let balls = Vec::from_iter((0..400).map(|at| world.physics.create(&ball(at)).unwrap()));
        tests::run(&mut world, 5);
        rearrange(&mut world, &balls);
        let report = world.tick(&Serial);
        assert!(report.dropped.total() == 0 && report.grown.total() > 0, "{report:?}");
    }
}

#[test]
fn growth_stops_at_its_limit_and_the_marks_say_what_was_needed() {
    let mut world = owned(AMPLE.with_contacts(10));
    world.limit_growth(Capacity::Contacts, 40);
    world.set_panic_on_drop(false);
    fill(&mut world, &mut Random::new(1));
    let most_dropped = (0..120).map(|_| world.tick(&Serial).dropped.contacts).max().unwrap();
    assert!(most_dropped > 0 && world.capacities().contacts == 40);
    assert_eq!(u64::from(world.high_water_marks().contacts), 40 + most_dropped);
}

#[test]
fn with_too_few_pairs_or_contacts_nothing_falls_through_the_ground() {
    samples(8, |random| {
        let few = random.range(140.0, 200.0) as u32;
        for capacities in [AMPLE.with_pairs(few), AMPLE.with_contacts(few)] {
            let mut world = world_with(capacities, Settings::default());
            let bodies = fill(&mut world, random);
            assert!((0..240).map(|_| world.tick(&Serial).dropped.total()).sum::<u64>() > 0);
            assert!(bodies.iter().all(|&it| world.physics.body(it).unwrap().position.y > 0.0));
        }
    });
}

#[test]
#[cfg_attr(debug_assertions, should_panic = "raise Capacities::pairs")]
fn a_development_build_panics_on_a_drop() {
    let capacities = AMPLE.with_pairs(1);
    let mut region = HeapRegion::new(&capacities).unwrap();
    let mut world = World::new(&mut region, &capacities, &Settings::default()).unwrap();
    fill(&mut world, &mut Random::new(1));
    assert!((0..30).any(|_| world.tick(&Serial).dropped.pairs > 0));
}

#[test]
fn the_room_of_static_bodies_is_theirs_alone() {
    let mut world = owned(Capacities::for_bodies(2).and_static_bodies(50));
    let tile = |index: u32| BodyDef::fixed(Shape::cuboid(0.5, 0.5, 0.5)).at(vec3(index as f32, -0.5, 0.0));
    let tiles = Vec::from_iter((0..48).map(|index| world.physics.create(&tile(index)).unwrap()));
    let ball = BodyDef::dynamic(Shape::sphere(0.5)).at(vec3(7.0, 3.0, 0.0));
    let (first, belt) = (world.physics.create(&ball).unwrap(), tile(49).with_surface_velocity(Vec3::X));
    world.physics.create(&belt).unwrap();

    let (hash, full) = (world.hash(), Err(Error::Full { capacity: Capacity::Bodies, limit: 52 }));
    assert_eq!(world.physics.create(&ball).map(drop), full);
    assert_eq!(world.physics.create(&belt).map(drop), full);
    assert_eq!(world.physics.set_kind(tiles[0], BodyKind::Dynamic), full);
    assert_eq!(world.hash(), hash);

    tests::run(&mut world, 120);
    assert!((world.physics.body(first).unwrap().position.y - 0.5).abs() < 0.01);
    world.physics.set_kind(first, BodyKind::Static).unwrap();
    world.physics.set_kind(tiles[0], BodyKind::Dynamic).unwrap();
    assert!(matches!(world.grow(&Capacities::for_bodies(1).and_static_bodies(99)), Err(Error::Shrinking { .. })));
}
