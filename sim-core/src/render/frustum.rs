//! Culling spheres against the planes around a view, a vector of them at a time.

use glam::Vec3;

use super::Camera;
use crate::lanes::{Lanes, Mask, Simd, Vec3s, dispatch};

/// The six planes around what a camera sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Each is a unit normal that points inward, and the height of the origin above it.
    planes: [(Vec3, f32); 6],
}

impl Frustum {
    /// That of a camera.
    pub fn of(camera: &Camera) -> Self {
        let [right, up, back, position] = camera.transform().columns();
        let (start, slope) = (camera.half_extent(0.0), camera.half_extent(1.0) - camera.half_extent(0.0));
        let plane = |normal: Vec3, point: Vec3| (normal, -normal.dot(position + point));
        let side = |out: Vec3, axis: usize| plane((-out - back * slope[axis]).normalize(), out * start[axis]);
        let (near, far) = (plane(-back, -back * camera.near), plane(back, -back * camera.far));
        Self { planes: [side(right, 0), side(-right, 0), side(up, 1), side(-up, 1), near, far] }
    }

    /// Whether a sphere may be in view. One that is near an edge or a corner may pass without being so.
    #[inline]
    pub fn may_see(&self, centre: Vec3, radius: f32) -> bool {
        self.sees::<f32>(Vec3s::splat(centre), radius)
    }

    /// [`may_see`](Self::may_see) for many spheres, given as their x, y, z and radius. It writes the indices of those
    /// that pass to the start of `visible`, in order. Panics if a slice is shorter than the first.
    pub fn cull<'v>(&self, simd: Simd, spheres: [&[f32]; 4], visible: &'v mut [u32]) -> &'v [u32] {
        let count = spheres[0].len();
        let found = dispatch!(simd, cull(self, spheres.map(|column| &column[..count]), &mut visible[..count]));
        &visible[..found]
    }

    /// All that may cast a shadow into this, with light that travels along `direction`.
    pub(super) fn casters(mut self, direction: Vec3) -> Self {
        let lets_light_in = |plane: &&mut (Vec3, f32)| plane.0.dot(direction) > 0.0;
        self.planes.iter_mut().filter(lets_light_in).for_each(|plane| *plane = (Vec3::ZERO, 0.0));
        self
    }

    #[inline(always)]
    fn sees<L: Lanes>(&self, centre: Vec3s<L>, radius: L) -> L::Mask {
        let mut least = L::splat(f32::MAX);
        for (normal, height) in self.planes {
            // In this order a NaN is kept, so that it is never seen.
            least = least.min(centre.dot(Vec3s::splat(normal)) + height);
        }
        (-radius).le(least)
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn cull<L: Lanes>(frustum: &Frustum, [x, y, z, radius]: [&[f32]; 4], visible: &mut [u32]) -> usize {
    let (whole, mut found) = (x.len() - x.len() % 64, 0);
    // 64 at a time, so that the loop over the set bits seldom ends.
    for first in (0..whole).step_by(64) {
        let ([x, y, z, radius], mut bits) = ([x, y, z, radius].map(|column| &column[first..first + 64]), 0);
        for at in (0..64 / L::WIDTH).map(|vector| vector * L::WIDTH) {
            bits |= u64::from(frustum.sees(Vec3s::load(&[x, y, z], at), L::load(&radius[at..])).bits()) << at;
        }
        while bits != 0 {
            visible[found] = first as u32 + bits.trailing_zeros();
            (found, bits) = (found + 1, bits & (bits - 1));
        }
    }
    for at in whole..x.len() {
        visible[found] = at as u32;
        found += usize::from(frustum.may_see(Vec3::new(x[at], y[at], z[at]), radius[at]));
    }
    found
}
