//! A small hull against one triangle in each lane, in the hull's frame, by the separating axis test.
//!
//! An axis across two edges lies between the normals of the two faces that meet at the hull's (Gregorius). So it is a blend of
//! those normals, and the separation along it is the same blend of the triangle's heights over those faces.

use super::outlines::{self, Outlines, PickedFaces};
use super::wide::SHALLOW_SHARE;
use super::{Axis, Patch, Triangles};
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Vec3s, set_lanes, unrolled};
use crate::physics::constants::{AXIS_BIAS_METRES, SPECULATIVE_METRES};
use crate::physics::shapes::{Convex, Face, Hull, MAX_SMALL_CORNERS};

/// A corner that is this many times its depth inside a triangle's edges has no shorter way out than along the normal.
const INSIDE_DEPTHS: f32 = 4.0;
/// A blend of two normals, weighted in metres, has no direction if its square is less.
const LEAST_BLEND_SQUARED: f32 = 1e-20;
/// The same for its length.
const LEAST_BLEND_METRES: f32 = 1e-12;
/// In m². An edge whose rises over two faces have a smaller product lies along one of them, whose axis has been tried.
const LEAST_RISES: f32 = 1e-18;

/// Where a hull is nearest to a triangle, or overlaps it least.
pub struct HullNearest<L: Lanes> {
    /// The separation along it is true. Where they are apart, it may be less than their distance.
    pub axis: Axis<L>,
    /// Whether that is the triangle's own normal.
    pub on_face: L::Mask,
    /// Along that normal: the way to the triangle, and the hull's first corner.
    pub down: Vec3s<L>,
    lowest: Vec3s<L>,
    /// The number of the hull's face that is turned most along the axis, unless it is `on_face`.
    face: L,
}

/// The best axis across two edges so far.
struct Crossing<L> {
    /// The separation times its own size, which is in the same order and needs no root.
    merit: L,
    normal: Vec3s<L>,
    face: L,
}

