//! The buffers that each frame is written to. They last until the limits change.

use std::num::NonZeroU64;

use bytemuck::cast_slice;
use sim_core::glam::Vec3;
use sim_core::particles::ParticleStreams;
use sim_core::render::{DrawLimits, Frame, Instance, Light, Line, Sprite};
use sim_core::{Capacities, Transform};
use wgpu::{BindGroup, BindGroupLayout, BindingResource, Buffer, BufferUsages, Device, Queue, ShaderStages};

use super::{CLUSTERS, Globals, MOST_CASCADES};
use crate::Error;
use crate::content::GpuEnvironmentMap;
use crate::device::{in_wgpu, make};

/// Position, velocity, size, colour and the share of life that is spent.
const PARTICLE_STREAMS: usize = 9;

/// How many of each thing there are, or may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Room {
    pub instances: usize,
    pub joints: usize,
    pub morph_weights: usize,
    pub lights: usize,
    pub sprites: usize,
    pub lines: usize,
    pub particles: usize,
}

impl Room {
    pub fn new(limits: &DrawLimits, capacities: &Capacities) -> Self {
        Self {
            instances: limits.instances as usize,
            joints: limits.joints as usize,
            morph_weights: limits.morph_weights as usize,
            lights: limits.lights as usize,
            sprites: limits.sprites as usize,
            lines: limits.lines as usize,
            particles: capacities.particles as usize + capacities.cosmetic_particles as usize,
        }
    }

    pub fn of(frame: &Frame<'_>) -> Self {
        Self {
            instances: frame.instances.len(),
            joints: frame.joints.len(),
            morph_weights: frame.morph_weights.len(),
            lights: frame.lights.len(),
            sprites: frame.sprites.len(),
            lines: frame.lines.len(),
            particles: frame.particles.iter().flatten().map(ParticleStreams::len).sum(),
        }
    }

    pub fn check(&self, frame: &Frame<'_>) -> Result<(), Error> {
        match Self::of(frame).named().into_iter().zip(self.named()).find(|(found, room)| found.1 > room.1) {
            Some(((what, found), (_, room))) => Err(Error::NotReserved { what, found, reserved: room as u32 }),
            None => Ok(()),
        }
    }

    fn named(&self) -> [(&'static str, usize); 7] {
        [
            ("instances", self.instances),
            ("joints", self.joints),
            ("morph weights", self.morph_weights),
            ("lights", self.lights),
            ("sprites", self.sprites),
            ("lines", self.lines),
            ("particles", self.particles),
        ]
    }
}

pub struct FrameBuffers {
    pub room: Room,
    /// Group 0 of every render pass, and the environment map that is in it.
    pub group: BindGroup,
    map: GpuEnvironmentMap,
    no_map: GpuEnvironmentMap,
    shared: Shared,
    /// The same for the pass that writes the clusters.
    pub cluster_group: BindGroup,
    pub sprites: Buffer,
    pub lines: Buffer,
    globals: Buffer,
    instances: Buffer,
    joints: Buffer,
    morph_weights: Buffer,
    casters: Buffer,
    particles: Buffer,
    lights: Buffer,
}

/// What group 0 has, whichever the environment map.
struct Shared {
    layout: BindGroupLayout,
    buffers: [Buffer; 8],
    sampler: wgpu::Sampler,
}

impl Shared {
    /// It runs in a frame, so its lists are arrays.
    fn group(&self, device: &Device, map: &GpuEnvironmentMap) -> BindGroup {
        let entries: [_; 11] = std::array::from_fn(|at| {
            let resource = match at {
                ..8 => self.buffers[at].as_entire_binding(),
                8 => BindingResource::TextureView(&map.radiance),
                9 => BindingResource::TextureView(&map.irradiance),
                _ => BindingResource::Sampler(&self.sampler),
            };
            wgpu::BindGroupEntry { binding: at as u32, resource }
        });
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries })
    }
}

impl FrameBuffers {
    pub fn layout(device: &Device) -> BindGroupLayout {
        let mut bindings = vec![(0, ShaderStages::VERTEX_FRAGMENT, make::UNIFORM)];
        bindings.extend((1..6).map(|binding| (binding, ShaderStages::VERTEX, make::STORAGE)));
        bindings.extend((6..8).map(|binding| (binding, ShaderStages::FRAGMENT, make::STORAGE)));
        bindings.extend(
            (8..)
                .zip([make::CUBE, make::CUBE, make::SAMPLER])
                .map(|(binding, ty)| (binding, ShaderStages::FRAGMENT, ty)),
        );
        make::layout(device, "frame", &bindings)
    }

    pub fn cluster_layout(device: &Device) -> BindGroupLayout {
        let bindings = [(0, make::UNIFORM), (6, make::STORAGE), (7, make::WRITABLE_STORAGE)];
        make::layout(device, "clusters", &bindings.map(|(binding, ty)| (binding, ShaderStages::COMPUTE, ty)))
    }

