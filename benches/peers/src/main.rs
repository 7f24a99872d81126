//! Runs the rigid bodies of a scene on a peer engine, on one thread, and prints a part of `sim run`'s JSON report.
//!
//! Usage: `peers rapier3d|box3d|rays SCENE`. The `versus` command builds and calls it. The report is null for a scene
//! that has something which is not passed on to that engine.

mod box3d;
mod rapier;
#[path = "../../src/rays.rs"]
mod rays;

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};
use sim_assets::TriangleMesh;
use sim_assets::scene::{Between, Content, Name, Scene, SharedShape};
use sim_core::Settings;
use sim_core::physics::{BodyDef, BodyKind, JointDef};

/// A peer's world. Each keeps its own defaults, with four sub-steps like ours.
trait Engine {
    type Body: Copy;
    fn new(settings: &Settings) -> Self;
    fn add(&mut self, body: &BodyDef, mesh: Option<&TriangleMesh>) -> Self::Body;
    /// `None` if this joint is not passed on.
    fn join(&mut self, _: &JointDef, _: [Self::Body; 2]) -> Option<()> {
        None
    }
    fn step(&mut self);
    fn position_and_velocity(&self, body: &Self::Body) -> ([f32; 3], [f32; 3]);
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let report = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["rapier3d", scene] => run::<rapier::Rapier>(&Scene::load(Path::new(scene))?).map(|run| run.1),
        ["box3d", scene] => run::<box3d::Box3d>(&Scene::load(Path::new(scene))?).map(|run| run.1),
        ["rays", scene] => run::<rapier::Rapier>(&Scene::load(Path::new(scene))?).map(|run| time_rays(&run.0)),
        _ => return Err("usage: peers rapier3d|box3d|rays SCENE".into()),
    };
    println!("{}", report.unwrap_or_default());
    Ok(())
}

/// The engine, and its bodies that are not static.
fn load<E: Engine>(scene: &Scene) -> Result<(E, Vec<E::Body>), ()> {
    let (mut engine, mut moving, mut named) = (E::new(&scene.settings), Vec::new(), HashMap::new());
    scene.in_order::<(&BodyDef, Option<&SharedShape>, Option<&Name>), ()>(|(definition, shared, name)| {
        let body = match shared.map(|shared| &*shared.0) {
            None => engine.add(definition, None),
            Some(Content::Mesh(mesh, _)) => engine.add(definition, Some(mesh)),
            Some(_) => return Err(()),
        };
        moving.extend((definition.kind != BodyKind::Static).then_some(body));
        named.extend(name.map(|name| (name.0.clone(), body)));
        Ok(())
    })?;
    scene.in_order::<(&JointDef, &Between), ()>(|(joint, Between([a, b]))| {
        engine.join(joint, [*named.get(a).ok_or(())?, *named.get(b).ok_or(())?]).ok_or(())
    })?;
    Ok((engine, moving))
}

fn run<E: Engine>(scene: &Scene) -> Option<(E, Value)> {
    let (mut engine, moving) = load::<E>(scene).ok()?;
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
