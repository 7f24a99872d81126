//! Driven joints against a damped spring.

use std::f32::consts::TAU;

use sim_core::Settings;
use sim_core::glam::{Quat, Vec3};
use sim_core::physics::{BodyDef, BodyId, JointDef, JointDrive, JointId, Shape};
use tests::*;

use crate::near;

/// A 2 kg rod, a metre long along x, by its end on a base that has this rotation.
fn arm(
    settings: Settings,
    base: Quat,
    joint: impl Fn(BodyId, BodyId) -> JointDef,
) -> (sim_core::OwnedWorld, BodyId, JointId) {
    let mut world = world(settings);
    let base = world.physics.create(&BodyDef::fixed(Shape::sphere(0.01)).with_rotation(base)).unwrap();
    let rod = world
        .physics
        .create(&BodyDef::dynamic(Shape::cuboid(0.5, 0.03, 0.03)).at(Vec3::X * 0.5).with_mass(2.0))
        .unwrap();
    let joint = world.physics.add_joint(&joint(base, rod)).unwrap();
    (world, rod, joint)
}

#[test]
fn a_ball_joint_reaches_any_target_about_the_axes_of_its_first_body_and_sleeps() {
    samples(24, |random| {
        let (base, target) = (any_rotation(random), any_rotation(random));
        let (mut world, rod, _) = arm(any_tick_rate(random), base, |a, b| {
            JointDef::ball(a, b, Vec3::ZERO).with_drive(JointDrive::toward(target))
        });
        run_seconds(&mut world, 4.0, |_| ());
        let rod = world.physics.body(rod).unwrap();
        near("its error", rod.rotation.angle_between(base * target * base.inverse()).to_degrees(), 0.0, 0.3);
        assert!(rod.asleep, "{rod:?}");
    });
}

#[test]
fn it_sags_by_its_load_over_its_stiffness_and_swings_at_its_frequency() {
    samples(8, |random| {
        let (hertz, inertia) = (random.range(2.5, 6.0), 2.0 / 3.0);
        let drive = JointDrive::toward(Quat::IDENTITY).with_hertz(hertz);
        let joint =
            |a, b| [JointDef::hinge(a, b, Vec3::ZERO, Vec3::Z), JointDef::ball(a, b, Vec3::ZERO)][hertz as usize % 2];
        let (mut world, rod, _) = arm(Settings::default(), Quat::IDENTITY, |a, b| joint(a, b).with_drive(drive));
        run(&mut world, 120);
        let sag = -2.0 * world.physics.body(rod).unwrap().position.y;
        near("its sag", sag / (GRAVITY / (inertia * (TAU * hertz).powi(2))), 1.0, 0.05);

        let (mut world, rod, _) =
            arm(Settings::default(), Quat::IDENTITY, |a, b| joint(a, b).with_drive(drive.with_damping_ratio(0.0)));
        let ticks = (1..).find(|_| (run(&mut world, 1), world.physics.body(rod).unwrap().spin.z > 0.0).1).unwrap();
        near("half its period", ticks as f32 - 0.5, 30.0 / hertz, 0.8);
    });
}

#[test]
fn it_has_no_more_than_its_torque() {
    for (max_torque, holds) in [(1.1 * GRAVITY, true), (0.8 * GRAVITY, false)] {
        let drive = JointDrive::toward(Quat::IDENTITY).with_max_torque(max_torque);
        let (mut world, rod, joint) =
            arm(Settings::default(), Quat::IDENTITY, |a, b| JointDef::ball(a, b, Vec3::ZERO).with_drive(drive));
        run(&mut world, 120);
        assert_eq!(world.physics.body(rod).unwrap().position.y > -0.01, holds);
        world.physics.set_drive(joint, None).unwrap();
        run(&mut world, 25);
        assert!(world.physics.body(rod).unwrap().position.y < -0.2);
    }
}

#[test]
fn an_arm_that_is_askew_on_a_long_lever_comes_to_rest() {
    samples(16, |random| {
        let mut world = world(any_tick_rate(random));
        let base = world.physics.create(&BodyDef::fixed(Shape::sphere(0.01))).unwrap();
        let arm =
            BodyDef::dynamic(Shape::cuboid(0.3, 0.05, 0.05)).at(Vec3::X * 0.5).with_rotation(any_rotation(random));
        let (arm, drive) = (
            world.physics.create(&arm).unwrap(),
            JointDrive::toward(turn(Vec3::Z, 45.0)).with_hertz(random.range(10.0, 30.0)),
        );
        world.physics.add_joint(&JointDef::ball(base, arm, Vec3::ZERO).with_drive(drive)).unwrap();
        run_seconds(&mut world, 3.0, |_| ());
        let arm = world.physics.body(arm).unwrap();
        assert!(arm.asleep && arm.position.distance(turn(Vec3::Z, 45.0) * Vec3::X * 0.5) < 0.01, "{arm:?}");
    });
}
