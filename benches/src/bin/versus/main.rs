//! Runs the benchmark scenes beside rapier3d and Box3D, and particles beside hecs, and prints the ratios.

mod particles;
mod programs;
mod rays;
mod scenes;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

type Failure = Box<dyn std::error::Error>;

/// Compares Evenframe with its peers on one thread. Contenders take turns, and each figure is a median.
///
/// The first run builds the peers, which takes a few minutes and needs a C compiler.
#[derive(Parser)]
struct Arguments {
    /// Scene files. The default is the four in `scenes/` and a hundred ragdolls, and then rays into `level`.
    scenes: Vec<PathBuf>,
    /// How many times each contender runs each scene.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Compares only the particles, which needs no peer to be built.
    #[arg(long, conflicts_with = "scenes")]
    particles: bool,
    /// Our back end.
    #[arg(long, default_value = "auto")]
    simd: String,
}

fn main() -> ExitCode {
    compare(Arguments::parse()).map_or_else(
        |failure| {
            eprintln!("error: {failure}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn compare(arguments: Arguments) -> Result<(), Failure> {
    if cfg!(debug_assertions) {
        return Err("timings need a release build: add --release".into());
    }
    let simd = sim_core::lanes::Simd::named(&arguments.simd)?;
    if !arguments.particles {
        let programs = programs::build()?;
        let scenes = if arguments.scenes.is_empty() { scenes::standard()? } else { arguments.scenes };
        scenes::compare(&programs, &scenes, arguments.rounds, simd)?;
        if let Some(level) = scenes.iter().find(|scene| scene.ends_with("level.toml")) {
            rays::compare(&programs, level, arguments.rounds, simd)?;
        }
    }
    particles::compare(simd);
    Ok(())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
