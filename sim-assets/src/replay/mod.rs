//! Replay files: a scene with its level, and for each tick the inputs and a hash of each stream of state.
//!
//! `docs/determinism.md` gives the layout.

mod player;
mod recorder;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

pub use self::player::{Divergence, Replay};
pub use self::recorder::Recorder;

/// The version of the replay format that this release writes.
pub const VERSION: u32 = 1;

pub(crate) const MAGIC: &[u8; 8] = b"EVFREPLY";

const HASH_BYTES: usize = size_of::<u64>();

/// Encoded with postcard, whose format is stable.
#[derive(Serialize, Deserialize)]
struct Header {
    revision: u32,
    ticks: u64,
    input_bytes: u32,
    streams: Vec<String>,
    scene: String,
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl Header {
    fn record_bytes(&self) -> usize {
        self.input_bytes as usize + self.streams.len() * HASH_BYTES
    }
}

/// Folds the header, and then each record, into the file's checksum.
fn checksum(so_far: u64, bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(so_far, bytes)
}

fn stream_names(world: &sim_core::World<'_>) -> Vec<String> {
    let mut names = Vec::new();
    world.hash_streams(|name, _| names.push(name.to_string()));
    names
}
