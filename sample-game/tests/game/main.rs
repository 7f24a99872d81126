//! The sample game: through its command, in a window, and tick by tick.

mod command;
mod coop;
#[cfg(target_os = "linux")]
mod endings;
mod fetching;
mod fixtures;
mod house;
mod levels;
#[cfg(target_os = "linux")]
mod networks;
mod nonsense;
mod playthroughs;
mod relay;
mod rewinding;
mod rules;
mod saves;
mod settings;
#[cfg(target_os = "linux")]
mod window;
