use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, BodyKind, Shape};
use sim_core::{OwnedWorld, Settings, World};
use tests::*;

use crate::near;

fn cube(x: f32, y: f32) -> BodyDef {
    BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(vec3(x, y, 0.0))
}

/// A stack of two at x = 0 and a lone cube at x = 5, all asleep.
fn sleepers() -> (OwnedWorld, [BodyId; 3]) {
    let mut world = world(Settings::default());
    world.physics.create(&ground()).unwrap();
    let ids = [cube(0.0, 0.5), cube(0.0, 1.5), cube(5.0, 0.5)].map(|body| world.physics.create(&body).unwrap());
    run(&mut world, 60);
    assert_eq!(asleep(&world, ids), [true; 3]);
    (world, ids)
}

fn asleep(world: &World<'_>, ids: [BodyId; 3]) -> [bool; 3] {
    ids.map(|id| world.physics.body(id).unwrap().asleep)
}

#[test]
fn a_sleeper_falls_when_a_support_of_any_kind_goes() {
    for kind in [BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic] {
        let mut world = world(Settings::default());
        world.physics.create(&ground()).unwrap();
        let support =
            world.physics.create(&BodyDef::new(kind, Shape::cuboid(2.0, 2.0, 2.0)).at(Vec3::Y * 2.0)).unwrap();
        let id = world.physics.create(&cube(0.0, 4.5)).unwrap();
        run(&mut world, 120);
        assert!(world.physics.body(id).unwrap().asleep, "on {kind:?}");
        world.physics.remove(support).unwrap();
        // Its slot is taken at once, by a body that must not inherit its contacts.
        world.physics.create(&cube(20.0, 0.5)).unwrap();
        run(&mut world, 30);
        near("fall", 4.5 - world.physics.body(id).unwrap().position.y, GRAVITY / 8.0, 0.03);
    }
}

#[test]
fn an_island_wakes_as_one_and_leaves_others_asleep() {
    let (mut world, ids) = sleepers();
    world.physics.apply_impulse(ids[1], Vec3::ZERO, Vec3::ZERO).unwrap();
    assert_eq!(asleep(&world, ids), [true; 3]);
    world.physics.apply_impulse(ids[1], Vec3::X * 0.1, Vec3::ZERO).unwrap();
    assert_eq!(asleep(&world, ids), [false, false, true]);
}

#[test]
fn a_woken_stack_keeps_its_impulses_and_does_not_sink() {
    let (mut world, ids) = sleepers();
    let before = world.physics.body(ids[1]).unwrap().position;
    world.physics.wake(ids[0]).unwrap();
    run(&mut world, 2);
    near("movement", world.physics.body(ids[1]).unwrap().position.distance(before), 0.0, 1e-5);
}

#[test]
fn a_sleeper_is_woken_by_a_hit_a_new_wall_or_new_gravity() {
    let (mut world, ids) = sleepers();
    world.physics.create(&cube(7.0, 0.5).with_velocity(Vec3::X * -8.0)).unwrap();
    run(&mut world, 20);
    assert_eq!(asleep(&world, ids), [true, true, false]);
    assert!(world.physics.body(ids[2]).unwrap().position.x < 4.7);

    let (mut world, ids) = sleepers();
    world.physics.create(&BodyDef::fixed(Shape::cuboid(0.5, 5.0, 5.0)).at(vec3(5.8, 0.0, 0.0))).unwrap();
    run(&mut world, 40);
    assert!((4.75..4.801).contains(&world.physics.body(ids[2]).unwrap().position.x), "it is pushed just clear");

    world.physics.set_gravity(Vec3::Y).unwrap();
    assert_eq!(asleep(&world, ids), [false; 3]);
}

#[test]
fn a_floor_created_under_an_awake_body_that_is_not_moving_holds_it() {
    let mut world = world(Settings::default().with_gravity(Vec3::ZERO));
    let id = world.physics.create(&cube(0.0, 0.5)).unwrap();
    run(&mut world, 5);
    world.physics.create(&ground()).unwrap();
    world.physics.set_gravity(Vec3::Y * -GRAVITY).unwrap();
    run(&mut world, 6);
    near("height", world.physics.body(id).unwrap().position.y, 0.5, 0.002);
}

#[test]
fn a_sleeping_world_solves_nothing_and_sleep_can_be_switched_off() {
    let report = sleepers().0.tick(&sim_core::threads::Serial);
    assert_eq!((report.awake_bodies, report.solved_contacts), (0, 0));
    let mut world = world(Settings::default().with_sleep(false).with_gravity(Vec3::ZERO));
    let id = world.physics.create(&cube(0.0, 0.0)).unwrap();
    run(&mut world, 120);
    assert!(!world.physics.body(id).unwrap().asleep);
}

#[test]
fn a_body_falling_under_faint_gravity_does_not_sleep() {
    let mut world = world(Settings::default().with_gravity(Vec3::Y * -0.02));
    let id = world.physics.create(&cube(0.0, 0.0)).unwrap();
    run(&mut world, 600);
    near("fall", world.physics.body(id).unwrap().position.y, -1.0, 0.01);
}
