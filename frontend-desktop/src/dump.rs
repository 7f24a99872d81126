//! Writes the running game as a scene file, for a bug report.

use std::path::{Path, PathBuf};

use sim_core::World;

use crate::console::say;
use crate::{Error, Game, warn};

/// A failure is only a warning, since the game can go on.
pub fn write(folder: &Path, world: &World<'_>, game: &dyn Game) {
    let path = unused_path(folder, world.ticks());
    match game.dump(world).map_err(Error::from).and_then(|dump| Ok(dump.save(&path)?)) {
        Ok(()) => say(format_args!("dumped the game to {}", path.display())),
        Err(fault) => warn(format_args!("the game was not dumped: {fault}")),
    }
}

/// An earlier dump of the same tick may be all that there is of another bug.
fn unused_path(folder: &Path, tick: u64) -> PathBuf {
    let names =
        std::iter::once(format!("dump-{tick}.toml")).chain((2..).map(|copy: u64| format!("dump-{tick}-{copy}.toml")));
    names.map(|name| folder.join(name)).find(|path| path.symlink_metadata().is_err()).expect("the names have no end")
}