    pub fn new(device: &Device, room: Room) -> Result<Self, Error> {
        let buffer =
            |what, count: usize, each: usize, usage| make::buffer(device, what, count as u64 * each as u64, usage);
        let storage = |what, count, each| buffer(what, count, each, BufferUsages::STORAGE);
        let globals = buffer("the size in bytes of the globals", 1, size_of::<Globals>(), BufferUsages::UNIFORM)?;
        let instances = storage("the size in bytes of the instances", room.instances, size_of::<Instance>())?;
        let joints = storage("the size in bytes of the joints", room.joints, size_of::<Transform>())?;
        let morph_weights = storage("the size in bytes of the morph weights", room.morph_weights, 4)?;
        let casters = storage("the size in bytes of the shadow casters", room.instances, 4 * MOST_CASCADES)?;
        let particles = storage("the size in bytes of the particles", room.particles, 4 * PARTICLE_STREAMS)?;
        let lights = storage("the size in bytes of the lights", room.lights, size_of::<Light>())?;
        let cluster_bytes = 4 * CLUSTERS.iter().product::<u32>() as usize;
        let clusters = storage("the size in bytes of the lights' clusters", room.lights.div_ceil(32), cluster_bytes)?;

        let bound = [&globals, &instances, &joints, &morph_weights, &casters, &particles, &lights, &clusters];
        let binding = |index: u32| (index, bound[index as usize].as_entire_binding());
        let sampler = device.create_sampler(&make::trilinear());
        let shared = Shared { layout: Self::layout(device), buffers: bound.map(Buffer::clone), sampler };
        let no_map = GpuEnvironmentMap::black(device);
        Ok(Self {
            room,
            group: shared.group(device, &no_map),
            map: no_map.clone(),
            no_map,
            shared,
            cluster_group: make::group(device, &Self::cluster_layout(device), [0, 6, 7].map(binding)),
            sprites: buffer(
                "the size in bytes of the sprites",
                room.sprites,
                size_of::<Sprite>(),
                BufferUsages::VERTEX,
            )?,
            lines: buffer("the size in bytes of the lines", room.lines, size_of::<Line>(), BufferUsages::VERTEX)?,
            globals,
            instances,
            joints,
            morph_weights,
            casters,
            particles,
            lights,
        })
    }

    /// Fills the largest once, so that no frame is the first to touch them, or the staging memory that they pass through.
    pub fn warm_up(&self, device: &Device, queue: &Queue) {
        for buffer in [&self.instances, &self.casters] {
            let staging = NonZeroU64::new(buffer.size()).and_then(|size| queue.write_buffer_with(buffer, 0, size));
            staging.into_iter().for_each(|mut staging| staging.slice(..).fill(0));
        }
        queue.submit([]);
        // Only then is that memory free for the first frame.
        _ = device.poll(wgpu::PollType::wait_indefinitely());
    }

    pub fn bind_environment_map(&mut self, device: &Device, map: Option<&GpuEnvironmentMap>) {
        let map = map.unwrap_or(&self.no_map);
        if *map != self.map {
            in_wgpu(|| (self.group, self.map) = (self.shared.group(device, map), map.clone()));
        }
    }

    pub fn write(&self, queue: &Queue, frame: &Frame<'_>, globals: &Globals, casters: &[u32]) {
        let writes = [
            (&self.globals, bytemuck::bytes_of(globals)),
            (&self.instances, cast_slice(frame.instances)),
            (&self.joints, cast_slice(frame.joints)),
            (&self.morph_weights, cast_slice(frame.morph_weights)),
            (&self.casters, cast_slice(casters)),
            (&self.lights, cast_slice(frame.lights)),
            (&self.sprites, cast_slice(frame.sprites)),
            (&self.lines, cast_slice(frame.lines)),
        ];
        for (buffer, bytes) in writes.into_iter().filter(|write| !write.1.is_empty()) {
            in_wgpu(|| queue.write_buffer(buffer, 0, bytes));
        }
        self.write_particles(queue, frame);
    }

    /// Copies each stream as it is, straight into wgpu's staging memory, as `particles.wgsl` reads them.
    fn write_particles(&self, queue: &Queue, frame: &Frame<'_>) {
        let (stream_bytes, mut first) = (Room::of(frame).particles * 4, 0);
        let size = NonZeroU64::new((stream_bytes * PARTICLE_STREAMS) as u64);
        let Some(mut staging) = size.and_then(|size| in_wgpu(|| queue.write_buffer_with(&self.particles, 0, size)))
        else {
            return;
        };
        for pool in frame.particles.iter().flatten() {
            let part = |stream: usize| stream * stream_bytes + first..stream * stream_bytes + first + pool.len() * 4;
            let floats = pool.position.into_iter().chain(pool.velocity).chain([pool.size]);
            for (stream, bytes) in floats.map(cast_slice).chain([pool.colour.as_flattened()]).enumerate() {
                if stream < 3 && (frame.camera.origin != Vec3::ZERO || !pool.remainder[stream].is_empty()) {
                    let measured = pool.measured_from(frame.camera.origin, stream).map(f32::to_ne_bytes);
                    staging.slice(part(stream)).into_chunks::<4>().0.write_iter(measured);
                } else {
                    staging.slice(part(stream)).copy_from_slice(bytes);
                }
            }
            staging
                .slice(part(PARTICLE_STREAMS - 1))
                .into_chunks::<4>()
                .0
                .write_iter(pool.spent().map(f32::to_ne_bytes));
            first += pool.len() * 4;
        }
        in_wgpu(|| drop(staging));
    }
}
