//! Uploading textures.

use std::borrow::Cow;

use sim_assets::{Texture, TextureFormat as Stored};
use wgpu::util::{DeviceExt, TextureDataOrder};
use wgpu::{Device, Queue, TextureFormat, TextureView};

use crate::device::make;

/// With mipmaps, and compressed if it was and the device can read that.
pub fn for_material(device: &Device, queue: &Queue, texture: &Texture) -> TextureView {
    let texture = texture.with_mipmaps();
    let size_at = |level: usize| texture.size().map(|side| (side >> level).max(1));
    let fits = |&level: &usize| make::check_size(device, "", size_at(level)).is_ok();
    let Some(first) = (0..texture.levels().len()).find(fits) else { return white(device, queue) };
    let stays_compressed = texture.format() == Stored::Bc7
        && device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC)
        && size_at(first).iter().all(|side| side.is_multiple_of(4));
    let format = if stays_compressed { TextureFormat::Bc7RgbaUnorm } else { TextureFormat::Rgba8Unorm };
    let bytes = |(level, stored)| if stays_compressed { Cow::Borrowed(stored) } else { texture.to_rgba8(level).into() };
    let levels: Vec<Cow<'_, [u8]>> = texture.levels().enumerate().skip(first).map(bytes).collect();
    let format = if texture.is_srgb() { format.add_srgb_suffix() } else { format };
    upload(device, queue, size_at(first), format, levels.len() as u32, &levels.concat())
}

pub fn white(device: &Device, queue: &Queue) -> TextureView {
    upload(device, queue, [1, 1], TextureFormat::Rgba8Unorm, 1, &[255; 4])
}

pub fn upload(
    device: &Device,
    queue: &Queue,
    size: [u32; 2],
    format: TextureFormat,
    levels: u32,
    bytes: &[u8],
) -> TextureView {
    let plain = make::texture("content", size, format, wgpu::TextureUsages::TEXTURE_BINDING);
    let descriptor = wgpu::TextureDescriptor { mip_level_count: levels, ..plain };
    device
        .create_texture_with_data(queue, &descriptor, TextureDataOrder::MipMajor, bytes)
        .create_view(&Default::default())
}
