//! The pools of particles.

use sim_core::render::{Frame, Sprite};
use wgpu::{BindGroup, Device, RenderPipeline};

use super::{Drawing, LIGHT_FORMAT, depth_map};
use crate::Quality;
use crate::content::Images;
use crate::device::Pass;
use crate::device::make::{Pipeline, shader};
use crate::frame::FrameBuffers;

pub struct Particles {
    hard: RenderPipeline,
    soft: RenderPipeline,
}

impl Particles {
    pub fn new(device: &Device, quality: &Quality) -> Self {
        let depth = depth_map::declaration(2, quality.msaa);
        let module = shader!(device, depth.as_str(); "globals", "fog", "depth_map", "particles");
        let layouts =
            [&FrameBuffers::layout(device), &Images::layout(device), &depth_map::layout(device, quality.msaa)];
        let hard = Pipeline {
            vertex: "particle_corner",
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            blends: true,
            depth_test: Some(wgpu::CompareFunction::GreaterEqual),
            samples: quality.samples(),
            ..Pipeline::covering(&module, &layouts[..2], "particle", LIGHT_FORMAT)
        };
        let soft = Pipeline { fragment: Some("soft_particle"), layouts: &layouts, ..hard };
        Self { hard: hard.build(device), soft: soft.build(device) }
    }

    /// Whether they read the depth, which a pass that writes it cannot do.
    pub fn are_soft(frame: &Frame<'_>) -> bool {
        let mut pools = frame.particles.iter().zip(&frame.particle_styles);
        pools.any(|(streams, style)| style.softness > 0.0 && streams.is_some_and(|it| !it.is_empty()))
    }

    /// `depth` is bound only if they [are soft](Self::are_soft).
    pub fn draw(&self, pass: &mut Pass<'_>, drawing: &Drawing<'_>, depth: &BindGroup) {
        let mut first = 0;
        for ((pool, streams), style) in (0..).zip(&drawing.frame.particles).zip(&drawing.frame.particle_styles) {
            let Some(streams) = streams.filter(|it| !it.is_empty()) else { continue };
            pass.pipeline(if style.softness > 0.0 { &self.soft } else { &self.hard });
            pass.bind(1, drawing.content.images.get(style.image.unwrap_or(Sprite::PLAIN)));
            if style.softness > 0.0 {
                pass.bind(2, depth);
            }
            pass.draw(pool * 4..pool * 4 + 4, first..first + streams.len() as u32);
            first += streams.len() as u32;
        }
    }
}
