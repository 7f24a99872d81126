//! Impacts at their true time and normal, passed along rows of bodies, and shared with characters.

use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, CharacterDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, OwnedWorld, Settings};
use tests::*;

use crate::near;

const CUBE: Shape = Shape::cuboid(0.5, 0.5, 0.5);

fn weightless(tick_rate: f32) -> OwnedWorld {
    world(Settings::default().with_gravity(Vec3::ZERO).with_tick_rate(tick_rate))
}

fn smooth_ball(radius: f32, restitution: f32) -> BodyDef {
    BodyDef::dynamic(Shape::sphere(radius)).with_friction(0.0).with_restitution(restitution)
}

#[test]
fn a_cut_shot_leaves_along_the_line_of_centres_at_the_speed_that_its_restitution_gives() {
    samples(200, |random| {
        let (mut world, radius) = (weightless([30.0, 60.0, 144.0][random.below(3) as usize]), random.range(0.01, 0.5));
        let (speed, angle, restitution) = (random.range(0.2, 60.0), random.range(0.0, 1.3), random.range(0.0, 1.0));
        let (ball, (sine, cosine)) = (smooth_ball(radius, restitution), libm::sincosf(angle));
        let start = vec3(-2.0 * radius - speed * random.range(0.05, 0.1), 0.0, -2.0 * radius * sine);
        world.physics.create(&ball.at(start).with_velocity(Vec3::X * speed)).unwrap();
        let struck = world.physics.create(&ball).unwrap();
        run_seconds(&mut world, 0.5 + 2.0 * radius / speed, |_| ());
        let expected = vec3(cosine, 0.0, sine) * speed * cosine * (1.0 + restitution) / 2.0;
        let velocity = world.physics.body(struck).unwrap().velocity;
        assert!(velocity.distance(expected) < 0.026 * expected.length() + 0.015 * speed, "{velocity} for {expected}");
    });
}

#[test]
fn a_row_of_balls_passes_an_impulse_on() {
    samples(60, |random| {
        let (mut world, radius, speed) = (weightless(60.0), random.range(0.01, 0.5), random.range(0.2, 50.0));
        let (ball, gap) = (smooth_ball(radius, 1.0), random.below(2) as f32 * 1e-4);
        let first =
            ball.at(Vec3::NEG_X * (2.0 * radius + speed * random.range(0.02, 0.2))).with_velocity(Vec3::X * speed);
        let row = (0..1 + random.below(12)).map(|at| ball.at(Vec3::X * (2.0 * radius + gap) * at as f32));
        let ids = Vec::from_iter([first].into_iter().chain(row).map(|it| world.physics.create(&it).unwrap()));
        run(&mut world, 25);
        for (index, &id) in ids.iter().enumerate() {
            let expected = if index + 1 == ids.len() { speed } else { 0.0 };
            near("a ball's speed", world.physics.body(id).unwrap().velocity.x, expected, 0.02 * speed);
        }
    });
}

#[test]
fn no_time_is_lost_at_a_bounce() {
    samples(60, |random| {
        let (mut world, speed, restitution) = (weightless(60.0), random.range(1.0, 300.0), random.range(0.1, 1.0));
        world.physics.create(&ground().with_friction(0.0)).unwrap();
        let seconds = random.range(0.05, 0.4);
        let ball =
            smooth_ball(0.1, restitution).at(Vec3::Y * (0.1 + speed * seconds)).with_velocity(Vec3::NEG_Y * speed);
        let ball = world.physics.create(&ball).unwrap();
        run(&mut world, 30);
        let height = world.physics.body(ball).unwrap().position.y - 0.1;
        near("its height", height, restitution * speed * (0.5 - seconds), 0.001 * speed);
    });
}

#[test]
fn a_heavy_body_shares_its_momentum_with_a_character_and_a_light_one_does_not_move_it() {
    samples(40, |random| {
        let (mut world, speed) = (world(Settings::default()), random.range(3.0, 60.0));
        let mass = [random.range(0.1, 60.0), random.range(200.0, 5000.0)][random.below(2) as usize];
        world.physics.create(&ground()).unwrap();
        let it = world.physics.create_character(&CharacterDef::default().at(Vec3::Y * 0.002)).unwrap();
        let car =
            BodyDef::dynamic(Shape::cuboid(0.5, 0.4, 0.9)).with_mass(mass).with_gravity_scale(0.0).with_events(true);
        let car = car.at(vec3(-0.8 - speed * random.range(0.05, 0.1), 0.9, 0.0)).with_velocity(Vec3::X * speed);
        let (car, mut closing) = (world.physics.create(&car).unwrap(), 0.0_f32);
        run_seconds(&mut world, 0.15, |world| {
            closing = world
                .physics
                .events()
                .impacts
                .iter()
                .fold(closing, |most, it| if it.speed > most { it.speed } else { most });
        });
        let (car, it) = (world.physics.body(car).unwrap(), world.physics.character(it).unwrap());
        near("the closing speed", closing, speed, 0.01 * speed);
        near("the car's speed", car.velocity.x, if mass > 70.0 { speed * mass / (mass + 70.0) } else { 0.0 }, 0.3);
        assert!(it.position.x > car.position.x + 0.78 && (mass > 70.0 || it.position.x == 0.0), "{it:?} {car:?}");
        assert_eq!(it.crushed_by, None);
    });
}

