use sim_core::Settings;
use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, Shape};
use tests::*;

use crate::near;

fn rider() -> BodyDef {
    BodyDef::dynamic(Shape::cuboid(0.3, 0.3, 0.3)).at(Vec3::Y * 0.3)
}

fn platform() -> BodyDef {
    BodyDef::kinematic(Shape::cuboid(3.0, 0.1, 3.0)).at(Vec3::Y * -0.1)
}

#[test]
fn a_platform_carries_a_box_however_slowly_and_whatever_its_shape() {
    samples(30, |random| {
        let velocity = random.direction() * [0.02, 1.0, 3.0][random.below(3) as usize];
        let mut world = world(Settings::default());
        let mesh = grid_mesh([6, 6], 1.0, |_, _| 0.0);
        let mesh = BodyDef::kinematic(Shape::Stored(world.physics.add_mesh(&mesh.definition()).unwrap()));
        world.physics.create(&[platform(), mesh][random.below(2) as usize].with_velocity(velocity)).unwrap();
        let id = world.physics.create(&rider()).unwrap();
        run(&mut world, 240);
        let body = world.physics.body(id).unwrap();
        near("relative speed", body.velocity.distance(velocity), 0.0, 0.005);
        near("height", body.position.y - velocity.y * 4.0, 0.3, 0.003);
    });
}

#[test]
fn a_turntable_turns_its_rider() {
    let mut world = world(Settings::default());
    world.physics.create(&platform().with_spin(Vec3::Y * 0.5)).unwrap();
    let id = world.physics.create(&rider().at(vec3(2.0, 0.3, 0.0))).unwrap();
    run(&mut world, 300);
    let body = world.physics.body(id).unwrap();
    near("spin", body.spin.y, 0.5, 0.005);
    near("speed", body.velocity.length(), 1.0, 0.03);
}

#[test]
fn a_target_pose_is_reached_in_one_tick_and_held() {
    samples(50, |random| {
        let mut world = world(Settings::default());
        let id = world.physics.create(&platform().with_rotation(any_rotation(random))).unwrap();
        let (position, rotation) = (random.direction() * 30.0, any_rotation(random));
        world.physics.move_to(id, position, rotation).unwrap();
        for ticks in [1, 60] {
            run(&mut world, ticks);
            let body = world.physics.body(id).unwrap();
            assert!(body.position.abs_diff_eq(position, 1e-4) && body.rotation.dot(rotation).abs() > 1.0 - 1e-6);
        }
    });
}

#[test]
fn a_lift_that_starts_wakes_and_raises_its_sleeping_load() {
    let mut world = world(Settings::default());
    let (lift, load) = (world.physics.create(&platform()).unwrap(), world.physics.create(&rider()).unwrap());
    for _ in 0..120 {
        world.physics.move_to(lift, platform().position, Quat::IDENTITY).unwrap();
        run(&mut world, 1);
    }
    assert!(world.physics.body(load).unwrap().asleep);
    for tick in 1..=60 {
        world.physics.move_to(lift, platform().position + Vec3::Y * tick as f32 / 60.0, Quat::IDENTITY).unwrap();
        run(&mut world, 1);
    }
    near("height", world.physics.body(load).unwrap().position.y, 1.3, 0.005);
}

#[test]
fn a_wall_pushes_a_sleeper_and_passes_through_static_bodies() {
    let mut world = world(Settings::default());
    world.physics.create(&ground()).unwrap();
    let id = world.physics.create(&rider()).unwrap();
    let wall = BodyDef::kinematic(Shape::cuboid(0.5, 2.0, 2.0)).at(Vec3::X * -3.0).with_velocity(Vec3::X);
    let wall = world.physics.create(&wall).unwrap();
    run(&mut world, 300);
    assert!(world.physics.body(wall).unwrap().position.abs_diff_eq(Vec3::X * 2.0, 1e-3));
    near("position", world.physics.body(id).unwrap().position.x, 2.8, 0.01);
}

#[test]
fn a_box_falls_when_its_support_creeps_away() {
    let mut world = world(Settings::default());
    let ledge = BodyDef::kinematic(Shape::cuboid(0.5, 0.1, 0.5)).at(vec3(0.45, -0.1, 0.0)).with_friction(0.0);
    world.physics.create(&ledge.with_velocity(Vec3::X * 0.01)).unwrap();
    let id = world.physics.create(&rider()).unwrap();
    run(&mut world, 240);
    assert!(world.physics.body(id).unwrap().position.y > 0.29, "its centre is still over the ledge");
    run(&mut world, 240);
    assert!(world.physics.body(id).unwrap().position.y < 0.0);
}
