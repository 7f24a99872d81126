//! Meshes: positions alone, for the passes that draw only depth; the other attributes together; and skins and morphs in
//! storage, so that one pipeline serves every mesh.

use bytemuck::{Pod, Zeroable, cast_slice};
use sim_assets::model::Primitive;
use sim_core::glam::{Vec2, Vec3};
use sim_core::render::MeshId;
use wgpu::{Buffer, BufferUsages, Device, Queue, VertexStepMode, vertex_attr_array};

use crate::Error;
use crate::device::make;

pub struct GpuMesh {
    pub positions: Buffer,
    pub attributes: Buffer,
    pub indices: Buffer,
    pub index_count: u32,
    pub deformation: wgpu::BindGroup,
    pub centre: Vec3,
    pub radius: f32,
}

pub struct Meshes {
    pub list: Vec<GpuMesh>,
    /// The deformation of all that have none.
    rigid: wgpu::BindGroup,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Attributes {
    normal: [i16; 4],
    tangent: [i16; 4],
    uvs: [Vec2; 2],
    colour: [u16; 4],
}

impl Meshes {
    pub const BUFFERS: [Option<wgpu::VertexBufferLayout<'static>>; 2] = [
        Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Vec3>() as u64,
            step_mode: VertexStepMode::Vertex,
            attributes: &vertex_attr_array![0 => Float32x3],
        }),
        Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Attributes>() as u64,
            step_mode: VertexStepMode::Vertex,
            attributes: &vertex_attr_array![1 => Snorm16x4, 2 => Snorm16x4, 3 => Float32x4, 4 => Unorm16x4],
        }),
    ];

    pub fn layout(device: &Device) -> wgpu::BindGroupLayout {
        make::layout(device, "deformation", &[(0, wgpu::ShaderStages::VERTEX, make::STORAGE)])
    }

    pub fn new(device: &Device, queue: &Queue) -> Self {
        Self { list: Vec::new(), rigid: deformation(device, queue, &Primitive::default()).expect("it is tiny") }
    }

    pub fn add(&mut self, device: &Device, queue: &Queue, primitive: &Primitive<'_>) -> Result<MeshId, Error> {
        primitive.validate().map_err(|cause| Error::BadMesh { cause: cause.to_string() })?;
        let attributes: Vec<_> = (0..primitive.positions.len()).map(|vertex| attributes(primitive, vertex)).collect();
        let is_rigid = primitive.joints.is_empty() && primitive.morph_targets() == 0;
        self.list.push(GpuMesh {
            positions: filled(device, queue, cast_slice(primitive.positions), BufferUsages::VERTEX)?,
            attributes: filled(device, queue, cast_slice(&attributes), BufferUsages::VERTEX)?,
            indices: filled(device, queue, cast_slice(primitive.triangles), BufferUsages::INDEX)?,
            index_count: primitive.triangles.len() as u32 * 3,
            deformation: if is_rigid { self.rigid.clone() } else { deformation(device, queue, primitive)? },
            centre: primitive.centre,
            radius: primitive.radius,
        });
        Ok(MeshId::new(self.list.len() as u32 - 1))
    }
}

fn attributes(primitive: &Primitive<'_>, vertex: usize) -> Attributes {
    let signed = |values: [f32; 4]| values.map(|it| (it * f32::from(i16::MAX)).round() as i16);
    let Vec3 { x, y, z } = primitive.normals.get(vertex).copied().unwrap_or_default();
    Attributes {
        normal: signed([x, y, z, 0.0]),
        tangent: signed(primitive.tangents.get(vertex).copied().unwrap_or_default()),
        uvs: primitive.uvs.map(|set| set.get(vertex).copied().unwrap_or_default()),
        colour: primitive.colours.get(vertex).unwrap_or(&[1.0; 4]).map(|it| (it * f32::from(u16::MAX)).round() as u16),
    }
}

/// As `vertices.wgsl` reads it.
fn deformation(device: &Device, queue: &Queue, primitive: &Primitive<'_>) -> Result<wgpu::BindGroup, Error> {
    let header = [primitive.positions.len(), primitive.joints.len() * 6, primitive.morph_targets()];
    let mut bytes = cast_slice(&header.map(|count| count as u32)).to_vec();
    for (joints, weights) in primitive.joints.iter().zip(primitive.weights) {
        bytes.extend([cast_slice::<_, u8>(joints), cast_slice(weights)].into_iter().flatten());
    }
    for (at, &position) in primitive.morph_positions.iter().enumerate() {
        bytes.extend_from_slice(cast_slice(&[position, primitive.morph_normals.get(at).copied().unwrap_or_default()]));
    }
    let buffer = filled(device, queue, &bytes, BufferUsages::STORAGE)?;
    Ok(make::group(device, &Meshes::layout(device), [(0, buffer.as_entire_binding())]))
}

fn filled(device: &Device, queue: &Queue, bytes: &[u8], usage: BufferUsages) -> Result<Buffer, Error> {
    let buffer = make::buffer(device, "the size in bytes of a mesh's stream", bytes.len() as u64, usage)?;
    queue.write_buffer(&buffer, 0, bytes);
    Ok(buffer)
}
