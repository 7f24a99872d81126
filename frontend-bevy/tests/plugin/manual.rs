//! The manual's snippets, with what they need around them to run.

use bevy::prelude::*;
use frontend_bevy::prelude::*;

use crate::game::*;

fn set_up(mut commands: Commands) {
    commands.spawn((RigidBody::Static, Collider::cuboid(20.0, 1.0, 20.0)));
    commands.spawn((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(0.0, 4.0, 0.0)));
}

#[test]
fn the_first_program_drops_a_ball() {
    let mut app = App::new();
    app.add_plugins(MinimalPlugins).insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(1));
    app.add_plugins(PhysicsPlugins::default()).add_systems(Startup, set_up);
    (0..120).for_each(|_| app.update());
    assert_eq!(Game(app).top(0.0, 0.0).unwrap().1, 1.5);
}

#[test]
fn the_hammer_is_one_body_that_hangs_from_its_hook() {
    let mut game = Game::new();
    let hammer = game.ask(|mut commands: Commands| {
        let head = (Collider::cuboid(0.4, 0.2, 0.2), ColliderDensity(7800.0), Transform::from_xyz(0.0, -0.5, 0.0));
        let hammer = commands.spawn((RigidBody::Dynamic, Collider::cylinder(0.03, 1.0), children![head])).id();

        let hook = commands.spawn((RigidBody::Static, Transform::from_xyz(0.0, 0.5, 0.0))).id();
        commands.spawn(Joint::revolute(hook, hammer).with_anchor(Vec3::Y * 0.5).with_limits(-1.0, 1.0));
        hammer
    });
    game.run(60);
    assert_close(game.mass(hammer), 124.8, 0.1);
    assert_near(game.position(hammer), Vec3::ZERO, 0.01);
}

#[test]
fn the_pit_despawns_what_falls_in() {
    let mut game = Game::new();
    let body = game.spawn(cube(0.0, 0.0, 0.0));
    game.ask(|mut commands: Commands| {
        commands
            .spawn((Collider::cuboid(100.0, 1.0, 100.0), Sensor, Transform::from_xyz(0.0, -10.0, 0.0)))
            .observe(|start: On<CollisionStart>, mut commands: Commands| commands.entity(start.body2).try_despawn());
    });
    game.run(120);
    assert!(game.world().get_entity(body).is_err());
}

fn hover(space: SpatialQuery, mut bodies: Query<(Entity, &Transform, Forces)>) {
    for (entity, transform, mut forces) in &mut bodies {
        let others = SpatialQueryFilter::from_excluded_entities([entity]);
        if let Some(hit) = space.cast_ray(transform.translation, Dir3::NEG_Y, 2.0, &others) {
            forces.apply_force(Vec3::Y * 20.0 * (2.0 - hit.distance));
        }
    }
}

#[test]
fn the_hovering_body_settles_where_its_spring_bears_its_weight() {
    let (mut game, _) = Game::with_ground();
    game.add_systems(FixedUpdate, hover);
    let body = game.spawn((cube(0.0, 2.0, 0.0), LinearDamping(5.0)));
    game.run(240);
    assert_close(game.position(body).y, 2.0 - 9.81 / 20.0, 0.03);
}

#[cfg(feature = "ggrs")]
#[test]
fn the_rollback_game_fires_in_each_frame() {
    use bevy_ggrs::prelude::*;

    fn fire(mut commands: Commands) {
        commands.spawn((Rollback, RigidBody::Dynamic, Collider::sphere(0.1), LinearVelocity(Vec3::X * 30.0)));
    }

    let mut app = App::new();
    app.add_plugins(MinimalPlugins);
    app.add_plugins((GgrsPlugin::<GgrsConfig<u8>>::default(), PhysicsPlugins::new(GgrsSchedule)))
        .add_systems(GgrsSchedule, fire.before(PhysicsSystems::Prepare));
    (0..3).for_each(|_| app.world_mut().run_schedule(GgrsSchedule));
    assert_eq!(Game(app).body_count(), 3);
}
