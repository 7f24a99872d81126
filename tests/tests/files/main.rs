//! Scenes, replays, and content from its sources and cooked.

mod cooked;
mod features;
mod levels;
mod maps;
mod models;
mod replays;
mod scenes;
mod sounds;

#[track_caller]
fn says<T>(result: Result<T, sim_assets::Error>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error, though `{words}` was expected")).to_string();
    assert!(message.contains(words), "`{message}` does not say `{words}`");
}
