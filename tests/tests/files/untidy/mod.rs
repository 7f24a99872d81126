//! A sloppy file whose meaning is plain opens, and one that really lacks data does not.

mod maps;
mod models;
mod sounds;
mod textures;

use std::path::PathBuf;

fn fixture(name: &str) -> PathBuf {
    tests::repository().join("tests/fixtures/untidy").join(name)
}

/// Asserts that there is just one warning, which has these words; or none, if there are no words.
#[track_caller]
fn warns(warnings: &[String], words: &str) {
    let is_right = if let [only] = warnings {
        !words.is_empty() && only.contains(words)
    } else {
        warnings.is_empty() && words.is_empty()
    };
    assert!(is_right, "{warnings:?} should say `{words}`");
}
