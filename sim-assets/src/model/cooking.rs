//! A model as the sections of a cooked file: its description, its arrays, its collision tree, its hulls, and each texture.

use sim_core::animation::RigDef;
use sim_core::memory::HeapRegion;
use sim_core::physics::ShapeBytes;
use sim_core::{Capacities, Settings, World};

use super::{Model, Part, Primitive};
use crate::asset::Origin;
use crate::cooked::{self, Blob};
use crate::error::nth;
use crate::texture::{Texture, compress_all};

impl Model {
    pub(crate) fn cook(&self, progress: &(dyn Fn(u64, u64) + Sync)) -> Vec<Blob> {
        // A model that is too large to collide with can still be drawn.
        let tree: Vec<u8> = self.build_tree().into_iter().flatten().flat_map(u32::to_le_bytes).collect();
        let own = [
            cooked::encode(&self.description),
            self.data.clone(),
            Blob::new(tree),
            cooked::encode(&self.decomposition),
        ];
        own.into_iter().chain(compress_all(&self.textures, progress).iter().map(Texture::section)).collect()
    }

    pub(crate) fn uncook(version: u32, sections: &[Blob]) -> Result<Self, String> {
        let [description, data, tree, rest @ ..] = sections else { return Err("it lacks a section".to_owned()) };
        let (decomposition, textures) = match (version, rest) {
            (1, textures) => (None, textures),
            (_, [hulls, textures @ ..]) => (cooked::decode(hulls)?, textures),
            _ => return Err("it lacks a section".to_owned()),
        };
        let (description, textures) =
            (cooked::decode(description)?, textures.iter().map(Texture::open).collect::<Result<_, _>>()?);
        let (data, tree) = (data.clone(), Some(tree.clone()));
        Self { description, data, textures, tree, decomposition, origin: Origin::default() }.checked()
    }

    fn build_tree(&self) -> Option<Vec<u32>> {
        let mesh = self.collision().ok()?;
        let capacities =
            Capacities::new().with_shapes(1).with_shape_bytes(ShapeBytes::mesh(mesh.triangles.len() as u32));
        let mut region = HeapRegion::new(&capacities).ok()?;
        let physics = &mut World::new(&mut region, &capacities, &Settings::default()).ok()?.physics;
        let shape = physics.add_mesh(&mesh.definition().with_tree(&[])).ok()?;
        Some(physics.mesh_tree(shape).ok()?.collect())
    }

    /// Checks every index, so that nothing that uses the model has to.
    pub(crate) fn checked(self) -> Result<Self, String> {
        let (description, data) = (&self.description, &self.data);
        for texture in description.materials.iter().flat_map(super::Material::textures).flatten() {
            nth(&self.textures, texture.texture.index(), "texture")?;
            nth(&[(); 2], texture.uv_set as usize, "set of texture coordinates")?;
        }
        let open = |record: &super::PrimitiveRecord| {
            let primitive = record.open(data)?;
            nth(&description.materials, primitive.material as usize, "material")?;
            primitive.validate().map_err(|cause| cause.0)?;
            let joints = primitive.joints.as_flattened().iter().max().map_or(0, |&last| usize::from(last) + 1);
            Ok((primitive, joints))
        };
        let primitives: Vec<_> = description.primitives.iter().map(open).collect::<Result<_, String>>()?;
        let parts = data.try_run(description.parts)?;
        description.rig.open(data, |rig| {
            rig.validate().map_err(|cause| format!("its nodes, skins or clips cannot be used: {cause}"))?;
            description.lights.iter().try_for_each(|light| nth(rig.nodes, light.node as usize, "node").map(drop))?;
            parts.iter().try_for_each(|part| check_part(part, nth(&primitives, part.primitive as usize, "mesh")?, rig))
        })??;
        Ok(self)
    }
}

fn check_part(part: &Part, (primitive, joints_used): &(Primitive<'_>, usize), rig: &RigDef<'_>) -> Result<(), String> {
    nth(rig.nodes, part.node as usize, "node")?;
    let [joints, weights] = [part.joints, part.morph_weights].map(|[start, end]| start as usize..end as usize);
    let skin = rig.joints.get(joints).ok_or("a skin is out of range")?;
    if !skin.is_empty() {
        nth(skin, joints_used.checked_sub(1).ok_or("a skinned mesh has no joints")?, "a vertex's joint")?;
    }
    let weights = rig.morph_weights.get(weights).filter(|weights| weights.len() == primitive.morph_targets());
    weights.map(drop).ok_or_else(|| "a mesh's morph weights do not match its targets".to_owned())
}
