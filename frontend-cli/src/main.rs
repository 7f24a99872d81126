//! The `sim` command: runs and replays scenes.

mod answers;
mod arguments;
mod event_log;
mod progress;
mod report;
mod rollback;
mod run;
mod summary;
mod timing;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use sim_assets::replay::Replay;
use sim_assets::scene::Scene;

use self::arguments::{Arguments, Command, Options};
use self::run::Plan;

#[global_allocator]
static ALLOCATOR: alloc_guard::GuardedAllocator = alloc_guard::GuardedAllocator;

type Failure = Box<dyn std::error::Error + Send + Sync>;

fn main() -> ExitCode {
    match execute(Arguments::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("error: {failure}");
            ExitCode::FAILURE
        }
    }
}

fn execute(command: Command) -> Result<(), Failure> {
    match command {
        Command::Run { scene: path, ticks, rollback, record, options } => {
            let scene = Scene::load(&path)?;
            let (ticks, record) = (ticks.unwrap_or(scene.ticks), record.as_deref());
            if let Some(record) = record.filter(|record| scene.files().any(|file| same_file(file, record))) {
                return Err(format!("{}: recording would overwrite the scene or its level", record.display()).into());
            }
            perform(&Plan { path: &path, scene: &scene, ticks, rollback, record, replay: None }, &options)
        }
        Command::Replay { file: path, options } => {
            let replay = Replay::load(&path)?;
            let scene = replay.scene();
            perform(
                &Plan { path: &path, scene, ticks: scene.ticks, rollback: 0, record: None, replay: Some(&replay) },
                &options,
            )
        }
    }
}

fn same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

fn perform(plan: &Plan<'_>, options: &Options) -> Result<(), Failure> {
    let report = run::run(plan, options)?;
    for (capacity, count) in report.dropped.by_capacity() {
        let (path, now) = (plan.path.display(), report.capacities.0.get(capacity));
        eprintln!("warning: {path}: dropped {count} {capacity}: raise `{capacity}` in [capacities] (now {now})");
    }
    if let Some(left_out) = report.events.as_ref().map(|log| log.0.left_out).filter(|&count| count > 0) {
        eprintln!("warning: {}: the last {left_out} events are not listed: run fewer ticks", plan.path.display());
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    let written = if options.json {
        serde_json::to_writer(&mut out, &report).map_err(io::Error::from).and_then(|()| writeln!(out))
    } else {
        summary::write(&mut out, plan, &report)
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the report: {error}").into())
        }
        _ => Ok(()),
    }
}