impl<L: Lanes> Triangles<L> {
    /// For the `open` lanes. Any axis serves that shows them to be `ample` apart.
    #[inline(never)]
    pub fn nearest_to_hull(&self, hull: &Hull<'_>, ample: f32, open: &L::Mask) -> HullNearest<L> {
        L::enter(
            #[inline(always)]
            || self.search(hull, L::splat(ample), *open),
        )
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn search(&self, hull: &Hull<'_>, ample: L, open: L::Mask) -> HullNearest<L> {
        let down = self.seen_from(Vec3s::splat(hull.middle())).toward_face().normal;
        let lowest = hull.supports(down);
        let axis = Axis { normal: down, separation: down.dot(self.corners[0] - lowest) };
        let mut nearest = HullNearest { axis, on_face: L::first(L::WIDTH), down, lowest, face: L::zero() };
        // The usual case on a floor: that corner is over the triangle, by more than it has sunk.
        let open =
            open & axis.separation.lt(ample) & !self.is_under(lowest, axis.separation.min(L::zero()) * -INSIDE_DEPTHS);
        if !open.any() {
            return nearest;
        }

        // Only an edge between two faces that the triangle all but sticks out of can be the nearest.
        let reach =
            -(-axis.separation).min(L::splat(SHALLOW_SHARE * hull.thickness())).max(L::splat(SPECULATIVE_METRES));
        let (mut sticks_out, mut most) = ([0_u16; 2 * MAX_SMALL_CORNERS], L::splat(f32::MIN));
        let mut normal = Vec3s::zero();
        for ((number, face), sticks_out) in (0_u8..).zip(hull.faces).zip(&mut sticks_out) {
            let [a, b, c] = self.heights_over(face);
            *sticks_out = a.max(b).max(c).gt(reach).bits() as u16;
            let (least, is_better) = (a.min(b).min(c), a.min(b).min(c).gt(most));
            normal = Vec3s::select(is_better, Vec3s::splat(face.normal), normal);
            (nearest.face, most) = (L::select(is_better, L::splat(number.into()), nearest.face), least.max(most));
        }
        nearest.on_face = !nearest.axis.improve(Axis { normal, separation: most }, open, AXIS_BIAS_METRES);
        let open = open & nearest.axis.separation.lt(ample);
        if !open.any() {
            return nearest;
        }

        let least = nearest.axis.separation + AXIS_BIAS_METRES;
        let (mut best, lanes) =
            (Crossing { merit: least * least.abs(), normal, face: nearest.face }, open.bits() as u16);
        for &faces @ [first, second] in hull.edges() {
            if sticks_out[usize::from(first) % sticks_out.len()]
                & sticks_out[usize::from(second) % sticks_out.len()]
                & lanes
                != 0
            {
                self.cross_edge(hull, faces, (open, reach), &mut best);
            }
        }
        let is_crossed = open & best.merit.gt(least * least.abs());
        if is_crossed.any() {
            // Faces that were merged may not quite meet, so it is measured again.
            let (normal, [a, b, c]) = (best.normal.direction_or(LEAST_BLEND_METRES, down).0, self.corners);
            let separation = normal.dot(a).min(normal.dot(b)).min(normal.dot(c)) - hull.extent(normal);
            let is_better = nearest.axis.improve(Axis { normal, separation }, is_crossed, 0.0);
            (nearest.on_face, nearest.face) =
                (nearest.on_face & !is_better, L::select(is_better, best.face, nearest.face));
        }
        nearest
    }

    #[inline(always)]
    fn heights_over(&self, face: &Face) -> [L; 3] {
        let (normal, [a, b, c]) = (Vec3s::splat(face.normal), self.corners);
        [normal.dot(a) - face.offset, normal.dot(b) - face.offset, normal.dot(c) - face.offset]
    }

    /// Tries the hull's edge between two faces against each of the triangle's.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn cross_edge(&self, hull: &Hull<'_>, numbers: [u8; 2], (open, reach): (L::Mask, L), best: &mut Crossing<L>) {
        let (first, second) = (&hull.faces[usize::from(numbers[0])], &hull.faces[usize::from(numbers[1])]);
        let (p, q, twice_cosine) =
            (self.heights_over(first), self.heights_over(second), 2.0 * first.normal.dot(second.normal));
        let open = open & p[0].max(p[1]).max(p[2]).min(q[0].max(q[1]).max(q[2])).gt(reach);
        let (before, mut weights) = (best.merit, [L::zero(); 2]);
        unrolled!(for start in [0, 1, 2] {
            let (end, opposite) = ((start + 1) % 3, (start + 2) % 3);
            let (of_first, of_second) = (p[end] - p[start], q[end] - q[start]);
            let (u, v) = (of_second.abs(), of_first.abs());
            let height = (u * p[start] + v * q[start]).min(u * p[opposite] + v * q[opposite]);
            let merit = height * height.abs() / (u * (u + v * twice_cosine) + v * v).max(L::splat(LEAST_BLEND_SQUARED));
            let is_better = open & (of_first * of_second).lt(L::splat(-LEAST_RISES)) & merit.gt(best.merit);
            best.merit = L::select(is_better, merit, best.merit);
            weights = [L::select(is_better, u, weights[0]), L::select(is_better, v, weights[1])];
        });
        let is_better = best.merit.gt(before);
        if is_better.any() {
            let normal = Vec3s::splat(first.normal) * weights[0] + Vec3s::splat(second.normal) * weights[1];
            let face = L::select(weights[0].ge(weights[1]), L::splat(numbers[0].into()), L::splat(numbers[1].into()));
            (best.normal, best.face) =
                (Vec3s::select(is_better, normal, best.normal), L::select(is_better, face, best.face));
        }
    }

    /// The points of contact along the triangles' own normals, or else along the axis of `nearest`, for some `lanes`. Also returns those
    /// whose face has too many corners.
    #[inline(never)]
    pub fn hull_patch(
        &self,
        hull: &Hull<'_>,
        nearest: &HullNearest<L>,
        (lanes, is_of_face): (u32, bool),
        out: &mut [Patch<f32>],
    ) -> u32 {
        L::enter(
            #[inline(always)]
            || {
                let (normal, face) = match is_of_face {
                    true => (nearest.down, hull.faces_toward(nearest.down, nearest.lowest)),
                    false => (nearest.axis.normal, nearest.face),
                };
                let (mut numbers, mut picked, mut large) = ([0.0; BLOCK_LANES], PickedFaces::default(), 0);
                face.store(&mut numbers);
                picked.clear();
                for lane in set_lanes(lanes) {
                    large |= u32::from(!picked.pick(lane, hull, &hull.faces[numbers[lane] as usize])) << lane;
                }
                let [mut of_hull, mut of_triangle] = [Outlines::new(), Outlines::new()];
                of_hull.take_picked(&picked);
                of_triangle.take_triangles(self);
                let points = outlines::points_along(&of_hull, &of_triangle, normal, L::zero());
                Patch { axis: Axis { normal, ..nearest.axis }, points }.scatter(out);
                large
            },
        )
    }
}

impl<L: Lanes> HullNearest<L> {
    /// Whether the overlap is too deep for the lanes, which let a hull's middle go either way.
    #[inline(always)]
    pub fn is_deep(&self, hull: &Hull<'_>) -> L::Mask {
        self.axis.separation.lt(L::splat(-SHALLOW_SHARE * hull.thickness()))
    }
}
