//! Scenes: a file is loaded into a hecs world, which [`Scene::realise`] bakes into a world's streams.
//!
//! | Entity | Components |
//! |---|---|
//! | A body | [`Order`], [`BodyDef`](sim_core::physics::BodyDef), and maybe [`Name`] and [`SharedMesh`] |
//! | An emitter | [`Order`], [`Emitter`] |

mod body;
mod particles;
mod read;
mod realise;
mod sizing;
mod value;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sim_core::particles::{Plane, Spray};
use sim_core::{Capacity, Settings};

pub use self::realise::Stage;
use crate::{Error, TriangleMesh};

/// The version of the scene format that this release reads.
pub const VERSION: u64 = 1;

/// An entity's place in the file. Entities are realised in this order, whatever order hecs keeps them in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Order(pub u32);

/// A body's name. Several may share one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(pub Arc<str>);

/// The triangles of a body whose shape is a mesh. Bodies that share one are given one copy.
#[derive(Clone, Debug)]
pub struct SharedMesh(pub Arc<TriangleMesh>);

/// A source of particles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emitter {
    /// What it emits.
    pub spray: Spray,
    /// How many a second.
    pub rate: f32,
}

/// A scene that has been read and checked.
pub struct Scene {
    /// How long it runs for.
    pub ticks: u64,
    /// The tick rate, gravity, sleep and seed.
    pub settings: Settings,
    /// Its bodies and emitters.
    pub entities: hecs::World,
    removals: Vec<(u64, Arc<str>)>,
    capacity_overrides: Vec<(Capacity, u32)>,
    particle_drag: f32,
    particle_planes: Vec<Plane>,
    pub(crate) source: Source,
}

/// What a scene was made from, which a replay keeps.
pub(crate) struct Source {
    pub path: PathBuf,
    pub text: String,
    pub level: Option<(PathBuf, Arc<TriangleMesh>)>,
}

impl Scene {
    /// Reads a scene file, and its level if it has one.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let bytes = crate::error::read(path, "scene")?;
        Self::parse(&decode(bytes).map_err(|cause| Error::new(path, cause))?, path)
    }

    /// Reads a scene from text. `path` names it in errors, and its level is found relative to that.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        read::scene(text, path, &TriangleMesh::from_gltf)
    }

    /// Reads a scene whose level, whatever it is called, has these triangles.
    pub(crate) fn parse_with_level(text: &str, path: &Path, level: &TriangleMesh) -> Result<Self, Error> {
        read::scene(text, path, &|_| Ok(level.clone()))
    }

    /// The files that it was read from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let level = self.source.level.as_ref().map(|(path, _)| path.as_path());
        std::iter::once(self.source.path.as_path()).chain(level)
    }
}

/// UTF-8, or the UTF-16 that Windows tools write.
fn decode(bytes: Vec<u8>) -> Result<String, &'static str> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).ok()
    };
    let text = match &bytes[..] {
        _ if bytes.starts_with(crate::replay::MAGIC) => return Err("this is a replay, not a scene"),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    text.ok_or("a scene must be TOML text in UTF-8, and this file is not UTF-8")
}
