//! Fitting the sun's shadow maps to the view, and finding what each must draw.
//!
//! A cascade covers the sphere around a slice of the view, so its size does not change as the camera turns. It moves by
//! whole texels, so an edge falls on the same ones as the camera moves.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use sim_core::glam::{DVec2, Vec2, Vec3};
use sim_core::render::{Batch, Camera, Frame};

use super::globals::is_perspective;
use crate::{Error, Quality};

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
    centre: Vec2,
    far: f32,
    depth_range: f32,
    radius: f32,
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

/// The instances in each cascade, batch by batch.
pub struct Casters {
    /// Each is an instance's index, with its cascade in the top two bits.
    pub entries: Vec<u32>,
    /// A batch, and its run of the entries.
    runs: Vec<(Batch, Range<u32>)>,
    ends: [usize; MOST_CASCADES],
    /// A bit for each cascade that an instance is in.
    reached: Vec<u8>,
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
    fn seen(&self, offset: Vec3) -> Vec3 {
        Vec3::from(self.axes.map(|axis| axis.dot(offset)))
    }
}

impl Casters {
    pub fn new(instances: usize) -> Result<Self, Error> {
        let mut casters = Self { entries: Vec::new(), runs: Vec::new(), ends: [0; _], reached: Vec::new() };
        let most = instances * MOST_CASCADES;
        let reserved = casters.entries.try_reserve_exact(most).and_then(|()| casters.runs.try_reserve_exact(most));
        let reserved = reserved.and_then(|()| casters.reached.try_reserve_exact(instances));
        reserved.map_err(|_| Error::OutOfMemory { what: "the shadow casters" })?;
        casters.reached.resize(instances, 0);
        Ok(casters)
    }

    /// Also draws each cascade's near plane back to its nearest caster.
    pub fn find(&mut self, frame: &Frame<'_>, shadows: &mut Shadows) {
        let batches = [frame.opaque, frame.blended, frame.unseen_casters].into_iter().flatten();
        let batches = batches.filter(|batch| batch.casts_shadow() && shadows.count > 0);
        let (mut cascades, count) = (shadows.cascades, shadows.count);
        for index in batches.clone().flat_map(Batch::instances).map(|index| index as usize) {
            let [x, y, z, radius] = frame.bounds[index];
            let (centre, mut bits) = (shadows.seen(Vec3::new(x, y, z) - frame.camera.position), 0);
            for (bit, cascade) in cascades[..count].iter_mut().enumerate() {
                let depth = cascade.far - centre.z + radius;
                if depth > 0.0
                    && (centre.truncate() - cascade.centre).abs().cmple(Vec2::splat(cascade.radius + radius)).all()
                {
                    (bits, cascade.depth_range) = (bits | 1 << bit, cascade.depth_range.max(depth));
                }
            }
            self.reached[index] = bits;
        }

        self.entries.clear();
        self.runs.clear();
        for (cascade, end) in (0..).zip(&mut self.ends[..count]) {
            for batch in batches.clone() {
                let first = self.entries.len() as u32;
                let inside = batch.instances().filter(|&index| self.reached[index as usize] >> cascade & 1 == 1);
                self.entries.extend(inside.map(|index| index | cascade << 30));
                self.runs.extend(Some((*batch, first..self.entries.len() as u32)).filter(|run| !run.1.is_empty()));
            }
            *end = self.runs.len();
        }
        shadows.cascades = cascades;
    }

    pub fn runs(&self, cascade: usize) -> impl Iterator<Item = (&Batch, Range<u32>)> {
        let start = cascade.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.runs[start..self.ends[cascade]].iter().map(|(batch, run)| (batch, run.clone()))
    }
}
