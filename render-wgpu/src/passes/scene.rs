//! All that draws to the scene's samples or reads them: meshes, the sky, particles, debug lines and the occlusion.

use sim_core::render::Line;
use wgpu::{BindGroup, CompareFunction, Device, PrimitiveTopology, RenderPipeline};

use super::meshes::MeshPasses;
use super::{Drawing, LIGHT_FORMAT};
use crate::Quality;
use crate::device::Pass;
use crate::device::make::{self, Pipeline, shader};
use crate::frame::FrameBuffers;

pub struct Scene {
    pub meshes: MeshPasses,
    sky: RenderPipeline,
    particles: RenderPipeline,
    /// Where they are hidden, and where they are not.
    lines: [RenderPipeline; 2],
    occlusion: RenderPipeline,
    depth_layout: wgpu::BindGroupLayout,
}

impl Scene {
    pub fn new(device: &Device, quality: &Quality) -> Self {
        let depth_map = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: false },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: quality.msaa,
        };
        let depth_layout = make::fragment_layout(device, "depth", &[depth_map]);
        let layouts = [&FrameBuffers::layout(device), &depth_layout];
        let alias = format!("alias DepthMap = texture_{}2d<f32>;", if quality.msaa { "multisampled_" } else { "" });
        let occlusion = shader!(device, alias.as_str(); "globals", "screen", "occlusion");

        let effects = shader!(device, "globals", "screen", "sky", "effects");
        let sky = Pipeline {
            depth_test: Some(CompareFunction::GreaterEqual),
            samples: quality.samples(),
            ..Pipeline::covering(&effects, &layouts[..1], "sky", LIGHT_FORMAT)
        };
        let over =
            |vertex, fragment, topology| Pipeline { vertex, fragment: Some(fragment), topology, blends: true, ..sky };
        let buffers = &[Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Line>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Uint32],
        })];
        let lines = |(entry, test)| {
            Pipeline { buffers, depth_test: Some(test), ..over("line_end", entry, PrimitiveTopology::LineList) }
                .build(device)
        };
        Self {
            meshes: MeshPasses::new(device, quality),
            sky: sky.build(device),
            particles: over("particle_corner", "particle", PrimitiveTopology::TriangleStrip).build(device),
            lines: [("hidden_line", CompareFunction::Less), ("line", CompareFunction::GreaterEqual)].map(lines),
            occlusion: Pipeline::covering(&occlusion, &layouts, "occlusion", LIGHT_FORMAT).build(device),
            depth_layout,
        }
    }

    pub fn occlusion(&self, device: &Device, depth: &wgpu::TextureView) -> (RenderPipeline, BindGroup) {
        (
            self.occlusion.clone(),
            make::group(device, &self.depth_layout, [(0, wgpu::BindingResource::TextureView(depth))]),
        )
    }

    pub fn draw(&self, pass: &mut Pass<'_>, drawing: &Drawing<'_>, lighting: &BindGroup) {
        pass.bind(3, lighting);
        self.meshes.draw_opaque(pass, drawing);
        if drawing.frame.environment.background.is_none() {
            pass.cover(&self.sky);
        }
        self.meshes.draw_blended(pass, drawing);
        self.draw_particles(pass, drawing);
        for pipeline in self.lines.iter().filter(|_| !drawing.frame.lines.is_empty()) {
            pass.pipeline(pipeline);
            pass.vertices(0, &drawing.buffers.lines);
            pass.draw(0..2, 0..drawing.frame.lines.len() as u32);
        }
    }

    fn draw_particles(&self, pass: &mut Pass<'_>, drawing: &Drawing<'_>) {
        let mut first = 0;
        for (pool, streams) in (0..).zip(&drawing.frame.particles) {
            let Some(streams) = streams.filter(|it| !it.is_empty()) else { continue };
            pass.pipeline(&self.particles);
            pass.draw(pool * 4..pool * 4 + 4, first..first + streams.len() as u32);
            first += streams.len() as u32;
        }
    }
}
