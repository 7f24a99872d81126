//! The scene's depth, for a shader to read with `depth_map.wgsl`.

use wgpu::{BindGroup, BindGroupLayout, Device, TextureView};

use super::make;

pub fn layout(device: &Device, multisampled: bool) -> BindGroupLayout {
    let sample_type = wgpu::TextureSampleType::Float { filterable: false };
    let ty = wgpu::BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled };
    make::fragment_layout(device, "depth", &[ty])
}

/// Its WGSL, as this bind group.
pub fn declaration(group: u32, multisampled: bool) -> String {
    let kind = if multisampled { "multisampled_" } else { "" };
    format!("@group({group}) @binding(0) var depth_map: texture_{kind}2d<f32>;\n")
}

pub fn group(device: &Device, depth: &TextureView) -> BindGroup {
    let layout = layout(device, depth.texture().sample_count() > 1);
    make::group(device, &layout, [(0, wgpu::BindingResource::TextureView(depth))])
}
