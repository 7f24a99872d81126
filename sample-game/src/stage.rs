//! A world that is ready to play: a level, with a scene realised on it.

use std::path::Path;
use std::rc::Rc;

use sample_rules::{Game, SEATS};
use sim_assets::replay::Replay;
use sim_core::input::Input;
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::navigation::WalkGraphId;
use sim_core::physics::ShapeBytes;
use sim_core::{Capacities, World};

use crate::Error;
use crate::level::{Level, LevelName};
use crate::packs::Packs;
use crate::scene::{self, Origin, Scene};

/// What replays call the program that plays them.
pub const GAME: &str = "sample-game";

/// A replay's inputs say who plays from the start: one, two, or one with others who join through their inputs.
const ONE_INPUT: usize = size_of::<Input>();
const TWO_INPUTS: usize = 2 * ONE_INPUT;
const ALL_INPUTS: usize = SEATS * ONE_INPUT;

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

/// A second world, which can be put back to a stage's opening.
pub struct Twin {
    pub level: Rc<Level>,
    region: HeapRegion,
    simd: Simd,
    opening: Vec<u8>,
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
                    ONE_INPUT | ALL_INPUTS => {}
                    TWO_INPUTS => Game::join(&mut stage.world(), 1)?,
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

    /// Later stages take this level, in place of the one that was read before.
    pub fn remember(&mut self, level: &Rc<Level>) {
        self.last_level = Some(level.clone());
    }

    /// With no saved scene, it places a new one.
    pub fn build(&self, level: Rc<Level>, saved: Option<Scene>, seed: u64) -> Result<Stage, Error> {
        let (mut region, graph) = install(&level, seed, self.simd)?;
        let mut world = resume(&mut region, self.simd);
        let scene = saved.map_or_else(|| scene::place(&world, &level, graph, seed), Ok)?;
        scene::realise(&scene, &mut world, graph, level.survey.region)?;
        Ok(Stage { level, scene, region, simd: self.simd })
    }
}

/// A world that has the level, and nothing else yet.
fn install(level: &Level, seed: u64, simd: Simd) -> Result<(HeapRegion, WalkGraphId), Error> {
    let capacities = sample_rules::capacities()
        .with_shape_bytes(ShapeBytes::mesh(level.collision.triangles.len() as u32))
        .with_walk_graph_bytes(level.survey.graph.len() as u32);
    let mut region = HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &sample_rules::settings(seed))?;
    world.set_simd(simd);
    let graph = level.install(&mut world)?;
    Ok((region, graph))
}

fn resume(region: &mut HeapRegion, simd: Simd) -> World<'_> {
    let mut world = World::resume(region).expect("the region was given a world as it was made");
    world.set_simd(simd);
    world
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
        resume(&mut self.region, self.simd)
    }

    pub fn twin(&self) -> Result<Twin, Error> {
        let (mut region, graph) = install(&self.level, self.scene.origin.seed, self.simd)?;
        let mut world = resume(&mut region, self.simd);
        scene::realise(&self.scene, &mut world, graph, self.level.survey.region)?;
        let mut opening = vec![0; world.snapshot_bytes()];
        world.save(&mut opening)?;
        Ok(Twin { level: self.level.clone(), region, simd: self.simd, opening })
    }
}

impl Twin {
    pub fn world(&mut self) -> World<'_> {
        resume(&mut self.region, self.simd)
    }

    pub fn reset(&mut self) {
        resume(&mut self.region, self.simd).restore(&self.opening).expect("the snapshot is this world's own");
    }
}
