//! Materials and lights, as glTF defines them. Colours are linear.
//!
//! A cooked file holds these as they are, so any change here needs a new cooked version.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A metallic-roughness material. Each factor multiplies its texture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Material {
    /// It may be empty.
    pub name: String,
    /// With alpha.
    pub base_colour: [f32; 4],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// The light that it gives off, with its strength multiplied in.
    pub emissive: [f32; 3],
    /// Scales the x and y of the normal map.
    pub normal_scale: f32,
    /// From 0 to 1.
    pub occlusion_strength: f32,
    /// What its alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether the backs of triangles are drawn.
    pub double_sided: bool,
    /// Whether it shows its base colour whatever the light.
    pub unlit: bool,
    /// In sRGB.
    pub base_colour_texture: Option<TextureUse>,
    /// Roughness is in green, and metalness in blue.
    pub metallic_roughness_texture: Option<TextureUse>,
    /// In tangent space.
    pub normal_texture: Option<TextureUse>,
    /// In red.
    pub occlusion_texture: Option<TextureUse>,
    /// In sRGB.
    pub emissive_texture: Option<TextureUse>,
}

impl Default for Material {
    /// glTF's: white, rough metal.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_colour: [1.0; 4],
            metallic: 1.0,
            roughness: 1.0,
            emissive: [0.0; 3],
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
            unlit: false,
            base_colour_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            occlusion_texture: None,
            emissive_texture: None,
        }
    }
}

impl Material {
    /// A fairly rough paint, of a linear colour.
    pub fn coloured([red, green, blue]: [f32; 3]) -> Self {
        Self { base_colour: [red, green, blue, 1.0], metallic: 0.0, roughness: 0.6, ..Self::default() }
    }

    /// Sets how metallic and how rough it is.
    #[must_use]
    pub fn with_finish(self, metallic: f32, roughness: f32) -> Self {
        Self { metallic, roughness, ..self }
    }

    /// Sets the light that it gives off. Beyond 1 it blooms.
    #[must_use]
    pub fn with_emissive(self, emissive: [f32; 3]) -> Self {
        Self { emissive, ..self }
    }

    /// Sets the texture of its base colour.
    #[must_use]
    pub fn with_texture(self, texture: TextureUse) -> Self {
        Self { base_colour_texture: Some(texture), ..self }
    }

    /// Its five textures, in the order of their fields.
    pub fn textures(&self) -> [Option<TextureUse>; 5] {
        [
            self.base_colour_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
        ]
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// Where it is below this, there is a hole.
    Mask(f32),
    /// How much it hides of what is behind.
    Blend,
}

/// Names a texture for materials: one of a [model's](super::Model::textures), or one that a renderer handed out.
///
/// It is plain data. The default is the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct TextureId(u32);

impl TextureId {
    /// The one at this place, counted from 0.
    pub const fn new(index: u32) -> Self {
        Self(index)
    }

    /// Its place.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl sim_core::tables::Plain for TextureId {}

/// How a material reads one texture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TextureUse {
    /// Which one.
    pub texture: TextureId,
    /// Which of the two sets of texture coordinates.
    pub uv_set: u32,
    /// The new u and the new v are each one of these rows times (u, v, 1).
    pub uv_transform: [[f32; 3]; 2],
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Whether a magnified texel is a sharp square.
    pub nearest: bool,
}

impl TextureUse {
    /// Smooth and repeating, along the first set of coordinates.
    pub const fn new(texture: TextureId) -> Self {
        let uv_transform = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        Self { texture, uv_set: 0, uv_transform, wrap: [Wrap::Repeat; 2], nearest: false }
    }

    /// Makes it repeat this many times for each unit of the coordinates.
    #[must_use]
    pub const fn repeated(self, times: f32) -> Self {
        Self { uv_transform: [[times, 0.0, 0.0], [0.0, times, 0.0]], ..self }
    }
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// Its mirror image.
    Mirror,
    /// Its edge.
    Clamp,
}

/// A light in a model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Light {
    /// It may be empty.
    pub name: String,
    /// How it shines.
    pub kind: LightKind,
    /// The index of its node in the rig. It shines along that node's -z.
    pub node: u32,
    /// In the model's frame, at rest.
    pub position: [f32; 3],
    /// The same, and of unit length.
    pub direction: [f32; 3],
    /// Its colour times its strength: in lux for a sun, and else in candela.
    pub intensity: [f32; 3],
    /// It lights nothing further away.
    pub range: Option<f32>,
}

/// How a light shines.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LightKind {
    /// From far away.
    Sun,
    /// Every way.
    Point,
    /// In a cone.
    Spot {
        /// From its direction to where it starts to dim.
        inner_degrees: f32,
        /// To where it is dark.
        outer_degrees: f32,
    },
}
