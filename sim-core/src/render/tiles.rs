//! A tilemap's layers as sprites, in the order and at the places where Tiled draws them.

use glam::{IVec2, Vec2, Vec2Swizzles};

use super::{ImageId, RenderQueue, Sprite};
use crate::settings::builders;
use crate::tilemap::{Cell, Chunk, Layer, LayerKind, Object, Orientation, Tile, TilemapId, TilemapView};
use crate::{Error, check};

/// The most times that a layer's image repeats along one axis.
const MOST_REPEATS: f32 = 256.0;

/// A map's corners are rounded to this many steps a pixel. Their sums are then exact, so tiles share their edges.
const PIXEL_STEPS: f32 = 64.0;

/// Which part of a map fills the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapView {
    /// The map's pixel that is in the middle of the picture.
    pub centre: Vec2,
    /// The picture's pixels for each of the map's. The default is 1.
    pub zoom: f32,
    /// The sprite layer of the map's first layer. Each of the others is one higher, so sprites can go between them.
    pub first_layer: i32,
}

impl MapView {
    /// At the map's own size.
    pub const fn at(centre: Vec2) -> Self {
        Self { centre, zoom: 1.0, first_layer: 0 }
    }

    builders! {
        with_zoom(zoom: f32),
        with_first_layer(first_layer: i32),
    }
}

impl RenderQueue<'_> {
    /// Adds a sprite whose place and size are in a map's pixels.
    pub fn sprite_in(&mut self, view: &MapView, sprite: Sprite) {
        let middle = self.camera.size.as_vec2() / 2.0;
        let pixel = |point: Vec2| (((point - view.centre) * view.zoom + middle) * PIXEL_STEPS).round() / PIXEL_STEPS;
        let origin = pixel(sprite.origin);
        let [across, down] = [sprite.across, sprite.down].map(|side| pixel(sprite.origin + side) - origin);
        self.sprite(Sprite { origin, across, down, ..sprite });
    }

    /// Adds what is in view of a map: tiles, images and the objects that are tiles. Animated tiles follow the world's
    /// ticks. `textures` has the renderer's handle for each of the map's images.
    pub fn tilemap(&mut self, map: TilemapId, textures: &[ImageId], view: &MapView) -> Result<(), Error> {
        let (world, half) =
            (self.world, self.camera.size.as_vec2() / (2.0 * check::range("zoom", view.zoom, 1e-3, 1e3)?));
        check::all_within("the view's centre", &view.centre.to_array(), 1e9)?;
        let (map, mut overhang) = (world.tilemaps.get(map)?, 0.0);
        for tile in map.tiles.iter().filter(|tile| tile.source[2] > 0.0) {
            check::index("texture", tile.image as usize, textures.len())?;
            overhang = crate::lanes::Lanes::max(overhang, (tile.size.abs() + tile.offset.abs()).max_element());
        }
        let seconds = world.ticks() as f64 * f64::from(world.physics.tick_seconds());
        let mut painter = Painter {
            queue: self,
            map: &map,
            textures,
            view: *view,
            tint: [0; 4],
            milliseconds: (seconds * 1e3) as u64,
        };
        for (index, layer) in map.layers.iter().enumerate().filter(|it| it.1.hidden == 0) {
            let origin = map.grid.parallax_origin;
            let centre = origin + (view.centre - origin) * layer.parallax - layer.offset;
            painter.view = MapView { centre, first_layer: view.first_layer.saturating_add(index as i32), ..*view };
            painter.tint = layer.tint;
            match layer.kind {
                LayerKind::TILES => painter.cells(map.chunks_of(index), half + overhang + map.grid.cell_size),
                LayerKind::OBJECTS => map.objects[layer.items.range()].iter().for_each(|it| painter.object(it)),
                _ => painter.image(layer, half),
            }
        }
        Ok(())
    }
}

/// Draws one layer.
struct Painter<'a, 'q> {
    queue: &'a mut RenderQueue<'q>,
    map: &'a TilemapView<'a>,
    textures: &'a [ImageId],
    view: MapView,
    tint: [u8; 4],
    milliseconds: u64,
}

