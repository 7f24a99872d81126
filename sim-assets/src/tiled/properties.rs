//! Names and custom properties, which all become text.

use serde_json::Value;
use sim_core::tilemap::{Property, Span};

use super::element::Element;
use super::{Importer, record, span_from};
use crate::error::check_limit;

/// Inherited ones count again for each heir that adds its own.
const MOST_PROPERTIES: u64 = 1 << 22;
/// Tiled lets no class hold itself, but a project that was edited as text may.
const MOST_CLASS_DEPTH: u64 = 32;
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

    /// An element's own properties, then the defaults of its class, then those that it inherits. The first of a name counts.
    pub(super) fn add_properties(
        &mut self,
        owner: Element<'_>,
        class: Option<&str>,
        inherited: Span,
    ) -> Result<Span, String> {
        let (own, defaults) = (self.own_properties(owner)?, self.class_defaults(class)?);
        self.join(&[own, defaults, inherited])
    }

    pub(super) fn own_properties(&mut self, owner: Element<'_>) -> Result<Span, String> {
        let first = self.properties.len();
        match owner.get("properties").map(|it| it.0) {
            // As Tiled wrote them before version 1.2.
            Some(Value::Object(members)) => {
                members.iter().try_for_each(|(name, value)| self.flatten(name, value, 0))?
            }
            _ => owner
                .list("properties")?
                .try_for_each(|it| self.add_typed(it.text("name").unwrap_or_default(), it, 0))?,
        }
        Ok(span_from(first, &self.properties))
    }

    pub(super) fn class_defaults(&mut self, class: Option<&str>) -> Result<Span, String> {
        let Some(class) = class else { return Ok(Span::default()) };
        if let Some(&known) = self.defaults.get(class) {
            return Ok(known);
        }
        let (first, members) = (self.properties.len(), self.members_of(class).unwrap_or_default());
        self.add_members("", &members, 0).map_err(|cause| format!("class `{class}`: {cause}"))?;
        Ok(*self.defaults.entry(class.to_owned()).or_insert(span_from(first, &self.properties)))
    }

    /// Lists of properties, one after another. They are copied only if they do not lie so already.
    pub(super) fn join(&mut self, lists: &[Span]) -> Result<Span, String> {
        let lists = Vec::from_iter(lists.iter().filter(|list| list.count > 0));
        let Some((head, tail)) = lists.split_first() else { return Ok(Span::default()) };
        if tail.is_empty() {
            return Ok(**head);
        }
        let is_last = head.range().end == self.properties.len();
        let (first, copied) = if is_last { (head.range().start, tail) } else { (self.properties.len(), &lists[..]) };
        copied.iter().for_each(|list| self.properties.extend_from_within(list.range()));
        check_limit("properties", self.properties.len() as u64, MOST_PROPERTIES)?;
        Ok(span_from(first, &self.properties))
    }

    pub(super) fn says_solid(&self, properties: Span) -> bool {
        let is_about_it =
            |it: &&Property| SOLID_NAMES.iter().any(|name| self.text[it.name.range()].eq_ignore_ascii_case(name));
        self.properties[properties.range()]
            .iter()
            .find(is_about_it)
            .is_some_and(|it| self.text[it.value.range()].eq_ignore_ascii_case("true"))
    }

    /// A property, a member of a class or an item of a list. One whose type is a class is followed by its defaults.
    fn add_typed(&mut self, name: &str, it: Element<'_>, depth: u64) -> Result<(), String> {
        self.properties_read += 1;
        check_limit("properties", self.properties_read, MOST_PROPERTIES)?;
        let Some(class) =
            it.text("propertytype").or(it.text("propertyType")).filter(|_| it.text("type") == Some("class"))
        else {
            return self.flatten(name, &it.0["value"], depth);
        };
        it.get("value").map_or(Ok(()), |value| self.flatten(name, value.0, depth))?;
        check_limit("classes inside one another", depth, MOST_CLASS_DEPTH)?;
        let Some(members) = self.members_of(class) else {
            self.warnings.add(format!("the defaults of the class `{class}` are left out: no .tiled-project in or above the map's folder has it"));
            return Ok(());
        };
        self.add_members(&format!("{name}."), &members, depth + 1)
    }

    fn add_members(&mut self, prefix: &str, members: &[Value], depth: u64) -> Result<(), String> {
        let name = |member: Element<'_>| format!("{prefix}{}", member.text("name").unwrap_or_default());
        members.iter().map(Element).try_for_each(|member| self.add_typed(&name(member), member, depth))
    }

    fn flatten(&mut self, name: &str, value: &Value, depth: u64) -> Result<(), String> {
        let text = match value {
            Value::Object(members) => {
                return members.iter().try_for_each(|(key, it)| self.flatten(&format!("{name}.{key}"), it, depth));
            }
            Value::Array(items) => {
                return items.iter().enumerate().try_for_each(|(index, item)| match item.get("value") {
                    Some(_) => self.add_typed(&format!("{name}.{index}"), Element(item), depth),
                    None => self.flatten(&format!("{name}.{index}"), item, depth),
                });
            }
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let property = record!(Property { name: self.add_text(name), value: self.add_text(&text) });
        self.properties.push(property);
        check_limit("properties", self.properties.len() as u64, MOST_PROPERTIES)
    }
}
