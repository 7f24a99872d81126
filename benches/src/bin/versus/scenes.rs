//! Whole scenes, each contender in a process of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use benches::data::repository;
use serde::Deserialize;
use sim_core::lanes::Simd;

use crate::programs::{Programs, report_of, target_folder};
use crate::{Failure, median};

const CONTENDERS: [&str; 3] = ["evenframe", "rapier3d", "box3d"];
const LEVEL: &str = "game/level-resoforge-arena/arena.glb";

/// The part of the JSON report that every contender gives.
#[derive(Deserialize)]
struct Run {
    physics_ms: Times,
    bodies: Vec<Body>,
}

#[derive(Deserialize)]
struct Times {
    mean: f64,
    max: f64,
}

#[derive(Deserialize)]
struct Body {
    position: [f64; 3],
}

/// The four scenes, less `level` if its glTF file has not been downloaded, and the ragdolls.
pub fn standard() -> Result<Vec<PathBuf>, Failure> {
    let scene = |name: &str| repository().join(format!("scenes/{name}.toml"));
    let mut scenes = ["pile", "pyramid", "mixed"].map(scene).to_vec();
    match benches::data::folder(LEVEL) {
        Some(data) => {
            let (copy, data) = (target_folder().join("level.toml"), data.to_string_lossy().replace('\\', "/"));
            fs::write(&copy, fs::read_to_string(scene("level"))?.replace("../data", &data))?;
            scenes.push(copy);
        }
        None => eprintln!("SKIPPED level: data/{LEVEL} is missing; docs/performance.md says where to get it"),
    }
    // With sleep, the contender that stops first would win, however slow its joints.
    let ragdolls = target_folder().join("ragdolls.toml");
    fs::write(&ragdolls, format!("sleep = false\n{}", benches::ragdolls::scene([10, 1, 10], 0)))?;
    scenes.push(ragdolls);
    Ok(scenes)
}

pub fn compare(programs: &Programs, scenes: &[PathBuf], rounds: u32, simd: Simd) -> Result<(), Failure> {
    println!("\nPhysics on one thread ({simd}), in milliseconds a tick; medians of {rounds} rounds.");
    println!("A ratio is the better peer's time over ours.\n");
    println!("{:<10}{:<13}{:>10}{:>10}{:>10}{:>8}", "scene", "", CONTENDERS[0], CONTENDERS[1], CONTENDERS[2], "ratio");
    for scene in scenes {
        let mut runs = CONTENDERS.map(|_| Vec::new());
        for _ in 0..rounds {
            for (runs, contender) in runs.iter_mut().zip(CONTENDERS) {
                runs.extend(run(programs, contender, scene, simd)?);
            }
        }
        let row = |name: &str, label: &str, figure: fn(&Run) -> f64| {
            let figures = runs.each_ref().map(|runs| (!runs.is_empty()).then(|| median(runs.iter().map(figure))));
            print!("{name:<10}{label:<13}");
            figures.iter().for_each(|it| print!("{:>10}", it.map_or("-".to_owned(), |it| format!("{it:.3}"))));
            figures[1..].iter().flatten().copied().min_by(f64::total_cmp).unwrap_or(f64::NAN)
                / figures[0].unwrap_or(f64::NAN)
        };
        let name = scene.file_stem().unwrap_or_default().to_string_lossy();
        println!("{:>7.2}x", row(&name, "mean tick", |run| run.physics_ms.mean));
        println!("{:>7.2}x", row("", "worst tick", |run| run.physics_ms.max));
        row("", "mean height", |run| {
            run.bodies.iter().map(|body| body.position[1]).sum::<f64>() / run.bodies.len() as f64
        });
        println!();
    }
    Ok(())
}

/// `None` if the contender lacks something that the scene has.
fn run(programs: &Programs, contender: &str, scene: &Path, simd: Simd) -> Result<Option<Run>, Failure> {
    if contender != CONTENDERS[0] {
        return programs.run_peer(contender, scene);
    }
    report_of(
        contender,
        Command::new(&programs.sim).arg("run").arg(scene).args(["--json", "--bodies", "--simd", simd.name()]),
    )
}
