//! A glTF model: its meshes, materials and lights to draw, its rig to animate, and its triangles to collide with.
//!
//! ```no_run
//! # use sim_core::{Capacities, Settings, World, memory::HeapRegion};
//! let knight = sim_assets::Model::load("knight.glb".as_ref())?;
//! let rig_bytes = knight.with_rig(|rig| rig.bytes())?;
//! let capacities = Capacities::new().with_rigs(1).with_rig_bytes(rig_bytes).with_animators(8);
//! let mut region = HeapRegion::new(&capacities)?;
//! let mut world = World::new(&mut region, &capacities, &Settings::default())?;
//! let rig = knight.with_rig(|rig| world.animation.add_rig(rig))?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cooking;
mod material;
mod primitive;
mod rig;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};
use sim_core::Transform;
use sim_core::glam::Vec3;
use sim_core::physics::MeshDef;
use sim_core::render::{Drawable, MaterialId, MeshId, ModelPart};

pub use self::material::{AlphaMode, Light, LightKind, Material, TextureId, TextureUse, Wrap};
pub use self::primitive::Primitive;
pub(crate) use self::primitive::PrimitiveRecord;
pub(crate) use self::rig::{ChannelRecord, ClipRecord, JointRecord, NodeRecord, RigRecord};
use crate::asset::Origin;
use crate::cooked::{Blob, Run};
use crate::error::check_limit;
use crate::{Decomposition, Invalid, Texture, TriangleMesh};

/// The default scene of a glTF file. A clone shares its arrays.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("triangle.gltf");
/// # std::fs::write(&path, r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
/// #     "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
/// #     "buffers": [{ "byteLength": 9, "uri": "data:application/octet-stream;base64,AAAAAQAAAAEA" }],
/// #     "bufferViews": [{ "buffer": 0, "byteLength": 9 }],
/// #     "accessors": [{ "bufferView": 0, "componentType": 5120, "count": 3, "type": "VEC3" }] }"#)?;
/// let triangle = sim_assets::Model::load(&path)?;
/// assert_eq!(triangle.collision()?.triangles, [[0, 1, 2]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Model {
    pub(crate) description: Box<Description>,
    pub(crate) data: Blob,
    pub(crate) textures: Vec<Texture>,
    /// Empty unless it was cooked.
    pub(crate) tree: Option<Blob>,
    pub(crate) decomposition: Option<Decomposition>,
    pub(crate) origin: Origin,
}

/// All but the large arrays. A cooked file holds it as it is, so any change here needs a new cooked version.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Description {
    pub primitives: Vec<PrimitiveRecord>,
    pub parts: Run<Part>,
    pub materials: Vec<Material>,
    pub lights: Vec<Light>,
    pub rig: RigRecord,
    pub bounds: Option<[[f32; 3]; 2]>,
}

/// One place where a primitive is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Part {
    /// Its index among the [primitives](Model::primitives).
    pub primitive: u32,
    /// The index of its node in the rig.
    pub node: u32,
    /// Where it is in that node's frame, which differs between a node's instances.
    pub offset: Transform,
    /// Where it is in the model's frame, at rest.
    pub transform: Transform,
    /// The start and end of its skin's joints in the rig's palette. They are equal if it has none.
    pub joints: [u32; 2],
    /// The same for its morph weights.
    pub morph_weights: [u32; 2],
}

impl Model {
    /// Its meshes. Each has one material.
    pub fn primitives(&self) -> impl ExactSizeIterator<Item = Primitive<'_>> {
        (0..self.description.primitives.len()).map(|index| self.primitive(index as u32))
    }

    /// Where they are drawn.
    pub fn parts(&self) -> &[Part] {
        self.data.run(self.description.parts)
    }

    /// The file's materials in its order, and then the default one if a primitive needs that.
    pub fn materials(&self) -> &[Material] {
        &self.description.materials
    }

    /// What its materials refer to.
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// One for each node that has a light.
    pub fn lights(&self) -> &[Light] {
        &self.description.lights
    }

    /// The least and the greatest corner of all its vertices, before any skinning or morphing. It has none if it is
    /// empty.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        self.description.bounds.map(|corners| corners.map(Vec3::from))
    }

    /// How many triangles its parts have in all.
    pub fn triangle_count(&self) -> u64 {
        self.parts().iter().map(|part| self.primitive(part.primitive).triangles.len() as u64).sum()
    }

    /// Its parts for a [render queue](sim_core::render::RenderQueue::animated), where a renderer has numbered its
    /// primitives from `first_mesh` on, and its materials from `first_material`.
    pub fn drawn_parts(&self, first_mesh: MeshId, first_material: MaterialId) -> Vec<ModelPart> {
        let drawn = |part: &Part| {
            let Primitive { material, centre, radius, .. } = self.primitive(part.primitive);
            let mesh = MeshId::new(first_mesh.index() as u32 + part.primitive);
            let drawable =
                Drawable::new(mesh, MaterialId::new(first_material.index() as u32 + material), centre, radius);
            let is_blended = self.materials()[material as usize].alpha_mode == AlphaMode::Blend;
            ModelPart::new(drawable.with_blended(is_blended).with_casts_shadow(!is_blended), part.node)
                .with_offset(part.offset)
                .with_joints(part.joints[0]..part.joints[1])
                .with_morph_weights(part.morph_weights[0]..part.morph_weights[1])
        };
        self.parts().iter().map(drawn).collect()
    }

    /// Every triangle of its parts at rest, with the same bits on every machine. It is refused, with the cause, if that
    /// is too large to collide with.
    pub fn collision(&self) -> Result<TriangleMesh, Invalid> {
        let vertices: u64 = self.parts().iter().map(|part| self.primitive(part.primitive).positions.len() as u64).sum();
        let triangles = self.triangle_count();
        check_limit("triangles in one mesh", triangles.max(vertices / 3), MeshDef::MAX_TRIANGLES as u64)
            .map_err(Invalid)?;
        let mut mesh = TriangleMesh::new(Vec::with_capacity(vertices as usize), Vec::with_capacity(triangles as usize));
        for part in self.parts() {
            let (primitive, first) = (self.primitive(part.primitive), mesh.vertices.len() as u32);
            mesh.vertices.extend(primitive.positions.iter().map(|&vertex| part.transform.point(vertex)));
            mesh.triangles.extend(primitive.triangles.iter().map(|corners| corners.map(|index| first + index)));
        }
        mesh.tree = self.tree.as_deref().map(bytemuck::pod_collect_to_vec).unwrap_or_default();
        mesh.definition().validate().map_err(|cause| Invalid(cause.to_string()))?;
        Ok(mesh)
    }

    /// Its convex hulls, if it was cooked with them or [given](Self::set_decomposition) them.
    pub fn decomposition(&self) -> Option<&Decomposition> {
        self.decomposition.as_ref()
    }

    /// Gives it hulls, which [cooking](crate::Asset::cook) then stores.
    pub fn set_decomposition(&mut self, decomposition: Decomposition) {
        self.decomposition = Some(decomposition);
    }

    fn primitive(&self, index: u32) -> Primitive<'_> {
        self.description.primitives[index as usize].open(&self.data).expect("checked at load")
    }
}
