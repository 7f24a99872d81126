//! What a game has to work with when its files have changed.

use std::path::PathBuf;

use sim_assets::files;
use sim_core::OwnedWorld;
use sim_core::threads::with_default_float_mode;

use crate::{Assets, Desktop, Game, warn};

/// What [`Game::reload`](crate::Game::reload) is given. Change the world and the assets, or put new ones in their place.
#[non_exhaustive]
pub struct Reload<'a> {
    /// Those of the [watched](Assets::watch) files that have changed.
    pub changed: &'a [PathBuf],
    /// A new one needs [room to draw](Assets::with_room_to_draw).
    pub world: &'a mut OwnedWorld,
    /// New ones watch only the files that they are told to.
    pub assets: &'a mut Assets,
    /// For new [assets](Desktop::assets), the GPU and the shell.
    pub desktop: &'a mut Desktop,
}

impl Reload<'_> {
    /// A failure is a warning, and is tried again when a file that it needed arrives or is saved.
    pub(crate) fn offer_to(self, game: &mut impl Game) {
        let Self { changed, world, assets, desktop } = self;
        let reload = Reload { changed, world, assets, desktop };
        if let (Err(fault), sought) = files::traced(|| with_default_float_mode(|| game.reload(reload))) {
            warn(format_args!("not reloaded: {fault}"));
            assets.watcher.iter().for_each(|watcher| watcher.retry_on(&sought, changed));
        }
    }
}
