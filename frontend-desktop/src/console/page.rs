//! A page's address, and the browser's console.

use std::ffi::OsString;
use std::io;

pub use web_host::console::say;

pub fn arguments() -> Vec<OsString> {
    web_host::console::command_line().into_iter().map(OsString::from).collect()
}

pub fn print(line: &str) -> io::Result<()> {
    web_host::console::print(line);
    Ok(())
}

pub fn note_failure(error: &crate::Error) {
    web_host::console::note_failure(&format!("error: {error}"));
}