impl<'a> Painter<'a, '_> {
    /// Draws those whose middles are within `reach` of the view's.
    fn cells(&mut self, chunks: &[Chunk], reach: Vec2) {
        let grid = &self.map.grid;
        let corners = [reach, -reach, reach * Vec2::new(1.0, -1.0), reach * Vec2::new(-1.0, 1.0)];
        let corners = corners.map(|corner| grid.roughly_in_cells(self.view.centre + corner).as_ivec2());
        let (first, last) =
            (corners.into_iter().fold(IVec2::MAX, IVec2::min), corners.into_iter().fold(IVec2::MIN, IVec2::max));
        let ([least, most], [leftward, upward]) =
            ([first, last].map(|it| Chunk::locate(it).0), grid.reversed.map(|it| it != 0));
        // In a row of shifted columns, the higher cells are behind the lower.
        let turns: &[_] =
            if grid.is_staggered() && grid.staggers_columns != 0 { &[Some(false), Some(true)] } else { &[None] };

        for band in either_way(between(chunks, 1, least.y, most.y).chunk_by(|a, b| a.at.y == b.at.y), upward) {
            for (row, turn) in
                either_way(0..Chunk::SIDE, upward).flat_map(|row| turns.iter().map(move |turn| (row, turn)))
            {
                for chunk in either_way(between(band, 0, least.x, most.x).iter(), leftward) {
                    for (column, &cell) in either_way(chunk.cells[row as usize].iter().enumerate(), leftward) {
                        let at = chunk.at * Chunk::SIDE + IVec2::new(column as i32, row);
                        if cell.tile() > 0 && turn.is_none_or(|shifted| shifted == grid.is_shifted(at)) {
                            self.cell(at, cell);
                        }
                    }
                }
            }
        }
    }

    fn cell(&mut self, at: IVec2, cell: Cell) {
        let (Some((tile, sprite)), grid) = (self.sprite_of(cell), &self.map.grid) else { return };
        let foot = grid.centre(at) + grid.cell_size * Vec2::new(-0.5, 0.5) + tile.offset;
        let sprite = self.oriented(sprite, foot, tile.size, cell);
        self.queue.sprite_in(&self.view, sprite);
    }

    fn object(&mut self, object: &Object) {
        let Some((tile, mut sprite)) = self.sprite_of(object.cell).filter(|_| object.opacity > 0.0) else { return };
        let (position, stretch) = (self.map.grid.object_to_pixels(object.position), object.size / tile.size);
        let foot = position + (Vec2::Y - tile.anchor) * object.size + tile.offset * stretch;
        sprite.tint[3] = (f32::from(sprite.tint[3]) * object.opacity + 0.5) as u8;
        let sprite = self.oriented(sprite, foot, object.size, object.cell).turned(position, object.degrees);
        self.queue.sprite_in(&self.view, sprite);
    }

    fn image(&mut self, layer: &Layer, half: Vec2) {
        let Some((tile, sprite)) = self.sprite_of(layer.image) else { return };
        let [first, last] = [-half, half].map(|side| ((self.view.centre + side) / tile.size).floor());
        let counts = (last - first + 1.0).min(Vec2::splat(MOST_REPEATS)).as_ivec2();
        let copies = |axis: usize| {
            let (first, count) = if layer.repeats[axis] == 0 { (0.0, 1) } else { (first[axis], counts[axis]) };
            (0..count).map(move |copy| (first + copy as f32) * tile.size[axis])
        };
        for origin in copies(1).flat_map(|y| copies(0).map(move |x| Vec2::new(x, y))) {
            self.queue.sprite_in(&self.view, Sprite { origin, ..sprite });
        }
    }

    fn sprite_of(&self, cell: Cell) -> Option<(&'a Tile, Sprite)> {
        let tile = self.map.tile_at_time(cell, self.milliseconds).filter(|tile| tile.source[2] > 0.0)?;
        let sprite = Sprite::new(self.textures[tile.image as usize], tile.source, Vec2::ZERO);
        Some((tile, sprite.with_tint(self.tint).on_layer(self.view.first_layer)))
    }

    /// Stands a sprite with its bottom left at `foot`, and flips and turns it as its cell says.
    fn oriented(&self, sprite: Sprite, foot: Vec2, size: Vec2, cell: Cell) -> Sprite {
        let has = |flag: u32| cell.0 & flag != 0;
        let is_hexagonal = self.map.grid.orientation == Orientation::HEXAGONAL;
        let is_transposed = has(Cell::TRANSPOSE) && !is_hexagonal;
        let size = if is_transposed { size.yx() } else { size };
        let sprite = Sprite { origin: foot - Vec2::Y * size.y, ..sprite }.with_size(size);
        let sprite = sprite.flipped(has(Cell::FLIP_X), has(Cell::FLIP_Y));
        match u8::from(has(Cell::TRANSPOSE)) * 60 + u8::from(has(Cell::TURN_120)) * 120 {
            _ if is_transposed => Sprite { across: sprite.down, down: sprite.across, ..sprite },
            degrees if is_hexagonal && degrees > 0 => sprite.turned(sprite.centre(), degrees.into()),
            _ => sprite,
        }
    }
}

/// Of chunks that are in order along an axis.
fn between(chunks: &[Chunk], axis: usize, least: i32, most: i32) -> &[Chunk] {
    let chunks = &chunks[chunks.partition_point(|it| it.at[axis] < least)..];
    &chunks[..chunks.partition_point(|it| it.at[axis] <= most)]
}

fn either_way<T>(mut items: impl DoubleEndedIterator<Item = T>, backward: bool) -> impl Iterator<Item = T> {
    core::iter::from_fn(move || if backward { items.next_back() } else { items.next() })
}
