//! Events: when they come, and that each beginning has one end.

use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, BodyKind, CharacterDef, Events, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Settings, World};
use tests::{GRAVITY, any_primitive, any_rotation, ground, run, samples, world, world_with};

use crate::near;

const CRATE: BodyDef = BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).with_events(true);

/// What `pick` finds after each of some ticks.
fn gather<T: Copy>(world: &mut World<'_>, ticks: u32, pick: impl Fn(Events<'_>) -> Vec<T>) -> Vec<T> {
    (0..ticks).flat_map(|_| (run(world, 1), pick(world.physics.events())).1).collect()
}

fn story(world: &mut World<'_>, ticks: u32) -> String {
    let letters = gather(world, ticks, |it| {
        let counts = [('e', it.contacts_ended.len()), ('b', it.contacts_begun.len()), ('x', it.sensors_exited.len())];
        let counts =
            counts.into_iter().chain([('n', it.sensors_entered.len()), ('w', it.woke.len()), ('s', it.slept.len())]);
        counts.flat_map(|(letter, count)| std::iter::repeat_n(letter, count)).collect()
    });
    letters.into_iter().collect()
}

#[test]
fn a_landing_is_one_impact_with_its_point_normal_and_speed() {
    samples(40, |random| {
        let (mut world, height, radius) = (world(Settings::default()), random.range(0.2, 25.0), random.range(0.1, 1.0));
        let floor = world.physics.create(&ground()).unwrap();
        let shape = [Shape::sphere(radius), Shape::cuboid(radius, radius, radius)][random.below(2) as usize];
        let body = world
            .physics
            .create(&BodyDef::dynamic(shape).at(vec3(3.0, height + radius, 4.0)).with_events(true))
            .unwrap();
        let [impact] = gather(&mut world, 200, |events| events.impacts.to_vec())[..] else { panic!("not one impact") };
        assert!(
            (impact.a, impact.b) == (floor, body)
                && impact.normal.y > 0.999
                && impact.point.distance(vec3(3.0, 0.0, 4.0)) < 0.02
        );
        near("speed", impact.speed, (2.0 * GRAVITY * height).sqrt(), 0.2);
    });
}

#[test]
fn each_bounce_begins_and_ends_and_a_rest_does_not_flicker() {
    let mut world = world(Settings::default().with_sleep(false));
    world.physics.create(&ground().with_events(true)).unwrap();
    world.physics.create(&BodyDef::dynamic(Shape::sphere(0.2)).at(Vec3::Y * 2.2).with_restitution(0.6)).unwrap();
    assert_eq!(story(&mut world, 600), "bebebebeb");
}

#[test]
fn sleep_ends_nothing_and_every_parting_ends_once() {
    for parting in 0..5 {
        let mut world = world(Settings::default());
        let zone = BodyDef::fixed(Shape::sphere(0.3)).at(Vec3::Y * 0.5).with_sensor(true);
        let [floor, _, body] = [ground(), zone, CRATE.at(Vec3::Y * 0.5)].map(|it| world.physics.create(&it).unwrap());
        assert_eq!(story(&mut world, 200), "bns");
        world.physics.wake(body).unwrap();
        assert_eq!(story(&mut world, 200), "ws");
        assert_eq!((world.physics.events().touching.len(), world.physics.events().in_sensors[0].body), (1, body));
        match parting {
            0 => world.physics.remove(body),
            1 => world.physics.teleport(body, Vec3::Y * 900.0, Quat::IDENTITY),
            2 => world.physics.redefine(body, &CRATE.at(Vec3::Y * 0.5).with_layer(0)),
            3 => world.physics.remove(floor),
            _ => world.physics.set_ignored(floor, body, true),
        }
        .unwrap();
        assert_eq!(story(&mut world, 60), if parting < 3 { "exw" } else { "ewx" });
    }
}

