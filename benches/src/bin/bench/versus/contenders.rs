//! The engines, each run in a process of its own.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use sim_core::lanes::Simd;

use crate::programs::{Workspace, report_of};
use crate::{Failure, median};

pub struct Programs {
    sim: PathBuf,
    peers: PathBuf,
    /// With rapier3d's `parallel` feature.
    threaded_peers: PathBuf,
}

#[derive(Clone, Copy)]
pub enum Engine {
    Evenframe(Simd),
    Rapier,
    Box3d,
    /// A peer with every dynamic body swept against every other.
    Continuous(&'static str),
}

/// The medians of one engine's rounds.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub mean_ms: f64,
    pub worst_ms: f64,
    /// Of the bodies at the end, which shows that the engines did the same work.
    pub mean_height: f64,
    /// The greatest coordinate of any body at the end, in size.
    pub reach: f64,
}

/// The part of the JSON report that every engine gives.
#[derive(Deserialize)]
struct Run {
    physics_ms: Times,
    bodies: Vec<Body>,
}

#[derive(Deserialize)]
struct Times {
    mean: Option<f64>,
    max: Option<f64>,
}

#[derive(Deserialize)]
struct Body {
    position: [f64; 3],
}

impl Programs {
    /// `sim` as anyone would build it, and the peers with the flags that suit them best.
    pub fn build(with_threads: bool) -> Result<Self, Failure> {
        let (sim, workspace) = (Workspace::ours().program("--bin sim")?, Workspace::peers());
        let threaded_peers = workspace.target.join("threaded").with_extension(std::env::consts::EXE_EXTENSION);
        if with_threads {
            // The next build writes to the same place.
            std::fs::copy(workspace.program("--features parallel")?, &threaded_peers)?;
        }
        Ok(Self { sim, peers: workspace.program("--bin peers")?, threaded_peers })
    }

    pub fn run_peer<T: DeserializeOwned>(&self, task: &str, scene: &Path, threads: u32) -> Result<T, Failure> {
        let program = if threads == 1 { &self.peers } else { &self.threaded_peers };
        report_of(Command::new(program).arg(task).arg(scene).arg(threads.to_string()))
    }

    /// Runs each engine with its threads, in turns. One that lacks something in the scene has no outcome.
    pub fn race(&self, scene: &Path, entries: &[(Engine, u32)], rounds: u32) -> Result<Vec<Option<Outcome>>, Failure> {
        let mut runs: Vec<_> = entries.iter().map(|_| Vec::new()).collect();
        for _ in 0..rounds {
            for (runs, &(engine, threads)) in runs.iter_mut().zip(entries) {
                runs.extend(self.run(scene, engine, threads)?.and_then(Run::outcome));
            }
        }
        let medians = |runs: Vec<Outcome>| {
            let of = |figure: fn(&Outcome) -> f64| median(runs.iter().map(figure));
            (!runs.is_empty()).then(|| Outcome {
                mean_ms: of(|it| it.mean_ms),
                worst_ms: of(|it| it.worst_ms),
                mean_height: of(|it| it.mean_height),
                reach: of(|it| it.reach),
            })
        };
        Ok(runs.into_iter().map(medians).collect())
    }

    fn run(&self, scene: &Path, engine: Engine, threads: u32) -> Result<Option<Run>, Failure> {
        match engine {
            Engine::Rapier => self.run_peer("rapier3d", scene, threads),
            Engine::Box3d => self.run_peer("box3d", scene, threads),
            Engine::Continuous(peer) => self.run_peer(&format!("continuous-{peer}"), scene, threads),
            Engine::Evenframe(simd) => {
                let options = ["--json", "--bodies", "--simd", simd.name(), "--threads", &threads.to_string()];
                report_of(Command::new(&self.sim).arg("run").arg(scene).args(options))
            }
        }
    }
}

impl Run {
    /// A run of no ticks has none.
    fn outcome(self) -> Option<Outcome> {
        let mean_height = self.bodies.iter().map(|body| body.position[1]).sum::<f64>() / self.bodies.len() as f64;
        let reach =
            self.bodies.iter().flat_map(|body| body.position.map(f64::abs)).max_by(f64::total_cmp).unwrap_or(0.0);
        Some(Outcome { mean_ms: self.physics_ms.mean?, worst_ms: self.physics_ms.max?, mean_height, reach })
    }
}
