use bevy::prelude::*;
use frontend_bevy::prelude::*;

use crate::game::*;

fn sorted(mut pair: [Entity; 2]) -> [Entity; 2] {
    pair.sort();
    pair
}

/// The pairs of colliders that started, and those that ended.
fn news(game: &mut Game) -> [Vec<[Entity; 2]>; 2] {
    let started = game.heard::<CollisionStart>().iter().map(|it| sorted([it.collider1, it.collider2])).collect();
    [started, game.heard::<CollisionEnd>().iter().map(|it| sorted([it.collider1, it.collider2])).collect()]
}

#[test]
fn a_landing_starts_once_and_ends_when_the_body_is_despawned_even_if_its_slot_is_used_again() {
    let (mut game, ground) = Game::with_ground();
    game.listen::<Impact>();
    let body = game.spawn((RigidBody::Dynamic, at(0.0, 5.405, 0.0)));
    let foot = game.spawn((Collider::cuboid(1.0, 1.0, 1.0), CollisionEventsEnabled, ChildOf(body)));
    game.spawn(cube(9.0, 1.0, 0.0));
    game.run(120);
    assert_eq!(news(&mut game), [vec![sorted([ground, foot])], vec![]]);
    assert!(game.ask(move |touching: Collisions| touching.contains(ground, body) && touching.contains(foot, ground)));
    let impacts = game.heard::<Impact>();
    assert_eq!((impacts.len(), sorted([impacts[0].body1, impacts[0].body2])), (1, sorted([ground, body])));
    assert_close(impacts[0].speed, 9.81, 0.2);

    game.entity(body).despawn();
    game.spawn(cube(0.0, 50.0, 0.0));
    game.run(1);
    assert_eq!(news(&mut game), [vec![], vec![sorted([ground, foot])]]);
    assert_eq!(game.ask(|touching: Collisions| touching.iter().count()), 0);
}

#[test]
fn a_sensor_tells_its_observer_of_a_body_and_of_a_character() {
    #[derive(Resource, Default)]
    struct Visitors(Vec<Entity>);

    let (mut game, _) = Game::with_ground();
    game.init_resource::<Visitors>();
    let zone = game.spawn((Collider::cuboid(2.0, 1.0, 2.0), Sensor, at(0.0, 1.7, 0.0)));
    game.entity(zone)
        .observe(|start: On<CollisionStart>, mut visitors: ResMut<Visitors>| visitors.0.push(start.collider2));
    let body = game.spawn(cube(0.0, 4.0, 0.0));
    let walker =
        game.spawn((Character::default(), CharacterInput { walk: Vec3::X * 2.0, ..default() }, at(-4.0, 0.0, 0.9)));
    game.run(120);
    assert_eq!(game.world().resource::<Visitors>().0, [body, walker]);
    assert_eq!(game.ask(move |it: Collisions| Vec::from_iter(it.entities_colliding_with(zone))), [walker]);
    game.entity(walker).despawn();
    game.run(1);
    let visits = vec![sorted([zone, body]), sorted([zone, walker])];
    assert_eq!(news(&mut game), [visits.clone(), visits]);
}

#[test]
fn turning_a_resting_body_in_every_tick_does_not_end_its_contact() {
    let (mut game, _) = Game::with_ground();
    let body = game.spawn((cube(0.0, 0.5, 0.0), CollisionEventsEnabled));
    for _ in 0..30 {
        game.edit::<Transform>(body).rotate_y(0.02);
        game.run(1);
    }
    assert_eq!(news(&mut game).map(|it| it.len()), [1, 0]);
}

#[test]
fn another_tick_rate_ends_each_contact_before_it_starts_again() {
    let (mut game, _) = Game::with_ground();
    game.spawn((cube(0.0, 0.5, 0.0), CollisionEventsEnabled));
    game.run(5);
    game.insert_resource(Time::<Fixed>::from_hz(100.0));
    game.run(5);
    assert_eq!(news(&mut game).map(|it| it.len()), [2, 1]);
}
