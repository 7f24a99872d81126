//! Every benchmark of one build.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use sim_core::Phase;
use sim_core::lanes::Simd;

use super::kernels;
use super::metric::{Reading, Readings, Unit};
use super::verdict::Contender;
use crate::frame::{Benchmark, Times};
use crate::machine::Machine;
use crate::programs::{Workspace, report_of, work_folder};
use crate::{Failure, scenes};

pub struct Suites<'a> {
    programs: Vec<PathBuf>,
    scenes: Vec<PathBuf>,
    machine: &'a Machine,
    prefix: &'a str,
}

#[derive(Deserialize)]
struct SceneReport {
    memory_bytes: f64,
    snapshot: Snapshot,
}

#[derive(Deserialize)]
struct Snapshot {
    bytes: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Trace {
    trace_events: Vec<Event>,
}

#[derive(Deserialize)]
struct Event {
    name: String,
    /// In microseconds.
    dur: Option<f64>,
}

impl<'a> Suites<'a> {
    /// For the metrics that start with `prefix`.
    pub fn build(workspace: &Workspace, machine: &'a Machine, prefix: &'a str) -> Result<Self, Failure> {
        let mut suites = Self { programs: Vec::new(), scenes: Vec::new(), machine, prefix };
        if !["scene/", "kernel/", "frame/"].iter().any(|group| suites.wants(group, None)) {
            return Err(format!("no metric starts with `{prefix}`: they start with scene, kernel or frame").into());
        }
        if suites.wants("scene/", None) {
            suites.programs.extend(workspace.build("--bin sim")?);
            suites.scenes = scenes::standard()?;
        }
        if suites.wants("kernel/", None) {
            suites.programs.extend(workspace.build("--bench kernels")?);
        }
        match (suites.wants("frame/", None), &machine.adapter) {
            (true, Some(_)) => {
                let has_stress = workspace.root.join("benches/src/bin/stress.rs").exists();
                let selections = [Benchmark::Sample].into_iter().chain(has_stress.then_some(Benchmark::Stress));
                for benchmark in
                    selections.filter(|it| suites.wants(&format!("frame/{}/", it.name()), None)).collect::<Vec<_>>()
                {
                    suites.programs.extend(workspace.build(benchmark.selection())?);
                }
            }
            (true, None) => eprintln!("SKIPPED frames: there is no graphics adapter"),
            (false, _) => {}
        }
        Ok(suites)
    }

    /// Whether any metric that starts with `group` is to be measured.
    fn wants(&self, group: &str, names: Option<&BTreeSet<String>>) -> bool {
        (group.starts_with(self.prefix) || self.prefix.starts_with(group))
            && names.is_none_or(|names| names.iter().any(|name| name.starts_with(group)))
    }

    /// Cargo adds a hash to a benchmark's name.
    fn program(&self, name: &str) -> Option<&PathBuf> {
        let is_named =
            |stem: &str| stem == name || stem.rsplit_once('-').is_some_and(|it| it.0 == name && it.1.len() == 16);
        self.programs.iter().find(|path| is_named(&scenes::name_of(path)))
    }

    fn frame(&self, benchmark: Benchmark, program: &Path) -> Result<Vec<(&'static str, Reading)>, Failure> {
        let frames = if self.machine.software_adapter { 5 } else { 600 };
        let times: Times = report_of(&mut benchmark.command(program, frames, Simd::widest(), 1)?)?;
        let mut medians = vec![("cpu", times.frame_ms.median), ("physics", times.physics_ms.median)];
        // On a software adapter, these are mostly its own time.
        if !self.machine.software_adapter {
            medians.extend([
                ("submit", times.submit_ms.median),
                ("drawing", times.wait_ms.median),
                ("startup", Some(times.startup_ms)),
            ]);
        }
        Ok(medians.into_iter().filter_map(|(name, time)| Some((name, Reading::single(time?, Unit::Ms)))).collect())
    }
}

impl Contender for Suites<'_> {
    fn measure(&mut self, names: Option<&BTreeSet<String>>) -> Result<Readings, Failure> {
        let mut all = Readings::default();
        let mut add = |group: &str, readings: Vec<(&str, Reading)>| {
            all.0.extend(readings.into_iter().map(|(name, reading)| (format!("{group}{name}"), reading)));
        };
        for path in &self.scenes {
            let group = format!("scene/{}/", scenes::name_of(path));
            if let Some(sim) = self.program("sim").filter(|_| self.wants(&group, names)) {
                add(&group, scene(sim, path, 1)?);
            }
        }
        let group = "scene/mixed on two threads/";
        if let Some(sim) = self.program("sim").filter(|_| self.wants(group, names)) {
            add(group, scene(sim, &scenes::named("mixed"), 2)?.into_iter().filter(|it| it.0 == "mean").collect());
        }
        for benchmark in [Benchmark::Stress, Benchmark::Sample] {
            let group = format!("frame/{}/", benchmark.name());
            if let Some(program) = self.program(benchmark.program()).filter(|_| self.wants(&group, names)) {
                add(&group, self.frame(benchmark, program)?);
            }
        }
        if let Some(program) = self.program("kernels").filter(|_| self.wants("kernel/", names)) {
            all.0.extend(kernels::measure(program, names, self.prefix)?.0);
        }
        all.0.retain(|name, _| name.starts_with(self.prefix));
        Ok(all)
    }
}

fn scene(sim: &Path, scene: &Path, threads: u32) -> Result<Vec<(&'static str, Reading)>, Failure> {
    let path = tempfile::NamedTempFile::new_in(work_folder()?)?.into_temp_path();
    let report: SceneReport = report_of(
        Command::new(sim)
            .arg("run")
            .arg(scene)
            .args(["--threads", &threads.to_string(), "--json", "--trace"])
            .arg(&path),
    )?;
    let mut ticks: Vec<f64> = Vec::new();
    for Event { name, dur } in serde_json::from_slice::<Trace>(&std::fs::read(&path)?)?.trace_events {
        if name == "tick" {
            ticks.push(0.0);
        } else if Phase::ALL.iter().any(|phase| phase.is_physics() && phase.name() == name) {
            *ticks.last_mut().ok_or("the trace has a phase before any tick")? += dur.unwrap_or(0.0) / 1e3;
        }
    }
    Ok(vec![
        ("mean", Reading::mean_ms(ticks.clone())),
        ("worst", Reading::worst_ms(ticks)),
        ("region", Reading::single(report.memory_bytes, Unit::Bytes)),
        ("snapshot", Reading::single(report.snapshot.bytes, Unit::Bytes)),
    ])
}
