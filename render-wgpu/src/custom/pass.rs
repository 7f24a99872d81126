//! A game's pass that records commands of its own.

use std::sync::Arc;

use sim_core::render::Frame;
use wgpu::TextureView;

use super::screen_pass::ScreenPass;

/// A pass with pipelines and buffers of its own, such as an interface library's painter.
///
/// It runs in a frame. If the game's allocations are guarded, mark its calls into wgpu as [foreign](alloc_guard::foreign).
pub trait CustomPass: Send + Sync {
    /// Records its commands. To draw over what is there, load the target and do not clear it.
    fn record(&self, context: PassContext<'_>);
}

/// Where in the frame a [`CustomPass`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// After the particles, and before bloom and tone mapping. The target holds linear light, exposed.
    Scene,
    /// After the sprites, on the caller's target.
    Overlay,
}

/// What a [`CustomPass`] works with.
#[non_exhaustive]
pub struct PassContext<'a> {
    /// The renderer's.
    pub device: &'a wgpu::Device,
    /// What is written to it arrives before any of the frame's commands.
    pub queue: &'a wgpu::Queue,
    /// The frame's.
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// With the camera, whose size is the picture's.
    pub frame: &'a Frame<'a>,
    /// To draw to. It has one sample.
    pub target: &'a TextureView,
    /// The target's.
    pub format: wgpu::TextureFormat,
    /// The top left pixel of the picture in the target. It is zero, but for an overlay on a viewport.
    pub corner: [u32; 2],
    /// At [`Stage::Scene`].
    pub scene: Option<SceneTextures<'a>>,
}

/// The scene, to read. The textures change with the size and the quality, so compare them before reusing a bind group.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SceneTextures<'a> {
    /// A copy of the target as the pass finds it.
    pub colour: &'a TextureView,
    /// `Depth32Float`, from 1 at the near plane to 0 at the far one. With MSAA it has four samples.
    pub depth: &'a TextureView,
}

/// A pass, as content holds it.
pub enum StoredPass {
    Screen(ScreenPass),
    Custom(Stage, Arc<dyn CustomPass>),
}

impl StoredPass {
    pub fn stage(&self) -> Stage {
        match self {
            Self::Screen(_) => Stage::Scene,
            Self::Custom(stage, _) => *stage,
        }
    }
}
