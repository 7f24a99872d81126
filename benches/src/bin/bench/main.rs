//! The benchmarks: beside the peers, on hard cases, as whole frames, and against earlier results.

mod cases;
mod check;
mod frame;
mod machine;
mod programs;
mod scenes;
mod table;
mod versus;

use std::process::ExitCode;

use clap::Parser;

type Failure = Box<dyn std::error::Error>;

/// Evenframe's benchmarks. Each builds the programs that it times, as release builds.
#[derive(Parser)]
enum Task {
    Versus(versus::Arguments),
    Cases(cases::Arguments),
    Frame(frame::Arguments),
    Check(check::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Versus(arguments) => versus::run(&arguments),
        Task::Cases(arguments) => cases::run(&arguments),
        Task::Frame(arguments) => frame::run(&arguments),
        Task::Check(arguments) => check::run(&arguments),
    };
    outcome.inspect_err(|failure| eprintln!("error: {failure}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// To three significant digits.
fn figure(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0, 0.1, 0.01].iter().take_while(|&&least| value.abs() < least).count();
    format!("{value:.decimals$}")
}
