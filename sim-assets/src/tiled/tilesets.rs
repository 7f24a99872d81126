//! Reads tilesets into one list of tiles, where each keeps the number that the map gives it.

use std::ops::Range;
use std::path::Path;

use serde_json::{Value, json};
use sim_core::glam::Vec2;
use sim_core::tilemap::{Cell, ObjectShape, Orientation, Span, Tile, TileFrame};

use super::element::Element;
use super::{Importer, cells, objects, record, span_from};
use crate::error::check_limit;
use crate::{Texture, files};

const MOST_TILES: u64 = 1 << 20;

/// What a tileset's tiles have in common.
struct Common {
    first: u32,
    tile: Tile,
    fills_cell: bool,
}

impl Importer {
    /// `entry` is a tileset, or names the file of one, beside `owner`.
    pub(super) fn add_tileset(&mut self, entry: Element<'_>, owner: &Path, first: u32) -> Result<(), String> {
        let Some(source) = entry.text("source") else {
            let name = entry.text("name").unwrap_or_default();
            return self.add_tiles(entry, owner, first).map_err(|cause| format!("tileset `{name}`: {cause}"));
        };
        let path = files::beside(owner, source)?;
        let document = self.read_file(&path, "tileset")?;
        self.add_tiles(Element(&document), &path, first)
            .map_err(|cause| format!("tileset {}: {cause}", path.display()))?;
        self.tile_numbers.insert(files::identity(&path), first..self.tiles.len() as u32 + 1);
        Ok(())
    }

    /// The numbers of the tiles of a template's tileset, which is added if the map lacks it.
    pub(super) fn tiles_of(&mut self, entry: Element<'_>, owner: &Path) -> Result<Range<u32>, String> {
        let path = files::identity(&files::beside(owner, entry.text("source").ok_or("its tileset has no file")?)?);
        if !self.tile_numbers.contains_key(&path) {
            self.add_tileset(entry, owner, self.tiles.len() as u32 + 1)?;
        }
        Ok(self.tile_numbers.get(&path).cloned().unwrap_or_default())
    }

    /// Adds the image of an image layer as a tile.
    pub(super) fn add_whole_image(&mut self, layer: Element<'_>, path: &Path) -> Result<Cell, String> {
        let Some((image, size)) = self.image_of(layer, path)? else { return Ok(Cell::EMPTY) };
        self.tiles.push(record!(Tile { image, source: [0.0, 0.0, size.x, size.y], size }));
        Ok(Cell(self.tiles.len() as u32))
    }

    fn add_tiles(&mut self, set: Element<'_>, path: &Path, first: u32) -> Result<(), String> {
        let tile = record!(Tile {
            offset: set.get("tileoffset").map_or(Ok(Vec2::ZERO), |it| it.pair(["x", "y"], 0.0))?,
            anchor: self.anchor(set.text("objectalignment").unwrap_or("unspecified")),
            properties: self.add_properties(set, set.text("class"), Span::default())?,
        });
        if first == 0 {
            return Err("`firstgid` must be 1 or more".to_owned());
        }
        let common = Common { first, tile, fills_cell: set.text("tilerendersize") == Some("grid") };
        if set.text("fillmode").is_some_and(|mode| mode != "stretch") {
            self.warnings.add("a tileset's `fillmode` is left out, so its tiles are stretched");
        }
        if let Some((image, size)) = self.image_of(set, path)? {
            let cell = Vec2::new(set.size("tilewidth")? as f32, set.size("tileheight")? as f32);
            let (margin, spacing) =
                (set.whole::<u32>("margin")?.unwrap_or(0) as f32, set.whole::<u32>("spacing")?.unwrap_or(0) as f32);
            let fits = ((size - margin + spacing) / (cell + spacing)).as_uvec2();
            let columns = set.whole("columns")?.filter(|&columns| columns > 0).unwrap_or(fits.x).max(1);
            let count = set.whole("tilecount")?.unwrap_or(0).max(columns.saturating_mul(fits.y));
            self.tiles_read += u64::from(count);
            check_limit("tiles", self.tiles_read, MOST_TILES)?;
            if columns > fits.x || count.div_ceil(columns) > fits.y {
                self.warnings
                    .add(format!("some tiles lie outside the image {}", set.text("image").unwrap_or_default()));
            }
            for id in 0..count {
                let corner = Vec2::new((id % columns) as f32, (id / columns) as f32) * (cell + spacing) + margin;
                self.put_tile(&common, id, image, [corner, cell])?;
            }
        }
        let listed = tiles_as_list(set);
        let described = Element(listed.as_ref().unwrap_or(set.0)).list("tiles")?;
        let described = described.map(|tile| Ok((tile.whole("id")?.ok_or("a tile has no id")?, tile)));
        let described: Vec<(u32, _)> = described.collect::<Result<_, String>>()?;
        for &(id, tile) in &described {
            self.describe_tile(&common, id, tile, path).map_err(|cause| format!("tile {id}: {cause}"))?;
        }
        // Last, since a frame may show a tile that is described later.
        described
            .into_iter()
            .try_for_each(|(id, tile)| self.animate(&common, id, tile).map_err(|cause| format!("tile {id}: {cause}")))
    }

