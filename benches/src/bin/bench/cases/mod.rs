//! The hard cases on all three engines, with what more sub-steps give the peers and cost them.

mod tables;

use std::path::PathBuf;
use std::process::Command;

use benches::cases::grid::{self, Stretch};
use benches::cases::{self, Engine, Outcomes, Stop};
use clap::ValueEnum;
use serde::de::DeserializeOwned;

use crate::programs::{Workspace, report_of};
use crate::{Failure, median};

/// The peers' program takes these names in lower case.
const PEERS: [&str; 2] = ["rapier3d", "Box3D"];
/// rapier3d's default, and what Box3D calls usual.
const USUAL_SUB_STEPS: u32 = 4;

/// Runs scenes that physics engines usually get wrong on Evenframe, rapier3d and Box3D, and judges each by mechanics.
///
/// The first run builds the peers, which takes a few minutes and needs a C compiler. The output is Markdown.
#[derive(clap::Args)]
pub struct Arguments {
    /// Only these parts. The default is all.
    #[arg(long, value_name = "PARTS", value_delimiter = ',')]
    only: Vec<Part>,
    /// Each peer runs with each of these.
    #[arg(long, value_name = "COUNTS", value_delimiter = ',', default_value = "4,16,64,256", value_parser = clap::value_parser!(u32).range(1..=4096))]
    sub_steps: Vec<u32>,
    /// Raises the frequencies of the peers' soft contacts and joints in step with their sub-steps.
    #[arg(long)]
    stiff: bool,
    /// How many times each contender is timed on `pile`.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Leaves the peers out, and so builds nothing.
    #[arg(long)]
    no_peers: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Which cases hold, and their figures.
    Cases,
    /// A tick of `pile` at each setting.
    Cost,
    /// How far `joint_grid` stretches, with the peers at four sub-steps.
    Grid,
}

/// An engine at one setting.
enum Contender {
    Evenframe,
    Peer { program: PathBuf, name: &'static str, sub_steps: u32, is_stiff: bool },
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let wants = |part| arguments.only.is_empty() || arguments.only.contains(&part);
    let peers = (!arguments.no_peers).then(|| Workspace::peers().program("--bin peers")).transpose()?;
    let contenders = Contender::all(peers.as_ref(), &arguments.sub_steps, arguments.stiff);
    println!("{}, on one thread.", crate::machine::cpu());
    if cfg!(debug_assertions) {
        eprintln!("warning: Evenframe's times are left out, since they need a release build: add --release");
    }
    let outcomes = wants(Part::Cases).then(|| outcomes(&contenders)).transpose()?;
    let costs = wants(Part::Cost).then(|| costs(&contenders, arguments.rounds)).transpose()?;
    if outcomes.is_some() || costs.is_some() {
        tables::totals(&contenders, outcomes.as_deref(), costs.as_deref());
    }
    if let Some(outcomes) = outcomes {
        tables::figures(&contenders, &outcomes);
    }
    if wants(Part::Grid) {
        let contenders = Contender::all(peers.as_ref(), &[USUAL_SUB_STEPS], false);
        tables::grid(&contenders, &stretches(&contenders)?);
    }
    Ok(())
}

fn outcomes(contenders: &[Contender]) -> Result<Vec<Outcomes>, Failure> {
    contenders.iter().map(|contender| contender.ask("cases", cases::run_all)).collect()
}

/// The median milliseconds of each, over rounds that they take in turns.
fn costs(contenders: &[Contender], rounds: u32) -> Result<Vec<Option<f64>>, Failure> {
    let mut all_times = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        for (contender, times) in contenders.iter().zip(&mut all_times).filter(|it| it.0.is_timed()) {
            times.push(contender.ask("cost", cases::pile_milliseconds)?.map_err(|stop| contender.failure(stop))?);
        }
    }
    Ok(all_times.into_iter().map(|times| (!times.is_empty()).then(|| median(times))).collect())
}

fn stretches(contenders: &[Contender]) -> Result<Vec<Stretch>, Failure> {
    let measure = |engine: &Engine<'_>| grid::measure(engine, grid::SIDE);
    contenders.iter().map(|it| it.ask("grid", measure)?.map_err(|stop| it.failure(stop))).collect()
}

impl Contender {
    fn all(peers: Option<&PathBuf>, sub_steps: &[u32], stiff: bool) -> Vec<Self> {
        let mut all = vec![Self::Evenframe];
        for (program, name) in peers.into_iter().flat_map(|program| PEERS.map(|name| (program, name))) {
            all.extend(sub_steps.iter().map(|&sub_steps| Self::Peer {
                program: program.clone(),
                name,
                sub_steps,
                is_stiff: stiff && sub_steps > USUAL_SUB_STEPS,
            }));
        }
        all
    }

    fn engine(&self) -> &'static str {
        match self {
            Self::Evenframe => "Evenframe",
            Self::Peer { name, .. } => name,
        }
    }

    fn label(&self) -> String {
        match self {
            Self::Evenframe => self.engine().to_owned(),
            Self::Peer { name, sub_steps, is_stiff: true, .. } => format!("{name} × {sub_steps}, stiff"),
            Self::Peer { name, sub_steps, .. } => format!("{name} × {sub_steps}"),
        }
    }

    /// Ours runs in this program, whose build changes its speed but not its bits.
    fn is_timed(&self) -> bool {
        matches!(self, Self::Peer { .. }) || !cfg!(debug_assertions)
    }

    /// Calls `measure` on our engine. The peers' program calls the same function when it is given `task`.
    fn ask<T: DeserializeOwned>(&self, task: &str, measure: impl Fn(&Engine<'_>) -> T) -> Result<T, Failure> {
        eprintln!("Running {task} on {}", self.label());
        match self {
            Self::Evenframe => Ok(measure(&benches::evenframe::run)),
            Self::Peer { program, name, sub_steps, is_stiff } => {
                let stiffening = if *is_stiff { f64::from(*sub_steps) / f64::from(USUAL_SUB_STEPS) } else { 1.0 };
                let tuning = [sub_steps.to_string(), stiffening.to_string()];
                report_of(Command::new(program).args([task, &name.to_lowercase()]).args(tuning))
            }
        }
    }

    fn failure(&self, stop: Stop) -> Failure {
        format!("{}: {stop}", self.label()).into()
    }
}
