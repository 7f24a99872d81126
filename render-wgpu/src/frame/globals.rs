//! What every pass knows of the frame, as `globals.wgsl` reads it.

use bytemuck::{Pod, Zeroable};
use sim_core::glam::{Vec2, Vec3};
use sim_core::render::{Camera, Fog, Frame, Projection, ToneMapping};

use super::cascades::{Cascade, MOST_CASCADES, Shadows};
use crate::Quality;

/// Across, down and deep, as in `lights.wgsl`.
pub const CLUSTERS: [u32; 3] = [16, 9, 24];
/// The furthest slice of clusters ends at most this many times as deep as the nearest does.
const MOST_SLICE_RATIO: f32 = 256.0;
/// A shader's clock starts again after this long, while an `f32` still has steps of a quarter of a millisecond.
const CLOCK_SECONDS: f64 = 3600.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Globals {
    right: Vec3,
    exposure: f32,
    up: Vec3,
    lag_seconds: f32,
    back: Vec3,
    perspective: f32,
    position: Vec3,
    far: f32,
    lens: Vec2,
    depth_mapping: [f32; 2],
    size: Vec2,
    slice_mapping: [f32; 2],
    zenith: Vec3,
    ambient: f32,
    horizon: Vec3,
    bloom: f32,
    ground: Vec3,
    occlusion_radius: f32,
    background: [f32; 4],
    sun_illuminance: Vec3,
    light_count: u32,
    sun_right: Vec3,
    cascade_count: u32,
    sun_up: Vec3,
    tone_mapping: u32,
    sun_forward: Vec3,
    occlusion_slices: u32,
    map_turn: [f32; 2],
    particle_count: u32,
    has_clusters: u32,
    fog_colour: Vec3,
    fog_density: f32,
    fog_falloff: f32,
    above_fog: f32,
    map_intensity: f32,
    has_map: u32,
    origin: Vec3,
    clock: f32,
    corner: [f32; 4],
    particle_styles: [ParticleStyle; 2],
    cascades: [Cascade; MOST_CASCADES],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ParticleStyle {
    frames: [u32; 2],
    has_image: u32,
    is_turned: u32,
    glow: f32,
    softness: f32,
    growth: f32,
    padding: f32,
}

impl Globals {
    pub fn new(frame: &Frame<'_>, quality: &Quality, shadows: &Shadows, [left, top]: [u32; 2]) -> Self {
        let (camera, environment) = (&frame.camera, &frame.environment);
        let ([right, up, back, position], [sun_right, sun_up, sun_forward]) =
            (camera.transform().columns(), shadows.axes);
        let fog = environment.fog.unwrap_or(Fog::new(Vec3::ZERO, 0.0));
        Self {
            right,
            exposure: environment.exposure,
            up,
            lag_seconds: frame.lag_seconds,
            back,
            perspective: is_perspective(camera).into(),
            position,
            far: camera.far,
            lens: camera.half_extent(1.0).recip(),
            depth_mapping: depth_mapping(camera),
            size: camera.size.as_vec2(),
            slice_mapping: slice_mapping(frame, back),
            zenith: environment.sky.zenith,
            ambient: environment.ambient,
            horizon: environment.sky.horizon,
            bloom: environment.bloom,
            ground: environment.sky.ground,
            occlusion_radius: environment.occlusion_radius,
            background: environment.background.unwrap_or_default().map(|byte| f32::from(byte) / 255.0),
            sun_illuminance: frame.sun.map_or(Vec3::ZERO, |sun| sun.illuminance),
            light_count: frame.lights.len() as u32,
            sun_right,
            cascade_count: shadows.count as u32,
            sun_up,
            tone_mapping: match environment.tone_mapping {
                ToneMapping::Neutral => 0,
                ToneMapping::Filmic => 1,
                _ => 2,
            },
            sun_forward,
            occlusion_slices: quality.occlusion_slices,
            map_turn: environment.map_degrees.to_radians().sin_cos().into(),
            particle_count: super::Room::of(frame).particles as u32,
            has_clusters: quality.light_clusters.into(),
            fog_colour: fog.colour,
            fog_density: fog.density,
            fog_falloff: fog.falloff,
            above_fog: camera.origin.y - fog.height + position.y,
            map_intensity: environment.map_intensity,
            has_map: environment.map.is_some().into(),
            origin: camera.origin,
            clock: (frame.seconds % CLOCK_SECONDS) as f32,
            corner: [left as f32, top as f32, 0.0, 0.0],
            particle_styles: [0, 1].map(|pool| {
                let style = &frame.particle_styles[pool];
                ParticleStyle {
                    frames: style.frames,
                    has_image: style.image.is_some().into(),
                    is_turned: style.turned.into(),
                    glow: frame.particle_glow[pool],
                    softness: style.softness,
                    growth: style.growth,
                    padding: 0.0,
                }
            }),
            cascades: shadows.cascades,
        }
    }
}

pub(super) fn is_perspective(camera: &Camera) -> bool {
    matches!(camera.projection, Projection::Perspective { .. })
}

/// The scale and offset that take a depth to clip space, where the near plane is at 1 and the far one at 0.
fn depth_mapping(camera: &Camera) -> [f32; 2] {
    let scale = if is_perspective(camera) { camera.near } else { 1.0 } / (camera.far - camera.near).max(1e-6);
    [-scale, scale * camera.far]
}

/// The same from a depth's logarithm to its slice. The slices span only the depths that lights reach.
fn slice_mapping(frame: &Frame<'_>, back: Vec3) -> [f32; 2] {
    let (nearest, furthest) = frame.lights.iter().fold((f32::MAX, frame.camera.near), |(nearest, furthest), light| {
        let depth = (frame.camera.position - light.position).dot(back);
        (nearest.min(depth - light.range), furthest.max(depth + light.range))
    });
    let end = furthest.min(frame.camera.far);
    let start = nearest.clamp(end / MOST_SLICE_RATIO, end / 2.0);
    let scale = (CLUSTERS[2] - 1) as f32 / (end / start).log2();
    [scale, 1.0 - start.log2() * scale]
}
