//! Times `pile` on the core alone, and as whole frames of a Bevy app on the plug-in, Avian and bevy_rapier.
//!
//! All are on one thread. They take turns of a few ticks, so that a noisy machine slows them alike.

use std::time::Instant;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use frontend_bevy::sim_core::physics::{BodyDef, Shape};
use frontend_bevy::sim_core::{Capacities, OwnedWorld, Settings, threads::Serial};

const ROUNDS: usize = 5;
const TICKS: usize = 300;
const TICKS_IN_A_TURN: usize = 10;
const FRICTION: f32 = 0.6;

/// Those of `scenes/pile.toml`.
fn cubes() -> impl Iterator<Item = Transform> {
    (0..2000_u16).map(|index| {
        let [x, z, layer] = [index % 20, index / 20 % 20, index / 400].map(f32::from);
        let corner = if layer % 2.0 == 0.0 { -11.875 } else { -11.575 };
        Transform::from_xyz(corner + 1.25 * x, 1.0 + 1.25 * layer, corner + 1.25 * z)
    })
}

trait Contender {
    fn tick(&mut self);

    /// Shows that it did the work: five layers at rest give 2.5 m.
    fn mean_height(&mut self) -> f32;
}

impl Contender for OwnedWorld {
    fn tick(&mut self) {
        (**self).tick(&Serial);
    }

    fn mean_height(&mut self) -> f32 {
        let streams = self.physics.streams();
        streams.position[1][..streams.awake].iter().sum::<f32>() / streams.awake as f32
    }
}

type Maker = fn() -> Box<dyn Contender>;

#[derive(Component)]
struct Cube;

impl Contender for App {
    fn tick(&mut self) {
        self.update();
    }

    fn mean_height(&mut self) -> f32 {
        let mut cubes = self.world_mut().query_filtered::<&Transform, With<Cube>>();
        cubes.iter(self.world()).map(|it| it.translation.y).sum::<f32>() / cubes.iter(self.world()).len() as f32
    }
}

fn pile() -> OwnedWorld {
    let mut world = OwnedWorld::new(&Capacities::for_bodies(4000), &Settings::default().with_sleep(false)).unwrap();
    let at = |body: BodyDef, position: Vec3| body.at(position.to_array().into());
    world.physics.create(&at(BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)), Vec3::NEG_Y)).unwrap();
    for cube in cubes() {
        world.physics.create(&at(BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)), cube.translation)).unwrap();
    }
    world
}

fn core() -> Box<dyn Contender> {
    Box::new(pile())
}

fn app(set_up: impl FnOnce(&mut App), ground: impl Bundle, cube: impl Bundle + Clone) -> Box<dyn Contender> {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    set_up(&mut app);
    app.finish();
    app.cleanup();
    app.world_mut().spawn((ground, Transform::from_translation(Vec3::NEG_Y)));
    cubes().for_each(|transform| _ = app.world_mut().spawn((Cube, cube.clone(), transform)));
    // The first frame has no tick.
    app.update();
    Box::new(app)
}

fn plug_in(interpolation: bool) -> Box<dyn Contender> {
    use frontend_bevy::prelude::*;
    let physics = PhysicsPlugins::default().with_settings(Settings::default().with_sleep(false));
    app(
        |app| _ = app.add_plugins(physics.with_interpolation(interpolation)),
        (RigidBody::Static, Collider::cuboid(200.0, 2.0, 200.0)),
        (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0)),
    )
}

/// What Bevy itself adds: its schedules, and the propagation of transforms that are marked as changed.
fn bare_bevy() -> Box<dyn Contender> {
    let mut world = pile();
    let tick = move |mut cubes: Query<&mut Transform, With<Cube>>| {
        world.tick();
        cubes.iter_mut().zip(world.physics.streams().position[1]).for_each(|(mut cube, &y)| cube.translation.y = y);
    };
    app(|app| _ = app.add_systems(FixedPostUpdate, tick), (), ())
}

/// With four sub-steps, as the others have, and not its slower default of six.
fn avian() -> Box<dyn Contender> {
    use avian3d::prelude::*;
    app(
        |app| _ = app.add_plugins(PhysicsPlugins::default()).insert_resource(SubstepCount(4)),
        (RigidBody::Static, Collider::cuboid(200.0, 2.0, 200.0), Friction::new(FRICTION)),
        (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), Friction::new(FRICTION), SleepingDisabled),
    )
}

fn rapier() -> Box<dyn Contender> {
    use bevy_rapier3d::prelude::*;
    let (physics, step) =
        (RapierPhysicsPlugin::<NoUserData>::default(), TimestepMode::Fixed { dt: 1.0 / 60.0, substeps: 1 });
    app(
        |app| _ = app.insert_resource(step).add_plugins(physics.in_fixed_schedule()),
        (RigidBody::Fixed, Collider::cuboid(100.0, 1.0, 100.0), Friction::new(FRICTION)),
        (RigidBody::Dynamic, Collider::cuboid(0.5, 0.5, 0.5), Friction::new(FRICTION), Sleeping::disabled()),
    )
}

fn median(values: &[f64]) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let all: [(&str, Maker); 6] = [
        ("The core's tick", core),
        ("The plug-in", || plug_in(true)),
        ("The plug-in, not eased", || plug_in(false)),
        ("The core's tick in a Bevy system", bare_bevy),
        ("Avian", avian),
        ("bevy_rapier", rapier),
    ];
    let chosen = &all[..if std::env::args().any(|it| it == "--no-peers") { 4 } else { all.len() }];
    let (mut times, mut heights) = (vec![Vec::new(); chosen.len()], Vec::new());
    for _ in 0..ROUNDS {
        let mut contenders = Vec::from_iter(chosen.iter().map(|(_, make)| make()));
        for _ in 0..TICKS / TICKS_IN_A_TURN {
            for (contender, times) in contenders.iter_mut().zip(&mut times) {
                times.extend((0..TICKS_IN_A_TURN).map(|_| {
                    let start = Instant::now();
                    contender.tick();
                    start.elapsed().as_secs_f64() * 1e3
                }));
            }
        }
        heights = contenders.iter_mut().map(|it| it.mean_height()).collect();
    }
    println!(
        "| | Median ms | Over the core's | Over the plug-in's | First tick, ms | Mean height |\n|---|---|---|---|---|---|"
    );
    let (of_core, of_ours) = (median(&times[0]), median(&times[1]));
    for (((name, _), times), height) in chosen.iter().zip(&times).zip(heights) {
        let (typical, first) = (median(times), median(&Vec::from_iter(times.iter().copied().step_by(TICKS))));
        println!(
            "| {name} | {typical:.3} | {:.3} | {:.2} | {first:.1} | {height:.3} |",
            typical / of_core,
            typical / of_ours
        );
    }
}
