use alloc_guard::{Guard, GuardedAllocator, Policy};
use bevy::prelude::*;
use frontend_bevy::prelude::*;

use crate::game::*;

#[global_allocator]
static ALLOCATOR: GuardedAllocator = GuardedAllocator;

pub fn allocations(work: impl FnOnce()) -> u64 {
    let guard = Guard::new(Policy::Count);
    guard.watch(work);
    guard.allocations()
}

#[derive(Component)]
struct Lift;

/// Some of everything, which never comes to rest.
pub fn fill(game: &mut Game) {
    game.spawn(ground());
    game.spawn((Collider::cuboid(9.0, 1.0, 9.0), Sensor, at(0.0, 1.5, 0.0)));
    for x in [-1.0, 1.0] {
        game.spawn((
            RigidBody::Dynamic,
            Collider::sphere(0.3),
            Restitution(1.0),
            CollisionEventsEnabled,
            at(x, 3.0, 0.0),
        ));
    }
    let post = game.spawn((RigidBody::Kinematic, AngularVelocity(Vec3::Y), at(20.0, 5.0, 0.0)));
    let vane =
        game.spawn((cube(2.0, 0.0, 0.0), ConstantTorque(Vec3::X * 0.01), ChildOf(post), children![octahedron(0.8)]));
    game.spawn(Joint::revolute(post, vane).with_local_anchor1(Vec3::X * 2.0));
    game.spawn((Character::default(), CharacterInput { walk: Vec3::Z, ..default() }, at(-20.0, 0.0, 0.0)));
    game.spawn((
        car(),
        VehicleControls { throttle: 0.2, steer: 0.4, ..default() },
        at(0.0, 0.7, 50.0),
        children![WheelVisual(0)],
    ));
    game.spawn((Lift, RigidBody::KinematicPositionBased, at(40.0, 0.0, 0.0), children![Collider::default()]));
}

fn play(
    mut lift: Single<&mut Transform, With<Lift>>,
    mut joint: Single<&mut Joint>,
    mut bodies: Query<Forces>,
    space: SpatialQuery,
) {
    lift.translation.y += 0.01;
    joint.motor = Some(Motor::new(lift.translation.y, 100.0));
    bodies.iter_mut().for_each(|mut body| body.apply_torque(Vec3::Y * 1e-4));
    space.cast_ray(Vec3::Y * 9.0, Dir3::NEG_Y, 99.0, &SpatialQueryFilter::from_excluded_entities([joint.body1]));
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let mut game = Game(App::new());
    game.add_plugins((MinimalPlugins, PhysicsPlugins::default())).add_systems(FixedUpdate, play);
    game.insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(1));
    fill(&mut game);
    let mut frames = || allocations(|| (0..600).for_each(|_| game.update()));
    assert!(frames() > 0, "the first frames make room, and the guard sees it");
    assert_eq!(frames(), 0);
}
