//! Imports a glTF 2.0 file. All its arithmetic gives the same bits on every machine.

mod accessor;
mod buffers;
mod clips;
mod container;
#[cfg(feature = "draco")]
mod draco;
mod extensions;
mod geometry;
mod hierarchy;
mod materials;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod normalise;
mod parse;
mod scene;

use std::path::Path;

use gltf::json::Root;
use serde_json::Value;

use self::buffers::Buffers;
pub(crate) use self::container::{Contents, Members};
use self::hierarchy::Hierarchy;
use crate::asset::Origin;
use crate::cooked::{Blob, BlobWriter};
use crate::error::Warnings;
use crate::model::Description;
use crate::{Model, Texture};

pub(crate) const NO_SCENE: &str = "the file has no scene, so its meshes are left out";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Everything,
    /// Only what collision needs, so that nothing else can fail.
    Triangles,
}

/// One file, on its way to being a model.
struct Importer<'a> {
    root: &'a Root,
    wanted: Wanted,
    buffers: Buffers<'a>,
    hierarchy: Hierarchy,
    description: Description,
    data: BlobWriter,
    textures: Vec<Texture>,
    warnings: Warnings,
}

pub(crate) fn import_binary(bytes: &[u8], path: &Path, wanted: Wanted) -> Result<Model, String> {
    import(Contents::of_glb(bytes)?, path, wanted)
}

pub(crate) fn import(contents: Contents, path: &Path, wanted: Wanted) -> Result<Model, String> {
    let Contents { long_lists, json, binary, mut warnings } = contents;
    let document = parse::parse(json, long_lists, wanted, &mut warnings)?;
    let root = document.as_json();
    let mut importer = Importer {
        root,
        wanted,
        buffers: Buffers::new(&document, binary, path),
        hierarchy: Hierarchy::new(root)?,
        description: Description::default(),
        data: BlobWriter::default(),
        textures: Vec::new(),
        warnings,
    };
    let mut skins = Vec::new();
    if wanted == Wanted::Everything {
        (0..root.buffer_views.len()).try_for_each(|view| importer.buffers.view_at(view).map(drop))?;
        importer.read_materials()?;
        importer.description.rig.nodes = importer.hierarchy.records(root);
        skins = importer.read_skins()?;
        importer.read_clips()?;
    }
    importer.place_scene(&skins)?;

    let Importer { description, data, textures, warnings, buffers, .. } = importer;
    let origin = Origin { warnings: warnings.0, files: buffers.files };
    let (description, data) = (Box::new(description), Blob::new(data));
    let model = Model { description, data, textures, tree: None, decomposition: None, origin };
    if wanted == Wanted::Everything { model.checked() } else { Ok(model) }
}

/// An extension's value, from the `extensions` of any kind of object.
macro_rules! extension {
    ($owner:expr, $name:expr) => {
        $owner
            .extensions
            .as_ref()
            .and_then(|extensions| extensions.others.get($crate::gltf::normalise::ALL_EXTENSIONS)?.get($name))
    };
}
use extension;

/// An extension's fields, by a struct that gives their defaults.
fn fields<T: serde::de::DeserializeOwned + Default>(value: Option<&Value>, name: &str) -> Result<T, String> {
    value.map_or(Ok(T::default()), T::deserialize).map_err(|cause| format!("{name}: {cause}"))
}
