use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use frontend_bevy::prelude::*;

use crate::game::*;

#[test]
fn a_body_falls_by_the_time_that_bevys_fixed_clock_counts_at_any_rate() {
    let mut game = Game::new();
    let body = game.spawn(cube(0.0, 0.0, 0.0));
    for (seconds, hertz) in [(1.0, 60), (2.0, 64), (3.0, 25)] {
        game.insert_resource(Time::<Fixed>::from_hz(hertz.into()));
        game.run(hertz);
        assert_close(game.velocity(body).y, -9.81 * seconds, 1e-3);
        assert_close(game.position(body).y, -0.5 * 9.81 * seconds * seconds, 0.1);
    }
}

#[test]
fn a_sleeping_body_is_not_written_and_wakes_when_it_is_teleported_or_thrown() {
    let (mut game, _) = Game::with_ground();
    let body = game.spawn(cube(0.0, 0.5, 0.0));
    game.run(90);
    assert!(game.get::<BodyState>(body).is_sleeping());
    let written = |game: &mut Game| game.entity(body).get_ref::<Transform>().unwrap().last_changed();
    let before = written(&mut game);
    game.run(5);
    assert_eq!(written(&mut game), before);

    game.edit::<Transform>(body).set_changed();
    game.entity(body).insert((Collider::cuboid(1.0, 1.0, 1.0), Friction(0.6)));
    game.run(1);
    assert!(game.get::<BodyState>(body).is_sleeping(), "nothing has really changed");

    game.edit::<Transform>(body).translation = Vec3::new(5.0, 3.0, 0.0);
    game.run(120);
    assert_near(game.position(body), [5.0, 0.5, 0.0], 0.01);
    game.edit::<LinearVelocity>(body).y = 9.81;
    game.run(60);
    assert_close(game.position(body).y, 0.5 + 9.81 / 2.0, 0.05);
}

#[test]
fn a_teleport_keeps_the_velocity_and_moves_a_static_body_too() {
    let mut game = Game::weightless();
    let (body, wall) = (game.spawn((cube(0.0, 0.0, 0.0), LinearVelocity(Vec3::X * 6.0))), game.spawn(ground()));
    game.edit::<Transform>(body).translation.y = 5.0;
    game.run(10);
    game.edit::<Transform>(body).translation.x = -20.0;
    game.edit::<Transform>(wall).translation.y = 1.0;
    game.run(10);
    assert_near(game.position(body), [-19.0, 5.0, 0.0], 1e-3);
    assert_eq!(game.top(0.0, 0.0), Some((wall, 2.0)));
}

#[test]
fn a_body_changes_its_kind_and_leaves_and_returns() {
    let mut game = Game::new();
    let body = game.spawn((RigidBody::Static, Collider::sphere(1.0)));
    game.run(10);
    assert_eq!(game.position(body), Vec3::ZERO);
    game.entity(body).insert((RigidBody::Kinematic, LinearVelocity(Vec3::X)));
    game.run(60);
    assert_near(game.position(body), Vec3::X, 1e-3);
    *game.edit(body) = RigidBody::Dynamic;
    game.run(60);
    assert_near(game.velocity(body), [1.0, -9.81, 0.0], 1e-3);

    let left = game.position(body);
    game.entity(body).insert(Disabled);
    game.run(10);
    assert_eq!((game.body_count(), game.position(body)), (0, left));
    game.entity(body).remove::<Disabled>();
    game.run(60);
    assert_near(game.velocity(body), [1.0, -19.62, 0.0], 1e-3);

    let left = game.position(body);
    game.entity(body).remove::<RigidBody>();
    game.run(10);
    assert_eq!((game.position(body), game.top(left.x, 0.0).unwrap().0), (left, body), "its collider is static now");
    game.entity(body).remove::<Collider>();
    game.run(1);
    assert_eq!(game.body_count(), 0);
}

