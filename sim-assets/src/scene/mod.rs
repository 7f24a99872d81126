//! Scenes: a file is read and checked, and then [`Scene::realise`] bakes it into a world's streams. A [`Dump`] goes the other way.

// In between it is a hecs world.
//
// | Entity | Components |
// |---|---|
// | A body | `Order`, `BodyDef`, and maybe `Name`, `SharedShape` or `Colliders`, and `Late` or `Resumed` |
// | A character | `Order`, `CharacterDef`, and maybe `Walk`, `Name`, `Resumed` and `Stride` |
// | A joint | `Order`, `JointDef`, `Between`, and maybe `Name` and `ResumedJoint` |
// | An ignored pair | `Order`, `Between` |
// | An emitter | `Order`, `Emitter` |

mod body;
mod character;
mod cloth;
mod collider;
mod dump;
mod event;
mod fabric;
mod handles;
mod joint;
mod listing;
mod model;
mod names;
mod particles;
mod query;
mod read;
mod realise;
mod register;
mod repeat;
mod resumed;
mod shape;
mod sizing;
mod stage;
mod stored;
mod table;
mod value;
mod vehicle;
mod water;
mod wreckage;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sim_core::glam::Vec3;
use sim_core::particles::Spray;
use sim_core::physics::{WaterDef, Wind};
use sim_core::{Capacities, Capacity, Random, Settings};

use self::character::Walk;
pub use self::cloth::SceneCloth;
use self::collider::Colliders;
pub use self::collider::SceneCollider;
pub use self::dump::Dump;
pub use self::handles::{Handle, Handles};
use self::joint::Between;
pub use self::listing::SceneBody;
pub use self::model::ModelShape;
use self::model::{Decomposer, Supply};
pub use self::stage::Stage;
pub use self::table::LoadedTable;
pub use self::vehicle::SceneVehicle;
#[doc(hidden)]
pub use self::{query::Question, shape::Content, shape::Materials, shape::SharedShape};
use crate::decomposition::Decompositions;
use crate::{Decomposition, Error, TriangleMesh};

/// The version of the scene format that this release reads.
pub const VERSION: u64 = 1;

/// An entity's place in the file. Entities are realised in this order, whatever order hecs keeps them in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Order(pub u32);

/// The name of a body, a character or a joint. Several may share one.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Name(pub Arc<str>);

/// Marks a body that is absent until an event adds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Late;

/// A source of particles.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Emitter {
    /// What it emits.
    pub spray: Spray,
    /// How many a second.
    pub rate: f32,
    pub handle: Option<handles::Raw>,
    /// The spray's direction times its speed, where the file gives that.
    pub velocity: Option<Vec3>,
    /// The fraction of a particle that is carried over, times the tick rate.
    pub owed: f64,
}

/// A scene that has been read and checked.
///
/// ```
/// use sim_assets::scene::Scene;
///
/// let text = "[[body]]\nshape = { sphere = 0.5 }\nrepeat = { count = [3, 1, 1], step = [2, 0, 0] }";
/// let scene = Scene::parse(text, "row.toml".as_ref())?;
/// let mut region = sim_core::memory::HeapRegion::new(&scene.capacities()?)?;
/// let (world, stage) = scene.realise(&mut region)?;
/// assert_eq!(stage.bodies(&world).len(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Scene {
    /// How long it runs for.
    pub ticks: u64,
    /// The tick rate, gravity, sleep, seed and solver's budget.
    pub settings: Settings,
    /// Its bodies, characters, joints and emitters.
    entities: hecs::World,
    /// By tick, then in file order.
    events: Vec<event::Event>,
    queries: Vec<query::Query>,
    capacity_overrides: Vec<(Capacity, u32)>,
    /// What the game has asked for.
    reserved: Option<Capacities>,
    /// Of the simulated pool, and of the cosmetic one.
    media: [particles::Medium; 2],
    vehicles: Vec<SceneVehicle>,
    waters: Vec<WaterDef>,
    water_labels: Vec<water::WaterLabel>,
    cloths: Vec<SceneCloth>,
    wind: Wind,
    /// By index, like the next.
    stored: BTreeMap<u32, stored::StoredShape>,
    fabrics: BTreeMap<u32, Arc<fabric::SceneFabric>>,
    tables: Arc<[table::SavedTable]>,
    /// In place of the generator that the seed gives.
    random: Option<Random>,
    foretold: handles::Foretold,
    pub(crate) source: Source,
}

/// What a scene was made from, which a replay keeps.
pub(crate) struct Source {
    pub path: PathBuf,
    pub text: String,
    pub level: Option<(PathBuf, Arc<TriangleMesh>)>,
    pub decompositions: Decompositions,
    pub models: Vec<ModelShape>,
}

impl Scene {
    /// Reads a scene file, with its level and its models. Each model must have been cooked with its hulls.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::load_decomposing(path, None)
    }

    /// The same, but a model with no hulls gets them from `decompose`, which is given its triangles and the most hulls.
    /// Pass `sim_decompose::decompose`.
    pub fn load_with<E: Display>(
        path: &Path,
        decompose: impl Fn(&TriangleMesh, u32) -> Result<Decomposition, E>,
    ) -> Result<Self, Error> {
        Self::load_decomposing(path, Some(&|mesh, most| decompose(mesh, most).map_err(|cause| cause.to_string())))
    }

    fn load_decomposing(path: &Path, decomposer: Option<Decomposer<'_>>) -> Result<Self, Error> {
        let bytes = crate::files::read(path, "scene")?;
        if bytes.starts_with(crate::replay::MAGIC) {
            return Err(Error::new(path, "this is a replay, not a scene"));
        }
        let not_text = |cause| Error::new(path, format!("a scene must be TOML, and this file is {cause}"));
        let text = crate::files::Text::decode(&bytes);
        read::scene(text.exact().map_err(not_text)?, path, &TriangleMesh::load, Supply::Files(decomposer))
    }

    /// Reads a scene from text. `path` names it in errors, and its level and models are found relative to that.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        read::scene(text, path, &TriangleMesh::load, Supply::Files(None))
    }

    /// Reads a scene whose level, whatever it is called, has these triangles, and whose models have these hulls.
    pub(crate) fn parse_recorded(
        text: &str,
        path: &Path,
        level: &TriangleMesh,
        models: &Decompositions,
    ) -> Result<Self, Error> {
        read::scene(text, path, &|_| Ok(level.clone()), Supply::Replay(models))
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
        let models = self.source.models.iter().map(|model| model.path.as_path());
        std::iter::once(self.source.path.as_path()).chain(self.level()).chain(models)
    }
}
