//! Spheres and capsules against each other. A's core runs along y, from `-half` to `half`.

use glam::Vec3;

use super::{Axis, Patch, Point, Segment, on_y};
use crate::lanes::{Lanes, Vec3s};

/// Cores closer than this have no direction between them that can be trusted.
const TOUCHING_CORES_METRES: f32 = 1e-6;

/// The squared sine of about 6°. Cores that are closer to parallel lie along each other, and need two points.
const PARALLEL_SINE_SQUARED: f32 = 0.01;

/// The axis to a sphere at `centre`, and the nearest point of A's core.
#[inline(always)]
pub fn nearest_to_sphere<L: Lanes>(half: L, centre: Vec3s<L>, radii: L) -> (Axis<L>, Vec3s<L>) {
    let at = on_y(centre.y.within(half));
    let (normal, distance) = (centre - at).direction_or(TOUCHING_CORES_METRES, Vec3s::splat(Vec3::X));
    (Axis { normal, separation: distance - radii }, at)
}

/// The axis to a segment, and the nearest point of A's core.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn nearest_to_segment<L: Lanes>(half: L, other: Segment<L>, radii: L) -> (Axis<L>, Vec3s<L>) {
    let (centre, direction) = (other.centre, other.direction);
    let sine_squared = direction.x * direction.x + direction.z * direction.z;
    let crossing = -(centre.x * direction.x + centre.z * direction.z) * sine_squared.recip_above(1e-10);
    let guess = on_y((centre.y + direction.y * crossing).within(half));
    let on_other = other.nearest_to(guess);
    let at = on_y(on_other.y.within(half));

    let (across, _) = Vec3s::new(direction.z, L::zero(), -direction.x).direction_or(1e-5, Vec3s::splat(Vec3::X));
    let (normal, distance) = (on_other - at).direction_or(TOUCHING_CORES_METRES, across);
    (Axis { normal, separation: distance - radii }, at)
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn capsule_patch<L: Lanes>(half: L, other: Segment<L>, radii: L) -> Patch<L> {
    let (axis, at) = nearest_to_segment(half, other, radii);
    let direction = other.direction;
    let parallel = (direction.x * direction.x + direction.z * direction.z).lt(L::splat(PARALLEL_SINE_SQUARED));
    let overlap = direction.y.abs() * other.half;
    let low = end_of_overlap((other.centre.y - overlap).within(half), at, other, radii, parallel);
    let high = end_of_overlap((other.centre.y + overlap).within(half), at, other, radii, parallel);

    let mut patch = Patch::single((axis, at));
    [patch.points[1], patch.points[2], _, _] = Patch::double(axis, low, high, parallel).points;
    patch
}

/// A further point at `y` on A's core, unless the nearest point already stands for it.
#[inline(always)]
fn end_of_overlap<L: Lanes>(y: L, nearest: Vec3s<L>, other: Segment<L>, radii: L, wanted: L::Mask) -> Point<L> {
    let at = on_y(y);
    let point = Point { at, separation: (other.nearest_to(at) - at).length() - radii };
    point.kept_if(wanted & (y - nearest.y).abs().gt(radii * 0.05))
}

impl<L: Lanes> Segment<L> {
    #[inline(always)]
    pub(super) fn nearest_to(self, point: Vec3s<L>) -> Vec3s<L> {
        self.at((point - self.centre).dot(self.direction).within(self.half))
    }
}
