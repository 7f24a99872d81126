//! Levels. To the rules, each is only a mesh and a walk graph, so they all play alike.

mod arena;
mod dungeon;
mod outpost;
mod scenery;
mod survey;

use std::convert::Infallible;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use sim_assets::TriangleMesh;
use sim_core::navigation::WalkGraphId;
use sim_core::physics::BodyDef;
use sim_core::{Transform, World};
use twox_hash::XxHash3_64;

pub use self::scenery::{Mood, Scenery, Source, Surface};
pub use self::survey::Survey;
use crate::Error;
use crate::packs::Packs;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LevelName {
    Arena,
    Dungeon,
    Outpost,
    File(PathBuf),
}

impl LevelName {
    pub const BUILT_IN: [Self; 3] = [Self::Arena, Self::Dungeon, Self::Outpost];

    /// For a menu.
    pub fn title(&self) -> String {
        match self {
            Self::File(path) => path.file_stem().unwrap_or_default().to_string_lossy().chars().take(14).collect(),
            built_in => built_in.to_string()[..1].to_uppercase() + &built_in.to_string()[1..],
        }
    }
}

impl FromStr for LevelName {
    type Err = Infallible;

    /// A path is made absolute, so that a save finds its level from any folder.
    fn from_str(text: &str) -> Result<Self, Infallible> {
        let built_in = Self::BUILT_IN.into_iter().find(|name| name.to_string().eq_ignore_ascii_case(text));
        Ok(built_in.unwrap_or_else(|| Self::File(std::path::absolute(text).unwrap_or(text.into()))))
    }
}

impl fmt::Display for LevelName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Arena => out.write_str("arena"),
            Self::Dungeon => out.write_str("dungeon"),
            Self::Outpost => out.write_str("outpost"),
            Self::File(path) => path.display().fmt(out),
        }
    }
}

pub struct Level {
    pub name: LevelName,
    pub seed: u64,
    pub collision: TriangleMesh,
    /// Of the collision. A save is good only on the level that it was made on.
    pub hash: u64,
    pub survey: Survey,
    pub scenery: Scenery,
}

impl Level {
    /// Only the arena depends on the seed.
    pub fn load(name: &LevelName, seed: u64, packs: &Packs) -> Result<Self, Error> {
        let imported = |source| Scenery::new(Mood::AFTERNOON).with_model(source, Transform::IDENTITY);
        let (mut collision, scenery) = match name {
            LevelName::Arena => arena::build(seed),
            LevelName::Dungeon => dungeon::build(packs)?,
            LevelName::Outpost => outpost::build(packs)?,
            LevelName::File(path) if !sim_assets::files::exists(path) => {
                let cause = "there is no such level: give arena, dungeon, outpost or the path of a glTF file";
                return Err(sim_assets::Error::new(path, cause).into());
            }
            LevelName::File(path) => (TriangleMesh::load(path)?, imported(Source::File(path.clone()))),
        };
        let hash = hash_of(&collision);
        let survey = match packs.survey_file(name).and_then(|file| Survey::load(&file, hash)) {
            Some(cooked) => cooked,
            None => survey(name, &mut collision)?,
        };
        Ok(Self { name: name.clone(), seed, collision, hash, survey, scenery })
    }

    /// From its triangles alone.
    pub fn bare(name: LevelName, mut collision: TriangleMesh) -> Result<Self, Error> {
        let (survey, scenery) = (survey(&name, &mut collision)?, Scenery::of_triangles(&collision));
        Ok(Self { name, seed: 0, hash: hash_of(&collision), collision, survey, scenery })
    }

    pub fn install(&self, world: &mut World<'_>) -> Result<WalkGraphId, sim_core::Error> {
        let mesh = world.physics.add_mesh(&self.collision.definition())?;
        world.physics.create(&BodyDef::fixed(mesh.into()))?;
        world.navigation.add_graph(&self.survey.graph)
    }
}

fn survey(name: &LevelName, collision: &mut TriangleMesh) -> Result<Survey, sim_assets::Error> {
    Survey::make(collision).map_err(|cause| sim_assets::Error::new(name.to_string().as_ref(), cause))
}

fn hash_of(mesh: &TriangleMesh) -> u64 {
    let vertices = XxHash3_64::oneshot(bytemuck::cast_slice(&mesh.vertices));
    XxHash3_64::oneshot_with_seed(vertices, bytemuck::cast_slice(&mesh.triangles))
}
