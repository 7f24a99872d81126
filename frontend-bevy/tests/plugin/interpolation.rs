use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use frontend_bevy::prelude::*;

use crate::game::*;

/// Four frames to a tick of 20 ms, and a body that goes a metre a second.
fn gliding() -> (Game, Entity) {
    let mut game = Game::with(PhysicsPlugins::default());
    game.insert_resource(Gravity::ZERO)
        .insert_resource(Time::<Fixed>::from_hz(50.0))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(5)));
    let body = game.spawn((cube(0.0, 0.0, 0.0), LinearVelocity(Vec3::X)));
    game.run(4);
    (game, body)
}

#[test]
fn each_frame_moves_a_body_evenly_and_each_tick_sees_its_true_pose() {
    let (mut game, body) = gliding();
    let stepped = game.spawn((cube(0.0, 5.0, 0.0), LinearVelocity(Vec3::X), NoTransformEasing));
    game.add_systems(FixedUpdate, move |bodies: Query<(&Transform, &BodyState)>| {
        let (transform, state) = bodies.get(body).unwrap();
        assert_eq!(transform.translation, state.position());
    });
    for frame in 1..=40_u8 {
        game.run(1);
        assert_close(game.position(body).x, f32::from(frame) * 0.005, 1e-5);
        assert_close(game.position(stepped).x, f32::from(frame / 4) * 0.02, 1e-5);
    }
}

#[test]
fn turning_or_lifting_a_body_between_ticks_does_not_hold_it_back() {
    let (mut game, body) = gliding();
    for frame in 1..=200_u8 {
        let mut transform = game.edit::<Transform>(body);
        (transform.rotation, transform.translation.y) =
            (Quat::from_rotation_y(f32::from(frame) * 0.01), f32::from(frame));
        game.run(1);
        assert_near(game.position(body), [f32::from(frame) * 0.005, frame.into(), 0.0], 1e-4);
        assert!(game.get::<Transform>(body).rotation.abs_diff_eq(Quat::from_rotation_y(f32::from(frame) * 0.01), 1e-4));
    }
}

#[test]
fn a_teleport_is_not_drawn_as_a_flight() {
    let (mut game, body) = gliding();
    game.run(1);
    game.edit::<Transform>(body).translation.x = 100.0;
    for _ in 0..8 {
        game.run(1);
        assert_close(game.position(body).x, 100.0, 0.03);
    }
}

#[test]
fn a_body_stands_still_while_the_physics_is_paused() {
    #[derive(Resource)]
    struct Paused;

    let (mut game, body) = gliding();
    game.configure_sets(FixedPostUpdate, PhysicsSystems::StepSimulation.run_if(not(resource_exists::<Paused>)))
        .insert_resource(Paused);
    game.run(4);
    for _ in 0..8 {
        game.run(1);
        assert_close(game.position(body).x, 0.02, 1e-6);
    }
}

#[test]
fn the_frame_rate_changes_no_result() {
    let play = |milliseconds| {
        let mut game = Game::with(PhysicsPlugins::default());
        game.insert_resource(Time::<Fixed>::from_hz(50.0));
        game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(milliseconds)));
        game.spawn(ground());
        let tumbler = game.spawn((
            cube(0.0, 2.0, 0.0),
            AngularVelocity(Vec3::ONE),
            children![(octahedron(0.5), at(1.0, 0.0, 0.0))],
        ));
        game.spawn((cube(0.3, 2.0, 0.0), ChildOf(tumbler)));
        game.run(2100 / milliseconds as u32);
        game.physics().core().hash()
    };
    assert_eq!([play(7), play(60)], [play(20); 2]);
}
