//! What `inspect` reports. The field names are the JSON keys. A cooked file reports the same as its source, and any hulls.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use sim_assets::{Asset, Map, Model};
use sim_core::tilemap::LayerKind;

#[derive(Serialize)]
pub struct Inspection<'a> {
    #[serde(flatten)]
    contents: Contents<'a>,
    warnings: &'a [String],
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Contents<'a> {
    Model {
        triangles: u64,
        bounds: Option<[[f32; 3]; 2]>,
        joints: usize,
        clips: Vec<&'a str>,
        lights: usize,
        materials: usize,
        textures: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        hulls: Option<usize>,
    },
    Map {
        layers: Vec<Layer<'a>>,
        objects: usize,
        images: usize,
    },
    Audio {
        channels: usize,
        rate: u32,
        frames: usize,
    },
}

#[derive(Serialize)]
struct Layer<'a> {
    name: &'a str,
    tiles: usize,
    flipped: usize,
}

impl<'a> Inspection<'a> {
    pub fn new(asset: &'a Asset) -> Self {
        let contents = match asset {
            Asset::Model(model) => of_model(model),
            Asset::Map(map) => of_map(map),
            Asset::Audio(audio) => {
                let sound = audio.sound();
                Contents::Audio { channels: sound.channels(), rate: sound.rate(), frames: sound.frames() }
            }
            _ => unreachable!("this command is built with the library"),
        };
        Self { contents, warnings: asset.warnings() }
    }

    pub fn write(&self, out: &mut dyn Write, path: &Path) -> io::Result<()> {
        match &self.contents {
            Contents::Model { triangles, bounds, joints, clips, lights, materials, textures, hulls } => {
                writeln!(out, "{}: a model\n  triangles    {triangles}", path.display())?;
                bounds
                    .iter()
                    .try_for_each(|[least, most]| writeln!(out, "  bounds       {least:.3?} to {most:.3?}"))?;
                hulls.iter().try_for_each(|hulls| writeln!(out, "  hulls        {hulls}"))?;
                writeln!(out, "  materials    {materials}\n  textures     {textures}")?;
                writeln!(out, "  lights       {lights}\n  joints       {joints}\n  clips        {}", clips.len())?;
                let names: Vec<_> =
                    clips.iter().map(|&name| if name.is_empty() { "(unnamed)" } else { name }).collect();
                names.chunks(4).try_for_each(|line| writeln!(out, "    {}", line.join(", ")))?;
            }
            Contents::Map { layers, objects, images } => {
                writeln!(out, "{}: a map", path.display())?;
                for Layer { name, tiles, flipped } in layers {
                    writeln!(out, "  layer        {name}: {tiles} tiles, {flipped} flipped")?;
                }
                writeln!(out, "  objects      {objects}\n  images       {images}")?;
            }
            Contents::Audio { channels, rate, frames } => {
                writeln!(out, "{}: audio\n  channels     {channels}\n  rate         {rate} Hz", path.display())?;
                writeln!(out, "  length       {:.3} s, {frames} frames", *frames as f64 / f64::from(*rate))?;
            }
        }
        self.warnings.iter().try_for_each(|warning| writeln!(out, "  warning      {warning}"))
    }
}

fn of_model(model: &Model) -> Contents<'_> {
    Contents::Model {
        triangles: model.triangle_count(),
        bounds: model.bounds().map(|corners| corners.map(Into::into)),
        joints: model.joint_count(),
        clips: model.clip_names().collect(),
        lights: model.lights().len(),
        materials: model.materials().len(),
        textures: model.textures().len(),
        hulls: model.decomposition().map(|it| it.hulls().len()),
    }
}

fn of_map(source: &Map) -> Contents<'_> {
    let map = source.tilemap();
    let layers = map.layers.iter().filter(|layer| layer.kind == LayerKind::TILES).map(|layer| {
        let cells = map.chunks[layer.items.range()].iter().flat_map(|chunk| chunk.cells.as_flattened());
        let tiles = cells.filter(|cell| cell.tile() > 0);
        Layer {
            name: map.text(layer.name),
            tiles: tiles.clone().count(),
            flipped: tiles.filter(|it| it.flips() != 0).count(),
        }
    });
    Contents::Map { layers: layers.collect(), objects: map.objects.len(), images: source.images().len() }
}
