//! Imports a Tiled map. XML is first put into the shape of Tiled's JSON, so one reader serves both formats.

mod cells;
mod classes;
mod element;
mod layers;
mod objects;
mod properties;
mod tilesets;
mod xml;

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sim_core::glam::{UVec2, Vec2};
use sim_core::tilemap::{Chunk, Grid, Layer, Object, Orientation, Property, Span, Tile, TileFrame, Tilemap};

use self::element::Element;
use crate::asset::Origin;
use crate::cooked::{Blob, BlobWriter};
use crate::error::Warnings;
use crate::texture::Decoder;
use crate::{Map, Texture, files};

/// A value of a `#[non_exhaustive]` struct, with its other fields at their defaults.
macro_rules! record {
    ($type:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        let mut record = $type::default();
        $(record.$field = record!(@value $field $($value)?);)*
        record
    }};
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
}
use record;

/// One map, on its way to being encoded.
#[derive(Default)]
struct Importer {
    /// The map's file.
    identity: PathBuf,
    grid: Grid,
    tiles: Vec<Tile>,
    frames: Vec<TileFrame>,
    layers: Vec<Layer>,
    chunks: Vec<Chunk>,
    objects: Vec<Object>,
    points: Vec<Vec2>,
    properties: Vec<Property>,
    text: String,
    texts: HashMap<String, Span>,
    /// The numbers of the tiles of each tileset that has a file of its own.
    tile_numbers: HashMap<PathBuf, Range<u32>>,
    /// Tiles from here on are only for templates and image layers.
    placeable_tiles: usize,
    templates: HashMap<PathBuf, Value>,
    /// Absent until the project has been looked for.
    classes: Option<classes::Classes>,
    defaults: HashMap<String, Span>,
    /// By a tile's number, the properties that it has from neither its class nor its tileset.
    own_tile_properties: HashMap<u32, Span>,
    properties_read: u64,
    cells_read: u64,
    tiles_read: u64,
    decoder: Decoder,
    images: Vec<Texture>,
    image_numbers: HashMap<(PathBuf, Option<[u8; 4]>), u32>,
    warnings: Warnings,
    files: Vec<PathBuf>,
}

pub(crate) fn import(document: Value, path: &Path) -> Result<Map, String> {
    let document = expect_type(document, "map")?;
    let (map, mut importer) = (Element(&document), Importer { identity: files::identity(path), ..Importer::default() });
    importer.grid = importer.read_grid(map)?;
    let tilesets = map.list("tilesets")?.map(|tileset| Ok((tileset.whole("firstgid")?.unwrap_or(1), tileset)));
    let mut tilesets: Vec<(u32, _)> = tilesets.collect::<Result<_, String>>()?;
    // Where an image has grown, its new tiles must give way to those of the next tileset.
    tilesets.sort_by_key(|tileset| tileset.0);
    tilesets.into_iter().try_for_each(|(first, tileset)| importer.add_tileset(tileset, path, first))?;
    importer.placeable_tiles = importer.tiles.len();
    importer.add_layers(map, path, &layers::Inherited::default())?;

    let Importer { grid, tiles, frames, layers, chunks, objects, points, properties, text, .. } = &importer;
    let (grid, text, mut encoded) = (*grid, text.as_bytes(), Vec::new());
    let tilemap = record!(Tilemap { grid, tiles, frames, layers, chunks, objects, points, properties, text });
    tilemap.encode(|piece| encoded.extend_from_slice(piece)).map_err(|cause| cause.to_string())?;
    let mut aligned = BlobWriter::default();
    aligned.push(&encoded);
    let origin = Origin { warnings: importer.warnings.0, files: importer.files };
    Ok(Map { encoded: Blob::new(aligned), images: importer.images, origin })
}

/// Reads XML or JSON.
pub(crate) fn parse(text: &str) -> Result<Value, String> {
    match text.trim_start() {
        "" => Err("the file is empty".to_owned()),
        text if text.starts_with('<') => xml::to_json(text),
        _ => serde_json::from_str(text).map_err(|cause| format!("not valid JSON: {cause}")),
    }
}

fn expect_type(document: Value, kind: &str) -> Result<Value, String> {
    match Element(&document).text("type") {
        Some(found) if !found.trim().eq_ignore_ascii_case(kind) => {
            Err(format!("the file is a `{found}`, not a Tiled {kind}"))
        }
        _ => Ok(document),
    }
}

impl Importer {
    /// A tileset, a template or a project, from a file of its own.
    fn read_file(&mut self, path: &Path, kind: &str) -> Result<Value, String> {
        self.files.push(path.to_owned());
        let bytes = files::read_part(path).map_err(|cause| format!("{kind}: {cause}"))?;
        let document = files::Text::decode(&bytes).exact().and_then(|text| expect_type(parse(text)?, kind));
        document.map_err(|cause| format!("{kind} {}: {cause}", path.display()))
    }

    fn read_grid(&mut self, map: Element<'_>) -> Result<Grid, String> {
        let orientation = match map.text("orientation").unwrap_or("orthogonal") {
            "orthogonal" => Orientation::ORTHOGONAL,
            "isometric" => Orientation::ISOMETRIC,
            "staggered" => Orientation::STAGGERED,
            "hexagonal" => Orientation::HEXAGONAL,
            "oblique" => Orientation::OBLIQUE,
            other => return Err(format!("the orientation `{other}` is unknown")),
        };
        let order = map.text("renderorder").filter(|_| orientation == Orientation::ORTHOGONAL).unwrap_or_default();
        Ok(record!(Grid {
            orientation,
            size: UVec2::new(map.whole("width")?.unwrap_or(0), map.whole("height")?.unwrap_or(0)),
            cell_size: Vec2::new(map.size("tilewidth")? as f32, map.size("tileheight")? as f32),
            hexagon_side: map.number("hexsidelength")?.filter(|_| orientation == Orientation::HEXAGONAL).unwrap_or(0.0),
            staggers_columns: (map.text("staggeraxis") == Some("x")).into(),
            staggers_even: (map.text("staggerindex") == Some("even")).into(),
            reversed: [order.starts_with("left"), order.ends_with("up")].map(u8::from),
            skew: map.pair(["skewx", "skewy"], 0.0)?,
            parallax_origin: map.pair(["parallaxoriginx", "parallaxoriginy"], 0.0)?,
            background: map.colour("backgroundcolor")?.unwrap_or_default(),
            properties: self.add_properties(map, map.text("class"), Span::default())?,
        }))
    }
}

/// What a list has gained since it was `first` long.
fn span_from<T>(first: usize, list: &[T]) -> Span {
    Span { first: first as u32, count: (list.len() - first) as u32 }
}
