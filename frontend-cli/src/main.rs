//! The `sim` command: runs scenes, plays and compares replays, and inspects and cooks content.

mod answers;
mod arguments;
mod diff;
mod event_log;
mod export;
mod import;
mod inspect;
mod memory;
mod place;
mod progress;
mod report;
mod rollback;
mod room;
mod run;
mod summary;
mod timing;
mod trace;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;

use clap::Parser;
use sim_assets::files::{self, FileKind};
use sim_assets::replay::Replay;
use sim_assets::scene::{Dump, Scene};
use sim_assets::{Asset, Decomposition};
use sim_core::threads::with_default_float_mode;

use self::arguments::{Arguments, Command, Options, Transfers};
use self::diff::Comparison;
use self::export::Export;
use self::inspect::Inspection;
use self::progress::Progress;
use self::run::Plan;
use self::trace::Trace;

#[global_allocator]
static ALLOCATOR: alloc_guard::ExitWhenFull = alloc_guard::ExitWhenFull;

type Failure = Box<dyn std::error::Error + Send + Sync>;

fn main() -> ExitCode {
    match with_default_float_mode(|| execute(Arguments::parse().command)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("error: {failure}");
            ExitCode::FAILURE
        }
    }
}

fn execute(command: Command) -> Result<(), Failure> {
    match command {
        Command::Run { scene: path, ticks, rollback, record, transfers, options } => {
            memory::is_for(&path, "the scene");
            let scene = Scene::load_with(&path, sim_decompose::decompose)?;
            let (ticks, record) = (ticks.unwrap_or(scene.ticks), record.as_deref());
            perform(&Plan { path: &path, scene: &scene, ticks, rollback, record, transfers, replay: None }, &options)
        }
        Command::Replay { file: path, options } => {
            memory::is_for(&path, "the replay");
            let replay = Replay::load(&path)?;
            let (scene, transfers) = (&replay.scene()?, Transfers::default());
            perform(
                &Plan {
                    path: &path,
                    scene,
                    ticks: scene.ticks,
                    rollback: 0,
                    record: None,
                    transfers,
                    replay: Some(&replay),
                },
                &options,
            )
        }
        Command::Diff { a, b, json } => {
            memory::is_for(&a, &format!("comparing it with {}", b.display()));
            let comparison = Comparison::new([&a, &b], !json)?;
            print(json.then_some(&comparison), |out| comparison.write(out))?;
            comparison.verdict()
        }
        Command::Inspect { file, json } => {
            memory::is_for(&file, "its content");
            let asset = Asset::load(&file)?;
            let inspection = Inspection::new(&asset);
            print(json.then_some(&inspection), |out| inspection.write(out, &file))
        }
        Command::Cook { input, output, hulls } => {
            cook(&input, &output, hulls.map(|most| most.unwrap_or(Decomposition::DEFAULT_MAX_HULLS)))
        }
    }
}

fn cook(input: &Path, output: &Path, max_hulls: Option<u32>) -> Result<(), Failure> {
    files::check_outputs(&[(Some(output), FileKind::COOKED)], [])?;
    memory::is_for(input, "cooking it");
    let (mut asset, progress) = (Asset::load(input)?, Mutex::new(Progress::new("texture KiB", true)));
    asset.warnings().iter().for_each(|warning| eprintln!("warning: {}: {warning}", input.display()));
    if let Some(max_hulls) = max_hulls {
        decompose(&mut asset, max_hulls).map_err(|cause| sim_assets::Error::new(input, cause))?;
    }
    asset.cook(output, &|done, total| {
        progress.try_lock().into_iter().for_each(|mut it| it.show(done >> 10, total >> 10))
    })?;
    drop(progress);
    // Anything with no name of its own may be standard output itself.
    let Some(written) = output.canonicalize().and_then(|it| it.metadata()).ok().filter(|it| it.is_file()) else {
        return Ok(());
    };
    print(None::<()>, |out| {
        writeln!(out, "{}: cooked from {}, {} bytes", output.display(), input.display(), written.len())
    })
}

fn decompose(asset: &mut Asset, max_hulls: u32) -> Result<(), Failure> {
    let Asset::Model(model) = asset else { return Err("only a model can have hulls: leave out `--hulls`".into()) };
    model.set_decomposition(sim_decompose::decompose(&model.collision()?, max_hulls)?);
    Ok(())
}

fn perform(plan: &Plan<'_>, options: &Options) -> Result<(), Failure> {
    let Transfers { import, export, dump } = &plan.transfers;
    let outputs = [
        (plan.record, FileKind::REPLAY),
        (options.trace.as_deref(), Trace::KIND),
        (export.as_deref(), Export::KIND),
        (dump.as_deref(), Dump::KIND),
    ];
    files::check_outputs(&outputs, plan.scene.files().chain(import.as_deref()))?;
    let (report, path) = (run::run(plan, options)?, plan.path.display());
    for capacity in std::collections::BTreeSet::from_iter(report.grown.iter().map(|it| it.capacity)) {
        let last = report.grown.iter().rfind(|it| it.capacity == capacity).expect("it is among them");
        eprintln!(
            "warning: {path}: the world grew at tick {}: set `{capacity} = {}` in [capacities] to start with that room, and keep to it",
            last.tick, last.to
        );
    }
    for (capacity, count) in report.dropped.by_capacity() {
        let (now, needed) = (report.capacities.0.get(capacity), report.high_water.0.get(capacity));
        let how_far =
            if needed > now { format!(" well past the {needed} that one tick needed") } else { String::new() };
        eprintln!(
            "warning: {path}: dropped {count} {capacity}: raise `{capacity}` in [capacities] (now {now}){how_far}"
        );
    }
    if let Some(left_out) = report.events.as_ref().map(|log| log.0.left_out).filter(|&count| count > 0) {
        eprintln!("warning: {}: the last {left_out} events are not listed: run fewer ticks", plan.path.display());
    }
    print(options.json.then_some(&report), |mut out| summary::write(&mut out, plan, &report))
}

/// Prints the JSON if there is any, and else the summary.
fn print(
    json: Option<impl serde::Serialize>,
    summary: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Failure> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    let written = match json {
        Some(report) => serde_json::to_writer(&mut out, &report).map_err(io::Error::from).and_then(|()| writeln!(out)),
        None => summary(&mut out),
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the report: {error}").into())
        }
        _ => Ok(()),
    }
}
