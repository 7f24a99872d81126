//! Clips another shape's face or edge against one face of box A, looking along the contact normal.
//!
//! Looking along the normal, not along the face's own axis, makes one routine serve face and edge contacts alike.

use super::{Point, reduce};
use crate::lanes::{Lanes, Vec3s};

/// The face is taken to be this much larger, so that an edge that lies along its border is not lost to rounding.
const BORDER_METRES: f32 = 5e-5;

/// The face of a box that is turned most toward a normal. In its view of a point, x and y are where the point's shadow
/// falls on the face, and z is how far the point is from there.
pub struct Face<L: Lanes> {
    on_x: L::Mask,
    on_y: L::Mask,
    /// The normal and the half extents, with the face's axis last.
    normal: Vec3s<L>,
    half: Vec3s<L>,
    height: L,
    per_height: L,
}

impl<L: Lanes> Face<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn toward(normal: Vec3s<L>, half: Vec3s<L>) -> Self {
        let (on_x, on_y) = largest_axis(normal);
        let (normal, half) = (axis_last(on_x, on_y, normal), axis_last(on_x, on_y, half));
        Self { on_x, on_y, normal, half, height: half.z.flipped_by(normal.z), per_height: L::splat(1.0) / normal.z }
    }

    #[inline(always)]
    pub fn view(&self, point: Vec3s<L>) -> Vec3s<L> {
        let point = axis_last(self.on_x, self.on_y, point);
        self.view_offset_last(Vec3s { z: point.z - self.height, ..point })
    }

    /// [`view`](Self::view) for a difference of points.
    #[inline(always)]
    pub fn view_offset(&self, offset: Vec3s<L>) -> Vec3s<L> {
        self.view_offset_last(axis_last(self.on_x, self.on_y, offset))
    }

    #[inline(always)]
    fn view_offset_last(&self, offset: Vec3s<L>) -> Vec3s<L> {
        let distance = offset.z * self.per_height;
        Vec3s::new(offset.x - self.normal.x * distance, offset.y - self.normal.y * distance, distance)
    }

    /// Takes a point from the face's view back to the box's frame, on the face.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn place(&self, point: Point<L>) -> Point<L> {
        let at = Vec3s::new(point.at.x.within(self.half.x), point.at.y.within(self.half.y), self.height);
        // Rolling the axes twice more brings them round.
        Point { at: axis_last(self.on_x, self.on_y, axis_last(self.on_x, self.on_y, at)), ..point }
    }

    /// The two ends of the part of an edge that is over the face, for a surface `radius` nearer than the edge.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn clip_edge(&self, start: Vec3s<L>, step: Vec3s<L>, radius: L) -> [Point<L>; 2] {
        let (x_in, x_out) = crossings(start.x, step.x, self.half.x + BORDER_METRES);
        let (y_in, y_out) = crossings(start.y, step.y, self.half.y + BORDER_METRES);
        let (enters, leaves) = (x_in.max(y_in).max(L::zero()), x_out.min(y_out).min(L::splat(1.0)));
        let over = enters.le(leaves);
        let (first, last) = (start + step * enters.min(L::splat(1.0)), start + step * leaves.max(L::zero()));
        [
            Point { at: first, separation: first.z - radius }.kept_if(over),
            Point { at: last, separation: last.z - radius }.kept_if(over),
        ]
    }

    /// The contact points with the parallelogram that has a corner at `origin` and sides `u` and `v`, or with the
    /// triangle that is half of it. All are in the face's view; the result is in the box's frame.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn clip_polygon(&self, origin: Vec3s<L>, u: Vec3s<L>, v: Vec3s<L>, is_triangle: bool) -> [Point<L>; 4] {
        let mut candidates = [Point::unused(); 12];
        let far_edge = if is_triangle { (origin + u, v - u) } else { (origin + u, v) };
        let edges = [(origin, u), (origin, v), far_edge, (origin + v, u)];
        let edge_count = if is_triangle { 3 } else { 4 };
        for (index, &(start, step)) in edges[..edge_count].iter().enumerate() {
            [candidates[4 + 2 * index], candidates[5 + 2 * index]] = self.clip_edge(start, step, L::zero());
        }

        let determinant = u.x * v.y - u.y * v.x;
        let inverse = determinant.abs().recip_above(1e-16).flipped_by(determinant);
        let (least, most) = (L::splat(-1e-6), L::splat(1.0 + 1e-6));
        for (index, (x_sign, y_sign)) in [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].into_iter().enumerate() {
            let (x, y) = ((self.half.x + BORDER_METRES) * x_sign, (self.half.y + BORDER_METRES) * y_sign);
            let (from_x, from_y) = (x - origin.x, y - origin.y);
            let (along_u, along_v) = ((from_x * v.y - from_y * v.x) * inverse, (from_y * u.x - from_x * u.y) * inverse);
            let furthest = if is_triangle { along_u + along_v } else { along_u.max(along_v) };
            let inside = along_u.min(along_v).ge(least) & furthest.le(most) & inverse.abs().gt(L::zero());
            let distance = origin.z + u.z * along_u + v.z * along_v;
            candidates[index] = Point { at: Vec3s::new(x, y, distance), separation: distance }.kept_if(inside);
        }

        let [a, b, c, d] = reduce(&candidates[..4 + 2 * edge_count], true);
        [self.place(a), self.place(b), self.place(c), self.place(d)]
    }
}

/// Whether x is the largest component in size, and whether y is. Otherwise z is.
#[inline(always)]
pub fn largest_axis<L: Lanes>(vector: Vec3s<L>) -> (L::Mask, L::Mask) {
    let Vec3s { x, y, z } = vector.abs();
    let on_x = x.ge(y.max(z));
    (on_x, !on_x & y.ge(z))
}

/// Rolls the components so that the chosen axis is last.
#[inline(always)]
pub fn axis_last<L: Lanes>(on_x: L::Mask, on_y: L::Mask, vector: Vec3s<L>) -> Vec3s<L> {
    let Vec3s { x, y, z } = vector;
    Vec3s::select(on_x, Vec3s::new(y, z, x), Vec3s::select(on_y, Vec3s::new(z, x, y), vector))
}

/// The fractions of `step` at which a point from `start` enters and leaves the range from `-half` to `half`.
#[inline(always)]
pub fn crossings<L: Lanes>(start: L, step: L, half: L) -> (L, L) {
    let (rate, start) = (L::splat(1.0) / step.abs().max(L::splat(1e-12)), start.flipped_by(step));
    ((-half - start) * rate, (half - start) * rate)
}
