//! One mesh's streams.

use serde::{Deserialize, Serialize};
use sim_core::glam::{Vec2, Vec3};

use crate::Invalid;
use crate::cooked::{Blob, Run};

/// Triangles with one material. Each stream has a value for each vertex, or is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Primitive<'a> {
    /// Its index among the [materials](super::Model::materials).
    pub material: u32,
    /// Three vertices each, counter-clockwise as seen from the front.
    pub triangles: &'a [[u32; 3]],
    /// In its own frame.
    pub positions: &'a [Vec3],
    /// Of unit length. Where the file has none, each triangle is flat.
    pub normals: &'a [Vec3],
    /// With the sign of the bitangent. Where the file has none and the material has a normal map, they are
    /// MikkTSpace's.
    pub tangents: &'a [[f32; 4]],
    /// The first two sets of texture coordinates.
    pub uvs: [&'a [Vec2]; 2],
    /// Linear, with alpha.
    pub colours: &'a [[f32; 4]],
    /// Indices into its skin's joints.
    pub joints: &'a [[u16; 4]],
    /// Of those joints. They add up to one.
    pub weights: &'a [[f32; 4]],
    /// What each morph target in turn adds to each position.
    pub morph_positions: &'a [Vec3],
    /// The same for normals.
    pub morph_normals: &'a [Vec3],
    /// Of a sphere around it, with each morph target at any weight from -1 to 1.
    pub centre: Vec3,
    /// Of that sphere.
    pub radius: f32,
}

impl Primitive<'_> {
    /// How many morph targets it has.
    pub fn morph_targets(&self) -> usize {
        self.morph_positions.len().checked_div(self.positions.len()).unwrap_or(0)
    }

    /// Checks that its streams agree with each other, and returns the cause if not.
    pub fn validate(&self) -> Result<(), Invalid> {
        let count = self.positions.len();
        let lengths = [
            self.normals.len(),
            self.tangents.len(),
            self.uvs[0].len(),
            self.uvs[1].len(),
            self.colours.len(),
            self.joints.len(),
        ];
        let is_even = lengths.iter().all(|length| [0, count].contains(length))
            && self.weights.len() == self.joints.len()
            && self.morph_positions.len() == self.morph_targets() * count
            && [0, self.morph_positions.len()].contains(&self.morph_normals.len());
        if !is_even {
            return Err(Invalid("a mesh's attributes differ in length".to_owned()));
        }
        Self::check_indices(self.triangles.as_flattened(), count).map_err(Invalid)
    }

    pub(crate) fn check_indices(indices: &[u32], vertices: usize) -> Result<(), String> {
        match indices.iter().copied().max().filter(|&index| index as usize >= vertices) {
            Some(index) => Err(format!("triangle index {index} is out of range: there are {vertices} vertices")),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct PrimitiveRecord {
    pub material: u32,
    pub triangles: Run<[u32; 3]>,
    pub positions: Run<[f32; 3]>,
    pub normals: Run<[f32; 3]>,
    pub tangents: Run<[f32; 4]>,
    pub uvs: [Run<[f32; 2]>; 2],
    pub colours: Run<[f32; 4]>,
    pub joints: Run<[u16; 4]>,
    pub weights: Run<[f32; 4]>,
    pub morph_positions: Run<[f32; 3]>,
    pub morph_normals: Run<[f32; 3]>,
    pub centre: [f32; 3],
    pub radius: f32,
}

impl PrimitiveRecord {
    pub fn open<'a>(&self, data: &'a Blob) -> Result<Primitive<'a>, String> {
        use bytemuck::cast_slice as cast;
        Ok(Primitive {
            material: self.material,
            triangles: data.try_run(self.triangles)?,
            positions: cast(data.try_run(self.positions)?),
            normals: cast(data.try_run(self.normals)?),
            tangents: data.try_run(self.tangents)?,
            uvs: [cast(data.try_run(self.uvs[0])?), cast(data.try_run(self.uvs[1])?)],
            colours: data.try_run(self.colours)?,
            joints: data.try_run(self.joints)?,
            weights: data.try_run(self.weights)?,
            morph_positions: cast(data.try_run(self.morph_positions)?),
            morph_normals: cast(data.try_run(self.morph_normals)?),
            centre: self.centre.into(),
            radius: self.radius,
        })
    }
}
