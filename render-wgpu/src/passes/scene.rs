//! All that draws to the scene's samples or reads them: meshes, the sky, particles, debug lines and the occlusion.

use sim_core::render::Line;
use wgpu::{BindGroup, CompareFunction, Device, PrimitiveTopology, RenderPipeline};

use super::meshes::MeshPasses;
use super::particles::Particles;
use super::{Drawing, LIGHT_FORMAT, depth_map};
use crate::Quality;
use crate::device::Pass;
use crate::device::make::{Pipeline, shader};
use crate::frame::FrameBuffers;

pub struct Scene {
    pub meshes: MeshPasses,
    sky: RenderPipeline,
    particles: Particles,
    /// Where they are hidden, and where they are not.
    lines: [RenderPipeline; 2],
    pub occlusion: RenderPipeline,
}

impl Scene {
    pub fn new(device: &Device, quality: &Quality) -> Self {
        let layouts = [&FrameBuffers::layout(device), &depth_map::layout(device, quality.msaa)];
        let depth = depth_map::declaration(1, quality.msaa);
        let occlusion = shader!(device, depth.as_str(); "globals", "screen", "depth_map", "occlusion");

        let effects = shader!(device, "globals", "screen", "sky", "fog", "effects");
        let sky = Pipeline {
            depth_test: Some(CompareFunction::GreaterEqual),
            samples: quality.samples(),
            ..Pipeline::covering(&effects, &layouts[..1], "sky", LIGHT_FORMAT)
        };
        let line = Pipeline { vertex: "line_end", topology: PrimitiveTopology::LineList, blends: true, ..sky };
        let buffers = &[Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Line>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Uint32],
        })];
        let lines =
            |(entry, test)| Pipeline { buffers, depth_test: Some(test), fragment: Some(entry), ..line }.build(device);
        Self {
            meshes: MeshPasses::new(device, quality),
            sky: sky.build(device),
            particles: Particles::new(device, quality),
            lines: [("hidden_line", CompareFunction::Less), ("line", CompareFunction::GreaterEqual)].map(lines),
            occlusion: Pipeline::covering(&occlusion, &layouts, "occlusion", LIGHT_FORMAT).build(device),
        }
    }

    pub fn draw_meshes_and_sky(&self, pass: &mut Pass<'_>, drawing: &Drawing<'_>, lighting: &BindGroup) {
        pass.bind(3, lighting);
        self.meshes.draw_opaque(pass, drawing);
        if drawing.frame.environment.background.is_none() {
            pass.cover(&self.sky);
        }
        self.meshes.draw_blended(pass, drawing);
    }

    pub fn draw_particles_and_lines(&self, pass: &mut Pass<'_>, drawing: &Drawing<'_>, depth: &BindGroup) {
        self.particles.draw(pass, drawing, depth);
        for pipeline in self.lines.iter().filter(|_| !drawing.frame.lines.is_empty()) {
            pass.pipeline(pipeline);
            pass.vertices(0, &drawing.buffers.lines);
            pass.draw(0..2, 0..drawing.frame.lines.len() as u32);
        }
    }
}
