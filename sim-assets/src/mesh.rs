//! Triangles for collision.

use std::path::Path;

use sim_core::glam::Vec3;
use sim_core::physics::MeshDef;

use crate::gltf::{NO_SCENE, Wanted};
use crate::{Asset, Error, Model};

/// The vertices and triangles of a mesh.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TriangleMesh {
    /// The corners.
    pub vertices: Vec<Vec3>,
    /// Three indices into `vertices` each.
    pub triangles: Vec<[u32; 3]>,
    /// Its [collision tree](MeshDef#structfield.tree), if it came from a cooked file. Clear it if you change the mesh.
    pub tree: Vec<u32>,
}

impl TriangleMesh {
    /// With no tree.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { vertices, triangles, tree: Vec::new() }
    }

    /// What [`add_mesh`](sim_core::physics::Physics::add_mesh) takes.
    pub fn definition(&self) -> MeshDef<'_> {
        MeshDef::new(&self.vertices, &self.triangles).with_tree(&self.tree)
    }

    /// The [collision](crate::Model::collision) of a `.gltf`, `.glb` or cooked model. It reads no material, image or
    /// clip, so those may be missing.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Model::load_for_collision(path, "level")?.collision().map_err(|cause| Error::new(path, cause))
    }
}

impl Model {
    pub(crate) fn load_for_collision(path: &Path, what: &str) -> Result<Self, Error> {
        match Asset::read(path, what, Wanted::Triangles)? {
            Asset::Model(model) if model.warnings().iter().any(|it| it == NO_SCENE) => Err(Error::new(path, NO_SCENE)),
            Asset::Model(model) => Ok(model),
            other => Err(other.is_not(path, "a glTF model")),
        }
    }
}
