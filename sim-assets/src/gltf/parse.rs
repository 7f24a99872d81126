//! Reads a glTF file's JSON, and checks it as far as what is wanted of it needs.

use gltf::json::validation::{Error as Invalid, Validate};
use gltf::{Document, Glb};
use serde_json::Value;

use super::Wanted;

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const UNLIT: &str = "KHR_materials_unlit";
pub(super) const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
pub(super) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub(super) const SUPPORTED: [&str; 6] =
    [INSTANCING, LIGHTS, UNLIT, EMISSIVE_STRENGTH, TEXTURE_TRANSFORM, "KHR_mesh_quantization"];

/// The starts of the names of extensions that cannot change a triangle.
const ONLY_LOOKS: [&str; 4] = ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"];

pub(super) fn split_glb(bytes: &[u8]) -> Result<(Value, Option<Vec<u8>>), String> {
    const GLB_HEADER_BYTES: usize = 12;
    let stated = bytes.get(8..12).map(|length| u32::from_le_bytes(length.try_into().expect("four bytes")) as usize);
    if !stated.is_some_and(|stated| (GLB_HEADER_BYTES..=bytes.len()).contains(&stated)) {
        return Err(format!("the file is cut off: its {} bytes are not the length in its header", bytes.len()));
    }
    let glb = Glb::from_slice(bytes).map_err(|cause| format!("not a valid glTF file: {cause}"))?;
    let json = serde_json::from_slice(&glb.json).map_err(|cause| format!("not a valid glTF file: {cause}"))?;
    Ok((json, glb.bin.map(Into::into)))
}

pub(super) fn parse(mut json: Value, wanted: Wanted) -> Result<Document, String> {
    if let Some(version) = json["asset"]["version"].as_str().filter(|it| !it.starts_with("2.")) {
        return Err(format!("glTF version {version} is not supported; export as 2.0"));
    }
    mend(&mut json);
    let root = serde_json::from_value(json).map_err(|cause| format!("not a valid glTF file: {cause}"))?;
    let document = Document::from_json_without_validation(root);
    let root = document.as_json();
    let is_no_matter = |name: &str| wanted == Wanted::Triangles && ONLY_LOOKS.iter().any(|it| name.starts_with(it));
    if let Some(name) =
        root.extensions_required.iter().find(|it| !SUPPORTED.contains(&it.as_str()) && !is_no_matter(it))
    {
        return Err(format!("the file requires the extension {name}, which is not supported; export without it"));
    }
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
        let harmless = path.contains("attributes") || matches!(error, Invalid::Missing | Invalid::Unsupported);
        if matters && !harmless {
            fault.get_or_insert(format!("not a valid glTF file: {path}: {}", describe(error)));
        }
    });
    fault.map_or(Ok(document), Err)
}

fn describe(error: Invalid) -> &'static str {
    match error {
        Invalid::IndexOutOfBounds => "the index is out of range",
        Invalid::Oversize => "the size is beyond the limit",
        _ => "the value is not allowed",
    }
}

/// The `gltf` crate refuses a scene with no nodes and a channel that names none, both of which the specification
/// allows.
fn mend(json: &mut Value) {
    for scene in items(json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    let targets = items(json, "animations").flat_map(|it| items(it, "channels")).filter_map(|it| it.get_mut("target"));
    for target in targets.filter_map(Value::as_object_mut).filter(|target| !target.contains_key("node")) {
        target.extend([("node".to_owned(), 0.into()), ("path".to_owned(), "none".into())]);
    }
}

fn items<'a>(owner: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    owner.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}
