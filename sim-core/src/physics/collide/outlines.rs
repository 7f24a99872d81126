//! The contact points of two faces along a given normal, one pair in each lane. It is [`clip`](super::clip) for small faces.

use glam::Vec3;

use super::face::{axis_last, largest_axis};
use super::{Point, RoundedBox, Triangles, reduce};
use crate::lanes::{Block, Lanes, Mat3s, Vec3s};
use crate::physics::shapes::{Face, Hull};

const MAX_CORNERS: usize = 8;
/// The outline is taken to be this much larger, so that an edge that lies along it is not lost to rounding.
const BORDER_METRES: f32 = 5e-5;

/// A convex polygon in each lane. Those with fewer corners repeat their first.
pub struct Outlines<L> {
    corners: [Vec3s<L>; MAX_CORNERS],
    counts: L,
    most: usize,
    /// In or out, or zero for a line or a point.
    normal: Vec3s<L>,
}

/// Faces as they are picked, a lane at a time.
#[derive(Default)]
pub struct PickedFaces {
    corners: [[Block; 3]; MAX_CORNERS],
    normal: [Block; 3],
    counts: Block,
    most: usize,
}

impl PickedFaces {
    #[inline(always)]
    pub fn clear(&mut self) {
        (self.counts, self.most) = (Block::default(), 1);
    }

    /// Returns false if it has too many corners.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn pick(&mut self, lane: usize, hull: &Hull<'_>, face: &Face) -> bool {
        let outline = hull.outline(face);
        let count = outline.len();
        if count <= MAX_CORNERS {
            for (place, corner) in self.corners.iter_mut().zip(outline) {
                Vec3s::<f32>::splat(corner).set(place, lane);
            }
            Vec3s::<f32>::splat(face.normal).set(&mut self.normal, lane);
            self.counts.set(lane, count as f32);
            self.most = self.most.max(count);
        }
        count <= MAX_CORNERS
    }
}

impl<L: Lanes> Outlines<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { corners: [Vec3s::zero(); MAX_CORNERS], counts: L::zero(), most: 0, normal: Vec3s::zero() }
    }

    #[inline(always)]
    pub fn take_picked(&mut self, faces: &PickedFaces) {
        (self.counts, self.most, self.normal) = (faces.counts.get(0), faces.most, Vec3s::get(&faces.normal, 0));
        let first = Vec3s::get(&faces.corners[0], 0);
        for index in 0..faces.most {
            self.corners[index] = Vec3s::select(self.has(index), Vec3s::get(&faces.corners[index], 0), first);
        }
    }

    #[inline(always)]
    pub fn take_triangles(&mut self, triangles: &Triangles<L>) {
        self.corners[..3].copy_from_slice(&triangles.corners);
        (self.counts, self.most, self.normal) = (L::splat(3.0), 3, triangles.normal);
    }

    /// The face of a core that is turned most toward `direction`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn take_core(&mut self, core: RoundedBox<L>, direction: Vec3s<L>) {
        let (on_x, on_y) = largest_axis(direction);
        let half = axis_last(on_x, on_y, core.half);
        let z = half.z.flipped_by(axis_last(on_x, on_y, direction).z);
        for (index, [x, y]) in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].into_iter().enumerate() {
            self.corners[index] = unrolled(on_x, on_y, Vec3s::new(half.x * x, half.y * y, z));
        }
        let normal = unrolled(on_x, on_y, Vec3s::splat(Vec3::Z));
        self.normal = Vec3s::select(core.radius.gt(L::zero()), Vec3s::zero(), normal);
        (self.counts, self.most) = (L::splat(4.0), 4);
    }

    #[inline(always)]
    pub fn shift(&mut self, shift: Vec3s<L>) {
        for corner in &mut self.corners[..self.most] {
            *corner += shift;
        }
    }

    #[inline(always)]
    pub fn turn(&mut self, axes: &Mat3s<L>) {
        self.normal = *axes * self.normal;
        for corner in &mut self.corners[..self.most] {
            *corner = *axes * *corner;
        }
    }

    #[inline(always)]
    fn has(&self, index: usize) -> L::Mask {
        self.counts.gt(L::splat(index as f32))
    }

    /// A corner, or the first in place of one that no lane has.
    #[inline(always)]
    fn corner(&self, index: usize) -> Vec3s<L> {
        self.corners[if index < self.most { index % MAX_CORNERS } else { 0 }]
    }
}

#[inline(always)]
fn unrolled<L: Lanes>(on_x: L::Mask, on_y: L::Mask, vector: Vec3s<L>) -> Vec3s<L> {
    axis_last(on_x, on_y, axis_last(on_x, on_y, vector))
}

/// A polygon with z along the normal, and its plane.
struct Seen<L> {
    outlines: Outlines<L>,
    offset: L,
    per_height: L,
    /// Twice its signed area.
    area: L,
}

