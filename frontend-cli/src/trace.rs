//! Writes each tick's phases in the Trace Event format, which Perfetto opens. After it is created it does not allocate.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use sim_assets::Error;
use sim_assets::files::{FileKind, Output};
use sim_core::telemetry::FrameTimes;
use sim_core::{Effort, Phase, TickReport};

const START: &str = r#"{"displayTimeUnit":"ms","traceEvents":["#;

pub struct Trace {
    output: Output,
    /// It has no name, so a run that is killed leaves an older trace whole.
    file: BufWriter<File>,
    /// The first failure, kept for the end so that it does not stop the run.
    outcome: io::Result<()>,
}

impl Trace {
    pub const KIND: FileKind = FileKind::starting_with("trace", START.as_bytes());

    pub fn create(path: &Path) -> Result<Self, Error> {
        let output = Output::new(path, Self::KIND)?;
        let mut file = BufWriter::with_capacity(1 << 16, output.scratch()?);
        let name = r#"{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"tick"}}"#;
        let outcome = write!(file, "{START}\n{name}");
        Ok(Self { output, file, outcome })
    }

    pub fn record(&mut self, tick: u64, times: &FrameTimes, report: &TickReport) {
        if self.outcome.is_ok() {
            self.outcome = self.write_tick(tick, times, report);
        }
    }

    pub fn finish(self) -> Result<(), Error> {
        let Self { output, mut file, outcome } = self;
        outcome
            .and_then(|()| writeln!(file, "\n]}}"))
            .and_then(|()| file.rewind())
            .map_err(|cause| output.fault(&cause))?;
        output.write_with(|whole| io::copy(file.get_mut(), whole).map(drop))
    }

    fn write_tick(&mut self, tick: u64, times: &FrameTimes, report: &TickReport) -> io::Result<()> {
        let mut start = times.start();
        self.event("X", "tick", start, Some(times.nanoseconds()), format_args!(r#""tick":{tick}"#))?;
        self.event("C", "awake bodies", start, None, format_args!(r#""count":{}"#, report.awake_bodies))?;
        self.event("C", "solved contacts", start, None, format_args!(r#""count":{}"#, report.solved_contacts))?;
        let Effort { spent, budget, islands, ran_out, .. } = report.effort;
        let ran_out = u8::from(ran_out);
        self.event("C", "effort", start, None, format_args!(r#""spent":{spent},"budget":{budget}"#))?;
        self.event("C", "hard islands", start, None, format_args!(r#""count":{islands},"ran out":{ran_out}"#))?;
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
