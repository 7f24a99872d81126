//! Layers that a game changes. All of such a layer's chunks are state.

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::{Cell, Chunk, LayerKind, MAPS, Span, Tilemap, TilemapId, Tilemaps};
use crate::physics::Physics;
use crate::{Capacity, Error, check};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Edit {
    pub map: u32,
    pub layer: u32,
    pub chunks: Span,
}

impl Edit {
    pub fn find(edits: &[Self], map: u32, layer: usize) -> Option<&Self> {
        edits.iter().find(|edit| edit.map == map && edit.layer as usize == layer)
    }
}

/// The chunks that cover a layer's bounds, in order.
pub(super) fn chunk_places([first, end]: [IVec2; 2]) -> impl Iterator<Item = IVec2> {
    let [least, most] = [first, end - 1].map(|cell| Chunk::locate(cell).0);
    (least.y..=most.y).flat_map(move |y| (least.x..=most.x).map(move |x| IVec2::new(x, y)))
}

impl Tilemaps<'_> {
    /// Makes a layer of tiles state, so that [`World::set_tile`](crate::World::set_tile) can change it anywhere within
    /// its bounds. It takes one of the [`editable_chunks`](crate::Capacities::editable_chunks) for each 16 × 16 cells of those.
    pub fn make_editable(&mut self, map: TilemapId, layer: usize) -> Result<(), Error> {
        let slot = self.maps.heap.find(map.0, MAPS)?;
        let map = Tilemap::open(self.maps.heap.get(slot));
        check::index("layer", layer, map.layers.len())?;
        let ([first, end], made) = (map.layers[layer].bounds, map.layers[layer].items);
        if map.layers[layer].kind != LayerKind::TILES || !first.cmplt(end).all() {
            return Err(Error::LayerHasNoCells);
        }
        if Edit::find(&self.edits, slot, layer).is_some() {
            return Ok(());
        }
        let ([least, most], made) = ([first, end - 1].map(|cell| Chunk::locate(cell).0), &map.chunks[made.range()]);
        let count = (most.x - least.x + 1) as u64 * (most.y - least.y + 1) as u64;
        if count > self.chunks.room() as u64 {
            return Err(Error::Full { capacity: Capacity::EditableChunks, limit: self.chunks.capacity() as u64 });
        }
        self.edits.push(Edit {
            map: slot,
            layer: layer as u32,
            chunks: Span { first: self.chunks.len() as u32, count: count as u32 },
        });
        for at in chunk_places([first, end]) {
            self.chunks.push(Chunk::find(made, at).map_or(Chunk { at, ..Chunk::zeroed() }, |index| made[index]));
        }
        self.maps.hold(slot);
        Ok(())
    }

    /// Returns what was there.
    fn replace(&mut self, map: TilemapId, layer: usize, at: IVec2, cell: Cell) -> Result<Cell, Error> {
        let view = self.get(map)?;
        let span = Edit::find(&self.edits, view.slot, layer).ok_or(Error::LayerNotEditable)?.chunks;
        let [first, end] = view.layers[layer].bounds;
        check::range("a cell's x", at.x as f32, first.x as f32, (end.x - 1) as f32)?;
        check::range("a cell's y", at.y as f32, first.y as f32, (end.y - 1) as f32)?;
        view.check_cell(cell)?;
        let (chunks, (place, [row, column])) = (&mut self.chunks[span.range()], Chunk::locate(at));
        let index = Chunk::find(chunks, place).ok_or(Error::CellOutsideLayer)?;
        Ok(core::mem::replace(&mut chunks[index].cells[row][column], cell))
    }

    fn drop_edits(&mut self, slot: u32) {
        while let Some(index) = self.edits.iter().position(|edit| edit.map == slot) {
            let Span { first, count } = self.edits[index].chunks;
            self.edits.remove(index);
            self.edits[index..].iter_mut().for_each(|later| later.chunks.first -= count);
            self.chunks.remove_run(first as usize, count as usize);
            self.maps.release(slot);
        }
    }

    pub(crate) fn set_tile(
        &mut self,
        map: TilemapId,
        (layer, at): (usize, IVec2),
        cell: Cell,
        physics: &mut Physics<'_>,
    ) -> Result<(), Error> {
        let solid = self.get(map)?.solid(at);
        let before = self.replace(map, layer, at, cell)?;
        if self.get(map)?.solid(at) == solid {
            return Ok(());
        }
        let rebuilt = self.rebuild_colliders(map.0.slot, Chunk::locate(at).0, physics);
        rebuilt.or_else(|refusal| self.replace(map, layer, at, before).and(Err(refusal)))
    }

    pub(crate) fn reset(&mut self, map: TilemapId, physics: &mut Physics<'_>) -> Result<(), Error> {
        let slot = self.maps.heap.find(map.0, MAPS)?;
        self.drop_edits(slot);
        self.remove_colliders(slot, physics)
    }
}
