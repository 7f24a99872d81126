//! Gem Rush, Evenframe's sample game: all of it but the rules, which are in `sample-rules`.
//!
//! | Folder | Job |
//! |---|---|
//! | `level` | Triangles to collide with, scenery, and a survey of where one can walk |
//! | `scene` | What is on a level, as hecs components: placed for a new game or read from a save, and then realised |
//! | `run` | Playing a stage in a window, headless or unseen, and the report |
//! | `coop`, `rewind` | Playing with others by rollback, and running time backward |
//! | `look`, `menu` | What is drawn and heard |
//! | `generated`, `packs` | Content that is made at start-up, and content that is downloaded |
//! | `config` | The player's settings, controls and save slots |
//!
//! This library is there for the game's command and its tests. It is an example to read, and no API to build on.
#![doc(hidden)]
#![deny(clippy::print_stderr)]

mod arguments;
pub mod config;
pub mod coop;
mod folders;
mod generated;
pub mod level;
mod look;
mod menu;
pub mod packs;
pub mod rewind;
mod run;
pub mod scene;
mod stage;

pub use frontend_desktop::Error;
pub use frontend_desktop::console::say;

pub use self::arguments::{Arguments, Command};
pub use self::run::run;
pub use self::stage::{Stage, Start, Theatre};

fn warn(warning: impl std::fmt::Display) {
    say(format_args!("warning: {warning}"));
}

/// Fails if either did, and hides neither's cause.
fn both(first: Result<(), Error>, second: Result<(), Error>) -> Result<(), Error> {
    match (first, second) {
        (Err(first), Err(second)) => Err(format!("{first}; and {second}").into()),
        (first, second) => first.and(second),
    }
}
