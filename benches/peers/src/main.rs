//! Runs the rigid bodies of a scene on a peer engine, and prints a part of `sim run`'s JSON report.
//!
//! Usage: `peers rapier3d|box3d|rays|clone SCENE THREADS`. `bench versus` builds and calls it. The report is null for a
//! scene that has something which is not passed on to that engine.

mod box3d;
mod rapier;
#[path = "../../src/rays.rs"]
mod rays;

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};

use sim_assets::scene::{Between, Content, Name, Scene, SharedShape, Walk};
use sim_core::Settings;
use sim_core::physics::{BodyDef, BodyKind, JointDef};

const USAGE: &str = "usage: peers rapier3d|box3d|rays|clone SCENE THREADS";

/// A peer's world. Each keeps its own defaults, with four sub-steps like ours.
trait Engine {
    type Body: Copy;
    fn new(settings: &Settings, threads: u32) -> Self;
    /// `stored` takes the place of the definition's shape. `None` if that is not passed on.
    fn add(&mut self, body: &BodyDef, stored: Option<&Content>) -> Option<Self::Body>;
    /// `None` if this joint is not passed on.
    fn join(&mut self, _: &JointDef, _: [Self::Body; 2]) -> Option<()> {
        None
    }
    fn step(&mut self);
    fn position_and_velocity(&self, body: &Self::Body) -> ([f32; 3], [f32; 3]);
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [task, scene, threads] = &arguments[..] else { return Err(USAGE.into()) };
    let (scene, threads) = (&Scene::load(Path::new(scene))?, threads.parse()?);
    let report = match task.as_str() {
        "rapier3d" => run::<rapier::Rapier>(scene, threads).map(|run| run.1),
        "box3d" => run::<box3d::Box3d>(scene, threads).map(|run| run.1),
        "rays" => run(scene, threads).map(|run| time_rays(&run.0)),
        "clone" => run(scene, threads).map(|run| time_clone(&run.0)),
        _ => return Err(USAGE.into()),
    };
    println!("{}", report.unwrap_or_default());
    Ok(())
}

/// The engine, and its bodies that are not static.
fn load<E: Engine>(scene: &Scene, threads: u32) -> Result<(E, Vec<E::Body>), ()> {
    if scene.has_events() || scene.entities.query::<&Walk>().iter().next().is_some() {
        return Err(());
    }
    let (mut engine, mut moving, mut named) = (E::new(&scene.settings, threads), Vec::new(), HashMap::new());
    scene.in_order::<(&BodyDef, Option<&SharedShape>, Option<&Name>), ()>(|(definition, shared, name)| {
        is_plain(definition).then_some(()).ok_or(())?;
        let body = engine.add(definition, shared.map(|shared| &*shared.0)).ok_or(())?;
        moving.extend((definition.kind != BodyKind::Static).then_some(body));
        named.extend(name.map(|name| (name.0.clone(), body)));
        Ok(())
    })?;
    scene.in_order::<(&JointDef, &Between), ()>(|(joint, Between([a, b]))| {
        engine.join(joint, [*named.get(a).ok_or(())?, *named.get(b).ok_or(())?]).ok_or(())
    })?;
    Ok((engine, moving))
}

/// Whether it has only what is passed on.
fn is_plain(body: &BodyDef) -> bool {
    let mut plain = BodyDef::dynamic(body.shape).at(body.position).with_rotation(body.rotation);
    (plain.kind, plain.velocity, plain.spin) = (body.kind, body.velocity, body.spin);
    (plain.density, plain.friction, plain.restitution) = (body.density, body.friction, body.restitution);
    plain == *body
}

fn run<E: Engine>(scene: &Scene, threads: u32) -> Option<(E, Value)> {
    let (mut engine, moving) = load::<E>(scene, threads).ok()?;
    let (mut total, mut max) = (0.0, 0.0);
    for _ in 0..scene.ticks {
        let start = Instant::now();
        engine.step();
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        (total, max) = (total + milliseconds, if milliseconds > max { milliseconds } else { max });
    }
    let states = moving.iter().map(|body| engine.position_and_velocity(body));
    let bodies: Vec<_> =
        states.map(|(position, velocity)| json!({ "position": position, "velocity": velocity })).collect();
    Some((engine, json!({ "physics_ms": { "mean": total / scene.ticks as f64, "max": max }, "bodies": bodies })))
}

fn time_rays(engine: &rapier::Rapier) -> Value {
    let rays = rays::into_level();
    let start = Instant::now();
    let hits = engine.count_hits(&rays);
    json!({ "rays_ms": start.elapsed().as_secs_f64() * 1e3, "hits": hits })
}

/// The median, without the time that dropping a clone takes.
fn time_clone(engine: &rapier::Rapier) -> Value {
    let mut times = [(); 15].map(|()| {
        let start = Instant::now();
        let _clone = std::hint::black_box(engine.snapshot());
        start.elapsed()
    });
    times.sort();
    json!({ "clone_ms": times[times.len() / 2].as_secs_f64() * 1e3 })
}
