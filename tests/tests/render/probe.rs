//! The probe running on a virtual display, and what it says.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

pub use tests::screen::*;

/// One line of the probe's.
pub type Said = HashMap<String, f32>;

pub struct Probe {
    pub process: Process,
    lines: Receiver<Said>,
}

pub fn probe_on(screen: &Screen, arguments: &str) -> Command {
    screen.command(env!("CARGO_BIN_EXE_probe"), arguments)
}

impl Probe {
    pub fn start(command: &mut Command) -> Self {
        let (mut child, (sender, lines)) = (command.stdout(Stdio::piped()).spawn().unwrap(), channel());
        let output = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let parse = |line: String| {
            Said::from_iter(
                line.split(' ')
                    .filter_map(|it| it.split_once('='))
                    .map(|(key, value)| (key.to_owned(), value.parse().unwrap())),
            )
        };
        std::thread::spawn(move || output.map(parse).try_for_each(|said| sender.send(said)));
        Self { process: Process(child), lines }
    }

    /// The next line that has such a value.
    #[track_caller]
    pub fn until(&self, key: &str, holds: impl Fn(f32) -> bool) -> Said {
        let (deadline, mut last) = (Instant::now() + PATIENCE, Said::new());
        while let Some(said) =
            deadline.checked_duration_since(Instant::now()).and_then(|left| self.lines.recv_timeout(left).ok())
        {
            if said.get(key).is_some_and(|&value| holds(value)) {
                return said;
            }
            last = said;
        }
        panic!("`{key}` never became as expected: {last:?}");
    }

    #[track_caller]
    pub fn says(&self, key: &str, value: f32) -> Said {
        self.until(key, |found| found == value)
    }

    /// Its last line, once it has ended well.
    #[track_caller]
    pub fn report(mut self) -> Said {
        let report = self.until("drawn", |_| true);
        assert!(self.process.0.wait().unwrap().success());
        report
    }
}
