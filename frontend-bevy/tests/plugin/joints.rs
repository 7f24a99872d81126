use std::f32::consts::TAU;

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use frontend_bevy::prelude::*;

use crate::game::*;

fn joint_count(game: &Game) -> usize {
    game.physics().core().physics.joint_ids().len()
}

#[test]
fn a_pendulum_has_its_period() {
    let mut game = Game::new();
    let (pivot, start) = (game.spawn(RigidBody::Static), Quat::from_rotation_z(0.1) * Vec3::NEG_Y * 2.0);
    let bob = game.spawn((RigidBody::Dynamic, Collider::sphere(0.05), Transform::from_translation(start)));
    game.spawn(Joint::revolute(pivot, bob).with_local_anchor2(-start));
    game.run((30.0 * TAU * (2.0_f32 / 9.81).sqrt()).round() as u32);
    assert_near(game.position(bob), start * Vec3::new(-1.0, 1.0, 1.0), 0.005);
}

#[test]
fn a_motor_turns_about_its_axis_and_is_retuned_without_losing_count() {
    for axis in [Vec3::Y, Vec3::NEG_X, Vec3::new(1.0, 2.0, -2.0) / 3.0] {
        let mut game = Game::weightless();
        let (post, wheel) = (game.spawn(RigidBody::Static), game.spawn(cube(0.0, 0.0, 0.0)));
        let axle = game.spawn(Joint::revolute(post, wheel).with_axis(axis).with_motor(Motor::new(8.0, 1e4)));
        game.run(60);
        assert_near(game.get::<AngularVelocity>(wheel).0, axis * 8.0, 0.01);
        game.edit::<Joint>(axle).motor = Some(Motor::new(2.0, 1e4));
        game.run(60);
        assert_close(game.physics().joint(axle).unwrap().position, 10.0, 0.05);
    }
}

#[test]
fn sliders_ropes_and_generic_joints_stop_at_their_limits() {
    let mut game = Game::new();
    let post = game.spawn(RigidBody::Static);
    let bodies = [(); 3].map(|()| game.spawn((cube(0.0, 0.0, 0.0), CollisionLayers::NONE)));
    game.spawn(Joint::prismatic(post, bodies[0]).with_axis(Vec3::Y).with_limits(-1.0, 0.0));
    let rope = game.spawn(Joint::distance(post, bodies[1]).with_limits(0.0, 2.0));
    game.spawn(Joint::generic(post, bodies[2]).with_joint_axis(JointAxis::Y, AxisDef::limited(-3.0, 0.0)));
    game.run(120);
    assert_near(bodies.map(|it| game.position(it).y), [-1.0, -2.0, -3.0], 0.01);
    game.edit::<Joint>(rope).limits = Some([0.0, 4.0]);
    game.run(120);
    assert_close(game.position(bodies[1]).y, -4.0, 0.01);
}

#[test]
fn a_weld_at_an_anchor_in_the_world_holds_the_bodies_as_they_are() {
    let mut game = Game::new();
    let post = game.spawn((RigidBody::Static, at(1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_x(1.0))));
    let pose = at(3.0, 1.0, 0.0).with_rotation(Quat::from_rotation_y(2.0));
    let body = game.spawn((RigidBody::Dynamic, Collider::sphere(0.5), pose));
    let weld = game.spawn(Joint::fixed(post, body).with_anchor(Vec3::X * 2.0));
    game.run(30);
    game.edit::<Joint>(weld).collide = true;
    game.run(30);
    assert_near(game.position(body), pose.translation, 0.005);
    assert!(game.get::<Transform>(body).rotation.angle_between(pose.rotation) < 0.005);
    assert_eq!(joint_count(&game), 1);
}

#[test]
fn a_joint_waits_for_its_bodies_and_outlives_them() {
    let mut game = Game::new();
    let (post, body) = (game.spawn(RigidBody::Static), game.spawn(at(0.0, 0.0, 0.0)));
    let joint = game.spawn(Joint::spherical(post, body));
    assert_eq!(game.refusals(3), [(joint, "Joint")]);
    game.entity(body).insert(cube(0.0, 0.0, 0.0));
    game.run(30);
    assert_near(game.position(body), Vec3::ZERO, 0.005);

    game.entity(post).insert(Disabled);
    game.run(1);
    assert_eq!(joint_count(&game), 0);
    game.entity(post).remove::<Disabled>();
    game.run(1);
    assert_eq!(joint_count(&game), 1);

    game.entity(post).despawn();
    game.spawn(RigidBody::Static);
    game.run(60);
    assert!(game.position(body).y < -4.0);
    game.entity(joint).despawn();
    game.run(1);
}

#[test]
fn an_overloaded_joint_breaks_once_and_can_be_mended() {
    let mut game = Game::new();
    game.listen::<JointBroken>();
    let (post, body) = (game.spawn(RigidBody::Static), game.spawn(cube(0.0, 0.0, 0.0)));
    let joint = game.spawn(Joint::fixed(post, body).with_breaking_force(15.0));
    game.run(10);
    game.entity(body).insert(Mass(2.0));
    game.run(10);
    game.spawn(cube(9.0, 0.0, 0.0));
    game.run(10);
    assert_eq!(Vec::from_iter(game.heard::<JointBroken>().iter().map(|it| it.entity)), [joint]);
    assert_eq!(joint_count(&game), 0);

    game.entity(body).insert((Mass(1.0), at(0.0, 0.0, 0.0), LinearVelocity::ZERO));
    game.entity(joint).remove::<JointDisabled>();
    game.run(30);
    assert_near(game.position(body), Vec3::ZERO, 0.005);
}

#[test]
fn a_rod_that_is_mended_has_its_first_length() {
    let mut game = Game::new();
    let (hook, weight) = (game.spawn(RigidBody::Static), game.spawn(cube(0.0, -2.0, 0.0)));
    let rod = game.spawn(Joint::distance(hook, weight));
    game.run(10);
    game.entity(rod).insert(JointDisabled);
    game.run(30);
    game.entity(rod).remove::<JointDisabled>();
    game.run(120);
    assert_close(game.position(weight).y, -2.0, 0.01);
}
