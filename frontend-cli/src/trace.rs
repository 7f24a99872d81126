//! Writes each tick's phases in the Trace Event format, which Perfetto opens. After it is created it does not allocate.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use sim_core::telemetry::FrameTimes;
use sim_core::{Phase, TickReport};

use crate::Failure;

pub struct Trace {
    path: PathBuf,
    file: BufWriter<File>,
    /// The first failure, kept for the end so that it does not stop the run.
    outcome: io::Result<()>,
}

impl Trace {
    pub fn create(path: &Path) -> Result<Self, Failure> {
        let mut file =
            BufWriter::with_capacity(1 << 16, File::create(path).map_err(|cause| cannot_write(path, &cause))?);
        let name = r#"{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"tick"}}"#;
        let outcome = write!(file, "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{name}");
        Ok(Self { path: path.to_owned(), file, outcome })
    }

    pub fn record(&mut self, tick: u64, times: &FrameTimes, report: &TickReport) {
        if self.outcome.is_ok() {
            self.outcome = self.write_tick(tick, times, report);
        }
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        let outcome = self.outcome.and_then(|()| writeln!(self.file, "\n]}}")).and_then(|()| self.file.flush());
        outcome.map_err(|cause| cannot_write(&self.path, &cause))
    }

    fn write_tick(&mut self, tick: u64, times: &FrameTimes, report: &TickReport) -> io::Result<()> {
        let mut start = times.start();
        self.event("X", "tick", start, Some(times.nanoseconds()), format_args!(r#""tick":{tick}"#))?;
        self.event("C", "awake bodies", start, None, format_args!(r#""count":{}"#, report.awake_bodies))?;
        self.event("C", "solved contacts", start, None, format_args!(r#""count":{}"#, report.solved_contacts))?;
        for &phase in Phase::ALL.iter().filter(|&&phase| times.phase(phase) > 0) {
            self.event("X", phase.name(), start, Some(times.phase(phase)), format_args!(""))?;
            start += times.phase(phase);
        }
        Ok(())
    }

    /// The format counts microseconds.
    fn event(
        &mut self,
        kind: &str,
        name: &str,
        start: u64,
        length: Option<u64>,
        arguments: std::fmt::Arguments<'_>,
    ) -> io::Result<()> {
        write!(
            self.file,
            ",\n{{\"ph\":\"{kind}\",\"pid\":1,\"tid\":1,\"name\":\"{name}\",\"ts\":{}.{:03}",
            start / 1000,
            start % 1000
        )?;
        length
            .into_iter()
            .try_for_each(|length| write!(self.file, ",\"dur\":{}.{:03}", length / 1000, length % 1000))?;
        write!(self.file, ",\"args\":{{{arguments}}}}}")
    }
}

fn cannot_write(path: &Path, cause: &io::Error) -> Failure {
    format!("{}: cannot write the trace: {cause}", path.display()).into()
}
