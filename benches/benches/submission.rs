//! The CPU's time to cull, sort and submit a frame of 50,000 instances and 256 lights, apart from the GPU's.
//!
//! Beside it is the least that wgpu needs for that: to copy the instances in view, and submit nothing else. Each frame
//! is drawn to its end before the next starts, so neither time holds a wait for the other.

use std::error::Error;
use std::time::Instant;

use render_wgpu::{Content, Gpu, Offscreen, Quality, Renderer, wgpu};
use sim_assets::Geometry;
use sim_assets::model::Material;
use sim_core::glam::{Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::render::{Camera, DrawLimits, Drawable, Frame, Light, Placements, RenderQueue, Sun};
use sim_core::{Capacities, Random, Settings, World};

const LIGHTS: u32 = 256;
/// Each has a mesh and a material of its own.
const KINDS: u32 = 16;
/// Half the side of the field, in metres.
const FIELD: f32 = 100.0;

struct Field {
    /// Each with its x, y and z.
    kinds: Vec<(Drawable, [Vec<f32>; 3])>,
    lights: Vec<Light>,
}

fn main() -> Result<(), Box<dyn Error>> {
    // `cargo test` only checks that it runs.
    let is_timed = std::env::args().any(|it| it == "--bench");
    let (size, frames, counts) = if is_timed { ([1920, 1080], 21, [5000, 50_000]) } else { ([64, 36], 1, [160, 320]) };
    let gpu = Gpu::headless()?;
    let (target, mut content) = (Offscreen::new(&gpu, size)?, Content::new(&gpu.device, &gpu.queue));
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue, Offscreen::FORMAT, Quality::HIGH)?;
    let kind = if gpu.is_software() { ", which draws on the CPU" } else { "" };
    println!(
        "{}{kind}; {} x {}, high quality, {LIGHTS} lights; medians of {frames} frames, in ms",
        gpu.adapter.get_info().name,
        size[0],
        size[1]
    );
    println!("instances  in view  draws  queue  cull+sort  submit  CPU in all  bare upload       GPU");

    for (count, is_all_seen) in [(counts[0], true), (counts[1], true), (counts[1], false)] {
        let (field, limits) =
            (Field::new(&mut content, count)?, DrawLimits::new().with_instances(count).with_lights(LIGHTS));
        let capacities = Capacities::new().with_draw_bytes(limits.bytes());
        let mut region = HeapRegion::new(&capacities)?;
        let mut world = World::new(&mut region, &capacities, &Settings::default())?;
        renderer.reserve(&limits, &capacities)?;
        let eye = if is_all_seen { vec3(0.0, 110.0, 190.0) } else { vec3(0.0, 8.0, 20.0) };
        let camera = Camera::new(size[0], size[1]).looking_at(eye, Vec3::ZERO);
        let sun =
            Sun::new(vec3(1.0, -2.0, -1.0), Vec3::ONE).with_shadow_distance(if is_all_seen { 400.0 } else { 60.0 });

        let (mut samples, mut seen) = (Vec::new(), (0, 0));
        for _ in 0..frames {
            let mut last = Instant::now();
            let mut lap = || std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64() * 1e3;
            world.draw.rewind();
            let mut queue = RenderQueue::new(&world, &limits, &camera, 1.0)?;
            field.draw(&mut queue, sun)?;
            let (filled, frame, sorted) = (lap(), queue.finish(), lap());
            let (report, submitted) = (renderer.render(&content, &frame, target.view())?, lap());
            let ((), drawn) = (gpu.wait()?, lap());
            samples.push([filled, sorted, submitted, filled + sorted + submitted, bare_upload(&gpu, &frame)?, drawn]);
            seen = (frame.opaque.iter().map(|batch| batch.instances().len()).sum(), report.draw_calls);
        }
        let [filled, sorted, submitted, all, bare, drawn] = std::array::from_fn(|column| {
            samples.sort_by(|a, b| a[column].total_cmp(&b[column]));
            samples[frames / 2][column]
        });
        println!(
            "{count:>9}{:>9}{:>7}{filled:>7.2}{sorted:>11.2}{submitted:>8.2}{all:>12.2}{bare:>13.2}{drawn:>10.1}",
            seen.0, seen.1
        );
    }
    Ok(())
}

impl Field {
    fn new(content: &mut Content, count: u32) -> Result<Self, render_wgpu::Error> {
        let mut random = Random::new(5);
        let mut kinds = Vec::new();
        for kind in 0..KINDS {
            let shape = Geometry::cuboid(0.3, 0.2 + 0.2 * (kind % 4) as f32, 0.3);
            let look = content.add_shape(&shape, &Material::coloured([0.2 + 0.2 * (kind / 4) as f32, 0.5, 0.5]))?;
            let column = |half: f32| (0..(count + kind) / KINDS).map(|_| random.range(-half, half)).collect();
            kinds.push((look, [FIELD, 1.0, FIELD].map(column)));
        }
        let light = |_| {
            Light::point(vec3(random.range(-FIELD, FIELD), 3.0, random.range(-FIELD, FIELD)), Vec3::splat(30.0), 12.0)
        };
        Ok(Self { lights: (0..LIGHTS).map(light).collect(), kinds })
    }

    fn draw(&self, queue: &mut RenderQueue<'_>, sun: Sun) -> Result<(), sim_core::Error> {
        queue.sun(sun);
        self.lights.iter().for_each(|&light| queue.light(light));
        self.kinds
            .iter()
            .try_for_each(|(look, columns)| queue.meshes(look, &Placements::at(columns.each_ref().map(Vec::as_slice))))
    }
}

fn bare_upload(gpu: &Gpu, frame: &Frame<'_>) -> Result<f64, render_wgpu::Error> {
    let (bytes, usage): (&[u8], _) = (sim_core::bytemuck::cast_slice(frame.instances), wgpu::BufferUsages::COPY_DST);
    let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes.len() as u64,
        usage,
        mapped_at_creation: false,
    });
    let start = Instant::now();
    gpu.queue.write_buffer(&buffer, 0, bytes);
    gpu.queue.submit([]);
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    gpu.wait().map(|()| milliseconds)
}