#[test]
fn a_removal_is_seen_however_many_frames_pass_before_a_tick() {
    let mut game = Game::new();
    let (gone, heavy) = (game.spawn(cube(0.0, 0.0, 0.0)), game.spawn((cube(5.0, 0.0, 0.0), Mass(7.0))));
    game.run(1);
    assert_close(game.mass(heavy), 7.0, 1e-4);
    game.world_mut().resource_mut::<Time<Virtual>>().pause();
    game.entity(gone).despawn();
    game.entity(heavy).remove::<Mass>();
    game.run(10);
    game.world_mut().resource_mut::<Time<Virtual>>().unpause();
    game.run(1);
    assert_eq!((game.body_count(), game.mass(heavy)), (1, 1.0));
}

#[test]
fn forces_impulses_locks_and_damping_follow_newton() {
    let mut game = Game::weightless();
    let pulled = game.spawn((cube(0.0, 0.0, 0.0), Mass(2.0), ConstantForce(Vec3::X * 4.0)));
    let struck = game.spawn(cube(0.0, 100.0, 0.0));
    let locked = game.spawn((cube(0.0, 200.0, 0.0), LockedAxes::ROTATION_LOCKED.lock_translation_z()));
    let damped = game.spawn((cube(0.0, 300.0, 0.0), LinearDamping(1.0), LinearVelocity(Vec3::X)));
    for body in [struck, locked] {
        let point = game.position(body) + Vec3::Y * 0.5;
        game.edit::<AppliedForces>(body).apply_linear_impulse_at_point(Vec3::new(1.0, 0.0, 1.0), point);
    }
    game.run(60);
    assert_near(game.velocity(pulled), Vec3::X * 2.0, 1e-3);
    assert_near(game.velocity(struck), [1.0, 0.0, 1.0], 1e-4);
    assert_near(game.get::<AngularVelocity>(struck).0, [3.0, 0.0, -3.0], 0.01);
    assert_eq!((game.velocity(locked), game.get::<AngularVelocity>(locked).0), (Vec3::X, Vec3::ZERO));
    assert_close(game.velocity(damped).x, (-1.0_f32).exp(), 0.005);

    game.entity(pulled).remove::<ConstantForce>();
    game.edit::<AppliedForces>(pulled).apply_force(Vec3::Z * 120.0);
    game.run(30);
    assert_near(game.velocity(pulled), [2.0, 0.0, 1.0], 1e-3);
}

#[test]
fn a_platform_that_is_moved_by_its_transform_carries_its_load() {
    let mut game = Game::new();
    let platform = game.spawn((RigidBody::KinematicPositionBased, Collider::cuboid(4.0, 1.0, 4.0), at(0.0, -0.5, 0.0)));
    let load = game.spawn(cube(0.0, 0.5, 0.0));
    for tick in 1..=180_u8 {
        game.edit::<Transform>(platform).translation.x = f32::from(tick) / 60.0;
        game.run(1);
    }
    assert_eq!(game.position(platform).x, 3.0);
    assert_near(game.position(load), [2.92, 0.5, 0.0], 0.05);
    game.run(60);
    assert_near(game.get::<BodyState>(platform).position(), [3.0, -0.5, 0.0], 1e-4);
}

#[test]
fn a_body_under_a_parent_falls_in_the_world_and_is_drawn_there() {
    let mut game = Game::new();
    let frame = at(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_z(1.0)).with_scale(Vec3::splat(2.0));
    let root = game.spawn(frame);
    let body = game.spawn((cube(4.0, 0.0, 0.0), ChildOf(root)));
    game.run(60);
    let fallen = frame.transform_point(Vec3::X * 4.0) - Vec3::Y * 4.905;
    assert_near(game.get::<GlobalTransform>(body).translation(), fallen, 0.03);
    assert_close(game.mass(body), 8.0, 1e-3);

    game.edit::<Transform>(root).translation.z += 10.0;
    game.run(1);
    assert_close(game.get::<BodyState>(body).position().z, 13.0, 1e-3);
}

#[test]
fn under_a_moving_body_a_dynamic_one_stays_and_a_position_based_one_follows() {
    let mut game = Game::weightless();
    let carrier = game.spawn((RigidBody::Kinematic, LinearVelocity(Vec3::X), AngularVelocity(Vec3::Y)));
    let free = game.spawn((cube(0.0, 5.0, 2.0), ChildOf(carrier)));
    let held = game.spawn((RigidBody::KinematicPositionBased, at(0.0, -5.0, 0.0), ChildOf(carrier)));
    game.run(120);
    assert!(game.get::<BodyState>(free).is_sleeping());
    assert_near(game.get::<GlobalTransform>(free).translation(), [0.0, 5.0, 2.0], 1e-3);
    assert_near(game.get::<BodyState>(held).position(), [2.0, -5.0, 0.0], 0.02);
}

