//! Triangles for collision.

use std::path::Path;

use sim_core::glam::Vec3;

use crate::Error;

/// What [`add_mesh`](sim_core::physics::Physics::add_mesh) takes. As a component, it is a body's mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TriangleMesh {
    /// The corners.
    pub vertices: Vec<Vec3>,
    /// Three indices into `vertices` each.
    pub triangles: Vec<[u32; 3]>,
}

impl TriangleMesh {
    /// Every triangle of the default scene of a `.gltf` or `.glb` file, under its node's transform and before any
    /// skinning or morphing. The result has the same bits on every machine.
    pub fn from_gltf(path: &Path) -> Result<Self, Error> {
        let bytes = crate::error::read(path, "level")?;
        crate::gltf::triangles(&bytes, path).map_err(|cause| Error::new(path, cause))
    }
}
