//! A game's pass over every pixel of the scene, in WGSL alone.

use wgpu::{BindGroup, Device};

use super::tokens::PRIVATE;
use super::wgsl::{Hook, Interface};
use super::{Shader, Wgsl};
use crate::Error;
use crate::device::Pass;
use crate::device::depth_map;
use crate::device::make::{self, Pipeline, wgsl};
use crate::frame::FrameBuffers;

const HOOKS: [Hook; 1] = [Hook {
    name: "shade_pixel",
    parameters: "pixel: vec2f",
    arguments: "pixel",
    result: "vec4f",
    default: "vec4f()",
    is_for_vertices: false,
}];
const PUBLIC: &[&str] =
    &["scene_colour", "scene_depth", "scene_position", "seconds", "camera_position", "camera_origin", "picture_size"];

pub struct ScreenPass {
    pub shader: Shader,
    parameters: BindGroup,
}

impl ScreenPass {
    pub fn new(device: &Device, source: &Wgsl) -> Result<Self, Error> {
        let build = |device: &Device, source: &Wgsl| {
            [false, true].into_iter().map(|msaa| pipeline(device, source, msaa)).collect()
        };
        let shader = Shader::new(device, source, Box::new(build))?;
        let parameters = make::group(device, &parameters_layout(device), [(0, shader.parameters())]);
        Ok(Self { shader, parameters })
    }

    pub fn draw(&self, pass: &mut Pass<'_>, colour: &BindGroup, depth: &BindGroup, msaa: bool) {
        self.shader.set_pipeline(pass, msaa.into());
        (1..).zip([colour, depth, &self.parameters]).for_each(|(index, group)| pass.bind(index, group));
        pass.draw(0..3, 0..1);
    }
}

fn parameters_layout(device: &Device) -> wgpu::BindGroupLayout {
    make::fragment_layout(device, "parameters", &[make::UNIFORM])
}

fn pipeline(device: &Device, source: &Wgsl, msaa: bool) -> Result<wgpu::RenderPipeline, Error> {
    let ours = &(depth_map::declaration(2, msaa) + wgsl!("globals", "screen", "depth_map", "custom", "custom_pass"));
    let interface = Interface { ours, public: PUBLIC, hooks: &HOOKS, parameters_at: "@group(3) @binding(0)" };
    let (depth, parameters) = (depth_map::layout(device, msaa), parameters_layout(device));
    let layouts = [&FrameBuffers::layout(device), &make::filter_layout(device), &depth, &parameters];
    let [vertex, fragment] = ["cover", "screen_pass"].map(|entry| [PRIVATE, entry].concat());
    source.compile(device, &interface, |module| {
        Pipeline { vertex: &vertex, ..Pipeline::covering(module, &layouts, &fragment, make::LIGHT_FORMAT) }
            .build(device)
    })
}
