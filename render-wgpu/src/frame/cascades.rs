//! Fitting the sun's shadow maps to the view.
//!
//! A cascade covers the sphere around a slice of the view, so its size does not change as the camera turns. It moves by
//! whole texels, so an edge falls on the same ones as the camera moves.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use sim_core::glam::{DVec2, Vec2, Vec3};
use sim_core::render::{Camera, Frame};

use super::globals::is_perspective;
use crate::Quality;

pub const MOST_CASCADES: usize = 4;
/// How far the splits lean from even steps toward even ratios.
const RATIO_SHARE: f32 = 0.85;
/// The ratios start no nearer than this share of the shadow distance.
const NEAREST_SHARE: f32 = 1.0 / 60.0;
/// The share of a cascade's depths over which it fades into the next.
const FADE_SHARE: f32 = 0.15;
/// Room for the snap, the lift off a surface and the filter.
const BORDER_TEXELS: f32 = 6.0;

/// Along the sun's axes, and from the camera.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cascade {
    pub(super) centre: Vec2,
    pub(super) far: f32,
    pub(super) depth_range: f32,
    pub(super) radius: f32,
    texel: f32,
    /// Depths in the view.
    fade_start: f32,
    end: f32,
}

pub struct Shadows {
    /// The sun's right, up and forward.
    pub axes: [Vec3; 3],
    pub count: usize,
    pub cascades: [Cascade; MOST_CASCADES],
}

impl Shadows {
    pub fn fit(frame: &Frame<'_>, quality: &Quality) -> Self {
        let (camera, forward) = (&frame.camera, frame.sun.map_or(Vec3::NEG_Y, |sun| sun.direction));
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        let distance = frame.sun.map_or(0.0, |sun| sun.shadow_distance);
        let count = if distance > camera.near { quality.shadow_cascades as usize } else { 0 };
        let mut shadows = Self { axes: [right, right.cross(forward), forward], count, cascades: Zeroable::zeroed() };

        let distance = distance.min(camera.far);
        let (nearest, mut start) = (camera.near.max(distance * NEAREST_SHARE), camera.near);
        for index in 0..count {
            let share = (index + 1) as f32 / count as f32;
            let (even, by_ratio) =
                (camera.near + (distance - camera.near) * share, nearest * (distance / nearest).powf(share));
            let end = if is_perspective(camera) { even + (by_ratio - even) * RATIO_SHARE } else { even };
            shadows.cascades[index] = shadows.around(camera, start..end, quality.shadow_texels as f32);
            start = shadows.cascades[index].fade_start;
        }
        shadows
    }

    fn around(&self, camera: &Camera, Range { start, end }: Range<f32>, texels: f32) -> Cascade {
        // The point on the view's axis that is as far from the slice's near corners as from its far ones.
        let [near, far] = [start, end].map(|depth| camera.half_extent(depth).length_squared());
        let depth = ((start + end) / 2.0 + (far - near) / (2.0 * (end - start))).min(end);
        let texel = 2.0 * ((end - depth).powi(2) + far).sqrt() / (texels - 2.0 * BORDER_TEXELS);
        let (middle, radius) = (self.seen(camera.transform().columns()[2] * -depth), texel * texels / 2.0);

        // In a large world the origin moves with the camera, and the texels must not.
        let eye = camera.origin.as_dvec3() + camera.position.as_dvec3();
        let eye = DVec2::from([0, 1].map(|axis| self.axes[axis].as_dvec3().dot(eye)));
        let snapped = ((eye + middle.truncate().as_dvec2()) / f64::from(texel)).round() * f64::from(texel);
        let (centre, fade_start) = ((snapped - eye).as_vec2(), end - (end - start) * FADE_SHARE);
        Cascade { centre, far: middle.z + radius, depth_range: 2.0 * radius, radius, texel, fade_start, end }
    }

    #[inline]
    pub(super) fn seen(&self, offset: Vec3) -> Vec3 {
        Vec3::from(self.axes.map(|axis| axis.dot(offset)))
    }
}
