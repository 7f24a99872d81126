//! A game's material: our mesh shader, with its hooks filled in.

use sim_assets::model::{AlphaMode, Material};
use wgpu::{CompareFunction, Device, Face, RenderPipeline};

use super::tokens::PRIVATE;
use super::wgsl::{Hook, Interface};
use super::{Shader, Wgsl};
use crate::Error;
use crate::content::{Materials, Meshes};
use crate::device::make::{self, Pipeline, wgsl};
use crate::frame::FrameBuffers;

const HOOKS: [Hook; 2] = [
    Hook {
        name: "move_vertex",
        parameters: "vertex: MeshVertex",
        arguments: "vertex",
        result: "MeshVertex",
        default: "vertex",
        is_for_vertices: true,
    },
    Hook {
        name: "set_surface",
        parameters: "point: SurfacePoint, pbr: Pbr",
        arguments: "point, pbr",
        result: "Pbr",
        default: "pbr",
        is_for_vertices: false,
    },
];

const PUBLIC: &[&str] = &[
    "MeshVertex",
    "SurfacePoint",
    "Pbr",
    "seconds",
    "camera_position",
    "camera_origin",
    "picture_size",
    "base_colour_map",
    "base_colour_sampler",
    "metallic_roughness_map",
    "metallic_roughness_sampler",
    "normal_map",
    "normal_sampler",
    "occlusion_map",
    "occlusion_sampler",
    "emissive_map",
    "emissive_sampler",
];

/// The source of lit meshes with no hooks.
pub fn plain_source() -> String {
    HOOKS.map(|hook| hook.caller(false)).concat() + "const IS_CUSTOM: bool = false;\n" + lit_meshes()
}

fn lit_meshes() -> &'static str {
    wgsl!("globals", "vertices", "material", "sky", "fog", "lights", "shadows", "lighting", "meshes")
}

/// What a mesh is drawn for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Opaque,
    Blended,
    Depth,
    Shadow,
}

impl Purpose {
    /// Its place among a material's pipelines.
    pub fn pipeline(self, msaa: bool, is_mirrored: bool) -> usize {
        match self {
            Self::Shadow => 0,
            _ => 1 + self as usize * 4 + usize::from(msaa) * 2 + usize::from(is_mirrored),
        }
    }
}

pub fn shader(device: &Device, material: &Material, source: &Wgsl) -> Result<Shader, Error> {
    let (is_masked, is_two_sided) = (matches!(material.alpha_mode, AlphaMode::Mask(_)), material.double_sided);
    let build = move |device: &Device, source: &Wgsl| {
        let ours = &[lit_meshes(), wgsl!("casters", "custom", "custom_material")].concat();
        let interface = Interface { ours, public: PUBLIC, hooks: &HOOKS, parameters_at: "@group(1) @binding(11)" };
        source.compile(device, &interface, |module| pipelines(device, module, is_masked, is_two_sided))
    };
    Shader::new(device, source, Box::new(build))
}

fn pipelines(device: &Device, module: &wgpu::ShaderModule, is_masked: bool, is_two_sided: bool) -> Vec<RenderPipeline> {
    let layouts = [
        &FrameBuffers::layout(device),
        &Materials::layout(device),
        &Meshes::layout(device),
        &make::lighting_layout(device),
    ];
    let [from_camera, from_sun, lit, blended, cut_out] =
        ["from_camera", "from_sun", if is_masked { "masked" } else { "opaque" }, "blended", "cut_out"]
            .map(|entry| [PRIVATE, entry].concat());
    // After a depth pass it writes the same depth again, which spares a pipeline for that case.
    let opaque = Pipeline {
        vertex: &from_camera,
        buffers: &Meshes::BUFFERS,
        depth_test: Some(CompareFunction::GreaterEqual),
        writes_depth: true,
        ..Pipeline::covering(module, &layouts, &lit, make::LIGHT_FORMAT)
    };
    let blended = Pipeline { fragment: Some(&blended), blends: true, writes_depth: false, ..opaque };
    let depth = Pipeline { layouts: &layouts[..3], fragment: is_masked.then_some(&cut_out), colour: None, ..opaque };

    let mut pipelines = vec![Pipeline { vertex: &from_sun, ..depth }.build(device)];
    for pipeline in [opaque, blended, depth].into_iter().flat_map(|it| [1, 4].map(|samples| Pipeline { samples, ..it }))
    {
        let plain = Pipeline { cull: (!is_two_sided).then_some(Face::Back), ..pipeline }.build(device);
        let mirrored = (!is_two_sided).then(|| Pipeline { cull: Some(Face::Front), ..pipeline }.build(device));
        pipelines.extend([plain.clone(), mirrored.unwrap_or(plain)]);
    }
    pipelines
}
