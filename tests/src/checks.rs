//! What many tests ask of a world or of an error.

use std::fmt::Display;

use sim_core::World;

/// In a buffer of just its size.
pub fn snapshot(world: &World<'_>) -> Vec<u8> {
    let mut bytes = vec![0; world.snapshot_bytes()];
    assert_eq!(world.save(&mut bytes), Ok(bytes.len()));
    bytes
}

/// In a buffer of just its size.
pub fn export(world: &World<'_>) -> Vec<u8> {
    let mut bytes = vec![0; world.capacities().max_export_bytes()];
    let length = world.export(&mut bytes).unwrap();
    bytes.truncate(length);
    bytes
}

/// With room of its own for the snapshot.
pub fn import(world: &mut World<'_>, export: &[u8]) -> Result<(), sim_core::Error> {
    let mut spare = vec![0; world.snapshot_bytes()];
    world.import(export, &mut spare)
}

/// Asserts that a call failed, with these words in its message.
#[track_caller]
pub fn says<T>(result: Result<T, impl Display>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error, though `{words}` was expected")).to_string();
    assert!(message.contains(words), "`{message}` does not say `{words}`");
}
