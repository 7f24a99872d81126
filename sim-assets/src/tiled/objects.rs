//! Reads objects, with what their templates and tiles give them.

use std::path::Path;

use serde_json::Value;
use sim_core::glam::Vec2;
use sim_core::tilemap::{Cell, Object, ObjectShape, Tile};

use super::element::{self, Element};
use super::{Importer, record, span_from};
use crate::files;

impl Importer {
    pub(super) fn add_objects(&mut self, layer: Element<'_>, path: &Path) -> Result<(), String> {
        let first = self.objects.len();
        for own in layer.list("objects")? {
            let id = own.whole("id")?.unwrap_or(0);
            let object = self.object(own, id, path).map_err(|cause| format!("object {id}: {cause}"))?;
            self.objects.push(object);
        }
        if layer.text("draworder") != Some("index") {
            let grid = self.grid;
            self.objects[first..]
                .sort_by(|a, b| grid.object_to_pixels(a.position).y.total_cmp(&grid.object_to_pixels(b.position).y));
        }
        Ok(())
    }

    fn object(&mut self, own: Element<'_>, id: u32, path: &Path) -> Result<Object, String> {
        let template = own
            .text("template")
            .map(|name| self.template(&files::beside(path, name)?))
            .transpose()?
            .unwrap_or_default();
        let mut merged = template.as_object().cloned().unwrap_or_default();
        merged.extend(own.0.as_object().cloned().unwrap_or_default());
        let merged = Value::Object(merged);
        let it = Element(&merged);

        let mut cell = cell_of(it)?;
        if cell.tile() > 0 && own.get("gid").is_some() && !self.has_tile(cell) {
            self.warnings
                .add(format!("object {id} has tile {}, which no tileset has, and is kept without it", cell.tile()));
            cell = Cell::EMPTY;
        }
        let tile: Tile =
            cell.tile().checked_sub(1).and_then(|index| self.tiles.get(index as usize)).copied().unwrap_or_default();
        let class = own.class().or(Element(&template).class());
        let defaults = self.class_defaults(class)?;
        // What a tile sets itself comes before the defaults of the object's class, and the rest of its properties after.
        let set_by_tile = self.own_tile_properties.get(&cell.tile()).copied().filter(|_| defaults.count > 0);
        let set_by_template = self.own_properties(Element(&template))?;
        let inherited = self.join(&[set_by_template, set_by_tile.unwrap_or_default(), defaults, tile.properties])?;
        let (shape, first_point) = (shape_of(it, cell)?, self.points.len());
        self.points.extend(outline(it)?);
        let size = it.pair(["width", "height"], 0.0)?;
        if shape == ObjectShape::TEXT {
            self.warnings.add("text objects keep only their words, and are not drawn");
        }
        Ok(record!(Object {
            id,
            shape,
            name: self.add_text(it.text("name").unwrap_or_default()),
            class: class.map_or(tile.class, |class| self.add_text(class)),
            position: it.pair(["x", "y"], 0.0)?,
            size: if size == Vec2::ZERO { tile.size } else { size },
            degrees: it.number("rotation")?.unwrap_or(0.0),
            opacity: if it.flag("visible")? == Some(false) { 0.0 } else { it.number("opacity")?.unwrap_or(1.0) },
            cell,
            points: span_from(first_point, &self.points),
            text: self.add_text(it.get("text").and_then(|text| text.text("text")).unwrap_or_default()),
            properties: self.add_properties(own, None, inherited)?,
        }))
    }

    /// A template's object, with its tile numbered as in this map.
    fn template(&mut self, path: &Path) -> Result<Value, String> {
        if let Some(known) = self.templates.get(path) {
            return Ok(known.clone());
        }
        let document = self.read_file(path, "template")?;
        let object = self
            .template_object(Element(&document), path)
            .map_err(|cause| format!("template {}: {cause}", path.display()))?;
        Ok(self.templates.entry(path.to_owned()).or_insert(object).clone())
    }

    fn template_object(&mut self, template: Element<'_>, path: &Path) -> Result<Value, String> {
        let object = template.get("object").filter(|it| it.0.is_object()).ok_or("it has no object")?;
        let (cell, mut renumbered) = (cell_of(object)?, object.0.clone());
        if cell.tile() > 0 {
            let tileset = template.get("tileset").ok_or("its object is a tile, but it has no tileset")?;
            let (mut numbers, index) =
                (self.tiles_of(tileset, path)?, cell.tile().checked_sub(tileset.whole("firstgid")?.unwrap_or(1)));
            let number = index.and_then(|index| numbers.nth(index as usize));
            let number = number.filter(|&number| self.tiles[number as usize - 1].source[2] > 0.0);
            if number.is_none() {
                let (name, tile) = (path.file_name().unwrap_or_default().display(), cell.tile());
                self.warnings
                    .add(format!("template {name} has tile {tile}, which its tileset lacks, and is kept without it"));
            }
            renumbered["gid"] = number.map_or(0, |number| number | cell.flips()).into();
        }
        Ok(renumbered)
    }
}

fn cell_of(object: Element<'_>) -> Result<Cell, String> {
    let number = object.whole("gid")?.unwrap_or(0);
    element::gid(number).map(Cell).ok_or_else(|| format!("`{number}` is not a tile's number"))
}

pub(super) fn shape_of(object: Element<'_>, cell: Cell) -> Result<ObjectShape, String> {
    let has = |key: &str| object.get(key).is_some();
    Ok(match [object.flag("ellipse")?, object.flag("capsule")?, object.flag("point")?] {
        _ if cell.tile() > 0 => ObjectShape::TILE,
        [Some(true), ..] => ObjectShape::ELLIPSE,
        [_, Some(true), _] => ObjectShape::CAPSULE,
        [.., Some(true)] => ObjectShape::POINT,
        _ if has("polygon") => ObjectShape::POLYGON,
        _ if has("polyline") => ObjectShape::POLYLINE,
        _ if has("text") => ObjectShape::TEXT,
        _ => ObjectShape::RECTANGLE,
    })
}

/// The points of a polygon or a polyline.
pub(super) fn outline(object: Element<'_>) -> Result<Vec<Vec2>, String> {
    object.list("polygon")?.chain(object.list("polyline")?).map(|point| point.pair(["x", "y"], 0.0)).collect()
}