#[test]
fn a_full_buffer_makes_events_late_but_keeps_them_paired() {
    let mut world =
        world_with(Capacities::for_bodies(32).with_events(2).with_touches(7), Settings::default().with_sleep(false));
    world.physics.create(&ground()).unwrap();
    let bodies: Vec<_> =
        (0..12).map(|index| world.physics.create(&CRATE.at(vec3(index as f32 * 2.0, 0.5, 0.0))).unwrap()).collect();
    let (mut open, mut begun, mut late) = (Vec::<BodyId>::new(), 0, 0);
    for tick in 0..40 {
        if tick == 20 {
            assert_eq!(open.len(), 7);
            bodies.iter().for_each(|&body| world.physics.remove(body).unwrap());
        }
        late += world.tick(&Serial).dropped.total();
        let events = world.physics.events();
        events
            .contacts_ended
            .iter()
            .for_each(|ended| _ = open.remove(open.iter().position(|&it| it == ended.b).unwrap()));
        assert!(events.contacts_begun.is_sorted() && events.contacts_begun.iter().all(|it| !open.contains(&it.b)));
        open.extend(events.contacts_begun.iter().map(|it| it.b));
        begun += events.contacts_begun.len();
    }
    assert!(open.is_empty() && begun == 7 && late > 0);
}

#[test]
fn a_sensor_sees_whatever_crosses_it_at_any_speed_and_stops_nothing() {
    samples(40, |random| {
        let (mut world, speed) = (world(Settings::default().with_gravity(Vec3::ZERO)), random.range(3.0, 300.0));
        world
            .physics
            .create(&BodyDef::fixed(Shape::cuboid(0.01, 3.0, 3.0)).at(Vec3::X * 2.0).with_sensor(true))
            .unwrap();
        let shape = any_primitive(random, 0.05, 0.4);
        let body = [BodyDef::dynamic(shape), BodyDef::kinematic(shape)][random.below(2) as usize]
            .with_rotation(any_rotation(random));
        let body = world.physics.create(&body.with_velocity(Vec3::X * speed)).unwrap();
        assert_eq!(story(&mut world, 90), "nx");
        assert_eq!(world.physics.body(body).unwrap().velocity.x, speed);
    });
}

#[test]
fn a_character_triggers_a_sensor() {
    let mut world = world(Settings::default());
    world.physics.create(&ground()).unwrap();
    world.physics.create(&BodyDef::fixed(Shape::sphere(0.5)).at(vec3(2.0, 1.0, 0.0)).with_sensor(true)).unwrap();
    let hero = world.physics.create_character(&CharacterDef::default()).unwrap();
    world.physics.walk(hero, Vec3::X * 2.0).unwrap();
    assert_eq!([story(&mut world, 35), story(&mut world, 2), story(&mut world, 60)], ["", "n", "x"]);
}

/// With more sensors than awake bodies, the bodies do the looking.
#[test]
fn sensors_see_the_same_however_many_stand_idle() {
    samples(20, |random| {
        let stories = [0, 30].map(|idle| {
            let (mut world, mut random) = (world(Settings::default()), *random);
            let sensor = |at: Vec3| BodyDef::fixed(Shape::sphere(1.0)).at(at).with_sensor(true);
            (0..idle).for_each(|index| _ = world.physics.create(&sensor(vec3(index as f32, 50.0, 0.0))).unwrap());
            world.physics.create(&ground()).unwrap();
            [0.0, 4.0].into_iter().for_each(|y| _ = world.physics.create(&sensor(Vec3::Y * y)).unwrap());
            let falling =
                CRATE.at(vec3(random.range(-0.5, 0.5), 9.0, 0.0)).with_velocity(Vec3::NEG_Y * random.range(0.0, 200.0));
            let body = world.physics.create(&falling).unwrap();
            let mut told = story(&mut world, 240);
            assert!(world.physics.body(body).unwrap().asleep && world.physics.events().in_sensors.len() == 1);
            let late = world.physics.create(&sensor(Vec3::Y * 0.5)).unwrap();
            told += &story(&mut world, 5);
            assert_eq!(world.physics.events().in_sensors.len(), 2);
            world.physics.remove(late).unwrap();
            told += &story(&mut world, 5);
            world.physics.set_kind(body, BodyKind::Static).unwrap();
            told += &story(&mut world, 5);
            assert!(world.physics.events().in_sensors.is_empty());
            told
        });
        assert_eq!(stories[0], stories[1]);
    });
}
