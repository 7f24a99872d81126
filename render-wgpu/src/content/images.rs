//! The images of sprites.

use sim_assets::Texture;
use sim_core::render::{ImageId, Sprite};
use wgpu::{BindGroup, BindingResource, Device, Queue};

use super::textures;
use crate::Error;
use crate::device::make;

/// How an image looks when it is drawn larger than it is. Drawn smaller, each pixel is the mean of what it covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// Each texel is a square, as in pixel art.
    Sharp,
    /// Each texel fades into the next.
    Smooth,
}

pub struct Images {
    pub list: Vec<BindGroup>,
    plain: BindGroup,
    sampler: wgpu::Sampler,
}

impl Images {
    pub fn layout(device: &Device) -> wgpu::BindGroupLayout {
        make::fragment_layout(device, "image", &[make::TEXTURE, make::SAMPLER, make::UNIFORM])
    }

    pub fn new(device: &Device, queue: &Queue) -> Self {
        let sampler = device.create_sampler(&make::bilinear());
        Self {
            list: Vec::new(),
            plain: bind(device, &textures::white(device, queue), &sampler, Filter::Sharp),
            sampler,
        }
    }

    pub fn add(&mut self, device: &Device, queue: &Queue, texture: &Texture, filter: Filter) -> Result<ImageId, Error> {
        make::check_size(device, "a side of the image", texture.size())?;
        let mut bytes = texture.to_rgba8(0);
        // So that what is transparent does not tint its neighbours.
        for [colour @ .., alpha] in bytes.as_chunks_mut::<4>().0 {
            *colour = colour.map(|it| ((u32::from(it) * u32::from(*alpha) + 127) / 255) as u8);
        }
        let view = textures::upload(device, queue, texture.size(), wgpu::TextureFormat::Rgba8Unorm, 1, &bytes);
        self.list.push(bind(device, &view, &self.sampler, filter));
        Ok(ImageId::new(self.list.len() as u32 - 1))
    }

    pub fn get(&self, image: ImageId) -> &BindGroup {
        if image == Sprite::PLAIN { &self.plain } else { &self.list[image.index()] }
    }
}

fn bind(device: &Device, view: &wgpu::TextureView, sampler: &wgpu::Sampler, filter: Filter) -> BindGroup {
    let least_blend = make::uniform(device, &[if filter == Filter::Smooth { 1.0_f32 } else { 1e-6 }; 4]);
    let resources =
        [BindingResource::TextureView(view), BindingResource::Sampler(sampler), least_blend.as_entire_binding()];
    make::group(device, &Images::layout(device), (0..).zip(resources))
}
