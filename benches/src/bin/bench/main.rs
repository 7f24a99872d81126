//! The benchmarks: beside the peers, as whole frames, and against earlier results.

mod check;
mod frame;
mod machine;
mod programs;
mod scenes;
mod versus;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

type Failure = Box<dyn std::error::Error>;

/// Evenframe's benchmarks. Each builds the programs that it times, as release builds.
#[derive(Parser)]
enum Task {
    Versus(versus::Arguments),
    Frame(frame::Arguments),
    Check(check::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Versus(arguments) => versus::run(&arguments),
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

/// Fails now, and not after minutes of measuring, if `path` cannot be written.
fn check_output(path: &Path) -> Result<(), Failure> {
    draft_of(path).map(drop)
}

/// Leaves what was there if it fails.
fn write_output(path: &Path, text: &str) -> Result<(), Failure> {
    let mut draft = draft_of(path)?;
    let written = writeln!(draft, "{text}").and_then(|()| Ok(draft.persist(path)?));
    written.map(drop).map_err(|cause| format!("cannot write {}: {cause}", path.display()).into())
}

fn draft_of(path: &Path) -> Result<tempfile::NamedTempFile, Failure> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let create = |draft: &Path| std::fs::File::create_new(draft);
    let draft = match path.is_dir() {
        true => Err(std::io::ErrorKind::IsADirectory.into()),
        false => tempfile::Builder::new().make_in(folder, create),
    };
    Ok(draft.map_err(|cause| format!("cannot write {}: {}", path.display(), cause.kind()))?)
}
