use bevy::prelude::*;
use frontend_bevy::prelude::*;

use crate::game::*;

#[test]
fn a_character_walks_jumps_crouches_and_is_teleported_and_keeps_its_rotation() {
    let (mut game, ground) = Game::with_ground();
    let facing = Quat::from_rotation_y(1.0);
    let player = game.spawn((Character::default(), at(0.0, 0.0, 0.0).with_rotation(facing)));
    game.edit::<CharacterInput>(player).walk = Vec3::X * 3.0;
    game.run(60);
    assert_near(game.position(player), Vec3::X * 3.0, 0.01);
    assert_eq!(
        (game.get::<CharacterState>(player).ground, game.get::<Transform>(player).rotation),
        (Some(ground), facing)
    );

    *game.edit(player) = CharacterInput { walk: Vec3::ZERO, jump: Some(Vec3::Y * 4.905) };
    for _ in 0..30 {
        game.edit::<Transform>(player).rotate_y(0.1);
        game.run(1);
    }
    assert_close(game.position(player).y, 4.905 / 4.0, 0.05);
    assert!(!game.get::<CharacterState>(player).grounded);

    game.edit::<Transform>(player).translation = Vec3::new(-9.0, 1.0, 0.0);
    game.edit::<Character>(player).height = 1.0;
    game.run(60);
    assert_near(game.position(player), Vec3::X * -9.0, 0.01);
    assert_eq!(game.top(-9.0, 0.0), Some((player, 1.0)));
}

#[test]
fn a_character_becomes_a_body_and_back() {
    let (mut game, _) = Game::with_ground();
    let player = game.spawn((Character::default(), at(0.0, 2.0, 0.0)));
    game.run(5);
    game.entity(player).remove::<Character>().insert((RigidBody::Dynamic, Collider::sphere(0.5)));
    game.run(90);
    assert_close(game.position(player).y, 0.5, 0.01);
    game.entity(player).remove::<(RigidBody, Collider)>().insert(Character::default());
    game.run(60);
    assert_eq!((game.top(0.0, 0.0), game.body_count()), (Some((player, 1.8)), 2));
}

#[test]
fn a_car_speeds_up_by_its_torque_and_drops_when_it_loses_its_wheels() {
    let (mut game, _) = Game::with_ground();
    let body = game.spawn((car(), at(0.0, 0.65, 0.0), VehicleControls { throttle: 1.0, ..default() }));
    let wheel = game.spawn((WheelVisual(2), ChildOf(body)));
    game.run(60);
    assert_close(game.get::<VehicleState>(body).speed, 840.0 / 0.35 / 1200.0, 0.1);
    assert_near(game.position(wheel), [-1.3, -0.3, 0.8], 0.03);

    game.edit::<Vehicle>(body).tuning.torque = 1680.0;
    game.run(60);
    assert_close(game.velocity(body).x, 6.0, 0.3);
    game.entity(body).remove::<Vehicle>();
    game.run(120);
    assert_close(game.position(body).y, 0.3, 0.01);
}