    fn animate(&mut self, common: &Common, id: u32, it: Element<'_>) -> Result<(), String> {
        let (place, first_frame) = (self.place_of(common, id)?, self.frames.len());
        for frame in it.list("animation")? {
            let shown = frame.whole::<u32>("tileid")?.unwrap_or(0);
            let tile = shown.saturating_add(common.first);
            if self.tiles.get(tile as usize - 1).is_some_and(|tile| tile.source[2] > 0.0) {
                self.frames.push(record!(TileFrame { tile, milliseconds: frame.whole("duration")?.unwrap_or(0) }));
            } else {
                self.warnings.add(format!(
                    "the animation of tile {id} shows tile {shown}, which its tileset lacks, so that frame is left out"
                ));
            }
        }
        self.tiles[place].frames = span_from(first_frame, &self.frames);
        Ok(())
    }

    fn anchor(&self, alignment: &str) -> Vec2 {
        let along = |first: &str, last: &str| {
            if alignment.contains(first) {
                0.0
            } else if alignment.contains(last) {
                1.0
            } else {
                0.5
            }
        };
        match alignment {
            "unspecified" if self.grid.orientation == Orientation::ISOMETRIC => Vec2::new(0.5, 1.0),
            "unspecified" => Vec2::Y,
            _ => Vec2::new(along("left", "right"), along("top", "bottom")),
        }
    }

    /// The place in the list of one of a tileset's tiles.
    fn place_of(&mut self, common: &Common, id: u32) -> Result<usize, String> {
        let number = u64::from(common.first) + u64::from(id);
        check_limit("tiles", number, MOST_TILES)?;
        self.tiles.resize(self.tiles.len().max(number as usize), Tile::default());
        Ok(number as usize - 1)
    }

    fn put_tile(&mut self, common: &Common, id: u32, image: u32, [corner, size]: [Vec2; 2]) -> Result<(), String> {
        let (place, mut tile) = (self.place_of(common, id)?, common.tile);
        (tile.image, tile.source) = (image, [corner.x, corner.y, size.x, size.y]);
        tile.size = if common.fills_cell { self.grid.cell_size } else { size };
        tile.solid = [Vec2::ZERO, Vec2::splat(self.says_solid(tile.properties).into())];
        self.tiles[place] = tile;
        self.own_tile_properties.remove(&(place as u32 + 1));
        Ok(())
    }

    fn describe_tile(&mut self, common: &Common, id: u32, it: Element<'_>, path: &Path) -> Result<(), String> {
        if let Some((image, size)) = self.image_of(it, path)? {
            let part = Vec2::new(it.number("width")?.unwrap_or(size.x), it.number("height")?.unwrap_or(size.y));
            self.put_tile(common, id, image, [it.pair(["x", "y"], 0.0)?, part])?;
        }
        let place = self.place_of(common, id)?;
        let mut tile = self.tiles[place];
        tile.class = self.add_text(it.class().unwrap_or_default());
        let (own, defaults) = (self.own_properties(it)?, self.class_defaults(it.class())?);
        tile.properties = self.join(&[own, defaults, common.tile.properties])?;
        self.own_tile_properties.insert(place as u32 + 1, own);
        let whole = [Vec2::ZERO, Vec2::splat(self.says_solid(tile.properties).into())];
        tile.solid = it.get("objectgroup").map_or(Ok(None), |shapes| self.solid_part(shapes, &tile))?.unwrap_or(whole);
        self.tiles[place] = tile;
        Ok(())
    }

