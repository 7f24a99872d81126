//! The processes of a shared game, on loopback.

use std::net::SocketAddr;
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use sim_core::glam::vec3;

use crate::command::*;
use crate::house::{Block, write_level};
use crate::relay::loopback;

/// A bare floor, which is surveyed in a tenth of the arena's time.
pub const YARD: Block = [vec3(-14.0, -0.3, -14.0), vec3(14.0, 0.0, 14.0)];

/// It is killed if it is dropped, as when a test fails.
pub struct Side(Option<Child>);

impl Side {
    pub fn start(command: &mut Command) -> Self {
        Self(Some(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    pub fn finish(mut self) -> Output {
        self.0.take().unwrap().wait_with_output().unwrap()
    }
}

impl Drop for Side {
    fn drop(&mut self) {
        self.0.iter_mut().for_each(|child| _ = child.kill().and_then(|()| child.wait()));
    }
}

pub struct Party {
    pub folder: Folder,
    pub host: SocketAddr,
    /// What every side is given.
    common: String,
}

impl Party {
    pub fn new(common: &str) -> Self {
        let folder = Folder::new();
        write_level(&folder, "yard", &[YARD]);
        Self {
            folder,
            host: loopback().local_addr().unwrap(),
            common: format!("--no-render --autopilot --json --config-dir . {common}"),
        }
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.folder.game(&format!("{} {arguments}", self.common))
    }

    pub fn start_host(&self, arguments: &str) -> Side {
        Side::start(&mut self.command(&format!("--listen {} {arguments}", self.host)))
    }

    pub fn join(&self, address: SocketAddr, arguments: &str) -> Side {
        Side::start(&mut self.command(&format!("--peer {address} {arguments}")))
    }

    /// The replay plays with no desync, to where the game ended.
    #[track_caller]
    pub fn assert_replays(&self, name: &str, report: &Value) {
        let replayed = self.folder.report(&format!("--no-render --replay {name}"));
        assert_eq!([&replayed["hash"], &replayed["ticks"]], [&report["hash"], &report["ticks"]]);
    }

    #[track_caller]
    pub fn assert_same_files(&self, names: &[&str]) {
        let files = Vec::from_iter(names.iter().map(|name| std::fs::read(self.folder.file(name)).unwrap()));
        assert!(files.iter().all(|file| *file == files[0]), "{names:?} differ");
    }
}

/// All ended at one tick with one hash, in company, and with no allocation.
#[track_caller]
pub fn together<const N: usize>(outputs: &[Output; N]) -> [Value; N] {
    let reports = outputs.each_ref().map(report_of);
    for report in &reports {
        assert_eq!([&report["hash"], &report["ticks"]], [&reports[0]["hash"], &reports[0]["ticks"]], "{outputs:?}");
        let coop = &report["coop"];
        assert!(coop["peer"] == "together" && coop["confirmed_ticks"] == report["ticks"], "{outputs:?}");
        assert!(report["allocations"] == 0 && report["dropped"] == 0, "{report}");
    }
    reports
}

pub fn count(report: &Value, key: &str) -> u64 {
    report.pointer(key).and_then(Value::as_u64).unwrap()
}

#[track_caller]
pub fn assert_says(output: &Output, code: i32, words: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(code) && message.contains(words), "no `{words}` in {output:?}");
}
