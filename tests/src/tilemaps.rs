//! Tilemaps drawn as text.

use std::collections::BTreeMap;

use sim_core::bytemuck::Zeroable;
use sim_core::glam::{IVec2, UVec2, Vec2};
use sim_core::tilemap::{Cell, Chunk, Grid, Layer, Span, Tile, Tilemap};

/// `.`
pub const FLOOR: Cell = Cell(1);
/// `#`, which is solid.
pub const WALL: Cell = Cell(2);
/// `-`, whose top quarter is solid.
pub const DOOR: Cell = Cell(3);

/// The encoding of a map with one layer of cells that are 16 pixels wide, whose top left one is at `first`.
pub fn sketched_map(first: IVec2, rows: &[impl AsRef<str>]) -> Vec<u8> {
    let mut chunks = BTreeMap::new();
    for (y, row) in (0..).zip(rows) {
        for (x, number) in (0..).zip(row.as_ref().chars()).filter_map(|(x, it)| Some((x, ".#-".find(it)? as u32 + 1))) {
            let (at, [row, column]) = Chunk::locate(first + IVec2::new(x, y));
            chunks.entry((at.y, at.x)).or_insert(Chunk { at, ..Chunk::zeroed() }).cells[row][column] = Cell(number);
        }
    }
    let tiles = [Vec2::ZERO, Vec2::ONE, Vec2::new(1.0, 0.25)].map(|solid| {
        let mut tile = Tile::default();
        (tile.source, tile.size, tile.solid) = ([0.0, 0.0, 16.0, 16.0], Vec2::splat(16.0), [Vec2::ZERO, solid]);
        tile
    });
    let (mut grid, mut layer, mut map) = (Grid::default(), Layer::default(), Tilemap::default());
    (grid.size, grid.cell_size) = (UVec2::new(rows[0].as_ref().len() as u32, rows.len() as u32), Vec2::splat(16.0));
    (layer.items, layer.bounds) =
        (Span { first: 0, count: chunks.len() as u32 }, [first, first + grid.size.as_ivec2()]);
    (layer.parallax, layer.tint) = (Vec2::ONE, [255; 4]);
    let (layers, chunks, mut encoded) = ([layer], Vec::from_iter(chunks.into_values()), Vec::new());
    (map.grid, map.tiles, map.layers, map.chunks) = (grid, &tiles, &layers, &chunks);
    map.encode(|piece| encoded.extend_from_slice(piece)).unwrap();
    encoded
}

/// Whether a pixel of Tiled's picture of a map is near an object. Tiled draws its own marks there, and smooths the
/// tiles that lie between pixels.
pub fn editor_marks(map: &Tilemap<'_>) -> impl Fn(u32, u32) -> bool + use<> {
    let marks = Vec::from_iter(map.objects.iter().map(|it| {
        let size = if it.cell.tile() > 0 { it.size * Vec2::new(1.0, -1.0) } else { it.size };
        let corners = map.points[it.points.range()].iter().copied().chain([size, Vec2::NEG_Y * 30.0]);
        corners.fold([it.position; 2], |[a, b], point| [a.min(it.position + point), b.max(it.position + point)])
    }));
    move |x, y| {
        let at = Vec2::new(x as f32, y as f32);
        marks.iter().any(|[a, b]| at.cmpge(*a - 12.0).all() && at.cmple(*b + 12.0).all())
    }
}
