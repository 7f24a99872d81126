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

fn core() -> Box<dyn Contender> {
    let mut world = OwnedWorld::new(&Capacities::for_bodies(4000), &Settings::default().with_sleep(false)).unwrap();
    let at = |body: BodyDef, position: Vec3| body.at(position.to_array().into());
    world.physics.create(&at(BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)), Vec3::NEG_Y)).unwrap();
    for cube in cubes() {
        world.physics.create(&at(BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)), cube.translation)).unwrap();
    }
    Box::new(world)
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
    let names = ["the core's tick", "the plug-in", "the plug-in, not eased", "Avian", "bevy_rapier"];
    let (mut times, mut heights) = (names.map(|_| Vec::new()), [0.0; 5]);
    for _ in 0..ROUNDS {
        let mut contenders = [core(), plug_in(true), plug_in(false), avian(), rapier()];
        for _ in 0..TICKS / TICKS_IN_A_TURN {
            for (contender, times) in contenders.iter_mut().zip(&mut times) {
                times.extend((0..TICKS_IN_A_TURN).map(|_| {
                    let start = Instant::now();
                    contender.tick();
                    start.elapsed().as_secs_f64() * 1e3
                }));
            }
        }
        heights = contenders.map(|mut it| it.mean_height());
    }
    println!(
        "| | Median ms | Mean ms | Median over the core's | Over the plug-in's | Mean height |\n|---|---|---|---|---|---|"
    );
    let medians = times.each_ref().map(|it| median(it));
    for (((name, times), median), height) in names.iter().zip(&times).zip(medians).zip(heights) {
        let (mean, of_core, of_ours) =
            (times.iter().sum::<f64>() / times.len() as f64, median / medians[0], median / medians[1]);
        println!("| {name} | {median:.3} | {mean:.3} | {of_core:.3} | {of_ours:.2} | {height:.3} |");
    }
}
