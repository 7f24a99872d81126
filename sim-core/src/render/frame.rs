//! What a renderer is handed.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::{Camera, Environment, ImageId, Light, MaterialId, MeshId, ParticleStyle, PassId, Sprite, Sun};
use crate::Transform;
use crate::particles::ParticleStreams;

/// One frame's drawing, from [`RenderQueue::finish`](super::RenderQueue::finish). Colours in bytes are sRGB, and their
/// alpha is not multiplied in.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// Where it is seen from. All but particles is measured from its origin.
    pub camera: Camera,
    /// How long before the end of the last tick it shows. Particles are to be drawn that far back along their velocity.
    pub lag_seconds: f32,
    /// The moment that it shows, counted from the world's first tick.
    pub seconds: f64,
    /// Those of every batch.
    pub instances: &'a [Instance],
    /// A sphere around each instance: its x, y, z and radius.
    pub bounds: &'a [[f32; 4]],
    /// What is in view and hides what is behind it, by material and then by mesh.
    pub opaque: &'a [Batch],
    /// What is in view and lets what is behind it through, from the back to the front.
    pub blended: &'a [Batch],
    /// What is out of view, but may cast the sun's shadow into it.
    pub unseen_casters: &'a [Batch],
    /// The palettes of all skinned instances.
    pub joints: &'a [Transform],
    /// Those of all morphed instances.
    pub morph_weights: &'a [f32],
    /// The simulated pool and the cosmetic one, if they were queued.
    pub particles: [Option<ParticleStreams<'a>>; 2],
    /// For each of those pools, how much light its particles add, or zero if they cover what is behind them.
    pub particle_glow: [f32; 2],
    /// The rest of how each of those pools looks.
    pub particle_styles: [ParticleStyle; 2],
    /// Its sky and exposure.
    pub environment: Environment,
    /// If there is one.
    pub sun: Option<Sun>,
    /// The point and spot lights that reach the view.
    pub lights: &'a [Light],
    /// In the world.
    pub lines: &'a [Line],
    /// Over everything else, from the back to the front.
    pub sprites: &'a [Sprite],
    /// The runs of those that share a texture.
    pub sprite_batches: &'a [SpriteBatch],
    /// What there was no room for.
    pub dropped: DroppedDraws,
    /// A bit for each.
    pub(super) passes: u64,
}

impl Frame<'_> {
    /// Every [`PassId`] is below this.
    pub const MOST_PASSES: u32 = u64::BITS;

    /// The game's own passes that it asks for, in order.
    pub fn passes(&self) -> impl Iterator<Item = PassId> + use<> {
        let bits = self.passes;
        (0..u64::BITS - bits.leading_zeros()).filter(move |bit| bits >> bit & 1 == 1).map(PassId::new)
    }
}

/// What a frame had no room for, counted by the [limit](super::DrawLimits) to raise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "named for the limits")]
pub struct DroppedDraws {
    pub instances: u32,
    pub joints: u32,
    pub morph_weights: u32,
    pub lights: u32,
    pub sprites: u32,
    pub lines: u32,
}

impl DroppedDraws {
    /// The sum of the counts.
    pub fn total(&self) -> u64 {
        [self.instances, self.joints, self.morph_weights, self.lights, self.sprites, self.lines]
            .map(u64::from)
            .iter()
            .sum()
    }
}

/// One copy of a mesh, in 64 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Instance {
    /// From the mesh, after morphing and skinning, to the world.
    pub transform: Transform,
    /// Multiplies its material's colour.
    pub tint: [u8; 4],
    /// Where its palette starts in [`Frame::joints`], or [`UNSKINNED`](Self::UNSKINNED).
    pub first_joint: u32,
    /// Where its weights start in [`Frame::morph_weights`].
    pub first_morph_weight: u32,
    /// How many of those it has.
    pub morph_weights: u32,
}

impl Instance {
    /// In place of a first joint.
    pub const UNSKINNED: u32 = u32::MAX;
}

/// Instances that one call can draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Batch {
    /// One of the renderer's.
    pub mesh: MeshId,
    /// One of the renderer's.
    pub material: MaterialId,
    pub(super) flags: u32,
    pub(super) instances: [u32; 2],
}

pub(super) const MIRRORED: u32 = 1;
pub(super) const SKINNED: u32 = 2;
pub(super) const CASTS_SHADOW: u32 = 4;
pub(super) const BLENDED: u32 = 8;

impl Batch {
    /// Its run of [`Frame::instances`].
    pub fn instances(&self) -> Range<u32> {
        self.instances[0]..self.instances[1]
    }

    /// Whether its triangles' fronts wind the other way.
    pub fn is_mirrored(&self) -> bool {
        self.flags & MIRRORED != 0
    }

    /// Whether its instances have palettes.
    pub fn is_skinned(&self) -> bool {
        self.flags & SKINNED != 0
    }

    /// Whether it is drawn into the sun's shadows.
    pub fn casts_shadow(&self) -> bool {
        self.flags & CASTS_SHADOW != 0
    }
}

/// Sprites that one call can draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct SpriteBatch {
    /// One of the renderer's, or [`Sprite::PLAIN`].
    pub texture: ImageId,
    pub(super) sprites: [u32; 2],
}

impl SpriteBatch {
    /// Its run of [`Frame::sprites`].
    pub fn sprites(&self) -> Range<u32> {
        self.sprites[0]..self.sprites[1]
    }
}

/// A debug line.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Line {
    /// In the world.
    pub ends: [Vec3; 2],
    /// Of all of it.
    pub colour: [u8; 4],
}
