//! Reading a map's cells, with the game's edits.

use core::ops::Deref;

use glam::{IVec2, Vec2, Vec2Swizzles};

use super::editing::Edit;
use super::{Cell, Chunk, LayerKind, Tilemap};

/// A map as it is now, from [`Tilemaps::get`](super::Tilemaps::get). It dereferences to the map as it was made.
///
/// Layers are named by their [index](Tilemap::layer). One that does not exist, or holds no tiles, reads as empty.
#[derive(Clone, Copy)]
pub struct TilemapView<'a> {
    pub(super) map: Tilemap<'a>,
    pub(super) slot: u32,
    pub(super) edits: &'a [Edit],
    pub(super) edited: &'a [Chunk],
    pub(super) left_out: &'a [usize],
}

impl<'a> Deref for TilemapView<'a> {
    type Target = Tilemap<'a>;

    fn deref(&self) -> &Tilemap<'a> {
        &self.map
    }
}

impl<'a> TilemapView<'a> {
    /// The same map with some layers empty, as to bake a walk graph with every door open.
    #[must_use]
    pub fn without(self, layers: &'a [usize]) -> Self {
        Self { left_out: layers, ..self }
    }

    /// What is in one place of a layer.
    pub fn cell(&self, layer: usize, at: IVec2) -> Cell {
        let (chunks, (place, [row, column])) = (self.chunks_of(layer), Chunk::locate(at));
        Chunk::find(chunks, place).map_or(Cell::EMPTY, |index| chunks[index].cells[row][column])
    }

    /// Each cell of a layer that has a tile.
    pub fn cells(&self, layer: usize) -> impl Iterator<Item = (IVec2, Cell)> + use<'a> {
        self.chunks_of(layer).iter().flat_map(|chunk| {
            let places = (0..).map(|at| chunk.at * Chunk::SIDE + IVec2::new(at % Chunk::SIDE, at / Chunk::SIDE));
            places.zip(chunk.cells.as_flattened().iter().copied()).filter(|it| it.1.tile() > 0)
        })
    }

    /// The top left and bottom right of what is solid in a cell, over all layers, from (0, 0) to (1, 1).
    pub fn solid(&self, at: IVec2) -> Option<[Vec2; 2]> {
        let parts = (0..self.layers.len()).filter_map(|layer| self.solid_part(layer, self.cell(layer, at)));
        parts.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)])
    }

    fn solid_part(&self, layer: usize, cell: Cell) -> Option<[Vec2; 2]> {
        let own = Some(self.tile(cell)?.solid).filter(|[low, high]| low.cmplt(*high).all());
        let [a, b] = own.or((self.layers[layer].solid != 0).then_some([Vec2::ZERO, Vec2::ONE]))?.map(|corner| {
            let corner = if cell.0 & Cell::TRANSPOSE != 0 { corner.yx() } else { corner };
            let flip = |value: f32, flag: u32| if cell.0 & flag != 0 { 1.0 - value } else { value };
            Vec2::new(flip(corner.x, Cell::FLIP_X), flip(corner.y, Cell::FLIP_Y))
        });
        Some([a.min(b), a.max(b)])
    }

    pub(crate) fn chunks_of(&self, layer: usize) -> &'a [Chunk] {
        match (Edit::find(self.edits, self.slot, layer), self.map.layers.get(layer)) {
            _ if self.left_out.contains(&layer) => &[],
            (Some(edit), _) => &self.edited[edit.chunks.range()],
            (_, Some(layer)) if layer.kind == LayerKind::TILES => &self.map.chunks[layer.items.range()],
            _ => &[],
        }
    }
}
