//! The regression check.

mod baseline;
mod instructions;
mod kernels;
mod metric;
mod revision;
mod suites;
mod verdict;

use sim_assets::files::Output;

use self::baseline::Baseline;
use self::instructions::Instructions;
use self::metric::Readings;
use self::suites::Suites;
use self::verdict::{Comparison, Contender};
use crate::Failure;
use crate::machine::Machine;
use crate::programs::Workspace;

/// Runs the scenes, the kernels and the whole frames, and fails if any is over 10% worse than a baseline.
#[derive(clap::Args)]
pub struct Arguments {
    /// The NAME in `benches/baselines/NAME.json`. The default is made from this CPU's name.
    #[arg(long, value_name = "NAME")]
    baseline: Option<String>,
    /// Writes the baseline, and compares nothing.
    #[arg(long)]
    save: bool,
    /// Builds this git revision, and runs it in turns with the working tree, in place of a baseline.
    #[arg(long, value_name = "REVISION", conflicts_with_all = ["baseline", "save"])]
    against: Option<String>,
    /// Counts the instructions of the scenes' ticks with Valgrind, in place of timing anything. A busy machine does not change them.
    #[arg(long, requires = "against", conflicts_with_all = ["rounds", "repeats"])]
    instructions: bool,
    /// Only the metrics whose names start with this, such as `scene`, `kernel/poses` or `frame/stress`.
    #[arg(long, value_name = "PREFIX", default_value = "", conflicts_with = "save", hide_default_value = true)]
    only: String,
    /// How many times everything is run. The default is 3, or 9 with --save: a baseline that is high by chance would
    /// hide a slowdown.
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// How many more times at most what looks slower is run, before it fails.
    #[arg(long, default_value_t = 15)]
    repeats: u32,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let (machine, rounds) = (Machine::this(), arguments.rounds.unwrap_or(if arguments.save { 9 } else { 3 }));
    let suites = |workspace| Suites::build(&workspace, &machine, &arguments.only);
    println!("On {machine}.");
    if let Some(revision) = arguments.against.as_ref().filter(|_| arguments.instructions) {
        let mut now = Instructions::build(&Workspace::ours(), &arguments.only)?;
        let mut before = Instructions::build(&revision::check_out(revision)?, &arguments.only)?;
        return Comparison::of(&mut before, &mut now, 1, 0)?.judge(&arguments.only);
    }
    if let Some(revision) = &arguments.against {
        let (mut before, mut now) = (suites(revision::check_out(revision)?)?, suites(Workspace::ours())?);
        return Comparison::of(&mut before, &mut now, rounds, arguments.repeats)?.judge(&arguments.only);
    }

    let path = Baseline::path(arguments.baseline.as_deref(), &machine)?;
    if arguments.save {
        let output = Output::new(&path, Baseline::KIND)?;
        let (mut now, mut readings) = (suites(Workspace::ours())?, Readings::default());
        for round in 1..=rounds {
            eprintln!("Round {round} of {rounds}");
            readings.keep_best(now.measure(None)?);
        }
        return Baseline::new(machine.clone(), &readings).save(&output);
    }
    let path = if arguments.baseline.is_none() && !path.exists() { Baseline::any().unwrap_or(path) } else { path };
    let (mut baseline, mut now) = (Baseline::load(&path)?, suites(Workspace::ours())?);
    if baseline.machine == machine {
        return Comparison::of(&mut baseline, &mut now, rounds, arguments.repeats)?.judge(&arguments.only);
    }
    Comparison::of(&mut baseline, &mut now, 1, 0)?.show(&arguments.only, false)?;
    println!("NOT COMPARED: the baseline is from {}. Use --against, or --save one of your own.", baseline.machine);
    Ok(())
}
