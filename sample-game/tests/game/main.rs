//! The sample game: through its command, in a window, and tick by tick.

mod command;
mod coop;
mod fetching;
mod fixtures;
mod house;
mod levels;
mod playthroughs;
mod relay;
mod rewinding;
mod rules;
mod saves;
mod settings;
#[cfg(target_os = "linux")]
mod window;
