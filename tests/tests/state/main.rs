//! The whole game is plain data, with the same bits everywhere, and bad input changes none of it.

mod bad_input;
mod plain_data;
mod same_bits;
mod streaming;

fn snapshot(world: &sim_core::World<'_>) -> Vec<u8> {
    let mut bytes = vec![0; world.snapshot_bytes()];
    assert_eq!(world.save(&mut bytes), Ok(bytes.len()));
    bytes
}
