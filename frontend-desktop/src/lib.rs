//! Runs any game in a window or a web page: the region, a fixed-step loop, input, sound and an overlay on F3. It knows no game.
//!
//! ```no_run
#![doc = include_str!("../examples/hello.rs")]
//! ```
//!
//! [`run`] does all of that in one call. A game with several levels, or a world of its own, opens a [`Desktop`].
//!
//! No frame allocates here. To have yours checked too, make `alloc_guard::GuardedAllocator` the global allocator.
#![deny(clippy::print_stderr, clippy::print_stdout)]

mod assets;
mod background;
mod clock;
pub mod console;
mod desktop;
mod display;
mod dump;
mod error;
mod frame;
mod game;
mod input;
mod options;
mod overlay;
mod reload;
mod report;
mod settings_file;
mod signals;
mod sound;
pub mod storage;
mod viewports;
mod watcher;

pub use assets::Assets;
pub use desktop::{Desktop, run};
pub use display::Progress;
pub use error::Error;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub use game::Fault;
pub use game::{Exit, Game, Shell, Ticker};
pub use input::{Action, Control, InputMap, MOST_PADS, MOST_PLAYERS, Press, Typed};
pub use options::Options;
pub use reload::Reload;
pub use report::Report;
pub use settings_file::SettingsFile;
pub use signals::DeferredSignals;
pub use watcher::Watcher;
pub use {alloc_guard, render_wgpu, sim_assets, sim_core, winit};

/// Whether this is a build for a web page.
pub const IS_IN_PAGE: bool = cfg!(target_arch = "wasm32");

/// In a page, what is written in this folder is a download. The browser keeps any other file for the page's next visit.
pub const DOWNLOADS: &str = "downloads";

fn warn(warning: impl std::fmt::Display) {
    console::say(format_args!("warning: {warning}"));
}
