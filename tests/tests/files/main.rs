//! Scene files, glTF levels and replays.

mod features;
mod levels;
mod replays;
mod scenes;

#[track_caller]
fn says<T>(result: Result<T, sim_assets::Error>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error, though `{words}` was expected")).to_string();
    assert!(message.contains(words), "`{message}` does not say `{words}`");
}
