use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;
use frontend_bevy::prelude::*;

use crate::game::*;

#[test]
fn each_shape_weighs_its_volume_at_any_scale() {
    let twins = Collider::compound([
        (Vec3::X * 2.0, Quat::from_rotation_z(FRAC_PI_2), Collider::cuboid(1.0, 2.0, 3.0)),
        (Vec3::NEG_X, Quat::IDENTITY, octahedron(1.0)),
    ]);
    let shapes = [
        (Collider::cuboid(1.0, 2.0, 3.0), 6.0),
        (Collider::sphere(1.0), 4.0 / 3.0 * PI),
        (Collider::capsule(1.0, 2.0), 4.0 / 3.0 * PI + 2.0 * PI),
        (Collider::cylinder(1.0, 3.0), 3.0 * PI),
        (Collider::cone(1.0, 3.0), PI),
        (octahedron(1.0), 4.0 / 3.0),
        (twins, 6.0 + 4.0 / 3.0),
    ];
    for (shape, volume) in shapes {
        let mut game = Game::new();
        let body = game.spawn((RigidBody::Dynamic, shape));
        for scale in [Vec3::ONE, Vec3::splat(2.0), Vec3::new(1.0, 2.0, 3.0), Vec3::new(0.5, -1.0, 0.5)] {
            game.edit::<Transform>(body).scale = scale;
            game.run(1);
            assert_close(game.mass(body) / (volume * scale.element_product().abs()), 1.0, 0.03);
        }
    }
}

#[test]
fn a_collider_is_where_bevy_draws_it_under_turned_stretched_and_mirrored_parents() {
    for scale in [Vec3::ONE, Vec3::new(1.0, 2.0, 3.0), Vec3::new(-1.0, 2.0, 1.0), Vec3::splat(-2.0)] {
        let mut game = Game::weightless();
        let root = game.spawn(at(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_y(0.7)));
        let body = game.spawn((RigidBody::Kinematic, at(0.0, 1.0, 0.0).with_scale(scale), ChildOf(root)));
        let arm = game.spawn((at(2.0, 0.0, 1.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2)), ChildOf(body)));
        let turned = at(1.0, 1.0, 0.0).with_rotation(Quat::from_rotation_x(FRAC_PI_2));
        let hand = game.spawn((Collider::cone(1.0, 4.0), turned, ChildOf(arm)));
        for _ in 0..2 {
            game.run(1);
            let drawn = game.get::<GlobalTransform>(hand);
            for point in [Vec3::Y * 2.0, Vec3::new(1.0, -2.0, 0.0), Vec3::new(0.0, -2.0, -1.0)]
                .map(|it| drawn.transform_point(it))
            {
                let hit = game.ask(move |space: SpatialQuery| space.project_point(point, 9.0, &default())).unwrap();
                assert_eq!((hit.entity, hit.body), (hand, body));
                assert_close(hit.distance, 0.0, 0.01);
            }
            game.edit::<Transform>(arm).translation.y += 3.0;
        }
    }
}

#[test]
fn a_child_collider_is_added_changed_reparented_orphaned_and_despawned() {
    let mut game = Game::weightless();
    let (a, b) = (game.spawn(cube(0.0, 0.0, 0.0)), game.spawn((cube(10.0, 0.0, 0.0), ColliderDensity(3.0))));
    game.run(1);
    let arm = game.spawn((at(0.0, 2.0, 0.0), ChildOf(a)));
    let hand = game.spawn((Collider::cuboid(2.0, 1.0, 1.0), ChildOf(arm)));
    game.run(1);
    assert_eq!((game.mass(a), game.top(0.0, 0.0)), (3.0, Some((hand, 2.5))));

    game.entity(arm).insert(ChildOf(b));
    game.run(1);
    assert_eq!((game.mass(a), game.mass(b), game.top(10.0, 0.0)), (1.0, 9.0, Some((hand, 2.5))));

    game.entity(hand).insert(ColliderDisabled);
    game.run(1);
    assert_eq!((game.mass(b), game.top(10.0, 0.0)), (3.0, Some((b, 0.5))));
    game.entity(hand).remove::<ColliderDisabled>().insert(RigidBody::Dynamic);
    game.run(1);
    assert_eq!((game.mass(b), game.mass(hand)), (3.0, 2.0));

    game.entity(hand).remove::<RigidBody>();
    game.entity(arm).remove::<ChildOf>();
    game.run(1);
    assert_eq!((game.physics().body_of(hand), game.top(0.0, 0.0)), (Some(hand), Some((hand, 2.5))));
    game.entity(arm).despawn();
    game.run(1);
    assert_eq!((game.body_count(), game.top(0.0, 0.0)), (2, Some((a, 0.5))));
}

