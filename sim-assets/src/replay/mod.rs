//! Replay files: a scene or a game's opening, with its level, and for each tick the inputs and a hash of each stream of state.

// `docs/formats.md` gives the layout.

mod packing;
mod player;
mod recorder;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

pub use self::player::{Divergence, OtherRevision, Replay};
pub use self::recorder::Recorder;
use crate::TriangleMesh;
use crate::decomposition::Decompositions;
#[cfg(feature = "scenes")]
use crate::scene::Scene;

/// The version of the replay format that this release writes.
pub const VERSION: u32 = 2;

pub(crate) const MAGIC: &[u8; 8] = b"EVFREPLY";

/// It follows the last tick, since a game does not know how many there will be.
const END: &[u8; 8] = b"EVFRENDS";

const HASH_BYTES: usize = size_of::<u64>();

/// What a replay starts from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Opening<'a> {
    /// The program whose rules play it, or nothing if `text` is a scene file.
    pub game: &'a str,
    /// All that the program needs to make the first state, apart from the level.
    pub text: &'a str,
    /// The level's collision.
    pub level: Option<&'a TriangleMesh>,
    /// The hulls of a scene's models.
    models: Option<&'a Decompositions>,
}

impl<'a> Opening<'a> {
    /// From its three values.
    pub fn new(game: &'a str, text: &'a str, level: Option<&'a TriangleMesh>) -> Self {
        Self { game, text, level, models: None }
    }
}

#[cfg(feature = "scenes")]
impl<'a> From<&'a Scene> for Opening<'a> {
    fn from(scene: &'a Scene) -> Self {
        let level = scene.source.level.as_ref().map(|level| &*level.1);
        Self { models: Some(&scene.source.decompositions), ..Self::new("", &scene.source.text, level) }
    }
}

/// Encoded with postcard, whose format is stable.
#[derive(Serialize, Deserialize)]
struct Header {
    revision: u32,
    game: String,
    input_bytes: u32,
    streams: Vec<String>,
    text: String,
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    /// Since version 2, these follow the rest.
    #[serde(skip)]
    models: Decompositions,
}

impl Header {
    fn encode(&self) -> postcard::Result<Vec<u8>> {
        postcard::to_stdvec(&(self, &self.models))
    }

    fn decode(version: u64, bytes: &[u8]) -> postcard::Result<Self> {
        let (header, rest) = postcard::take_from_bytes(bytes)?;
        if version == 1 { Ok(header) } else { Ok(Self { models: postcard::from_bytes(rest)?, ..header }) }
    }

    fn record_bytes(&self) -> usize {
        self.input_bytes as usize + self.streams.len() * HASH_BYTES
    }
}

fn checksum(header: &[u8], records: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(XxHash3_64::oneshot(header), records)
}

fn stream_names(world: &sim_core::World<'_>) -> Vec<String> {
    let mut names = Vec::new();
    world.hash_streams(|name, _| names.push(name.to_string()));
    names
}
