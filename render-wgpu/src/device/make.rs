//! Short ways to make wgpu's objects.

use wgpu::util::DeviceExt;
use wgpu::{BindingResource, BindingType, BufferUsages, Device, ShaderStages, TextureFormat, TextureViewDimension};

use crate::Error;

pub const UNIFORM: BindingType = buffer_binding(wgpu::BufferBindingType::Uniform);
pub const STORAGE: BindingType = buffer_binding(wgpu::BufferBindingType::Storage { read_only: true });
pub const WRITABLE_STORAGE: BindingType = buffer_binding(wgpu::BufferBindingType::Storage { read_only: false });
pub const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
pub const TEXTURE: BindingType = texture_binding(TextureViewDimension::D2);
pub const CUBE: BindingType = texture_binding(TextureViewDimension::Cube);

/// Light before tone mapping, with how much of the background it covers.
pub const LIGHT_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// A bound array must have room for one element of any of our types.
const LEAST_BUFFER_BYTES: u64 = 64;

const fn buffer_binding(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

const fn texture_binding(view_dimension: TextureViewDimension) -> BindingType {
    let sample_type = wgpu::TextureSampleType::Float { filterable: true };
    BindingType::Texture { sample_type, view_dimension, multisampled: false }
}

/// Runs `build`, and fails if the device refused any of it: for want of memory, or of a limit, which wgpu then names.
/// Unasked, an embedder's device would panic.
pub fn checked<T>(device: &Device, build: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let [invalid, internal, memory] = [Validation, Internal, OutOfMemory].map(|it| device.push_error_scope(it));
    let built = build();
    // In this order, since what could not be made is then invalid wherever it is used.
    let faults = [memory, internal, invalid].map(|scope| super::block_on(scope.pop()));
    let one_line = |fault: wgpu::Error| Vec::from_iter(fault.to_string().split_whitespace()).join(" ");
    faults.into_iter().flatten().next().map_or(built, |fault| Err(Error::Device { cause: one_line(fault) }))
}

/// Joins files of `shaders/`.
macro_rules! wgsl {
    ($($file:literal),+) => { concat!($(include_str!(concat!("../shaders/", $file, ".wgsl"))),+) };
}
pub(crate) use wgsl;

/// Makes one module of them, after a prelude.
macro_rules! shader {
    ($device:expr, $prelude:expr; $($file:literal),+) => {{
        let source = [$prelude, $crate::device::make::wgsl!($($file),+)].concat();
        $crate::device::make::module($device, [$($file),+].last().copied(), source)
    }};
    ($device:expr, $($file:literal),+) => { shader!($device, ""; $($file),+) };
}
pub(crate) use shader;

pub fn module(device: &Device, label: Option<&str>, source: String) -> wgpu::ShaderModule {
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(source.into()) })
}

pub fn layout(device: &Device, label: &str, bindings: &[(u32, ShaderStages, BindingType)]) -> wgpu::BindGroupLayout {
    let entry = |&(binding, visibility, ty): &_| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = bindings.iter().map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

/// With bindings that count from 0, for fragments.
pub fn fragment_layout(device: &Device, label: &str, types: &[BindingType]) -> wgpu::BindGroupLayout {
    layout(device, label, &Vec::from_iter((0..).zip(types).map(|(binding, &ty)| (binding, ShaderStages::FRAGMENT, ty))))
}

/// Two pictures and a sampler.
pub fn filter_layout(device: &Device) -> wgpu::BindGroupLayout {
    fragment_layout(device, "filter", &[TEXTURE, TEXTURE, SAMPLER])
}

/// The shadow maps, their sampler, and the ambient occlusion.
pub fn lighting_layout(device: &Device) -> wgpu::BindGroupLayout {
    let (sample_type, view_dimension) = (wgpu::TextureSampleType::Depth, TextureViewDimension::D2Array);
    let shadow_maps = BindingType::Texture { sample_type, view_dimension, multisampled: false };
    let comparison = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
    fragment_layout(device, "lighting", &[shadow_maps, comparison, TEXTURE])
}

pub fn group<'a>(
    device: &Device,
    layout: &wgpu::BindGroupLayout,
    bindings: impl IntoIterator<Item = (u32, BindingResource<'a>)>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        bindings.into_iter().map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// One that can be copied to. `what` names its size in an error.
pub fn buffer(device: &Device, what: &'static str, bytes: u64, usage: BufferUsages) -> Result<wgpu::Buffer, Error> {
    let limits = device.limits();
    let most = if usage.contains(BufferUsages::STORAGE) { limits.max_storage_buffer_binding_size } else { u64::MAX };
    Error::check_range(what, bytes, 0, most.min(limits.max_buffer_size))?;
    let (size, usage) = (bytes.max(LEAST_BUFFER_BYTES), usage | BufferUsages::COPY_DST);
    Ok(device.create_buffer(&wgpu::BufferDescriptor { label: Some(what), size, usage, mapped_at_creation: false }))
}

pub fn uniform(device: &Device, value: &impl bytemuck::Pod) -> wgpu::Buffer {
    let contents = bytemuck::bytes_of(value);
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage: BufferUsages::UNIFORM })
}

