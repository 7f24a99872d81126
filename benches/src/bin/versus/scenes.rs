//! Whole scenes, each contender in a process of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use sim_core::lanes::Simd;

use crate::programs::{Programs, repository, target_folder};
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

/// The four scenes, less `level` if its glTF file has not been downloaded.
pub fn standard() -> Result<Vec<PathBuf>, Failure> {
    let scene = |name: &str| repository().join(format!("scenes/{name}.toml"));
    let mut scenes = ["pile", "pyramid", "mixed"].map(scene).to_vec();
    match ["data", "../shared/data"].map(|it| repository().join(it)).into_iter().find(|it| it.join(LEVEL).exists()) {
        Some(data) => {
            let (copy, data) = (target_folder().join("level.toml"), data.to_string_lossy().replace('\\', "/"));
            fs::write(&copy, fs::read_to_string(scene("level"))?.replace("../data", &data))?;
            scenes.push(copy);
        }
        None => eprintln!("SKIPPED level: data/{LEVEL} is missing; docs/performance.md says where to get it"),
    }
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
                runs.push(run(programs, contender, scene, simd)?);
            }
        }
        let row = |name: &str, label: &str, figure: fn(&Run) -> f64| {
            let [ours, rapier, box3d] = runs.each_ref().map(|runs| median(runs.iter().map(figure)));
            print!("{name:<10}{label:<13}{ours:>10.3}{rapier:>10.3}{box3d:>10.3}");
            if rapier < box3d { rapier / ours } else { box3d / ours }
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

fn run(programs: &Programs, contender: &str, scene: &Path, simd: Simd) -> Result<Run, Failure> {
    let output = if contender == CONTENDERS[0] {
        Command::new(&programs.sim)
            .arg("run")
            .arg(scene)
            .args(["--json", "--bodies", "--simd", simd.name()])
            .output()?
    } else {
        Command::new(&programs.peers).arg(contender).arg(scene).output()?
    };
    if !output.status.success() {
        return Err(format!("{contender} failed: {}", String::from_utf8_lossy(&output.stderr).trim()).into());
    }
    // Box3D prints its warnings around the report.
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(serde_json::from_str(text.lines().find(|line| line.starts_with('{')).unwrap_or_default())?)
}
