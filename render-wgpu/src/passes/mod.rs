//! The pipelines of each kind of pass, and how each draws.

mod clusters;
pub mod custom;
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
pub use crate::device::make::LIGHT_FORMAT;
use crate::device::{Attachments, Pass, Recorder, depth_map};
use crate::frame::{Casters, FrameBuffers};
use crate::{Content, Quality};

/// One frame, as the passes need it.
pub struct Drawing<'a> {
    pub frame: &'a Frame<'a>,
    pub content: &'a Content,
    pub buffers: &'a FrameBuffers,
    pub casters: &'a Casters,
    pub cascades: usize,
    pub output: Output<'a>,
}

/// Where in the caller's target a frame goes.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    pub view: &'a wgpu::TextureView,
    pub format: TextureFormat,
    pub corner: [u32; 2],
    /// What all of the target is cleared to first, unless it is kept.
    pub clear: Option<wgpu::Color>,
}

impl Drawing<'_> {
    /// A pass that draws to the frame's part of the caller's target.
    pub fn render_output(&self, recorder: &mut Recorder<'_>, label: &str, record: impl FnOnce(&mut Pass<'_>)) {
        let Output { view, corner, clear, .. } = self.output;
        let (clear_colour, keeps_colour) = (clear.unwrap_or_default(), clear.is_none());
        let to = Attachments { colour: Some(view), clear_colour, keeps_colour, ..Default::default() };
        recorder.render(label, to, |pass| {
            pass.viewport(corner, self.frame.camera.size.into());
            record(pass);
        });
    }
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
