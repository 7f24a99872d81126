//! Runs the rigid bodies of a scene on a peer engine, on one thread, and prints a part of `sim run`'s JSON report.
//!
//! Usage: `peers rapier3d|box3d SCENE`. The `versus` command builds and calls it.

mod box3d;
mod rapier;

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use serde_json::json;
use sim_assets::TriangleMesh;
use sim_assets::scene::{Order, Scene, SharedMesh};
use sim_core::Settings;
use sim_core::physics::{BodyDef, BodyKind};

/// A peer's world. Each keeps its own defaults, with four sub-steps like ours.
trait Engine {
    type Body;
    fn new(settings: &Settings) -> Self;
    fn add(&mut self, body: &BodyDef, mesh: Option<&TriangleMesh>) -> Self::Body;
    fn step(&mut self);
    fn position_and_velocity(&self, body: &Self::Body) -> ([f32; 3], [f32; 3]);
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let report = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["rapier3d", scene] => run::<rapier::Rapier>(&Scene::load(Path::new(scene))?),
        ["box3d", scene] => run::<box3d::Box3d>(&Scene::load(Path::new(scene))?),
        _ => return Err("usage: peers rapier3d|box3d SCENE".into()),
    };
    println!("{report}");
    Ok(())
}

fn run<E: Engine>(scene: &Scene) -> serde_json::Value {
    let mut engine = E::new(&scene.settings);
    let mut query = scene.entities.query::<(&Order, &BodyDef, Option<&SharedMesh>)>();
    let mut entities: Vec<_> = query.iter().collect();
    entities.sort_by_key(|entity| entity.0);
    let added = entities.into_iter().map(|(_, body, mesh)| (body.kind, engine.add(body, mesh.map(|mesh| &*mesh.0))));
    let moving: Vec<_> = added.filter(|body| body.0 != BodyKind::Static).map(|body| body.1).collect();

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
    json!({ "physics_ms": { "mean": total / scene.ticks as f64, "max": max }, "bodies": bodies })
}
