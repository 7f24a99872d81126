//! How much one frame may hold.

use super::meshes::Candidate;
use super::{Batch, Instance, Light, Line, Sprite, SpriteBatch};
use crate::Transform;
use crate::animation::RigDef;
use crate::memory::layout::bytes_of;
use crate::settings::builders;

/// How much one frame may hold. Everything starts at zero. What is beyond a limit is dropped, and counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DrawLimits {
    /// Meshes, before culling. There may be up to 4,194,304.
    pub instances: u32,
    /// Entries of palettes, over all skinned models, and the points of all cloths.
    pub joints: u32,
    /// Over all morphed models.
    pub morph_weights: u32,
    /// The largest [`pose_bytes`](RigDef::pose_bytes) of any animator that is drawn.
    pub pose_bytes: u32,
    /// Point and spot lights that reach the view.
    pub lights: u32,
    /// Sprites, tiles, panels and glyphs that are in the picture. There may be up to 4,194,304.
    pub sprites: u32,
    /// Debug lines.
    pub lines: u32,
}

impl DrawLimits {
    /// No room for anything.
    pub const fn new() -> Self {
        Self { instances: 0, joints: 0, morph_weights: 0, pose_bytes: 0, lights: 0, sprites: 0, lines: 0 }
    }

    builders! {
        with_instances(instances: u32),
        with_joints(joints: u32),
        with_morph_weights(morph_weights: u32),
        with_pose_bytes(pose_bytes: u32),
        with_lights(lights: u32),
        with_sprites(sprites: u32),
        with_lines(lines: u32),
    }

    /// Adds all that `count` animated copies of a model need, where each has this many `parts`.
    #[must_use]
    pub fn with_models(self, count: u32, rig: &RigDef<'_>, parts: usize) -> Self {
        let more = |now: u32, each: usize| now.saturating_add(count.saturating_mul(each as u32));
        Self {
            instances: more(self.instances, parts),
            joints: more(self.joints, rig.joints.len()),
            morph_weights: more(self.morph_weights, rig.morph_weights.len()),
            pose_bytes: self.pose_bytes.max(rig.pose_bytes()),
            ..self
        }
    }

    /// What a queue takes of [`draw_bytes`](crate::Capacities::draw_bytes).
    pub const fn bytes(&self) -> u32 {
        let (instances, sprites) = (self.instances as u64, self.sprites as u64);
        let keys = if instances > sprites { instances } else { sprites };
        let meshes =
            2 * bytes_of::<Instance>(instances) + bytes_of::<Candidate>(instances) + bytes_of::<Batch>(instances);
        let culling = 5 * bytes_of::<f32>(instances) + bytes_of::<[f32; 4]>(instances) + 2 * bytes_of::<u64>(keys);
        let poses = bytes_of::<Transform>(self.joints as u64) + bytes_of::<f32>(self.morph_weights as u64);
        let flat = 2 * bytes_of::<Sprite>(sprites) + bytes_of::<SpriteBatch>(sprites);
        let rest = bytes_of::<Light>(self.lights as u64) + bytes_of::<Line>(self.lines as u64) + bytes_of::<u8>(1);
        crate::capacities::saturate_u32(meshes + culling + poses + self.pose_bytes as u64 + flat + rest)
    }
}
