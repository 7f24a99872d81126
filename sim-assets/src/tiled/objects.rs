//! Reads objects, with what their templates and tiles give them.

use std::path::Path;

use serde_json::Value;
use sim_core::glam::Vec2;
use sim_core::tilemap::{Cell, Object, ObjectShape, Tile};

use super::element::Element;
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

        let cell = Cell(it.whole("gid")?.unwrap_or(0));
        if cell.tile() > 0 && own.get("gid").is_some() {
            self.check_tile(cell)?;
        }
        let tile: Tile =
            cell.tile().checked_sub(1).and_then(|index| self.tiles.get(index as usize)).copied().unwrap_or_default();
        let inherited = self.add_properties(Element(&template), tile.properties)?;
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
            class: it.text("type").or(it.text("class")).map_or(tile.class, |class| self.add_text(class)),
            position: it.pair(["x", "y"], 0.0)?,
            size: if size == Vec2::ZERO { tile.size } else { size },
            degrees: it.number("rotation")?.unwrap_or(0.0),
            opacity: if it.flag("visible")? == Some(false) { 0.0 } else { it.number("opacity")?.unwrap_or(1.0) },
            cell,
            points: span_from(first_point, &self.points),
            text: self.add_text(it.get("text").and_then(|text| text.text("text")).unwrap_or_default()),
            properties: self.add_properties(own, inherited)?,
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
        let (cell, mut renumbered) = (Cell(object.whole("gid")?.unwrap_or(0)), object.0.clone());
        if cell.tile() > 0 {
            let tileset = template.get("tileset").ok_or("its object is a tile, but it has no tileset")?;
            let (mut numbers, index) =
                (self.tiles_of(tileset, path)?, cell.tile().checked_sub(tileset.whole("firstgid")?.unwrap_or(1)));
            let number = index
                .and_then(|index| numbers.nth(index as usize))
                .ok_or(format!("tile {} is out of range", cell.tile()))?;
            renumbered["gid"] = (number | cell.flips()).into();
        }
        Ok(renumbered)
    }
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
