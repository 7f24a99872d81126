//! A particle's picture: a flare that cools into a wisp.

use sim_assets::Texture;
use sim_core::glam::{IVec2, Vec2, vec2};

use super::textures::{noise, ramp};

pub const SPARK_FRAMES: u32 = 12;
const TEXELS: u32 = 48;

/// Its frames are in one row.
pub fn spark() -> Texture {
    Texture::from_fn([TEXELS * SPARK_FRAMES, TEXELS], true, |x, y| {
        let place = (vec2((x % TEXELS) as f32, y as f32) + 0.5) / TEXELS as f32;
        let age = (x / TEXELS) as f32 / (SPARK_FRAMES - 1) as f32;
        [255, 255, 255, (255.0 * cover(place, age).clamp(0.0, 1.0)) as u8]
    })
}

fn cover(place: Vec2, age: f32) -> f32 {
    let offset = (place * 2.0 - 1.0).abs();
    let (radius, cooled) = (offset.length(), ramp(0.3, 1.0, age));
    let rays = libm::expf(-26.0 * offset.min_element() - 2.5 * radius);
    let flare = libm::expf(-60.0 * radius * radius) + 0.2 * libm::expf(-5.0 * radius) + 0.8 * rays;
    let wisp = 0.16 * ramp(0.25, 0.9, noise(place + 0.1 * age, IVec2::splat(5))) * (1.0 - radius);
    (flare * (1.0 - cooled) + wisp * cooled) * (1.0 - ramp(0.7, 1.0, radius))
}