impl<L: Lanes> Seen<L> {
    /// `yes` where `mask` holds, and else `no`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn of(mask: L::Mask, [yes, no]: [&Outlines<L>; 2], basis: &Mat3s<L>) -> Self {
        let (normal, most) = (Vec3s::select(mask, yes.normal, no.normal), yes.most.max(no.most));
        let offset = normal.dot(Vec3s::select(mask, yes.corner(0), no.corner(0)));
        let (counts, normal) = (L::select(mask, yes.counts, no.counts), basis.transposed_mul(normal));
        let (mut outlines, mut area) = (Outlines { counts, most, normal, ..Outlines::new() }, L::zero());
        for index in 0..most {
            outlines.corners[index] = basis.transposed_mul(Vec3s::select(mask, yes.corner(index), no.corner(index)));
        }
        for index in 2..most {
            let first = outlines.corner(0);
            area += turning(outlines.corner(index - 1) - first, outlines.corner(index) - first);
        }
        Self { outlines, offset, per_height: normal.z.abs().recip_above(1e-3).flipped_by(normal.z), area }
    }

    /// Of its plane, over a point.
    #[inline(always)]
    fn height(&self, point: Vec3s<L>) -> L {
        (self.offset - self.outlines.normal.x * point.x - self.outlines.normal.y * point.y) * self.per_height
    }

    /// An edge's start, and its step, which has the inside on its left.
    #[inline(always)]
    fn edge(&self, index: usize) -> (Vec3s<L>, Vec3s<L>) {
        let start = self.outlines.corner(index);
        (start, (self.outlines.corner(index + 1) - start).flipped_by(self.area))
    }
}

#[inline(always)]
fn turning<L: Lanes>(from: Vec3s<L>, to: Vec3s<L>) -> L {
    from.x * to.y - from.y * to.x
}

/// The points on A's core. Whichever faces more squarely is the outline, and the other is cut down to it.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn points_along<L: Lanes>(a: &Outlines<L>, b: &Outlines<L>, normal: Vec3s<L>, radii: L) -> [Point<L>; 4] {
    let across = normal.perpendicular();
    let basis = Mat3s { x: across, y: normal.cross(across), z: normal };
    let a_is_outline = a.normal.dot(normal).abs().gt(b.normal.dot(normal).abs());
    let (outline, cut) = (Seen::of(a_is_outline, [a, b], &basis), Seen::of(a_is_outline, [b, a], &basis));
    let (most, is_square) =
        (outline.outlines.most.min(MAX_CORNERS), outline.outlines.normal.z.abs().ge(L::splat(0.05)));

    let (zero, one) = (L::zero(), L::splat(1.0));
    let (mut enters, mut leaves) = ([zero; MAX_CORNERS], [one; MAX_CORNERS]);
    for side in 0..most {
        let (from, step) = outline.edge(side);
        let border = (step.x * step.x + step.y * step.y).sqrt() * BORDER_METRES;
        let mut start = turning(step, cut.outlines.corner(0) - from) + border;
        for edge in 0..most {
            let end = turning(step, cut.outlines.corner(edge + 1) - from) + border;
            let (starts_out, ends_out, crossing) = (start.lt(zero), end.lt(zero), start / (start - end));
            enters[edge] =
                L::select(starts_out, enters[edge].max(L::select(ends_out, one + one, crossing)), enters[edge]);
            leaves[edge] = L::select(ends_out & !starts_out, leaves[edge].min(crossing), leaves[edge]);
            start = end;
        }
    }

    let mut candidates = [Point::unused(); 3 * MAX_CORNERS];
    for index in 0..most {
        let (start, step) = (cut.outlines.corner(index), cut.outlines.corner(index + 1) - cut.outlines.corner(index));
        let is_over = is_square & cut.outlines.has(index) & enters[index].le(leaves[index]);
        let (first, last) = (start + step * enters[index], start + step * leaves[index]);
        candidates[3 * index] = between(first, outline.height(first), a_is_outline, radii).kept_if(is_over);
        candidates[3 * index + 1] =
            between(last, outline.height(last), a_is_outline, radii).kept_if(is_over & leaves[index].lt(one));

        let corner = outline.outlines.corner(index);
        let mut is_inside = is_square & outline.outlines.has(index) & (cut.per_height * cut.area).abs().gt(zero);
        for edge in 0..most {
            let (from, step) = cut.edge(edge);
            is_inside = is_inside & turning(step, corner - from).ge(zero);
        }
        let on_cut = Vec3s { z: cut.height(corner), ..corner };
        candidates[3 * index + 2] = between(on_cut, corner.z, a_is_outline, radii).kept_if(is_inside);
    }
    let mut points = reduce(&candidates[..3 * most], true);
    for point in &mut points {
        point.at = basis * point.at;
    }
    points
}

/// From a point of the polygon that is cut, and the outline's height there.
#[inline(always)]
fn between<L: Lanes>(on_cut: Vec3s<L>, height: L, a_is_outline: L::Mask, radii: L) -> Point<L> {
    let gap = on_cut.z - height;
    Point {
        at: Vec3s { z: L::select(a_is_outline, height, on_cut.z), ..on_cut },
        separation: L::select(a_is_outline, gap, -gap) - radii,
    }
}
