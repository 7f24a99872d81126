//! What a game has to work with when its files have changed.

use std::path::PathBuf;

use sim_core::OwnedWorld;

use crate::{Assets, Desktop};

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
