//! Batches of meshes: lit, as depth alone, and into shadows.

use std::ops::Range;
use std::ptr;

use sim_core::render::Batch;
use wgpu::{BindGroup, BindingResource, CompareFunction, Device, Face, RenderPipeline, TextureView};

use super::{Drawing, LIGHT_FORMAT};
use crate::content::{GpuMaterial, Materials, Meshes};
use crate::custom::material::{self, Purpose};
use crate::device::Pass;
use crate::device::make::{self, Pipeline, shader};
use crate::frame::FrameBuffers;
use crate::{Content, Quality};

/// For plain meshes, mirrored ones, and two-sided ones.
const CULLS: [Option<Face>; 3] = [Some(Face::Back), Some(Face::Front), None];

/// Solid and masked, and within each as [`CULLS`].
type Opaque = [[RenderPipeline; 3]; 2];

pub struct MeshPasses {
    opaque: Opaque,
    blended: [RenderPipeline; 3],
    depth: Opaque,
    /// Solid and masked. Both faces cast shadows, so no light leaks where a mesh is open or meets the ground.
    casters: [RenderPipeline; 2],
    lighting_layout: wgpu::BindGroupLayout,
    shadow_sampler: wgpu::Sampler,
    msaa: bool,
}

impl MeshPasses {
    pub fn new(device: &Device, quality: &Quality) -> Self {
        let lighting_layout = make::lighting_layout(device);
        let layouts =
            [&FrameBuffers::layout(device), &Materials::layout(device), &Meshes::layout(device), &lighting_layout];

        let module = make::module(device, Some("meshes"), material::plain_source());
        let lit = Pipeline {
            vertex: "from_camera",
            buffers: &Meshes::BUFFERS,
            depth_test: Some(CompareFunction::GreaterEqual),
            writes_depth: !quality.has_depth_pass(),
            samples: quality.samples(),
            ..Pipeline::covering(&module, &layouts, "opaque", LIGHT_FORMAT)
        };
        let module = &shader!(device, "globals", "vertices", "material", "casters", "depth");
        let depth = Pipeline { module, layouts: &layouts[..3], colour: None, writes_depth: true, ..lit };
        let each_cull = |pipeline: Pipeline<'_>| CULLS.map(|cull| Pipeline { cull, ..pipeline }.build(device));
        let cut_outs = [None, Some("cut_out")];
        let compare = Some(CompareFunction::GreaterEqual);
        Self {
            opaque: ["opaque", "masked"].map(|entry| each_cull(Pipeline { fragment: Some(entry), ..lit })),
            blended: each_cull(Pipeline { fragment: Some("blended"), blends: true, writes_depth: false, ..lit }),
            depth: cut_outs.map(|fragment| each_cull(Pipeline { fragment, ..depth })),
            casters: cut_outs
                .map(|fragment| Pipeline { vertex: "from_sun", fragment, samples: 1, ..depth }.build(device)),
            shadow_sampler: device.create_sampler(&wgpu::SamplerDescriptor { compare, ..make::bilinear() }),
            lighting_layout,
            msaa: quality.msaa,
        }
    }

    pub fn lighting(&self, device: &Device, shadows: &TextureView, occlusion: &TextureView) -> BindGroup {
        let [shadows, occlusion] = [shadows, occlusion].map(BindingResource::TextureView);
        make::group(
            device,
            &self.lighting_layout,
            (0..).zip([shadows, BindingResource::Sampler(&self.shadow_sampler), occlusion]),
        )
    }

    pub fn draw_casters(&self, pass: &mut Pass<'_>, drawing: &Drawing<'_>, cascade: usize) {
        self.draw(pass, drawing.content, drawing.casters.runs(cascade), Purpose::Shadow);
    }

    pub fn draw_depth(&self, pass: &mut Pass<'_>, drawing: &Drawing<'_>) {
        self.draw(pass, drawing.content, whole(drawing.frame.opaque), Purpose::Depth);
    }

    pub fn draw_opaque(&self, pass: &mut Pass<'_>, drawing: &Drawing<'_>) {
        self.draw(pass, drawing.content, whole(drawing.frame.opaque), Purpose::Opaque);
    }

    pub fn draw_blended(&self, pass: &mut Pass<'_>, drawing: &Drawing<'_>) {
        self.draw(pass, drawing.content, whole(drawing.frame.blended), Purpose::Blended);
    }

    fn pipeline(&self, purpose: Purpose, batch: &Batch, material: &GpuMaterial) -> &RenderPipeline {
        let (mask, cull) =
            (usize::from(material.is_masked), if material.is_two_sided { 2 } else { batch.is_mirrored().into() });
        match purpose {
            Purpose::Opaque => &self.opaque[mask][cull],
            Purpose::Blended => &self.blended[cull],
            Purpose::Depth => &self.depth[mask][cull],
            Purpose::Shadow => &self.casters[mask],
        }
    }

    /// One call for each run, setting only what differs from the run before.
    fn draw<'a>(
        &self,
        pass: &mut Pass<'_>,
        content: &Content,
        runs: impl Iterator<Item = (&'a Batch, Range<u32>)>,
        purpose: Purpose,
    ) {
        let (mut last_pipeline, mut last_material, mut last_mesh) = (None, None, None);
        for (batch, instances) in runs {
            let (mesh, material) =
                (&content.meshes.list[batch.mesh.index()], &content.materials.list[batch.material.index()]);
            let pipeline = self.pipeline(purpose, batch, material);
            if let Some(shader) = &material.shader {
                shader.set_pipeline(pass, purpose.pipeline(self.msaa, batch.is_mirrored()));
                last_pipeline = None;
            } else if last_pipeline.replace(pipeline).is_none_or(|last| !ptr::eq(last, pipeline)) {
                pass.pipeline(pipeline);
            }
            if last_material.replace(batch.material) != Some(batch.material) {
                pass.bind(1, &material.group);
            }
            if last_mesh.replace(batch.mesh) != Some(batch.mesh) {
                pass.bind(2, &mesh.deformation);
                pass.vertices(0, &mesh.positions);
                pass.vertices(1, &mesh.attributes);
                pass.indices(&mesh.indices);
            }
            pass.draw_indexed(mesh.index_count, instances);
        }
    }
}

fn whole(batches: &[Batch]) -> impl Iterator<Item = (&Batch, Range<u32>)> {
    batches.iter().map(|batch| (batch, batch.instances()))
}
