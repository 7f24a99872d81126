//! Keeping a run that the player leaves unsaved, apart from the slots that they fill themselves.

use std::path::PathBuf;

use sample_rules::Game;
use sim_assets::files::Output;
use sim_core::World;

use crate::Error;
use crate::config::Config;
use crate::scene::{self, Origin};

#[derive(Default)]
pub struct Autosave {
    /// The hash of the world as it can be had again: as it began, or was last saved. Absent unless a person plays.
    stored: Option<u64>,
}

impl Autosave {
    pub fn of(world: &World<'_>) -> Self {
        Self { stored: Some(world.hash()) }
    }

    /// Whether there is somewhere to write one.
    pub fn is_possible(config: &Config) -> bool {
        config.make_folder().and_then(|()| Output::new(&config.next_autosave(), scene::SAVE)).is_ok()
    }

    pub fn note_saved(&mut self, world: &World<'_>) {
        self.stored = self.stored.map(|_| world.hash());
    }

    /// Writes the run to its file, or to a new one, unless it is stored already or is won. Returns whether it did.
    pub fn keep(
        &mut self,
        file: &mut Option<PathBuf>,
        world: &World<'_>,
        origin: &Origin,
        config: &Config,
    ) -> Result<bool, Error> {
        if self.stored.is_none_or(|hash| hash == world.hash()) || Game::read(world)?.progress.is_won() {
            return Ok(false);
        }
        config.make_folder()?;
        let path = file.clone().unwrap_or_else(|| config.next_autosave());
        scene::capture(world, origin)?.save(&path)?;
        *file = Some(path);
        self.note_saved(world);
        Ok(true)
    }
}