    /// The part of its cell that the bounds of a tile's collision shapes cover. On a skewed map that is all of it.
    fn solid_part(&mut self, shapes: Element<'_>, tile: &Tile) -> Result<Option<[Vec2; 2]>, String> {
        let mut corners = Vec::new();
        for it in shapes.list("objects")? {
            let (position, size, shape) =
                (it.pair(["x", "y"], 0.0)?, it.pair(["width", "height"], 0.0)?, objects::shape_of(it, Cell::EMPTY)?);
            let turn = libm::sincosf(it.number("rotation")?.unwrap_or(0.0).to_radians());
            if shape == ObjectShape::POINT {
                continue;
            }
            if shape != ObjectShape::RECTANGLE || turn.0 != 0.0 || !corners.is_empty() {
                self.warnings.add("a tile's collision shapes become one rectangle around them all");
            }
            let points = Some(objects::outline(it)?).filter(|points| !points.is_empty());
            let points = points.unwrap_or(vec![Vec2::ZERO, size * Vec2::X, size * Vec2::Y, size]);
            corners.extend(points.into_iter().map(|point| position + point * turn.1 + point.perp() * turn.0));
        }
        let (cell, stretch) = (self.grid.cell_size, tile.size / Vec2::from_slice(&tile.source[2..]).max(Vec2::ONE));
        let in_cell = |corner: Vec2| {
            ((corner * stretch + tile.offset + Vec2::Y * (cell.y - tile.size.y)) / cell).max(Vec2::ZERO).min(Vec2::ONE)
        };
        let bounds =
            corners.into_iter().map(|corner| [in_cell(corner); 2]).reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]);
        Ok(bounds.map(
            |bounds| if self.grid.orientation == Orientation::ORTHOGONAL { bounds } else { [Vec2::ZERO, Vec2::ONE] },
        ))
    }

    /// The number and size of an element's image, if it has one. Each file is decoded once.
    fn image_of(&mut self, owner: Element<'_>, beside: &Path) -> Result<Option<(u32, Vec2)>, String> {
        let Some(name) = owner.text("image") else { return Ok(None) };
        let embedded = name.strip_prefix("data:").and_then(|uri| uri.split_once(";base64,")).map(|it| it.1);
        let key = (
            if embedded.is_some() { name.into() } else { files::beside(beside, name)? },
            owner.colour("transparentcolor")?,
        );
        if !self.image_numbers.contains_key(&key) {
            let bytes = embedded
                .map_or_else(|| files::read_part(&key.0), cells::base64)
                .map_err(|cause| format!("image: {cause}"))?;
            let mut image = self.decoder.decode(&bytes).map_err(|cause| format!("image {name:.200}: {cause}"))?;
            image.pixels_mut().filter(|it| Some(it.0) == key.1).for_each(|it| it.0 = [0; 4]);
            self.files.push(key.0.clone());
            self.image_numbers.insert(key.clone(), self.images.len() as u32);
            self.images.push(Texture::from_image(&image, true));
        }
        let number = self.image_numbers[&key];
        Ok(Some((number, Vec2::from(self.images[number as usize].size().map(|side| side as f32)))))
    }
}

/// Before version 1.2, Tiled's JSON had a tileset's `tiles` and their `tileproperties` apart, each by its tile's id.
fn tiles_as_list(set: Element<'_>) -> Option<Value> {
    let [tiles, properties] = ["tiles", "tileproperties"].map(|key| set.0[key].as_object());
    let mut merged = tiles.or(properties).map(|_| tiles.cloned().unwrap_or_default())?;
    for (id, properties) in properties.into_iter().flatten() {
        merged.entry(id).or_insert(json!({})).as_object_mut()?.insert("properties".to_owned(), properties.clone());
    }
    for (id, tile) in &mut merged {
        tile.as_object_mut()?.insert("id".to_owned(), id.as_str().into());
    }
    Some(json!({ "tiles": Vec::from_iter(merged.into_values()) }))
}