pub fn check_size(device: &Device, what: &'static str, size: [u32; 2]) -> Result<(), Error> {
    let most = device.limits().max_texture_dimension_2d.into();
    size.into_iter().try_for_each(|side| Error::check_range(what, side.into(), 1, most))
}

pub fn texture(
    label: &str,
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

/// One level of one layer, to draw to.
pub fn layer(texture: &wgpu::Texture, base_array_layer: u32, base_mip_level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(TextureViewDimension::D2),
        base_array_layer,
        array_layer_count: Some(1),
        base_mip_level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

pub fn trilinear() -> wgpu::SamplerDescriptor<'static> {
    wgpu::SamplerDescriptor { mipmap_filter: wgpu::MipmapFilterMode::Linear, ..bilinear() }
}

pub fn bilinear() -> wgpu::SamplerDescriptor<'static> {
    let linear = wgpu::FilterMode::Linear;
    wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() }
}

/// What differs between our pipelines.
#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub module: &'a wgpu::ShaderModule,
    pub layouts: &'a [&'a wgpu::BindGroupLayout],
    pub vertex: &'a str,
    pub fragment: Option<&'a str>,
    pub constants: &'a [(&'a str, f64)],
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    pub topology: wgpu::PrimitiveTopology,
    pub cull: Option<wgpu::Face>,
    pub colour: Option<TextureFormat>,
    /// Whether the colour, with its alpha multiplied in, goes over what is there.
    pub blends: bool,
    pub depth_test: Option<wgpu::CompareFunction>,
    pub writes_depth: bool,
    pub samples: u32,
}

impl<'a> Pipeline<'a> {
    pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

    /// One triangle over the whole of a target.
    pub fn covering(
        module: &'a wgpu::ShaderModule,
        layouts: &'a [&'a wgpu::BindGroupLayout],
        fragment: &'a str,
        colour: TextureFormat,
    ) -> Self {
        Self {
            module,
            layouts,
            vertex: "cover",
            fragment: Some(fragment),
            constants: &[],
            buffers: &[],
            topology: wgpu::PrimitiveTopology::TriangleList,
            cull: None,
            colour: Some(colour),
            blends: false,
            depth_test: None,
            writes_depth: false,
            samples: 1,
        }
    }

    pub fn build(&self, device: &Device) -> wgpu::RenderPipeline {
        let (module, blend) = (self.module, self.blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING));
        let options = || wgpu::PipelineCompilationOptions { constants: self.constants, ..Default::default() };
        let target = self.colour.map(|format| Some(wgpu::ColorTargetState { blend, ..format.into() }));
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: self.fragment.or(Some(self.vertex)),
            layout: Some(&pipeline_layout(device, self.layouts)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(self.vertex),
                compilation_options: options(),
                buffers: self.buffers,
            },
            primitive: wgpu::PrimitiveState { topology: self.topology, cull_mode: self.cull, ..Default::default() },
            depth_stencil: self.depth_test.map(|test| wgpu::DepthStencilState {
                format: Self::DEPTH_FORMAT,
                depth_write_enabled: Some(self.writes_depth),
                depth_compare: Some(test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            fragment: self.fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: options(),
                targets: target.as_slice(),
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

pub fn pipeline_layout(device: &Device, layouts: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
    let bind_group_layouts = &Vec::from_iter(layouts.iter().copied().map(Some));
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts,
        immediate_size: 0,
    })
}
