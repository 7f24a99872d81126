//! Triangles for collision.

use std::path::Path;

use sim_core::glam::Vec3;
use sim_core::physics::MeshDef;

use crate::Error;

/// The vertices and triangles of a mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TriangleMesh {
    /// The corners.
    pub vertices: Vec<Vec3>,
    /// Three indices into `vertices` each.
    pub triangles: Vec<[u32; 3]>,
}

impl TriangleMesh {
    /// What [`add_mesh`](sim_core::physics::Physics::add_mesh) takes.
    pub fn definition(&self) -> MeshDef<'_> {
        MeshDef::new(&self.vertices, &self.triangles)
    }

    /// Every triangle of the default scene of a `.gltf` or `.glb` file, under its node's transform and before any
    /// skinning or morphing. The result has the same bits on every machine.
    pub fn from_gltf(path: &Path) -> Result<Self, Error> {
        let bytes = crate::error::read(path, "level")?;
        crate::gltf::triangles(&bytes, path).map_err(|cause| Error::new(path, cause))
    }
}
