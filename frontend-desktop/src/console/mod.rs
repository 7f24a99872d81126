//! The command line, standard output and standard error, in a form that a web page has too.
//!
//! In a page `std::env::args` is empty, and `println!` goes nowhere.
//!
//! ```
//! use frontend_desktop::console;
//!
//! if console::arguments().iter().any(|it| it == "--greet") {
//!     console::print("hello")?;
//! }
//! # Ok::<(), std::io::Error>(())
//! ```

#[cfg_attr(not(target_arch = "wasm32"), path = "process.rs")]
#[cfg_attr(target_arch = "wasm32", path = "page.rs")]
mod system;

use std::ffi::OsString;
use std::fmt::Display;
use std::io;

pub(crate) use self::system::note_failure;

/// The program's name and its arguments. A page has them from its address, where `?seed=3&autopilot` is `--seed=3 --autopilot`,
/// and `?=ship.glb` is `ship.glb`.
pub fn arguments() -> Vec<OsString> {
    system::arguments()
}

/// The same, but a page leaves out each option whose name is not known. Other sites add their own to a link.
pub fn known_arguments(is_known: impl Fn(&str) -> bool) -> Vec<OsString> {
    let is_kept = |argument: &OsString| {
        let option = argument.to_str().and_then(|it| it.strip_prefix("--")?.split('=').next());
        let unknown = option.filter(|&name| crate::IS_IN_PAGE && !is_known(name));
        unknown.inspect(|name| _ = print(format_args!("there is no option `{name}`, so it is left out"))).is_none()
    };
    arguments().into_iter().filter(is_kept).collect()
}

/// Writes a line to standard output, or to the browser's console. It allocates.
pub fn print(line: impl Display) -> io::Result<()> {
    system::print(&line.to_string())
}

/// Writes a line to standard error, or shows it on the page. Unlike `eprintln!`, it does not panic once the terminal has
/// gone. It allocates on every system, so the guard finds any call in a frame.
pub fn say(line: impl Display) {
    system::say(&line.to_string());
}
