//! The sample game: through its command, in a window, and tick by tick.

mod command;
mod coop;
#[cfg(target_os = "linux")]
mod endings;
mod fetching;
mod fixtures;
mod house;
mod joining;
mod levels;
mod looks;
mod mischief;
#[cfg(target_os = "linux")]
mod networks;
mod party;
mod playthroughs;
mod relay;
mod rewinding;
mod rules;
mod saves;
mod seats;
mod settings;
mod transfers;
#[cfg(target_os = "linux")]
mod window;
