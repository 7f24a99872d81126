//! Which extensions are read, and what becomes of a file that has others.

use std::collections::HashSet;

use gltf::json::Root;

use super::Wanted;
use crate::error::Warnings;
use crate::expansion::needs_feature;

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const UNLIT: &str = "KHR_materials_unlit";
pub(super) const EMISSIVE_STRENGTH: &str = "KHR_materials_emissive_strength";
pub(super) const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
/// Those that give a texture another image. The first that a texture has is taken.
pub(super) const IMAGE_SOURCES: [&str; 2] = ["KHR_texture_basisu", "EXT_texture_webp"];

const ALWAYS_READ: [&str; 6] =
    [INSTANCING, LIGHTS, UNLIT, EMISSIVE_STRENGTH, TEXTURE_TRANSFORM, "KHR_mesh_quantization"];

/// Each with its Cargo feature, and whether that is on.
const OPTIONAL: [(&str, &str, bool); 5] = [
    (DRACO, "draco", cfg!(feature = "draco")),
    (MESHOPT[0], "meshopt", cfg!(feature = "meshopt")),
    (MESHOPT[1], "meshopt", cfg!(feature = "meshopt")),
    (IMAGE_SOURCES[0], "basis", cfg!(feature = "basis")),
    (IMAGE_SOURCES[1], "webp", cfg!(feature = "webp")),
];

/// The starts of the names of extensions that cannot change a triangle.
const ONLY_LOOKS: [&str; 3] = ["KHR_texture_", "EXT_texture_", "KHR_lights_"];

pub(super) fn is_read(name: &str) -> bool {
    ALWAYS_READ.contains(&name) || OPTIONAL.iter().any(|&(it, _, is_on)| it == name && is_on)
}

/// Refuses a file that makes no sense without one that is not read, and names the others that are not.
pub(super) fn check(root: &Root, wanted: Wanted, warnings: &mut Warnings) -> Result<(), String> {
    let is_no_matter = |name: &str| wanted == Wanted::Triangles && ONLY_LOOKS.iter().any(|it| name.starts_with(it));
    for name in root.extensions_required.iter().filter(|name| !is_read(name) && !is_no_matter(name)) {
        // Every vendor names them so.
        if !name.contains("_materials_") {
            return Err(match OPTIONAL.iter().find(|it| it.0 == name) {
                Some((_, feature, _)) => needs_feature(&format!("the file requires {name}, which"), feature),
                None => format!("the file requires the extension {name}, which is not supported; export without it"),
            });
        }
        warnings
            .add(format!("the file requires the extension {name}, which is not supported; core materials are used"));
    }
    let required = HashSet::<_>::from_iter(&root.extensions_required);
    let is_named = |name: &String| name.contains("_materials_") && required.contains(name);
    for name in root.extensions_used.iter().filter(|name| !is_read(name) && !is_named(name)) {
        warnings.add(format!("the extension {name} is not supported, and is left out"));
    }
    Ok(())
}
