//! The sample game: through its command, in a window, and tick by tick.

mod command;
mod fetching;
mod house;
mod levels;
mod playthroughs;
mod rules;
mod saves;
mod settings;
#[cfg(target_os = "linux")]
mod window;
