//! What a game is made of beside its physics.

mod animation;
mod audio;
mod input;
mod navigation;
mod render;
mod steering;
mod tables;
mod telemetry;
mod tilemaps;
mod town;

fn snapshot(world: &sim_core::World<'_>) -> Vec<u8> {
    let mut bytes = vec![0; world.snapshot_bytes()];
    world.save(&mut bytes).unwrap();
    bytes
}

#[track_caller]
fn says<T>(result: Result<T, sim_core::Error>, words: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error, though `{words}` was expected")).to_string();
    assert!(message.contains(words), "`{message}` does not say `{words}`");
}