#[test]
fn it_grows_from_no_room_and_gives_the_result_of_ample_room_and_of_more_threads() {
    let play = |physics: PhysicsPlugins| {
        let mut game = Game::with(physics);
        game.spawn(ground());
        for row in 0..12_u8 {
            let z = f32::from(row) * 3.0;
            let line = [0.0, 1.1, 2.2, 3.3]
                .map(|x| game.spawn((cube(x, 1.0, z), children![(octahedron(0.6), at(0.0, 0.6, 0.0))])));
            line.windows(2).for_each(|it| _ = game.spawn(Joint::distance(it[0], it[1])));
            game.spawn((Character::default(), at(-3.0, 0.0, z)));
            game.spawn((car(), at(10.0, 0.7, z)));
            game.run(3);
        }
        game.physics().core().hash()
    };
    use frontend_bevy::sim_core::Capacities;
    let ample = Capacities::for_bodies(999).with_colliders(99).with_joints(99).with_characters(99).with_vehicles(99);
    let ample =
        PhysicsPlugins::default().with_capacities(ample.with_wheels(99).with_shapes(9).with_shape_bytes(1 << 20));
    assert_eq!(play(PhysicsPlugins::default().with_capacities(Capacities::new())), play(ample.with_threads(2)));
}

#[test]
fn a_clone_of_an_entity_is_a_body_of_its_own() {
    let mut game = Game::weightless();
    let first = game.spawn((cube(0.0, 0.0, 0.0), LinearVelocity(Vec3::X)));
    game.run(60);
    let second = game.entity(first).clone_and_spawn();
    game.edit::<Transform>(second).translation.y = 5.0;
    game.run(60);
    assert_near(game.position(first), [2.0, 0.0, 0.0], 1e-3);
    assert_near(game.position(second), [2.0, 5.0, 0.0], 1e-3);
}

#[test]
fn a_disabled_parent_takes_its_colliders_out_and_leaves_its_bodies_where_they_are() {
    let mut game = Game::weightless();
    let room = game.spawn(at(10.0, 0.0, 0.0));
    let (wall, body) =
        (game.spawn((Collider::default(), ChildOf(room))), game.spawn((cube(5.0, 0.0, 0.0), ChildOf(room))));
    game.run(1);
    game.entity(room).insert(Disabled);
    game.edit::<LinearVelocity>(body).y = 1.0;
    game.run(60);
    assert_eq!([game.top(10.0, 0.0), game.top(15.0, 0.0)], [None, Some((body, 1.5))]);
    game.entity(room).remove::<Disabled>();
    game.run(1);
    assert_eq!(game.top(10.0, 0.0), Some((wall, 0.5)));
}

#[test]
fn no_write_is_lost_wherever_its_system_is_in_the_physics_schedule() {
    let mut game = Game::weightless();
    let body = game.spawn(cube(0.0, 0.0, 0.0));
    for set in [PhysicsSystems::Prepare, PhysicsSystems::StepSimulation, PhysicsSystems::Writeback] {
        game.add_systems(FixedPostUpdate, (|mut velocity: Single<&mut LinearVelocity>| velocity.x += 1.0).in_set(set));
    }
    game.run(10);
    assert_eq!(game.velocity(body).x, 30.0);
}

#[test]
fn a_force_does_not_pile_up_while_the_physics_is_paused() {
    #[derive(Resource)]
    struct Running;
    let mut game = Game::weightless();
    let body = game.spawn(cube(0.0, 0.0, 0.0));
    game.add_systems(FixedUpdate, |mut forces: Single<Forces>| forces.apply_force(Vec3::X));
    game.configure_sets(FixedPostUpdate, PhysicsSystems::StepSimulation.run_if(resource_exists::<Running>));
    game.run(100);
    game.insert_resource(Running);
    game.run(6);
    assert_close(game.velocity(body).x, 0.1, 1e-4);
}
