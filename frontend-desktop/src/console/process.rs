//! A process's own arguments and streams.

use std::ffi::OsString;
use std::io::{self, Write};

pub fn arguments() -> Vec<OsString> {
    std::env::args_os().collect()
}

pub fn print(line: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

pub fn say(line: &str) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// The standard library prints what `main` returns.
pub fn note_failure(_: &crate::Error) {}
