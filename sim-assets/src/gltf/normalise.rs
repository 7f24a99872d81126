//! Puts a glTF file's JSON into the one form that the `gltf` crate takes, whichever of its features are on.
//!
//! That crate refuses some of what the specification allows, and much that exporters write and viewers show.

use serde_json::{Map, Value, json};

use crate::error::Warnings;

/// Every object's extensions move under this key. A feature of the `gltf` crate, which any other dependency may switch
/// on, would otherwise take its extension out of the map in which we look for it.
pub(super) const ALL_EXTENSIONS: &str = "all";

/// Optional indices, for which exporters in C and C++ write -1 to mean none.
const OPTIONAL_INDICES: [&str; 10] =
    ["scene", "mesh", "skin", "material", "indices", "sampler", "source", "inverseBindMatrices", "light", "magFilter"];

/// Lists of a fixed length, which the same exporters leave empty to mean the default.
const OPTIONAL_LISTS: [&str; 4] = ["matrix", "translation", "rotation", "scale"];

/// A list, and the members of its items that we do not read, so that nothing in them can be a fault.
const UNREAD: [(&str, &[&str]); 6] = [
    ("buffers", &["byteLength"]),
    ("bufferViews", &["target"]),
    ("images", &["mimeType"]),
    ("nodes", &["camera"]),
    ("samplers", &["minFilter"]),
    ("skins", &["skeleton"]),
];

/// A list, and the lists of its items that are empty when they are left out.
const MAY_BE_EMPTY: [(&str, &[&str]); 3] =
    [("scenes", &["nodes"]), ("meshes", &["primitives"]), ("animations", &["channels", "samplers"])];

type Object = Map<String, Value>;

pub(super) fn normalise(root: &mut Object, warnings: &mut Warnings) {
    normalise_members(root, warnings);
    for (list, keys) in UNREAD {
        items(root, list).for_each(|item| item.retain(|key, _| !keys.contains(&key.as_str())));
    }
    for (list, keys) in MAY_BE_EMPTY {
        items(root, list).for_each(|item| keys.iter().for_each(|&key| _ = item.entry(key).or_insert(json!([]))));
    }
    if root.remove("cameras").is_some_and(|cameras| cameras.get(0).is_some()) {
        warnings.add("its cameras are left out");
    }
    for image in items(root, "images").filter(|image| image.get("bufferView").is_some_and(is_none)) {
        image.remove("bufferView");
    }
    items(root, "materials").for_each(|material| normalise_material(material, warnings));
    let channels = items(root, "animations").flat_map(|animation| items(animation, "channels"));
    for target in channels.filter_map(|channel| channel.get_mut("target")?.as_object_mut()) {
        if target.get("node").is_none_or(is_none) {
            target.extend([("node".to_owned(), 0.into()), ("path".to_owned(), "none".into())]);
        }
    }
}

/// What holds at any depth. The JSON parser bounds the recursion.
fn normalise_members(object: &mut Object, warnings: &mut Warnings) {
    object.retain(|key, value| {
        let is_no_index = is_none(value) && (OPTIONAL_INDICES.contains(&key.as_str()) || is_attribute(key));
        if is_no_index {
            warnings.add(format!("a `{key}` of -1 is read as none"));
        }
        let is_default = has_length(value, 0) && OPTIONAL_LISTS.contains(&key.as_str());
        !(is_no_index || is_default || value.is_null() || key == "extras")
    });
    for (key, value) in object {
        normalise_value(value, warnings);
        match (key.as_str(), &mut *value) {
            ("extensions", _) => *value = Object::from_iter([(ALL_EXTENSIONS.to_owned(), value.take())]).into(),
            ("name", Value::Number(number)) => *value = number.to_string().into(),
            ("normalized" | "doubleSided", Value::Number(number)) => *value = (number.as_u64() != Some(0)).into(),
            ("alphaMode", Value::String(word)) => word.make_ascii_uppercase(),
            _ => {}
        }
    }
}

fn normalise_value(value: &mut Value, warnings: &mut Warnings) {
    match value {
        Value::Object(object) => normalise_members(object, warnings),
        Value::Array(list) => list.iter_mut().for_each(|item| normalise_value(item, warnings)),
        // JSON has one kind of number, so 3.0 is an integer. Comparing the bits leaves -0.0 its sign.
        Value::Number(number) if number.is_f64() => {
            let float = number.as_f64().unwrap_or(f64::NAN);
            if f64::from(float as u32).to_bits() == float.to_bits() {
                *number = (float as u32).into();
            }
        }
        _ => {}
    }
}

fn normalise_material(material: &mut Object, warnings: &mut Warnings) {
    drop_empty_textures(material, warnings);
    if let Some(Value::Array(colour)) = material.get_mut("emissiveFactor").filter(|it| has_length(it, 4)) {
        colour.pop();
        warnings.add("an emissiveFactor has an alpha, which is left out");
    }
    let Some(Value::Object(pbr)) = material.get_mut("pbrMetallicRoughness") else { return };
    drop_empty_textures(pbr, warnings);
    if let Some(Value::Array(colour)) = pbr.get_mut("baseColorFactor").filter(|it| has_length(it, 3)) {
        colour.push(1.into());
        warnings.add("a baseColorFactor has no alpha, and is read as opaque");
    }
}

fn drop_empty_textures(owner: &mut Object, warnings: &mut Warnings) {
    owner.retain(|key, value| {
        let is_empty = key.ends_with("Texture") && value.is_object() && value.get("index").is_none_or(is_none);
        if is_empty {
            warnings.add(format!("a material's {key} names no texture, and is left out"));
        }
        !is_empty
    });
}

/// Only those are named in capitals, such as `TEXCOORD_0`.
fn is_attribute(key: &str) -> bool {
    !key.contains(char::is_lowercase)
}

fn is_none(index: &Value) -> bool {
    index.as_f64() == Some(-1.0)
}

fn has_length(list: &Value, length: usize) -> bool {
    list.as_array().is_some_and(|list| list.len() == length)
}

fn items<'a>(owner: &'a mut Object, key: &str) -> impl Iterator<Item = &'a mut Object> + use<'a> {
    owner.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}
