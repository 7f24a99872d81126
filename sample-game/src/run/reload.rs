//! Following a level's file, as it is edited.

use std::rc::Rc;

use frontend_desktop::Watcher;
use sim_assets::Model;
use sim_core::World;

use super::driver::Driver;
use super::session::Session;
use crate::level::{Level, LevelName};
use crate::scene::{self, Origin};
use crate::{Arguments, Error, Stage, Theatre};

/// None for a game that has to stay on its level: one that is shared or replayed, or whose end is written to a file.
pub fn watcher_for(session: &Session<'_>, arguments: &Arguments) -> Result<Option<Watcher>, Error> {
    let is_free = session.coop.is_none()
        && arguments.record.is_none()
        && arguments.save.is_none()
        && !matches!(session.driver, Driver::Replay(_));
    let (LevelName::File(path), true) = (&session.origin.level, is_free) else { return Ok(None) };
    Watcher::new([path]).map(Some)
}

/// The run goes on if only the level's looks have changed. Other triangles need a new game.
pub fn stage(watcher: &Watcher, theatre: &Theatre, world: &World<'_>, origin: &Origin) -> Result<Stage, Error> {
    let level = watcher.track(|| -> Result<Level, Error> {
        // The triangles alone would load with a broken texture, and the level would turn grey.
        if let LevelName::File(path) = &origin.level {
            Model::load(path)?;
        }
        Level::load(&origin.level, origin.seed, &theatre.packs)
    })?;
    let run = (level.hash == origin.level_hash).then(|| scene::capture(world, origin)).transpose()?;
    theatre.build(Rc::new(level), run, origin.seed)
}
