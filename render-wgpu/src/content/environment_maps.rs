//! Environment maps, filtered on the GPU into a cube for reflections of each roughness and a cube for diffuse light.

use sim_assets::EnvironmentMap;
use sim_core::glam::Vec3;
use wgpu::{BindingResource, Device, Queue, RenderPipeline, TextureUsages, TextureView, TextureViewDimension};

use super::textures;
use crate::device::make::{self, Pipeline, shader};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
/// Within a half float.
const MOST_LIGHT: f32 = 60_000.0;
/// Of a face. A smaller one would have too few levels for the steps between roughnesses to be hidden.
const LEAST_SIDE: u32 = 128;
const MOST_SIDE: u32 = 512;
const ROUGHEST_SIDE: u32 = 8;
const IRRADIANCE_SIDE: u32 = 16;

#[derive(Clone, PartialEq)]
pub struct GpuEnvironmentMap {
    /// Its first level is a mirror's, and each after is rougher.
    pub radiance: TextureView,
    pub irradiance: TextureView,
}

/// The pipelines of `prefilter.wgsl`.
pub struct Prefilter {
    unwrap: RenderPipeline,
    halve: RenderPipeline,
    radiance: RenderPipeline,
    irradiance: RenderPipeline,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
}

impl GpuEnvironmentMap {
    /// To bind where there is none.
    pub fn black(device: &Device) -> Self {
        let black = levels_of(&cube(device, 1, 1), 0, None);
        Self { radiance: black.clone(), irradiance: black }
    }
}

impl Prefilter {
    pub fn new(device: &Device) -> Self {
        let module = shader!(device, "prefilter");
        let layout = make::fragment_layout(device, "prefilter", &[make::TEXTURE, make::CUBE, make::SAMPLER]);
        let constants = &[("ROUGHEST_SIDE", ROUGHEST_SIDE.into()), ("IRRADIANCE_SIDE", IRRADIANCE_SIDE.into())];
        let [unwrap, halve, radiance, irradiance] = ["unwrap", "halve", "radiance", "irradiance"].map(|entry| {
            Pipeline { constants, ..Pipeline::covering(&module, &[&layout], entry, FORMAT) }.build(device)
        });
        let sampler = wgpu::SamplerDescriptor { address_mode_u: wgpu::AddressMode::Repeat, ..make::trilinear() };
        Self { unwrap, halve, radiance, irradiance, layout, sampler: device.create_sampler(&sampler) }
    }

    pub fn filter(&self, device: &Device, queue: &Queue, map: &EnvironmentMap) -> GpuEnvironmentMap {
        let side = (map.size()[0] / 4).next_power_of_two().clamp(LEAST_SIDE, MOST_SIDE);
        let panorama = upload(device, queue, map, side);
        let (sharp, radiance) = (cube(device, side, 1), cube(device, side, ROUGHEST_SIDE));
        let irradiance = cube(device, IRRADIANCE_SIDE, IRRADIANCE_SIDE);

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut draw = |pipeline, from: &TextureView, to: &wgpu::Texture, level: u32| {
            let views = [&panorama, from].map(BindingResource::TextureView);
            let resources = views.into_iter().chain([BindingResource::Sampler(&self.sampler)]);
            let group = make::group(device, &self.layout, (0..).zip(resources));
            for face in 0..6 {
                let (view, ops) = (&make::layer(to, face, level), Default::default());
                let colour = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
                let descriptor =
                    wgpu::RenderPassDescriptor { color_attachments: &[Some(colour)], ..Default::default() };
                let mut pass = encoder.begin_render_pass(&descriptor);
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &group, &[]);
                pass.draw(0..3, level * 6 + face..level * 6 + face + 1);
            }
        };
        draw(&self.unwrap, &GpuEnvironmentMap::black(device).radiance, &sharp, 0);
        for level in 1..sharp.mip_level_count() {
            draw(&self.halve, &levels_of(&sharp, level - 1, Some(1)), &sharp, level);
        }
        let whole = levels_of(&sharp, 0, None);
        (0..radiance.mip_level_count()).for_each(|level| draw(&self.radiance, &whole, &radiance, level));
        draw(&self.irradiance, &whole, &irradiance, 0);
        queue.submit([encoder.finish()]);
        GpuEnvironmentMap { radiance: levels_of(&radiance, 0, None), irradiance: levels_of(&irradiance, 0, None) }
    }
}

/// Averaged down to what a cube of this side holds, so that a small sun is not missed between its texels.
fn upload(device: &Device, queue: &Queue, map: &EnvironmentMap, side: u32) -> TextureView {
    let [width, height] = map.size().map(|it| it as usize);
    let size = [width.min(4 * side as usize), height.min(2 * side as usize)];
    let mut texels = Vec::with_capacity(size[0] * size[1]);
    for (x, y) in (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y))) {
        let [columns, rows] = [(x, width, size[0]), (y, height, size[1])]
            .map(|(at, whole, parts)| at * whole / parts..(at + 1) * whole / parts);
        let count = (columns.len() * rows.len()) as f32;
        let covered = rows.flat_map(|row| &map.pixels()[row * width..][columns.clone()]);
        let mean = covered.map(|&pixel| Vec3::from(pixel) / count).sum::<Vec3>().min(Vec3::splat(MOST_LIGHT));
        texels.push(mean.extend(1.0).to_array().map(|light| half::f16::from_f32(light).to_bits()));
    }
    textures::upload(device, queue, size.map(|it| it as u32), FORMAT, 1, bytemuck::cast_slice(&texels))
}

/// With levels down to `least_side`.
fn cube(device: &Device, side: u32, least_side: u32) -> wgpu::Texture {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    let mut descriptor = make::texture("environment map", [side; 2], FORMAT, usage);
    (descriptor.size.depth_or_array_layers, descriptor.mip_level_count) = (6, (side / least_side).ilog2() + 1);
    device.create_texture(&descriptor)
}

fn levels_of(cube: &wgpu::Texture, base_mip_level: u32, mip_level_count: Option<u32>) -> TextureView {
    let dimension = Some(TextureViewDimension::Cube);
    cube.create_view(&wgpu::TextureViewDescriptor { dimension, base_mip_level, mip_level_count, ..Default::default() })
}
