//! The pipelines of each kind of pass, and how each draws.

mod clusters;
pub mod depth_map;
mod filters;
mod meshes;
mod particles;
mod scene;
mod sprites;

use sim_core::render::Frame;
use wgpu::{Device, TextureFormat};

pub use self::filters::FilterKind;
pub use self::particles::Particles;
pub use self::scene::Scene;
use crate::frame::{Casters, FrameBuffers};
use crate::{Content, Quality};

/// Light before tone mapping, with how much of the background it covers.
pub const LIGHT_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// One frame, as the passes need it.
pub struct Drawing<'a> {
    pub frame: &'a Frame<'a>,
    pub content: &'a Content,
    pub buffers: &'a FrameBuffers,
    pub casters: &'a Casters,
    pub cascades: usize,
}

pub struct Passes {
    pub clusters: clusters::Clusters,
    /// The only ones that depend on the quality.
    pub scene: Scene,
    pub filters: filters::Filters,
    pub sprites: sprites::Sprites,
}

impl Passes {
    pub fn new(device: &Device, output: TextureFormat, quality: &Quality) -> Self {
        Self {
            clusters: clusters::Clusters::new(device),
            scene: Scene::new(device, quality),
            filters: filters::Filters::new(device, output),
            sprites: sprites::Sprites::new(device, output),
        }
    }
}

/// Whether a target is to be given light, and not sRGB numbers.
pub fn takes_light(output: TextureFormat) -> bool {
    output.has_srgb_suffix() || matches!(output, TextureFormat::Rgba16Float | TextureFormat::Rg11b10Ufloat)
}

/// For `output.wgsl`.
fn output_constants(output: TextureFormat) -> [(&'static str, f64); 1] {
    [("TAKES_LIGHT", takes_light(output).into())]
}
