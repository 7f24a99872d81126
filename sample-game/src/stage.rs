//! A world that is ready to play: a level, with a scene realised on it.

use std::path::Path;
use std::rc::Rc;

use sample_rules::Game;
use sim_assets::replay::Replay;
use sim_core::input::Input;
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::physics::ShapeBytes;
use sim_core::{Capacities, World};

use crate::Error;
use crate::level::{Level, LevelName};
use crate::packs::Packs;
use crate::scene::{self, Origin, Scene};

/// What replays call the program that plays them.
pub const GAME: &str = "sample-game";

/// A replay's inputs say how many played.
const ONE_INPUT: usize = size_of::<Input>();
const TWO_INPUTS: usize = 2 * ONE_INPUT;

pub enum Start<'a> {
    New {
        level: LevelName,
        seed: u64,
    },
    /// A `level` is where the save's own has moved to.
    Save {
        path: &'a Path,
        level: Option<LevelName>,
    },
    Replay {
        path: &'a Path,
        replay: &'a Replay,
    },
}

/// What all the stages of one run share.
pub struct Theatre {
    pub packs: Packs,
    pub simd: Simd,
    last_level: Option<Rc<Level>>,
}

pub struct Stage {
    pub level: Rc<Level>,
    /// What the world was realised from.
    pub scene: Scene,
    region: HeapRegion,
    simd: Simd,
}

impl Theatre {
    pub fn new(packs: Packs, simd: Simd) -> Self {
        Self { packs, simd, last_level: None }
    }

    /// Each stage has a region of its own, so one that fails to load leaves the game in play as it was.
    pub fn stage(&mut self, start: Start<'_>) -> Result<Stage, Error> {
        match start {
            Start::New { level, seed } => {
                let level = self.level(&level, seed)?;
                self.build(level, None, seed)
            }
            Start::Save { path, level } => {
                let mut scene = Scene::load(path)?;
                let Origin { level: named, level_hash, seed, line } = scene.origin.clone();
                let in_save = |cause: Error| sim_assets::Error::new(path, cause).at_line(line.unwrap_or(1));
                let level = self.level(&level.unwrap_or(named), seed).map_err(in_save)?;
                if level.hash != level_hash {
                    let cause = format!("it was saved on another level than `{}`, or that has changed", level.name);
                    return Err(in_save(cause.into()).into());
                }
                scene.origin.level = level.name.clone();
                Ok(self.build(level, Some(scene), seed).map_err(|cause| sim_assets::Error::new(path, cause))?)
            }
            Start::Replay { path, replay } => {
                let opening = replay.opening();
                let (GAME, Some(collision)) = (opening.game, opening.level) else {
                    let cause = "this is not a replay of the game; `sim replay` plays those of scene files";
                    return Err(sim_assets::Error::new(path, cause).into());
                };
                let scene = Scene::parse(opening.text, path)?;
                let Origin { level: name, level_hash, seed, .. } = scene.origin.clone();
                // The replay has the triangles, so the level's own files are only for its looks.
                let level = match self.level(&name, seed) {
                    Ok(level) if level.hash == level_hash => level,
                    _ => Rc::new(Level::bare(name, collision.clone())?),
                };
                let mut stage = self.build(level, Some(scene), seed)?;
                match replay.input_bytes() as usize {
                    ONE_INPUT => {}
                    TWO_INPUTS => Game::join(&mut stage.world())?,
                    _ => return Err(sim_assets::Error::new(path, "its inputs are not those of this game").into()),
                }
                Ok(stage)
            }
        }
    }

    fn level(&mut self, name: &LevelName, seed: u64) -> Result<Rc<Level>, Error> {
        let is_loaded = |level: &&Rc<Level>| level.name == *name && level.seed == seed;
        let level = match self.last_level.as_ref().filter(is_loaded) {
            Some(level) => level.clone(),
            None => Rc::new(Level::load(name, seed, &self.packs)?),
        };
        Ok(self.last_level.insert(level).clone())
    }

    /// With no saved scene, it places a new one.
    pub fn build(&self, level: Rc<Level>, saved: Option<Scene>, seed: u64) -> Result<Stage, Error> {
        let capacities = sample_rules::capacities()
            .with_shape_bytes(ShapeBytes::mesh(level.collision.triangles.len() as u32))
            .with_walk_graph_bytes(level.survey.graph.len() as u32);
        let mut region = HeapRegion::new(&capacities)?;
        let mut world = World::new(&mut region, &capacities, &sample_rules::settings(seed))?;
        world.set_simd(self.simd);
        let graph = level.install(&mut world)?;
        let scene = saved.map_or_else(|| scene::place(&world, &level, graph, seed), Ok)?;
        scene::realise(&scene, &mut world, graph, level.survey.region)?;
        Ok(Stage { level, scene, region, simd: self.simd })
    }
}

impl Stage {
    /// Moves the world to a larger region, as to draw it. No capacity is in a hash, so the game stays the same.
    pub fn grow(&mut self, larger: impl FnOnce(Capacities) -> Capacities) -> Result<(), sim_core::Error> {
        let capacities = larger(*self.world().capacities());
        let mut region = HeapRegion::new(&capacities)?;
        self.world().grow(&mut region, &capacities)?;
        self.region = region;
        Ok(())
    }

    pub fn world(&mut self) -> World<'_> {
        let mut world = World::resume(&mut self.region).expect("the region was given a world as the stage was built");
        world.set_simd(self.simd);
        world
    }
}
