//! Reads a glTF file's JSON, and checks it as far as what is wanted of it needs.

use gltf::Document;
use gltf::json::Root;
use gltf::json::validation::{Error as Invalid, Validate};
use serde_json::{Map, Value, json};

use super::normalise::normalise;
use super::{Wanted, extensions};
use crate::error::Warnings;

pub(super) fn parse(
    mut json: Map<String, Value>,
    long_lists: Root,
    wanted: Wanted,
    warnings: &mut Warnings,
) -> Result<Document, String> {
    let asset = json.get_mut("asset").ok_or("not a valid glTF file: it has no `asset`")?;
    match &asset["version"] {
        Value::Null => warnings.add("it states no version, and is read as glTF 2.0"),
        version => check_version(version.to_string().trim_matches('"'))?,
    }
    *asset = json!({ "version": "2.0" });
    normalise(&mut json, warnings);
    let root = serde_path_to_error::deserialize(Value::Object(json));
    let mut root: Root = root.map_err(|cause| format!("not a valid glTF file: {cause}"))?;
    root.accessors.extend(long_lists.accessors);
    root.buffer_views.extend(long_lists.buffer_views);
    root.animations.extend(long_lists.animations);
    for view in &mut root.buffer_views {
        view.target = None;
        if view.byte_stride.take_if(|stride| stride.0 == 0).is_some() {
            warnings.add("a buffer view has a byteStride of 0, and is read as tightly packed");
        }
    }
    let document = Document::from_json_without_validation(root);
    let root = document.as_json();
    extensions::check(root, wanted, warnings)?;
    // The validator itself looks these up unchecked.
    let attributes = root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|it| it.attributes.values());
    if let Some(index) = attributes.map(|index| index.value()).find(|&index| index >= root.accessors.len()) {
        return Err(format!("a mesh names accessor {index}, which is out of range"));
    }
    // What is merely missing or unknown is either no matter, or reported where it is needed. So is all the rest.
    let mut fault = None;
    root.validate(root, gltf::json::Path::new, &mut |path, error| {
        let path = path().to_string();
        let matters = ["scene", "nodes", "meshes", "accessors", "buffer"].iter().any(|part| path.starts_with(part));
        let harmless = ["attributes", "byteStride"].iter().any(|it| path.contains(it))
            || matches!(error, Invalid::Missing | Invalid::Unsupported);
        if matters && !harmless {
            fault.get_or_insert(format!("not a valid glTF file: {path}: {}", describe(error)));
        }
    });
    fault.map_or(Ok(document), Err)
}

fn check_version(version: &str) -> Result<(), String> {
    match version.split('.').next() {
        Some("2") => Ok(()),
        _ => Err(format!("glTF version {version} is not supported; export as 2.0")),
    }
}

fn describe(error: Invalid) -> &'static str {
    match error {
        Invalid::IndexOutOfBounds => "the index is out of range",
        Invalid::Oversize => "the size is beyond the limit",
        _ => "the value is not allowed",
    }
}
