//! A sky with clouds, which lights a level and is mirrored in it.

use sim_assets::{EnvironmentMap, Invalid};
use sim_core::glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::textures::{noise, ramp};
use crate::level::Mood;

const TEXELS_HIGH: u32 = 256;

pub fn sky(mood: &Mood) -> Result<EnvironmentMap, Invalid> {
    EnvironmentMap::from_fn(TEXELS_HIGH, |way| light(mood, way))
}

fn light(mood: &Mood, way: Vec3) -> Vec3 {
    let (sky, to_sun) = (mood.sky, -mood.sun.direction.normalize());
    let halo = |tightness: f32| libm::expf(tightness * (way.dot(to_sun) - 1.0));
    if way.y <= 0.0 {
        return sky.horizon.lerp(sky.ground, ramp(0.0, 0.4, -way.y));
    }
    let clear = sky.zenith.lerp(sky.horizon, libm::expf(-4.5 * way.y));
    let clear = clear + mood.sun.illuminance * (0.08 * halo(6.0) + 0.5 * halo(120.0));
    // Where the ray meets a layer of cloud. One that is thinner toward the sun is lit.
    let place = way.xz() / (way.y + 0.22) * 0.1;
    let (here, sunward) = (billows(place), billows(place + to_sun.xz() * 0.012));
    let lit = ramp(-0.06, 0.09, here - sunward);
    let cloud = sky.zenith.lerp(sky.horizon, 0.45) * 0.8 + mood.sun.illuminance * lit * (0.2 + 0.2 * halo(3.0));
    clear.lerp(cloud, ramp(0.5, 0.66, here) * ramp(0.0, 0.07, way.y))
}

fn billows(place: Vec2) -> f32 {
    let octave = |(cells, share)| noise(place + 0.5, IVec2::splat(cells)) * share;
    [(11, 0.52), (25, 0.27), (57, 0.14), (121, 0.07)].into_iter().map(octave).sum()
}
