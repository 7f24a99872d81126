//! Why a game could not start, or stopped.

use std::fmt;

/// Why a game could not start, or stopped. `Debug` shows the same sentence as `Display`, so `main` may return it.
#[non_exhaustive]
pub enum Error {
    /// No window could be opened, for this cause.
    NoDisplay(String),
    /// There is no adapter, or the renderer refused something.
    Render(render_wgpu::Error),
    /// The game, or a call that it made, failed.
    Game(sim_core::Error),
    /// A file is at fault.
    File(sim_assets::Error),
    /// A [signal](crate::DeferredSignals) ended a headless play early.
    Interrupted,
    /// Anything else, in words.
    Other(String),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoDisplay(cause) => write!(out, "no display to open a window on: {cause}"),
            Self::Render(cause) => cause.fmt(out),
            Self::Game(cause) => cause.fmt(out),
            Self::File(cause) => cause.fmt(out),
            Self::Interrupted => out.write_str("interrupted by a signal"),
            Self::Other(cause) => cause.fmt(out),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // What `main` returns is formatted so for standard error, which a page lacks.
        crate::console::note_failure(self);
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}

macro_rules! conversions {
    ($($variant:ident($cause:ty),)*) => {$(
        impl From<$cause> for Error {
            fn from(cause: $cause) -> Self {
                Self::$variant(cause)
            }
        }
    )*};
}

conversions! {
    Render(render_wgpu::Error),
    Game(sim_core::Error),
    File(sim_assets::Error),
    Other(String),
}

impl From<sim_assets::Invalid> for Error {
    fn from(cause: sim_assets::Invalid) -> Self {
        Self::Other(cause.to_string())
    }
}
