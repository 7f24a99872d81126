//! Whole frames, drawn headless, against the frame budgets.

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use sim_assets::Error;
use sim_assets::files::{self, FileKind, Output};
use sim_assets::timing::Spread;
use sim_core::lanes::Simd;
use sim_core::telemetry::Budget;

use crate::machine::Machine;
use crate::programs::{Workspace, report_of, work_folder};
use crate::{Failure, figure};

const SIZE: [u32; 2] = [1920, 1080];
const REPORT: FileKind = FileKind::checked_by("report", |path| {
    let json = serde_json::from_str::<serde_json::Value>(&files::read_text(path, "report")?).unwrap_or_default();
    json.get("benchmark").and(json.get("budgets")).map(drop).ok_or_else(|| Error::new(path, "it is not a report"))
});

/// Times whole frames at 1920 x 1080 and high quality, and writes them as JSON.
#[derive(clap::Args)]
pub struct Arguments {
    benchmark: Benchmark,
    /// The default is 1,800, or 30 on a software adapter.
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// The back end.
    #[arg(long, default_value = "auto")]
    simd: String,
    /// How many threads run a tick.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: u16,
    /// Where the JSON goes. The default is `target/bench/BENCHMARK.json`.
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Saves the last frame.
    #[arg(long, value_name = "PNG")]
    screenshot: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Benchmark {
    /// 50,000 instances, 2,000 dynamic bodies and 256 clustered lights.
    Stress,
    /// The sample game's arena under its autopilot, until it wins.
    Sample,
}

/// What both programs report.
#[derive(Serialize, Deserialize)]
pub struct Times {
    #[serde(rename(deserialize = "ticks"))]
    frames: u64,
    allocations: u64,
    dropped: u64,
    pub startup_ms: f64,
    /// Our time on the CPU, of which the next two are parts.
    pub frame_ms: Spread,
    pub physics_ms: Spread,
    pub submit_ms: Spread,
    /// The adapter's drawing, which is waited for after each frame. An older revision does not report it.
    #[serde(default)]
    pub wait_ms: Spread,
    /// The tick and the phases of the slowest frame, which only `stress` reports.
    #[serde(default)]
    worst_frame: serde_json::Value,
}

#[derive(Serialize)]
struct Report {
    benchmark: &'static str,
    size: [u32; 2],
    #[serde(flatten)]
    machine: Machine,
    threads: u16,
    #[serde(flatten)]
    times: Times,
    budgets: Vec<Verdict>,
}

/// A budget is met if 99 frames in 100 are within it.
#[derive(Debug, PartialEq, Serialize)]
struct Verdict {
    budget_ms: f64,
    /// By our time and the adapter's, one after the other.
    met: bool,
    met_by_cpu: bool,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let (benchmark, simd) = (arguments.benchmark, Simd::named(&arguments.simd)?);
    let path = arguments.json.clone().unwrap_or(work_folder()?.join(benchmark.name()).with_extension("json"));
    files::check_outputs(&[(Some(&path), REPORT), (arguments.screenshot.as_deref(), FileKind::PNG)], [])?;
    // The back end that runs, which need not be the widest.
    let machine = Machine { simd: simd.name().to_owned(), ..Machine::this() };
    machine.adapter.as_ref().ok_or("there is no graphics adapter; on Linux, mesa-vulkan-drivers has a software one")?;
    let program = Workspace::ours().program(benchmark.selection())?;
    let frames = arguments.frames.unwrap_or(if machine.software_adapter { 30 } else { 1800 });
    let mut command = benchmark.command(&program, frames, simd, arguments.threads)?;
    command.args(arguments.screenshot.iter().flat_map(|path| ["--screenshot".as_ref(), path.as_os_str()]));
    eprintln!("Drawing {frames} frames");
    let times: Times = report_of(&mut command)?;
    let budgets = verdicts(times.frame_ms.p99.unwrap_or(f64::NAN), times.wait_ms.p99.unwrap_or(f64::NAN));
    let report =
        Report { benchmark: benchmark.name(), size: SIZE, machine, threads: arguments.threads, times, budgets };
    report.summarise();
    Output::new(&path, REPORT)?.write((serde_json::to_string_pretty(&report)? + "\n").as_bytes())?;
    println!("Written to {}", path.display());
    Ok(())
}

impl Benchmark {
    pub fn name(self) -> &'static str {
        ["stress", "sample"][self as usize]
    }

    pub fn program(self) -> &'static str {
        ["stress", "sample-game"][self as usize]
    }

    pub fn selection(self) -> &'static str {
        ["--bin stress", "--bin sample-game"][self as usize]
    }

    pub fn command(self, program: &Path, frames: u32, simd: Simd, threads: u16) -> Result<Command, Failure> {
        let mut command = Command::new(program);
        command.args(["--ticks", &frames.to_string(), "--simd", simd.name(), "--threads", &threads.to_string()]);
        if self == Self::Stress {
            command.arg("--size").args(SIZE.map(|side| side.to_string()));
        } else {
            // Neither the player's settings nor any downloaded art may change what is timed.
            let folder = work_folder()?.join("sample");
            std::fs::create_dir_all(&folder)?;
            std::fs::write(folder.join("settings.txt"), "quality = high\n")?;
            command.args(["--headless", "--autopilot", "--json", "--size", &format!("{}x{}", SIZE[0], SIZE[1])]);
            command.arg("--config-dir").arg(&folder).arg("--assets").arg(&folder);
        }
        Ok(command)
    }
}

fn verdicts(cpu_ms: f64, adapter_ms: f64) -> Vec<Verdict> {
    let budgets = Budget::ALL.iter().map(|budget| budget.nanoseconds() as f64 / 1e6);
    budgets
        .map(|budget_ms| Verdict { budget_ms, met: cpu_ms + adapter_ms <= budget_ms, met_by_cpu: cpu_ms <= budget_ms })
        .collect()
}

impl Report {
    fn summarise(&self) {
        let Times { frames, startup_ms, allocations, dropped, .. } = self.times;
        println!("{}: {frames} frames on {}", self.benchmark, self.machine);
        if self.machine.software_adapter {
            println!("That adapter is software, so its drawing says nothing of a GPU's. Read our CPU time.");
        }
        println!("Start-up {startup_ms:.0} ms; {allocations} allocations of ours; {dropped} dropped\n");
        println!("{:<22}{:>9}{:>9}{:>9}{:>9}", "milliseconds", "median", "p99", "mean", "max");
        let rows = [
            ("our CPU time", self.times.frame_ms),
            ("  physics", self.times.physics_ms),
            ("  submission", self.times.submit_ms),
            ("the adapter's drawing", self.times.wait_ms),
        ];
        for (label, Spread { median, p99, mean, max, .. }) in rows {
            let [median, p99, mean, max] = [median, p99, mean, max].map(|it| it.map_or("-".to_owned(), figure));
            println!("{label:<22}{median:>9}{p99:>9}{mean:>9}{max:>9}");
        }
        println!();
        for Verdict { budget_ms, met, met_by_cpu } in &self.budgets {
            let word = if *met {
                "met"
            } else if *met_by_cpu {
                "met by our CPU time, missed with the drawing"
            } else {
                "missed"
            };
            println!("{budget_ms:>5.2} ms: {word}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_is_met_only_if_the_drawing_fits_too() {
        let verdicts: Vec<_> = verdicts(7.5, 2.0).iter().map(|it| (it.budget_ms, it.met, it.met_by_cpu)).collect();
        assert_eq!(verdicts, [(16.66, true, true), (8.33, false, true), (6.94, false, false)]);
    }
}
