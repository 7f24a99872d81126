use bevy::prelude::*;
use frontend_bevy::prelude::*;

use crate::game::*;

#[test]
fn a_bad_value_on_a_living_body_is_named_and_changes_nothing() {
    type Spoil = fn(&mut EntityWorldMut<'_>);
    let cases: [(&str, Spoil); 12] = [
        ("Transform", |it| it.get_mut::<Transform>().unwrap().translation.x = f32::NAN),
        ("Transform", |it| it.get_mut::<Transform>().unwrap().rotation = Quat::from_xyzw(0.0, 0.0, 0.0, 0.0)),
        ("velocity", |it| _ = it.insert(LinearVelocity(Vec3::INFINITY))),
        ("velocity", |it| _ = it.insert(AngularVelocity(Vec3::NAN))),
        ("force", |it| it.get_mut::<AppliedForces>().unwrap().apply_force(Vec3::NAN)),
        ("body", |it| _ = it.insert(Mass(-1.0))),
        ("body", |it| _ = it.insert(LinearDamping(f32::NAN))),
        ("Collider", |it| _ = it.insert(Collider::sphere(-1.0))),
        ("Collider", |it| _ = it.insert(Collider::convex_hull([Vec3::X, Vec3::Y]))),
        ("Collider", |it| _ = it.insert(Collider::trimesh(Vec3::AXES, vec![[0, 1, 2]]))),
        ("Collider", |it| _ = it.insert(Restitution(2.0))),
        ("Vehicle", |it| _ = it.insert(Vehicle::new([]))),
    ];
    let play = |spoil: Spoil| {
        let (mut game, _) = Game::with_ground();
        let body = game.spawn((cube(0.0, 1.0, 0.0), LinearVelocity(Vec3::X)));
        game.run(5);
        spoil(&mut game.entity(body));
        let refusals = Vec::from_iter(game.refusals(30).into_iter().map(|(entity, what)| (entity == body, what)));
        (refusals, game.get::<Transform>(body), game.velocity(body))
    };
    let (_, transform, velocity) = play(|_| ());
    for (what, spoil) in cases {
        assert_eq!(play(spoil), (vec![(true, what)], transform, velocity));
    }
}

#[test]
fn what_is_refused_at_first_joins_when_it_is_put_right() {
    let (mut game, _) = Game::with_ground();
    let lost = game.spawn(cube(f32::NAN, 2.0, 0.0));
    let flat = game.spawn((RigidBody::Kinematic, Collider::default(), at(5.0, 2.0, 0.0).with_scale(Vec3::ZERO)));
    let thin = game.spawn((Character { radius: 0.0, ..default() }, at(9.0, 0.0, 0.0)));
    let ragged = game.spawn(Collider::heightfield(vec![vec![0.0, 1.0], vec![0.0]], Vec3::ONE));
    assert_eq!(game.refusals(5), [(lost, "Transform"), (thin, "Character"), (flat, "Collider"), (ragged, "Collider")]);

    game.edit::<Transform>(lost).translation.x = 0.0;
    game.edit::<Transform>(flat).scale = Vec3::ONE;
    game.edit::<Character>(thin).radius = 0.3;
    game.run(90);
    assert_eq!([0.0, 5.0, 9.0].map(|x| game.top(x, 0.0)), [Some((lost, 1.0)), Some((flat, 2.5)), Some((thin, 1.8))]);
}

#[test]
fn bad_joints_gravity_rates_and_colliders_on_characters_are_refused() {
    let mut game = Game::new();
    let (body, player) = (game.spawn(cube(0.0, 0.0, 0.0)), game.spawn((Character::default(), at(9.0, 0.0, 0.0))));
    let hat = game.spawn((Collider::sphere(0.2), ChildOf(player)));
    let looped = game.spawn(Joint::fixed(body, body));
    let pointless = game.spawn(Joint::revolute(body, player).with_axis(Vec3::ZERO));
    assert_eq!(game.refusals(1), [(hat, "Collider"), (looped, "Joint"), (pointless, "Joint")]);

    game.insert_resource(Gravity(Vec3::NAN)).insert_resource(Time::<Fixed>::from_hz(20_000.0));
    assert_eq!(game.refusals(1), ["tick rate", "Gravity"].map(|what| (Entity::PLACEHOLDER, what)));
    assert_close(game.velocity(body).y, -9.81 / 30.0, 1e-4);
}
