//! Box A against a box, a capsule or a sphere.

use glam::Vec3;

use super::face::{Face, axis_last, crossings, largest_axis};
use super::{Axis, Patch, Point, Segment};
use crate::lanes::{Lanes, Mask, Mat3s, Vec3s};
use crate::physics::constants::{AXIS_BIAS_METRES, POINT_SPACING_METRES, SPECULATIVE_METRES};

/// Edges at a smaller sine than this give no axis; a face's axis serves for them.
const PARALLEL_SINE: f32 = 1e-4;

/// A core that is closer than this to the box is treated as inside it.
const TOUCHING_CORE_METRES: f32 = 1e-5;

/// The best of A's three face axes, against a shape at `centre` that extends by `extent` along them.
#[inline(always)]
pub fn face_axis<L: Lanes>(half: Vec3s<L>, centre: Vec3s<L>, extent: Vec3s<L>) -> Axis<L> {
    let gap = centre.abs() - half - extent;
    let on_y = gap.y.ge(gap.x.max(gap.z));
    let on_x = !on_y & gap.x.ge(gap.z);
    let (one, zero) = (L::splat(1.0), L::zero());
    let normal = Vec3s::new(
        L::select(on_x, one.flipped_by(centre.x), zero),
        L::select(on_y, one.flipped_by(centre.y), zero),
        L::select(on_x | on_y, zero, one.flipped_by(centre.z)),
    );
    Axis { normal, separation: gap.x.max(gap.y).max(gap.z) }
}

/// The unit vectors at right angles to both `edge` and each of A's axes, and whether each exists.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn edge_normals<L: Lanes>(edge: Vec3s<L>) -> [(Vec3s<L>, L::Mask); 3] {
    #[inline(always)]
    fn unit<L: Lanes>(a: L, b: L) -> (L, L, L::Mask) {
        let sine = (a * a + b * b).sqrt();
        let scale = L::splat(1.0) / sine.max(L::splat(PARALLEL_SINE));
        (a * scale, b * scale, sine.gt(L::splat(PARALLEL_SINE)))
    }
    let (x, y, z) = (unit(-edge.z, edge.y), unit(edge.z, -edge.x), unit(-edge.y, edge.x));
    let zero = L::zero();
    [(Vec3s::new(zero, x.0, x.1), x.2), (Vec3s::new(y.0, zero, y.1), y.2), (Vec3s::new(z.0, z.1, zero), z.2)]
}

/// The axis along `normal` or its opposite, to a shape at `centre` that extends by `extent` along it.
#[cfg_attr(not(unoptimised), inline(always))]
fn along<L: Lanes>(normal: Vec3s<L>, half: Vec3s<L>, centre: Vec3s<L>, extent: L) -> Axis<L> {
    let distance = normal.dot(centre);
    Axis { normal: normal.flipped_by(distance), separation: distance.abs() - normal.abs().dot(half) - extent }
}

/// The separating axis test, over all fifteen axes.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn box_axis<L: Lanes>(half: Vec3s<L>, other: Vec3s<L>, centre: Vec3s<L>, axes: Mat3s<L>) -> Axis<L> {
    let mut best = face_axis(half, centre, axes.abs() * other);
    let everywhere = L::first(L::WIDTH);
    for (normal, extent) in [(axes.x, other.x), (axes.y, other.y), (axes.z, other.z)] {
        best.improve(along(normal, half, centre, extent), everywhere, AXIS_BIAS_METRES);
    }
    let (x, y, z) = (axes.x * other.x, axes.y * other.y, axes.z * other.z);
    for (edge, u, v) in [(axes.x, y, z), (axes.y, z, x), (axes.z, x, y)] {
        for (normal, exists) in edge_normals(edge) {
            let extent = normal.dot(u).abs() + normal.dot(v).abs();
            best.improve(along(normal, half, centre, extent), exists, AXIS_BIAS_METRES);
        }
    }
    best
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn box_patch<L: Lanes>(half: Vec3s<L>, other: Vec3s<L>, centre: Vec3s<L>, axes: Mat3s<L>) -> Patch<L> {
    let axis = box_axis(half, other, centre, axes);
    let is_near = axis.separation.lt(L::splat(SPECULATIVE_METRES));
    if !is_near.any() {
        return Patch { axis, ..Patch::empty() };
    }
    let mut patch = patch_along(axis, half, other, centre, axes);
    for point in &mut patch.points {
        *point = point.kept_if(is_near);
    }
    patch
}

