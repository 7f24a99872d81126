//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};
use sim_assets::Decomposition;

/// Runs Evenframe scenes, plays and compares replays, and inspects and cooks their content.
///
/// Exits with 0 on success, 1 for a bad input or a failed check, and 2 for a wrong call.
#[derive(Parser)]
#[command(name = "sim", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Runs a scene file and reports on it.
    Run {
        /// The scene, in TOML.
        scene: PathBuf,
        /// Runs this many ticks instead of the scene's own number.
        #[arg(long, value_name = "N")]
        ticks: Option<u64>,
        /// A sync test: after each tick, goes back N ticks, runs them again, and fails if a hash differs.
        #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u16).range(..=1000))]
        rollback: u16,
        /// Writes a replay, which plays anywhere with no other file.
        #[arg(long, value_name = "FILE", conflicts_with = "import")]
        record: Option<PathBuf>,
        #[command(flatten)]
        transfers: Transfers,
        #[command(flatten)]
        options: Options,
    },
    /// Runs a replay again, and fails at the first tick whose state differs.
    Replay {
        /// The replay, from `sim run --record`.
        file: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Names the first tick at which two replays part, and what differs there. Exits with 1 if they do part.
    Diff {
        /// A replay of a scene or of a game.
        a: PathBuf,
        /// The one to compare it with.
        b: PathBuf,
        /// Prints the report as one JSON object.
        #[arg(long)]
        json: bool,
    },
    /// Reports what the importer makes of a glTF, Tiled, Ogg, WAV or cooked file.
    Inspect {
        file: PathBuf,
        /// Prints the report as one JSON object.
        #[arg(long)]
        json: bool,
    },
    /// Turns a glTF, Tiled, Ogg or WAV file, with those that it names, into one file that loads with no decoding.
    Cook {
        input: PathBuf,
        /// A new file, or a cooked one to replace.
        output: PathBuf,
        /// Also stores a model as at most N convex hulls, 32 by default, so that it can be a dynamic body.
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Decomposition::MAX_HULLS)))]
        hulls: Option<Option<u32>>,
    },
}

#[derive(Args, Default)]
pub struct Transfers {
    /// Starts from the state in an export, with the scene's content and capacities, and runs its ticks from there.
    #[arg(long, value_name = "FILE")]
    pub import: Option<PathBuf>,
    /// Writes the state after the last tick, from which --import goes on bit for bit.
    #[arg(long, value_name = "FILE")]
    pub export: Option<PathBuf>,
    /// Writes the world after the last tick as a scene file, which needs no other.
    #[arg(long, value_name = "FILE")]
    pub dump: Option<PathBuf>,
}

#[derive(Args)]
pub struct Options {
    /// Ticks on this many threads. It changes no result.
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=256))]
    pub threads: u16,
    /// The SIMD back end. It changes no result.
    #[arg(long, default_value = "auto", value_parser = ["auto", "scalar", "portable", "avx2", "avx512"])]
    pub simd: String,
    /// Also reports each living body that is not static, each character and each joint.
    #[arg(long)]
    pub bodies: bool,
    /// Lists the events of sensors, of joints that break, and of bodies that have `events = true`.
    #[arg(long)]
    pub events: bool,
    /// Writes the time of each phase of each tick, as JSON that Perfetto opens.
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Prints the report as one JSON object.
    #[arg(long)]
    pub json: bool,
}
