//! Reads layers, and flattens their groups into them.

use std::path::Path;

use sim_core::glam::Vec2;
use sim_core::tilemap::{Layer, LayerKind, Span};

use super::element::Element;
use super::{Importer, record, span_from};

/// What a layer has from its groups, and from the map.
#[derive(Clone, Copy)]
pub(super) struct Inherited {
    offset: Vec2,
    parallax: Vec2,
    tint: [f32; 4],
    is_hidden: bool,
    is_infinite: bool,
    properties: Span,
}

impl Default for Inherited {
    fn default() -> Self {
        let (offset, parallax) = (Vec2::ZERO, Vec2::ONE);
        Self { offset, parallax, tint: [1.0; 4], is_hidden: false, is_infinite: false, properties: Span::default() }
    }
}

impl Importer {
    pub(super) fn add_layers(&mut self, owner: Element<'_>, path: &Path, above: &Inherited) -> Result<(), String> {
        let above = Inherited { is_infinite: owner.flag("infinite")?.unwrap_or(above.is_infinite), ..*above };
        owner.list("layers")?.try_for_each(|layer| {
            let name = layer.text("name").unwrap_or_default();
            self.add_layer(layer, name, path, &above).map_err(|cause| format!("layer `{name}`: {cause}"))
        })
    }

    fn add_layer(&mut self, it: Element<'_>, name: &str, path: &Path, above: &Inherited) -> Result<(), String> {
        // Tiled itself ignores one that lacks its `#`.
        let tint = it.colour("tintcolor")?.filter(|_| it.text("tintcolor").is_some_and(|text| text.starts_with('#')));
        let mut tint = tint.unwrap_or([u8::MAX; 4]).map(|part| f32::from(part) / 255.0);
        tint[3] *= it.number("opacity")?.unwrap_or(1.0);
        let own = Inherited {
            offset: above.offset + it.pair(["offsetx", "offsety"], 0.0)?,
            parallax: above.parallax * it.pair(["parallaxx", "parallaxy"], 1.0)?,
            tint: std::array::from_fn(|part| above.tint[part] * tint[part]),
            is_hidden: above.is_hidden || it.flag("visible")? == Some(false),
            properties: self.add_properties(it, it.text("class"), above.properties)?,
            ..*above
        };
        if let Some(mode) = it.text("mode").filter(|&mode| mode != "normal") {
            self.warnings.add(format!("layer `{name}`: its blend mode `{mode}` is left out"));
        }
        let mut layer = record!(Layer {
            name: self.add_text(name),
            offset: own.offset,
            parallax: own.parallax,
            tint: own.tint.map(|part| (part * 255.0 + 0.5) as u8),
            hidden: own.is_hidden.into(),
            solid: self.says_solid(own.properties).into(),
            properties: own.properties,
        });
        let (first_chunk, first_object) = (self.chunks.len(), self.objects.len());
        match it.text("type").unwrap_or_default() {
            "group" => return self.add_layers(it, path, &own),
            "tilelayer" => {
                (layer.bounds, layer.items) =
                    (self.add_cells(it, name, own.is_infinite)?, span_from(first_chunk, &self.chunks))
            }
            "objectgroup" => {
                self.add_objects(it, path)?;
                (layer.kind, layer.items) = (LayerKind::OBJECTS, span_from(first_object, &self.objects));
            }
            "imagelayer" => {
                (layer.kind, layer.image) = (LayerKind::IMAGE, self.add_whole_image(it, path)?);
                layer.repeats =
                    [it.flag("repeatx")?, it.flag("repeaty")?].map(|repeats| (repeats == Some(true)).into());
            }
            other => {
                self.warnings.add(format!("layer `{name}` is of the unknown type `{other}`, and is left out"));
                return Ok(());
            }
        }
        self.layers.push(layer);
        Ok(())
    }
}