#[cfg_attr(not(unoptimised), inline(always))]
fn patch_along<L: Lanes>(axis: Axis<L>, half: Vec3s<L>, other: Vec3s<L>, centre: Vec3s<L>, axes: Mat3s<L>) -> Patch<L> {
    // B's face that is turned most toward A: its two half sides, then the way from it to B's centre.
    let facing = axes.transposed_mul(axis.normal);
    let (on_x, on_y) = largest_axis(facing);
    let rows = Mat3s { x: axes.x * other.x, y: axes.y * other.y, z: axes.z * other.z }.transposed();
    let rolled =
        Mat3s { x: axis_last(on_x, on_y, rows.x), y: axis_last(on_x, on_y, rows.y), z: axis_last(on_x, on_y, rows.z) };
    let Mat3s { x: u, y: v, z: inward } = rolled.transposed();
    let corner = centre - inward.flipped_by(axis_last(on_x, on_y, facing).z) - u - v;

    let face = Face::toward(axis.normal, half);
    Patch {
        axis,
        points: face.clip_polygon(face.view(corner), face.view_offset(u + u), face.view_offset(v + v), false),
    }
}

/// The axis to a sphere at `centre`, and the nearest point of the box's surface.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn nearest_to_sphere<L: Lanes>(half: Vec3s<L>, centre: Vec3s<L>, radius: L) -> (Axis<L>, Vec3s<L>) {
    let axis = outside_or(face_axis(half, centre, Vec3s::zero()), half, centre);
    (Axis { separation: axis.separation - radius, ..axis }, centre - axis.normal * axis.separation)
}

/// The axis from the box to `point`, or `inside` if that shows no gap.
#[inline(always)]
fn outside_or<L: Lanes>(inside: Axis<L>, half: Vec3s<L>, point: Vec3s<L>) -> Axis<L> {
    let (normal, separation) = (point - point.within(half)).direction_or(0.0, Vec3s::splat(Vec3::Y));
    let outside = inside.separation.min(separation).gt(L::splat(TOUCHING_CORE_METRES));
    Axis::select(outside, Axis { normal, separation }, inside)
}

#[cfg_attr(not(unoptimised), inline(always))]
pub fn capsule_patch<L: Lanes>(half: Vec3s<L>, core: Segment<L>, radius: L) -> Patch<L> {
    let arm = core.direction * core.half;
    let mut overlap = face_axis(half, core.centre, arm.abs());
    for (normal, exists) in edge_normals(core.direction) {
        overlap.improve(along(normal, half, core.centre, L::zero()), exists, AXIS_BIAS_METRES);
    }
    let nearest = core.at(nearest_along(half, core));
    let axis = outside_or(overlap, half, nearest);
    let axis = Axis { separation: axis.separation - radius, ..axis };

    // The ends of the part that is over the face hold a lying capsule level. At a corner there may be no such part.
    let face = Face::toward(axis.normal, half);
    let [first, last] = face.clip_edge(face.view(core.centre - arm), face.view_offset(arm + arm), radius);
    let apart = (last.at - first.at).length_squared().gt(L::splat(POINT_SPACING_METRES * POINT_SPACING_METRES));
    let mut patch = Patch::double(axis, face.place(first), face.place(last), apart);
    let missed = first.separation.min(last.separation).gt(axis.separation + AXIS_BIAS_METRES);
    let alone = Patch::single((axis, nearest.within(half)));
    patch.points[0] = Point::select(missed, alone.points[0], patch.points[0]);
    patch.points[1] = patch.points[1].kept_if(!missed);
    patch
}

/// Where a segment is nearest to the box.
///
/// The slope of the squared distance rises along the segment, and is straight between the places where the segment
/// crosses the planes of the faces. So its root lies on the line between the two such places that bracket it.
#[cfg_attr(not(unoptimised), inline(always))]
fn nearest_along<L: Lanes>(half: Vec3s<L>, core: Segment<L>) -> L {
    #[inline(always)]
    fn slope<L: Lanes>(half: Vec3s<L>, core: Segment<L>, along: L) -> L {
        let point = core.at(along);
        (point - point.within(half)).dot(core.direction)
    }
    let (mut low, mut high) = (-core.half, core.half);
    let (mut low_slope, mut high_slope) = (slope(half, core, low), slope(half, core, high));
    let (centre, direction) = (core.centre, core.direction);
    for (start, step, extent) in
        [(centre.x, direction.x, half.x), (centre.y, direction.y, half.y), (centre.z, direction.z, half.z)]
    {
        let (enters, leaves) = crossings(start, step, extent);
        for place in [enters.within(core.half), leaves.within(core.half)] {
            let here = slope(half, core, place);
            let (raises, lowers) = (here.lt(L::zero()) & place.gt(low), here.ge(L::zero()) & place.lt(high));
            (low, low_slope) = (L::select(raises, place, low), L::select(raises, here, low_slope));
            (high, high_slope) = (L::select(lowers, place, high), L::select(lowers, here, high_slope));
        }
    }
    let share = (-low_slope / (high_slope - low_slope).max(L::splat(1e-20))).max(L::zero()).min(L::splat(1.0));
    low + (high - low) * share
}