#[test]
fn a_character_that_is_pinned_to_a_wall_says_by_what_and_stays_this_side_of_it() {
    for (ram, speed) in [
        (BodyDef::dynamic(CUBE).with_mass(2000.0), 15.0),
        (BodyDef::kinematic(CUBE), 1.0),
        (BodyDef::kinematic(CUBE), 20.0),
    ] {
        let mut world = world(Settings::default());
        world.physics.create(&ground()).unwrap();
        world.physics.create(&BodyDef::fixed(Shape::cuboid(0.1, 3.0, 3.0)).at(Vec3::X)).unwrap();
        let it = world.physics.create_character(&CharacterDef::default().at(Vec3::Y * 0.002)).unwrap();
        let ram = ram.at(vec3(-1.0, 0.9, 0.0)).with_velocity(Vec3::X * speed).with_gravity_scale(0.0);
        let ram = world.physics.create(&ram).unwrap();
        let crushed = (0..70).find_map(|_| (run(&mut world, 1), world.physics.character(it).unwrap().crushed_by).1);
        assert_eq!(crushed, Some(ram), "at {speed}");
        assert!(world.physics.character(it).unwrap().position.x < 0.6);
    }
}

#[test]
fn characters_at_one_point_come_apart() {
    for count in [2, 3, 100] {
        let mut world = world_with(Capacities::for_bodies(count + 1).with_characters(count), Settings::default());
        world.physics.create(&ground()).unwrap();
        let ids = Vec::from_iter((0..count).map(|_| world.physics.create_character(&CharacterDef::default()).unwrap()));
        run(&mut world, 240);
        let places = Vec::from_iter(ids.iter().map(|&id| world.physics.character(id).unwrap().position));
        for (index, place) in places.iter().enumerate() {
            assert!(place.y.abs() < 0.01 && place.length() < 8.0, "{place}");
            assert!(places[..index].iter().all(|other| other.distance(*place) > 0.595), "{index} of {count}");
        }
    }
}

#[test]
fn characters_at_one_point_in_a_corner_come_apart() {
    for count in [2, 7, 40, 80] {
        let mut world = world_with(Capacities::for_bodies(count + 5).with_characters(count), Settings::default());
        world.physics.create(&ground()).unwrap();
        for side in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
            let half = 5.0 - 4.9 * side.abs();
            world.physics.create(&BodyDef::fixed(Shape::cuboid(half.x, half.y, half.z)).at(side * 4.1)).unwrap();
        }
        let cornered = CharacterDef::default().at(vec3(3.6, 0.0, 3.6));
        let ids = Vec::from_iter((0..count).map(|_| world.physics.create_character(&cornered).unwrap()));
        run(&mut world, 900);
        let places = Vec::from_iter(ids.iter().map(|&id| world.physics.character(id).unwrap().position));
        for (index, place) in places.iter().enumerate() {
            assert!(place.abs().max_element() < 3.71, "{place}");
            assert!(places[..index].iter().all(|other| other.distance(*place) > 0.595), "{index} of {count}");
        }
    }
}

#[test]
fn sleepers_give_up_their_contacts_to_what_lands_on_the_ground() {
    let mut world = world_with(Capacities::for_bodies(8).with_contacts(6), Settings::default());
    world.physics.create(&ground()).unwrap();
    for level in 0..6 {
        world.physics.create(&BodyDef::dynamic(CUBE).at(Vec3::Y * (0.5 + level as f32))).unwrap();
    }
    assert_eq!((0..120).map(|_| world.tick(&Serial)).last().unwrap().awake_bodies, 0);
    let late = world.physics.create(&BodyDef::dynamic(CUBE).at(vec3(20.0, 1.0, 0.0))).unwrap();
    for tick in 0..60 {
        world.tick(&Serial);
        assert!(tick < 30 || (world.physics.body(late).unwrap().position.y - 0.5).abs() < 0.01);
    }
}

#[test]
fn contacts_with_the_ground_are_the_last_to_be_dropped() {
    let mut world = world_with(Capacities::for_bodies(61).with_contacts(64), Settings::default());
    world.physics.create(&ground()).unwrap();
    let place = |at: u32| vec3((at % 3) as f32, 0.6 + (at / 9) as f32 * 1.2, (at / 3 % 3) as f32);
    let ids = Vec::from_iter((0..60).map(|at| world.physics.create(&BodyDef::dynamic(CUBE).at(place(at))).unwrap()));
    assert!((0..240).map(|_| world.tick(&Serial).dropped.contacts).sum::<u64>() > 1000);
    assert!(ids.iter().all(|&id| world.physics.body(id).unwrap().position.y > 0.45));
}
