//! Scenes: a file is read and checked, and then [`Scene::realise`] bakes it into a world's streams.

// In between it is a hecs world. That is hidden, and may change, but our own programs read it.
//
// | Entity | Components |
// |---|---|
// | A body | `Order`, `BodyDef`, and maybe `Name`, `SharedShape` and `Late` |
// | A character | `Order`, `CharacterDef`, and maybe `Walk` and `Name` |
// | A joint | `Order`, `JointDef`, `Between`, and maybe `Name` |
// | An ignored pair | `Order`, `Between` |
// | An emitter | `Order`, `Emitter` |

mod body;
mod character;
mod event;
mod joint;
mod names;
mod particles;
mod query;
mod read;
mod realise;
mod shape;
mod sizing;
mod stage;
mod value;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sim_core::particles::{Plane, Spray};
use sim_core::{Capacity, Settings};

pub use self::stage::Stage;
#[doc(hidden)]
pub use self::{
    character::Walk, joint::Between, query::Question, shape::Content, shape::Materials, shape::SharedShape,
};
use crate::{Error, TriangleMesh};

/// The version of the scene format that this release reads.
pub const VERSION: u64 = 1;

/// An entity's place in the file. Entities are realised in this order, whatever order hecs keeps them in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub struct Order(pub u32);

/// The name of a body, a character or a joint. Several may share one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Name(pub Arc<str>);

/// Marks a body that is absent until an event adds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Late;

/// A source of particles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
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
    /// The tick rate, gravity, sleep, seed and solver's budget.
    pub settings: Settings,
    /// Its bodies, characters, joints and emitters.
    #[doc(hidden)]
    pub entities: hecs::World,
    /// By tick, then in file order.
    events: Vec<event::Event>,
    queries: Vec<query::Query>,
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
        let bytes = crate::files::read(path, "scene")?;
        if bytes.starts_with(crate::replay::MAGIC) {
            return Err(Error::new(path, "this is a replay, not a scene"));
        }
        let not_text = |cause| Error::new(path, format!("a scene must be TOML, and this file is {cause}"));
        Self::parse(crate::files::Text::decode(&bytes).exact().map_err(not_text)?, path)
    }

    /// Reads a scene from text. `path` names it in errors, and its level is found relative to that.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        read::scene(text, path, &TriangleMesh::load)
    }

    /// Reads a scene whose level, whatever it is called, has these triangles.
    pub(crate) fn parse_with_level(text: &str, path: &Path, level: &TriangleMesh) -> Result<Self, Error> {
        read::scene(text, path, &|_| Ok(level.clone()))
    }

    /// Whether anything is timed to happen in it.
    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// The file of its level, if it has one. A replay's scene has the triangles, but the file may be elsewhere.
    pub fn level(&self) -> Option<&Path> {
        self.source.level.as_ref().map(|(path, _)| path.as_path())
    }

    /// The files that it was read from.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(self.source.path.as_path()).chain(self.level())
    }
}
