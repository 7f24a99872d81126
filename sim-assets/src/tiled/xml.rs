//! Puts Tiled's XML into the shape of its JSON. Every attribute stays text.

use roxmltree::{Document, Node, ParsingOptions};
use serde_json::{Map, Value, json};

use crate::error::check_limit;

/// This module recurses.
const MOST_DEPTH: u64 = 100;

pub(super) fn to_json(text: &str) -> Result<Value, String> {
    let document = Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() });
    let document = document.map_err(|cause| format!("not valid XML: {cause}"))?;
    document
        .descendants()
        .try_for_each(|node| check_limit("levels of nesting", node.ancestors().count() as u64, MOST_DEPTH))?;
    let mut root = object(document.root_element())?;
    root["type"] = document.root_element().tag_name().name().into();
    Ok(root)
}

fn children<'a, 'i>(node: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(Node::is_element)
}

fn text_of(node: Node<'_, '_>) -> String {
    node.children().filter(Node::is_text).filter_map(|it| it.text()).collect()
}

fn attributes(node: Node<'_, '_>) -> Map<String, Value> {
    node.attributes().map(|it| (it.name().to_owned(), it.value().into())).collect()
}

fn object(node: Node<'_, '_>) -> Result<Value, String> {
    let (mut fields, owner) = (Value::Object(attributes(node)), node.tag_name().name());
    for child in children(node) {
        match (owner, child.tag_name().name()) {
            ("map" | "group", kind @ ("layer" | "objectgroup" | "imagelayer" | "group")) => {
                let mut layer = object(child)?;
                layer["type"] = if kind == "layer" { "tilelayer" } else { kind }.into();
                push(&mut fields, "layers", layer);
            }
            ("map", "tileset") => push(&mut fields, "tilesets", object(child)?),
            ("tileset", "tile") => push(&mut fields, "tiles", object(child)?),
            ("objectgroup", "object") => push(&mut fields, "objects", object(child)?),
            (_, key @ ("tileset" | "object" | "objectgroup" | "tileoffset")) => fields[key] = object(child)?,
            (_, key @ ("ellipse" | "point" | "capsule")) => fields[key] = true.into(),
            (_, key @ ("polygon" | "polyline")) => fields[key] = points(child.attribute("points").unwrap_or_default())?,
            (_, "animation") => fields["animation"] = children(child).map(attributes).collect(),
            (_, "properties") => fields["properties"] = children(child).map(property).collect(),
            (_, "text") => fields["text"] = json!({ "text": text_of(child) }),
            (_, "image") => {
                (fields["image"], fields["transparentcolor"]) = (image(child).into(), child.attribute("trans").into())
            }
            (_, "data") => data(child, &mut fields),
            _ => {}
        }
    }
    Ok(fields)
}

fn push(fields: &mut Value, key: &str, item: Value) {
    match &mut fields[key] {
        Value::Array(items) => items.push(item),
        other => *other = Value::Array(vec![item]),
    }
}

/// An image that is in the file itself becomes a data URI.
fn image(node: Node<'_, '_>) -> Option<String> {
    let embedded = || children(node).next().map(|data| format!("data:;base64,{}", text_of(data)));
    node.attribute("source").map(str::to_owned).or_else(embedded)
}

fn points(text: &str) -> Result<Value, String> {
    let point = |pair: &str| {
        pair.split_once(',').map(|(x, y)| json!({ "x": x, "y": y })).ok_or(format!("`{pair:.40}` is no point"))
    };
    text.split_ascii_whitespace().map(point).collect()
}

fn property(node: Node<'_, '_>) -> Value {
    let [name, kind, class] = ["name", "type", "propertytype"].map(|key| node.attribute(key));
    json!({ "name": name, "type": kind, "propertytype": class, "value": value_of(node) })
}

fn value_of(node: Node<'_, '_>) -> Value {
    let member = |it: Node<'_, '_>| (it.attribute("name").unwrap_or_default().to_owned(), value_of(it));
    match node.attribute("type") {
        Some("class") => Value::Object(children(node).flat_map(children).map(member).collect()),
        Some("list") => children(node).map(property).collect(),
        _ => node.attribute("value").map_or_else(|| text_of(node), str::to_owned).into(),
    }
}

fn data(node: Node<'_, '_>, layer: &mut Value) {
    let cells = |owner: Node<'_, '_>| match node.attribute("encoding") {
        Some(_) => text_of(owner).into(),
        None => children(owner).map(|tile| tile.attribute("gid").map_or(0.into(), Value::from)).collect::<Value>(),
    };
    (layer["encoding"], layer["compression"]) =
        (node.attribute("encoding").into(), node.attribute("compression").into());
    for chunk in children(node).filter(|it| it.has_tag_name("chunk")) {
        let mut fields = Value::Object(attributes(chunk));
        fields["data"] = cells(chunk);
        push(layer, "chunks", fields);
    }
    let is_empty = children(node).next().is_none() && text_of(node).trim().is_empty();
    if layer["chunks"].is_null() && !is_empty {
        layer["data"] = cells(node);
    }
}
