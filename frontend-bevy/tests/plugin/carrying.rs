//! Position-based bodies: platforms, and what a character carries.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use frontend_bevy::prelude::*;

use crate::game::*;

#[derive(Component)]
struct Platform;

/// A platform with a character on it, drawn at 144 Hz.
fn ride() -> (Game, Entity, Entity) {
    let mut game = Game::with(PhysicsPlugins::default());
    game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / 144.0)));
    let platform = game.spawn((RigidBody::KinematicPositionBased, Collider::cuboid(4.0, 0.2, 4.0), Platform));
    let rider = game.spawn((Character::default(), at(0.0, 0.1, 0.0)));
    game.run(300);
    (game, platform, rider)
}

#[test]
fn a_platform_that_is_moved_in_each_tick_is_eased_with_its_rider() {
    let (mut game, platform, rider) = ride();
    game.add_systems(FixedUpdate, |mut it: Single<&mut Transform, With<Platform>>| it.translation.x += 0.1);
    game.run(30);
    let gap = game.position(rider).x - game.position(platform).x;
    for _ in 0..20 {
        let before = game.position(platform).x;
        game.run(1);
        assert_close(game.position(platform).x - before, 6.0 / 144.0, 1e-3);
        assert_close(game.position(rider).x - game.position(platform).x, gap, 2e-3);
    }
}

#[test]
fn a_platform_that_is_moved_in_each_frame_loses_no_ground() {
    let (mut game, platform, rider) = ride();
    game.add_systems(Update, |mut it: Single<&mut Transform, With<Platform>>| it.translation.x += 1.0 / 144.0);
    game.run(288);
    assert_close(game.position(platform).x, 2.0, 0.01);
    assert_close(game.position(rider).x, 2.0, 0.06);
}

#[test]
fn what_a_teleported_character_carries_hits_nothing_on_the_way() {
    let (mut game, _) = Game::with_ground();
    let carried = game.spawn((RigidBody::KinematicPositionBased, Collider::sphere(0.4), at(0.0, 0.5, 1.5)));
    let character = game.spawn(Character::default());
    game.entity(carried).insert(ChildOf(character));
    let bystander = game.spawn(cube(10.0, 0.5, 1.5));
    game.run(5);
    game.edit::<Transform>(character).translation.x = 20.0;
    game.run(3);
    assert_near(game.get::<BodyState>(carried).position(), [20.0, 0.5, 1.5], 0.05);
    assert_near(game.velocity(bystander), Vec3::ZERO, 0.01);
}
