//! Materials, each as one bind group.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use sim_assets::model::{AlphaMode, Material, TextureId, TextureUse, Wrap};
use sim_core::render::MaterialId;
use wgpu::{AddressMode, BindingResource, Device, FilterMode};

use super::{nth, textures};
use crate::device::make;
use crate::{Error, Shader};

const MAPS: usize = 5;
const ANISOTROPY: u16 = 8;

pub struct GpuMaterial {
    pub group: wgpu::BindGroup,
    /// If it is a game's own.
    pub shader: Option<Shader>,
    pub is_masked: bool,
    pub is_blended: bool,
    pub is_two_sided: bool,
}

pub struct Materials {
    pub list: Vec<GpuMaterial>,
    pub textures: Vec<wgpu::TextureView>,
    layout: wgpu::BindGroupLayout,
    /// Stands in for a map that a material lacks.
    white: wgpu::TextureView,
    samplers: HashMap<([Wrap; 2], bool), wgpu::Sampler>,
}

/// As `material.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Uniform {
    base_colour: [f32; 4],
    emissive: [f32; 3],
    alpha_cutoff: f32,
    factors: [f32; 4],
    flags: [u32; 4],
    uv_rows: [[[f32; 4]; 2]; MAPS],
}

impl Materials {
    pub fn layout(device: &Device) -> wgpu::BindGroupLayout {
        // The last is a game's parameters. Its shader may also read the maps for a vertex.
        let types =
            [&[make::UNIFORM], [[make::TEXTURE, make::SAMPLER]; MAPS].as_flattened(), &[make::UNIFORM]].concat();
        let bindings = (0..).zip(types).map(|(binding, ty)| (binding, wgpu::ShaderStages::VERTEX_FRAGMENT, ty));
        make::layout(device, "material", &Vec::from_iter(bindings))
    }

    pub fn new(device: &Device, queue: &wgpu::Queue) -> Self {
        let (layout, white) = (Self::layout(device), textures::white(device, queue));
        Self { list: Vec::new(), textures: Vec::new(), layout, white, samplers: HashMap::new() }
    }

    /// `textures` stand in for those in the material.
    pub fn add(
        &mut self,
        device: &Device,
        material: &Material,
        textures: [Option<TextureId>; MAPS],
        shader: Option<Shader>,
    ) -> Result<MaterialId, Error> {
        let uses = material.textures().map(|used| used.unwrap_or(TextureUse::new(TextureId::default())));
        let (cutoff, is_blended) = match material.alpha_mode {
            AlphaMode::Mask(cutoff) => (Some(cutoff), false),
            other => (None, other == AlphaMode::Blend),
        };
        let maps = (0..).zip(textures).map(|(bit, texture)| u32::from(texture.is_some()) << bit).sum();
        let uniform = Uniform {
            base_colour: material.base_colour,
            emissive: material.emissive,
            alpha_cutoff: cutoff.unwrap_or(-1.0),
            factors: [material.metallic, material.roughness, material.normal_scale, material.occlusion_strength],
            flags: [maps, material.unlit.into(), is_blended.into(), 0],
            uv_rows: uses.map(|used| used.uv_transform.map(|[u, v, offset]| [u, v, offset, used.uv_set as f32])),
        };
        let (uniform, samplers) = (make::uniform(device, &uniform), uses.map(|used| self.sampler(device, &used)));
        let mut resources = vec![uniform.as_entire_binding()];
        for (texture, sampler) in textures.into_iter().zip(&samplers) {
            let view = texture.map_or(Ok(&self.white), |id| nth(&self.textures, id.index(), "texture"))?;
            resources.extend([BindingResource::TextureView(view), BindingResource::Sampler(sampler)]);
        }
        resources.push(shader.as_ref().map_or(uniform.as_entire_binding(), Shader::parameters));
        let group = make::group(device, &self.layout, (0..).zip(resources));
        self.list.push(GpuMaterial {
            group,
            shader,
            is_masked: cutoff.is_some(),
            is_blended,
            is_two_sided: material.double_sided,
        });
        Ok(MaterialId::new(self.list.len() as u32 - 1))
    }

    fn sampler(&mut self, device: &Device, &TextureUse { wrap, nearest, .. }: &TextureUse) -> wgpu::Sampler {
        let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
            Wrap::Mirror => AddressMode::MirrorRepeat,
            Wrap::Clamp => AddressMode::ClampToEdge,
            _ => AddressMode::Repeat,
        });
        let mag_filter = if nearest { FilterMode::Nearest } else { FilterMode::Linear };
        // Mesa's software driver can take minutes to filter one picture so.
        let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        let anisotropy_clamp = if nearest || is_software { 1 } else { ANISOTROPY };
        let mipmap_filter = wgpu::MipmapFilterMode::Linear;
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter,
            mipmap_filter,
            anisotropy_clamp,
            ..make::bilinear()
        };
        self.samplers.entry((wrap, nearest)).or_insert_with(|| device.create_sampler(&descriptor)).clone()
    }
}
