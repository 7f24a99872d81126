//! Names and custom properties, which all become text.

use serde_json::Value;
use sim_core::tilemap::{Property, Span};

use super::element::Element;
use super::{Importer, record, span_from};
use crate::error::check_limit;

/// Inherited ones count again for each heir that adds its own.
const MOST_PROPERTIES: u64 = 1 << 22;
/// A tile or a layer with one of these set to true is solid.
const SOLID_NAMES: [&str; 3] = ["solid", "collides", "collision"];

impl Importer {
    pub(super) fn add_text(&mut self, text: &str) -> Span {
        if let Some(&known) = self.texts.get(text) {
            return known;
        }
        let first = self.text.len();
        self.text.push_str(text);
        *self.texts.entry(text.to_owned()).or_insert(span_from(first, self.text.as_bytes()))
    }

    /// An element's own properties, followed by those that it inherits.
    pub(super) fn add_properties(&mut self, owner: Element<'_>, inherited: Span) -> Result<Span, String> {
        let first = self.properties.len();
        match owner.get("properties").map(|it| it.0) {
            // As Tiled wrote them before version 1.2.
            Some(Value::Object(members)) => members.iter().for_each(|(name, value)| self.flatten(name, value)),
            _ => owner
                .list("properties")?
                .for_each(|it| self.flatten(it.text("name").unwrap_or_default(), &it.0["value"])),
        }
        if self.properties.len() == first {
            return Ok(inherited);
        }
        self.properties.extend_from_within(inherited.range());
        check_limit("properties", self.properties.len() as u64, MOST_PROPERTIES)?;
        Ok(span_from(first, &self.properties))
    }

    pub(super) fn says_solid(&self, properties: Span) -> bool {
        let is_about_it =
            |it: &&Property| SOLID_NAMES.iter().any(|name| self.text[it.name.range()].eq_ignore_ascii_case(name));
        self.properties[properties.range()]
            .iter()
            .find(is_about_it)
            .is_some_and(|it| &self.text[it.value.range()] == "true")
    }

    fn flatten(&mut self, name: &str, value: &Value) {
        let text = match value {
            Value::Object(members) => {
                return members.iter().for_each(|(key, it)| self.flatten(&format!("{name}.{key}"), it));
            }
            Value::Array(items) => {
                let values = items.iter().map(|item| item.get("value").unwrap_or(item));
                return values.enumerate().for_each(|(index, it)| self.flatten(&format!("{name}.{index}"), it));
            }
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let property = record!(Property { name: self.add_text(name), value: self.add_text(&text) });
        self.properties.push(property);
    }
}
