//! What needs no camera: a map, and a sound with its waveform.

use std::fmt::{self, Formatter};

use frontend_desktop::Assets;
use sim_assets::{Audio, Map};
use sim_core::audio::{Cue, SoundId};
use sim_core::glam::{IVec2, Vec2, vec2};
use sim_core::render::{DrawLimits, Environment, ImageId, MapView, RenderQueue, Sprite};
use sim_core::tilemap::{LayerKind, Tilemap, TilemapId};
use sim_core::{Capacities, Error, World};

use crate::orbit::Orbit;
use crate::viewer::Subject;

/// The most that a render queue takes.
const MOST_SPRITES: usize = 4_000_000;
/// For the caption, and for images that repeat.
const SPARE_SPRITES: usize = 70_000;
const WAVE_COLUMNS: usize = 400;

struct ShownMap {
    map: TilemapId,
    images: Vec<ImageId>,
    /// In its pixels.
    corners: [Vec2; 2],
}

struct ShownSound {
    sound: SoundId,
    seconds: f32,
    /// From 0 to 1.
    peaks: Vec<f32>,
}

pub fn load_map(source: &Map, assets: &mut Assets) -> Result<crate::Loaded, frontend_desktop::Error> {
    let (tilemap, images) = (source.tilemap(), assets.content.add_map(source)?);
    let cells =
        tilemap.chunks.iter().flat_map(|chunk| chunk.cells.as_flattened()).filter(|cell| cell.tile() > 0).count();
    assets.limits =
        DrawLimits::new().with_sprites((cells + tilemap.objects.len() + SPARE_SPRITES).min(MOST_SPRITES) as u32);
    let bytes = (source.encoded().len() as u32).saturating_add(64);
    let mut world = crate::new_world(assets, Capacities::new().with_tilemaps(1).with_tilemap_bytes(bytes))?;
    let map = world.tilemaps.add(source.encoded())?;
    Ok((world, Box::new(ShownMap { map, images, corners: corners(&tilemap) })))
}

/// Around its cells, as Tiled crops a picture of it.
fn corners(map: &Tilemap<'_>) -> [Vec2; 2] {
    let has_cells = map.layers.iter().any(|it| it.kind == LayerKind::TILES && it.bounds[0] != it.bounds[1]);
    let [first, end] = if has_cells { map.extent() } else { [IVec2::ZERO, map.grid.size.as_ivec2().max(IVec2::ONE)] };
    // Staggered rows reach furthest either at an edge or next to it.
    let along = |axis: usize| {
        [first[axis], first[axis] + 1, end[axis] - 2, end[axis] - 1].map(|it| it.clamp(first[axis], end[axis] - 1))
    };
    let centres = along(0).into_iter().flat_map(|x| along(1).map(|y| map.grid.centre(IVec2::new(x, y))));
    let [least, most] = centres.fold([Vec2::MAX, Vec2::MIN], |[least, most], it| [least.min(it), most.max(it)]);
    [least - map.grid.cell_size / 2.0, most + map.grid.cell_size / 2.0]
}

impl Subject for ShownMap {
    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>, orbit: &Orbit) -> Result<(), Error> {
        let (size, [least, most]) = (queue.camera().size.as_vec2(), self.corners);
        let whole = (size / (most - least)).min_element();
        let centre = (least + most) / 2.0 + orbit.shift * vec2(-1.0, 1.0) * size.y / whole;
        queue.environment(&Environment::default().with_background(world.tilemaps.get(self.map)?.grid.background))?;
        queue.tilemap(self.map, &self.images, &MapView::at(centre).with_zoom((whole * orbit.zoom).clamp(1e-3, 1e3)))
    }

    fn caption(&self, world: &World<'_>, out: &mut Formatter<'_>) -> fmt::Result {
        let map = world.tilemaps.get(self.map).map_err(|_| fmt::Error)?;
        write!(out, "{} × {} cells, {} layers", map.grid.size.x, map.grid.size.y, map.layers.len())
    }
}

pub fn load_sound(audio: Audio, assets: &mut Assets) -> Result<crate::Loaded, frontend_desktop::Error> {
    let (samples, seconds) = (audio.samples(), audio.sound().frames() as f32 / audio.sound().rate() as f32);
    let peak = |part: &[i16]| f32::from(part.iter().map(|it| it.unsigned_abs()).max().unwrap_or(0)) / 32_768.0;
    let peaks = samples.chunks(samples.len().div_ceil(WAVE_COLUMNS)).map(peak).collect();
    let shown = ShownSound { sound: assets.add_sound(audio), seconds, peaks };
    Ok((crate::new_world(assets, Capacities::new().with_sounds(4))?, Box::new(shown)))
}

impl ShownSound {
    /// The seconds since it last started. It repeats after a second's silence.
    fn position(&self, world: &World<'_>) -> f32 {
        let tick = world.physics.tick_seconds();
        (world.ticks() % ((self.seconds + 1.0) / tick) as u64) as f32 * tick
    }
}

impl Subject for ShownSound {
    fn tick(&mut self, world: &mut World<'_>) -> Result<(), Error> {
        if self.position(world) == 0.0 { world.audio.play(&Cue::new(self.sound)) } else { Ok(()) }
    }

    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>, _: &Orbit) -> Result<(), Error> {
        queue.environment(&Environment::default().with_background([24, 26, 32, 255]))?;
        let (size, count) = (queue.camera().size.as_vec2(), self.peaks.len() as f32);
        for (at, peak) in (0..).map(|at| at as f32 / count).zip(&self.peaks) {
            let colour =
                if at * self.seconds < self.position(world) { [250, 200, 90, 255] } else { [90, 140, 210, 255] };
            let height = 1.0 + peak * 0.8 * size.y;
            queue.sprite(Sprite::panel(
                vec2(at * size.x, (size.y - height) / 2.0),
                vec2(size.x / count, height),
                colour,
            ));
        }
        Ok(())
    }

    fn caption(&self, _: &World<'_>, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{:.2} seconds", self.seconds)
    }
}
