//! Runs scenes on a peer engine, and prints JSON. `bench` builds and calls it.
//!
//! | Arguments | Prints |
//! |---|---|
//! | `[continuous-]rapier3d\|box3d SCENE THREADS`, `rays\|clone\|characters\|vehicles\|cloth SCENE THREADS` | A part of `sim run`'s report, or null if the scene cannot be passed on |
//! | `cases\|cost\|grid rapier3d\|box3d SUB_STEPS STIFFENING` | What that part of `bench cases` measures |

mod box3d;
#[path = "../../src/cases/mod.rs"]
mod cases;
mod draping;
mod driving;
mod engine;
mod rapier;
#[path = "../../src/rays.rs"]
mod rays;
#[path = "../../src/sheet.rs"]
#[expect(dead_code, reason = "`bench` writes its scene")]
mod sheet;
#[path = "../../src/walkers.rs"]
mod walkers;
mod walking;

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};
use sim_assets::scene::Scene;

use self::box3d::Box3d;
use self::cases::grid;
use self::engine::{Engine, Loaded, Tuning};
use self::rapier::Rapier;

const USAGE: &str = "usage: peers [continuous-]rapier3d|box3d|rays|clone|characters|vehicles|cloth SCENE THREADS, or peers cases|cost|grid rapier3d|box3d SUB_STEPS STIFFENING";

/// In a race, like ours.
const SUB_STEPS: u32 = 4;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let report = match &arguments[..] {
        [task, scene, threads] => race(task, &Scene::load(Path::new(scene))?, threads.parse()?)?,
        [task, peer, sub_steps, stiffening] => measure(
            task,
            peer,
            Tuning { threads: 1, sub_steps: sub_steps.parse()?, stiffening: stiffening.parse()?, is_continuous: false },
        )?,
        _ => return Err(USAGE.into()),
    };
    println!("{report}");
    Ok(())
}

fn measure(task: &str, peer: &str, tuning: Tuning) -> Result<Value, Box<dyn Error>> {
    let ticks_of = match peer {
        "rapier3d" => engine::ticks_of::<Rapier>,
        "box3d" => engine::ticks_of::<Box3d>,
        _ => return Err(USAGE.into()),
    };
    let engine = &|scene: &Scene| ticks_of(scene, tuning);
    Ok(match task {
        "cases" => json!(cases::run_all(engine)),
        "cost" => json!(cases::pile_milliseconds(engine)),
        "grid" => json!(grid::measure(engine, grid::SIDE)),
        _ => return Err(USAGE.into()),
    })
}

fn race(task: &str, scene: &Scene, threads: u32) -> Result<Value, Box<dyn Error>> {
    let (task, is_continuous) = task.strip_prefix("continuous-").map_or((task, false), |task| (task, true));
    let tuning = Tuning { threads, sub_steps: SUB_STEPS, stiffening: 1.0, is_continuous };
    let report = match task {
        "characters" => Some(walking::time(scene, tuning)?),
        "vehicles" => Some(driving::time(scene, tuning)?),
        "cloth" => Some(draping::time(scene, tuning)?),
        "rapier3d" => run::<Rapier>(scene, tuning).map(|run| run.1),
        "box3d" => run::<Box3d>(scene, tuning).map(|run| run.1),
        "rays" => run(scene, tuning).map(|run| time_rays(&run.0)),
        "clone" => run(scene, tuning).map(|run| time_clone(&run.0)),
        _ => return Err(USAGE.into()),
    };
    Ok(report.unwrap_or_default())
}

fn run<E: Engine>(scene: &Scene, tuning: Tuning) -> Option<(E, Value)> {
    let mut loaded = Loaded::<E>::new(scene, tuning).ok()?;
    let (mut total, mut max) = (0.0, 0.0);
    for _ in 0..scene.ticks {
        let milliseconds = loaded.step();
        (total, max) = (total + milliseconds, if milliseconds > max { milliseconds } else { max });
    }
    let states = loaded.states().into_iter();
    let bodies: Vec<_> =
        states.map(|it| json!({ "position": it.position.to_array(), "velocity": it.velocity.to_array() })).collect();
    Some((loaded.engine, json!({ "physics_ms": { "mean": total / scene.ticks as f64, "max": max }, "bodies": bodies })))
}

fn time_rays(engine: &Rapier) -> Value {
    let rays = rays::into_level();
    let start = Instant::now();
    let hits = engine.count_hits(&rays);
    json!({ "rays_ms": start.elapsed().as_secs_f64() * 1e3, "hits": hits })
}

/// The median, without the time that dropping a clone takes.
fn time_clone(engine: &Rapier) -> Value {
    let mut times = [(); 15].map(|()| {
        let start = Instant::now();
        let _clone = std::hint::black_box(engine.snapshot());
        start.elapsed()
    });
    times.sort();
    json!({ "clone_ms": times[times.len() / 2].as_secs_f64() * 1e3 })
}