#[test]
fn a_new_bodys_velocity_is_that_of_the_centre_of_all_its_colliders() {
    let mut game = Game::weightless();
    let body = game.spawn((
        RigidBody::Dynamic,
        AngularVelocity(Vec3::Y),
        children![(Collider::sphere(1.0), at(5.0, 0.0, 0.0))],
    ));
    game.run(30);
    assert_near(game.physics().body(body).unwrap().centre_of_mass.to_array(), Vec3::X * 5.0, 1e-3);
}

#[test]
fn surfaces_and_layers_take_effect_when_they_change() {
    let (mut game, _) = Game::with_ground();
    let slider = game.spawn((cube(0.0, 0.5, 0.0), Friction::ZERO, LinearVelocity(Vec3::X * 3.0)));
    let ball =
        game.spawn((RigidBody::Dynamic, Restitution(1.0), at(0.0, 5.405, 9.0), children![Collider::sphere(0.5)]));
    game.run(120);
    assert_close(game.velocity(slider).x, 3.0, 0.01);
    assert_close(game.position(ball).y, 5.405, 0.1);
    game.entity(slider).remove::<Friction>();
    game.run(60);
    assert_close(game.position(slider).x, 6.0 + 9.0 / (2.0 * 0.6 * 9.81), 0.05);
    game.entity(slider).insert(CollisionLayers::new(1, 2));
    game.run(60);
    assert!(game.position(slider).y < -4.0);
}

#[test]
fn a_height_field_has_its_first_index_along_x() {
    let mut game = Game::new();
    let heights = vec![vec![0.0, 1.0, 2.0], vec![4.0, 5.0, 6.0]];
    let field = game.spawn(Collider::heightfield(heights, Vec3::new(10.0, 0.5, 4.0)));
    game.run(1);
    assert_eq!([game.top(2.5, 0.0), game.top(0.0, 1.0)], [Some((field, 2.0)), Some((field, 1.75))]);
    game.edit::<Transform>(field).scale = Vec3::new(-2.0, 2.0, 1.0);
    game.run(1);
    assert_eq!([game.top(-5.0, 0.0), game.top(0.0, 1.0)], [Some((field, 4.0)), Some((field, 3.5))]);
}

#[test]
fn a_static_mesh_becomes_a_dynamic_hull_and_back_in_one_tick_each() {
    let mut game = Game::new();
    let mesh = Collider::trimesh([Vec3::ZERO, Vec3::X, Vec3::Z], vec![[0, 1, 2]]);
    let body = game.spawn((RigidBody::Static, mesh.clone()));
    game.run(1);
    game.entity(body).insert((RigidBody::Dynamic, octahedron(3.0)));
    game.run(1);
    assert_close(game.mass(body), 36.0, 0.01);
    game.entity(body).insert((RigidBody::Static, mesh));
    game.run(1);
    assert_eq!(game.top(0.2, 0.2), Some((body, 0.0)));
}

#[test]
fn equal_shapes_are_stored_once_and_unused_ones_are_freed() {
    let mut game = Game::weightless();
    let bodies = Vec::from_iter((0..50_u8).map(|x| game.spawn((octahedron(1.0), at(f32::from(x) * 9.0, 0.0, 0.0)))));
    game.run(1);
    assert_eq!(game.physics().core().high_water_marks().shapes, 1);
    for step in 0..100_u8 {
        let part = (Vec3::ZERO, Quat::IDENTITY, octahedron(2.0 + f32::from(step) / 100.0));
        game.entity(bodies[0]).insert(Collider::compound([part]));
        game.run(1);
    }
    assert!(game.physics().core().high_water_marks().shapes < 10);
    assert_eq!(game.top(0.0, 0.0), Some((bodies[0], 2.99)));
}

#[test]
fn a_bodys_sensor_reaches_its_children_and_a_childs_mass_is_refused() {
    let (mut game, _) = Game::with_ground();
    let gate = game.spawn((RigidBody::Static, Sensor, at(0.0, 3.0, 0.0), children![Collider::cuboid(4.0, 1.0, 4.0)]));
    let falling = game.spawn(cube(0.0, 6.0, 0.0));
    game.run(120);
    assert_close(game.position(falling).y, 0.5, 0.01);
    let child = game.spawn((Collider::sphere(0.1), Mass(50.0), ChildOf(gate)));
    assert_eq!(game.refusals(1), [(child, "Mass")]);
}
