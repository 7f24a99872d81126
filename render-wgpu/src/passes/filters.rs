//! Passes from one or two pictures to another.

use wgpu::{BindGroup, BindingResource, Device, RenderPipeline, TextureFormat};

use super::{LIGHT_FORMAT, output_constants};
use crate::device::Pass;
use crate::device::make::{self, Pipeline, shader};
use crate::frame::FrameBuffers;

#[derive(Clone, Copy)]
pub enum FilterKind {
    Denoise,
    BloomStart,
    BloomDown,
    BloomUp,
}

pub struct Filters {
    /// By kind.
    pipelines: [RenderPipeline; 4],
    tone_map: RenderPipeline,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
}

impl Filters {
    pub fn new(device: &Device, output: TextureFormat) -> Self {
        let module = shader!(device, "globals", "screen", "output", "filters");
        let layout = make::filter_layout(device);
        let (layouts, constants) = ([&FrameBuffers::layout(device), &layout], &output_constants(output));
        let covering = |entry, format| Pipeline { constants, ..Pipeline::covering(&module, &layouts, entry, format) };
        let kinds = [
            ("denoise", TextureFormat::Rg16Float),
            ("bloom_start", LIGHT_FORMAT),
            ("bloom_down", LIGHT_FORMAT),
            ("bloom_up", LIGHT_FORMAT),
        ];
        let pipelines = kinds.map(|(entry, format)| covering(entry, format).build(device));
        let tone_map = Pipeline { blends: true, ..covering("tone_map", output) }.build(device);
        Self { pipelines, tone_map, layout, sampler: device.create_sampler(&make::bilinear()) }
    }

    pub fn pipeline(&self, kind: FilterKind) -> &RenderPipeline {
        &self.pipelines[kind as usize]
    }

    pub fn inputs(&self, device: &Device, pictures: [wgpu::TextureView; 2]) -> BindGroup {
        let resources =
            pictures.iter().map(BindingResource::TextureView).chain([BindingResource::Sampler(&self.sampler)]);
        make::group(device, &self.layout, (0..).zip(resources))
    }

    pub fn tone_map(&self, pass: &mut Pass<'_>, inputs: &BindGroup) {
        pass.bind(1, inputs);
        pass.cover(&self.tone_map);
    }
}
