//! The calls that change a tilemap and its colliders together.

use glam::IVec2;

use super::World;
use crate::Error;
use crate::tilemap::{Cell, TileSpace, TilemapId};

impl World<'_> {
    /// Creates [static boxes](crate::tilemap::TilemapView::collider_count) for a map's solid tiles, which follow its
    /// edits from then on.
    pub fn add_tile_colliders(&mut self, map: TilemapId, space: &TileSpace) -> Result<(), Error> {
        self.tilemaps.add_colliders(map, space, &mut self.physics)
    }

    /// Changes one cell of an [editable](crate::tilemap::Tilemaps::make_editable) layer, and the map's colliders with it.
    pub fn set_tile(&mut self, map: TilemapId, layer: usize, at: IVec2, cell: Cell) -> Result<(), Error> {
        self.tilemaps.set_tile(map, (layer, at), cell, &mut self.physics)
    }

    /// Removes a map's colliders and drops its edits. None of its layers is editable afterwards.
    pub fn reset_tilemap(&mut self, map: TilemapId) -> Result<(), Error> {
        self.tilemaps.reset(map, &mut self.physics)
    }
}
