//! A convex shape A against two-sided triangles.

use glam::Vec3;

use super::boxes::{edge_normals, face_axis};
use super::face::Face;
use super::{Axis, Patch, Point, RoundedBox, Segment, on_y, round};
use crate::lanes::{Lanes, Mat3s, Vec3s};
use crate::physics::constants::{AXIS_BIAS_METRES, POINT_SPACING_METRES};
use crate::physics::geometry::Pose;
use crate::physics::shapes::Core;
use crate::physics::shapes::{Batches, Triangle};

/// A capsule that is over the face is nearest to an edge only if that is 0.1° off the face's normal. Comparing the two
/// distances would let rounding decide for a capsule that lies flat.
const FACE_COSINE: f32 = 0.999_998;

/// One triangle in each lane.
#[derive(Clone, Copy)]
pub struct Triangles<L> {
    pub corners: [Vec3s<L>; 3],
    pub(super) normal: Vec3s<L>,
}

/// Where A is nearest to a triangle, or overlaps it least.
#[derive(Clone, Copy)]
pub struct Nearest<L: Lanes> {
    pub axis: Axis<L>,
    /// Whether that is along the triangle's own normal.
    pub on_face: L::Mask,
    /// For a box, its best separation along those of its axes that run across the triangle. For the others, none.
    pub sideways: L,
    /// For a capsule, the edge that it is otherwise.
    edge: Segment<L>,
}

impl<L: Lanes> Triangles<L> {
    /// The next batch, and the lanes that hold a triangle.
    #[inline(always)]
    pub fn next_of(batches: &mut Batches<'_>) -> Option<(Self, L::Mask)> {
        let present = batches.next::<L>()?;
        Some((Self::gather(|lane| batches.triangle(lane)), present))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn gather<'a>(of: impl Fn(usize) -> &'a Triangle) -> Self {
        let (a, x) = Vec3s::from_row(L::gather(|lane| of(lane).rows[0]));
        let (b, y) = Vec3s::from_row(L::gather(|lane| of(lane).rows[1]));
        let (c, z) = Vec3s::from_row(L::gather(|lane| of(lane).rows[2]));
        Self { corners: [a, b, c], normal: Vec3s::new(x, y, z) }
    }

    /// With `origin` moved to zero.
    #[inline(always)]
    pub fn seen_from(&self, origin: Vec3s<L>) -> Self {
        let [a, b, c] = self.corners;
        Self { corners: [a - origin, b - origin, c - origin], ..*self }
    }

    /// In the frame of a body at `pose`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn relative_to(&self, pose: Pose<L>) -> Self {
        let (axes, [a, b, c]) = (Mat3s::from_rotation(pose.rotation), self.seen_from(pose.position).corners);
        let corners = [axes.transposed_mul(a), axes.transposed_mul(b), axes.transposed_mul(c)];
        Self { corners, normal: axes.transposed_mul(self.normal) }
    }

    #[inline(always)]
    pub fn nearest(&self, core: Core, shape: RoundedBox<L>) -> Nearest<L> {
        let mut nearest = match core {
            Core::Box => self.nearest_to_box(shape.half),
            Core::Segment => self.nearest_to_segment(shape.half.y),
            _ => self.nearest_to_origin(),
        };
        nearest.axis.separation -= shape.radius;
        nearest
    }

    /// The points of contact along the axis of `nearest`, for lanes where that is not the face's.
    #[inline(always)]
    pub fn edge_patch(&self, core: Core, shape: RoundedBox<L>, nearest: &Nearest<L>) -> Patch<L> {
        match core {
            Core::Box => self.box_patch(shape.half, nearest.axis),
            Core::Segment => {
                // Where the core pierces the triangle, the overlap is deeper than the distance to the edge shows.
                let mut patch = round::capsule_patch(shape.half.y, nearest.edge, shape.radius);
                let pierced = nearest.axis.separation.lt(-shape.radius);
                patch.points[0].separation = L::select(pierced, nearest.axis.separation, patch.points[0].separation);
                patch.points[1] = patch.points[1].kept_if(!pierced);
                patch.points[2] = patch.points[2].kept_if(!pierced);
                Patch { axis: nearest.axis, ..patch }
            }
            _ => Patch::single((nearest.axis, Vec3s::zero())),
        }
    }

    /// The points of contact along the triangle's own normal, of the part of A that is over the triangle.
    #[inline(always)]
    pub fn face_patch(&self, core: Core, shape: RoundedBox<L>, nearest: &Nearest<L>) -> Patch<L> {
        let toward = self.toward_face();
        let axis = Axis::select(nearest.on_face, nearest.axis, Axis { normal: toward.normal, ..nearest.axis });
        if core == Core::Box {
            return self.box_patch(shape.half, axis);
        }
        let (low, high, over) = self.span_over_face(shape.half.y);
        let height = axis.normal.dot(self.corners[0]) - shape.radius;
        let first = Point { at: on_y(low), separation: height - axis.normal.y * low }.kept_if(over);
        let second = Point { at: on_y(high), separation: height - axis.normal.y * high }.kept_if(over);
        Patch::double(axis, first, second, (high - low).gt(L::splat(POINT_SPACING_METRES)))
    }

    /// The way from the origin to the nearest point of each triangle, and the distance.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn nearest_to_origin(&self) -> Nearest<L> {
        let toward = self.toward_face();
        let (mut best, mut over) = (self.corners[0], L::first(L::WIDTH));
        for (start, step) in self.edges() {
            let share = (-start.dot(step) * step.length_squared().recip_above(1e-20)).max(L::zero()).min(L::splat(1.0));
            let point = start + step * share;
            best = Vec3s::select(point.length_squared().lt(best.length_squared()), point, best);
            over = over & self.normal.cross(step).dot(start).le(L::zero());
        }
        let (normal, separation) = best.direction_or(1e-6, toward.normal);
        Nearest::new(Axis::select(over, toward, Axis { normal, separation }), over)
    }

    /// From the origin to the triangle's plane. A centre on the plane counts as in front of it.
    #[inline(always)]
    pub(super) fn toward_face(&self) -> Axis<L> {
        let height = -self.normal.dot(self.corners[0]);
        Axis { normal: (-self.normal).flipped_by(height), separation: height.abs() }
    }

    /// Whether `point` is over it, and at least `margin` inside each edge.
    #[inline(always)]
    pub(super) fn is_under(&self, point: Vec3s<L>, margin: L) -> L::Mask {
        let mut is_inside = L::first(L::WIDTH);
        for (start, step) in self.edges() {
            let inside = self.normal.cross(step).dot(point - start);
            is_inside = is_inside & (inside * inside.abs()).ge(margin * margin * step.length_squared());
        }
        is_inside
    }

    /// Each edge's start and step, anticlockwise about the normal.
    #[inline(always)]
    fn edges(&self) -> [(Vec3s<L>, Vec3s<L>); 3] {
        let [a, b, c] = self.corners;
        [(a, b - a), (b, c - b), (c, a - c)]
    }

    /// The part of the y axis from `-half` to `half` that is over the triangle, and whether there is any.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn span_over_face(&self, half: L) -> (L, L, L::Mask) {
        let (mut low, mut high) = (-half, half);
        for (start, step) in self.edges() {
            let inward = self.normal.cross(step);
            // The edge is moved out by its rounding error, so that an axis through a seam is over both sides of it.
            let border = inward.abs().dot(start.abs() * L::splat(2e-7) + Vec3s::splat(Vec3::splat(1e-6)));
            // Where the axis runs along the edge, this is far off on the side that keeps all of it or none.
            let crossing = ((inward.dot(start) - border) / inward.y.abs().max(L::splat(1e-15))).flipped_by(inward.y);
            let falling = inward.y.lt(L::zero());
            (low, high) = (L::select(falling, low, low.max(crossing)), L::select(falling, high.min(crossing), high));
        }
        (low.within(half), high.within(half), low.le(high))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn nearest_to_segment(&self, half: L) -> Nearest<L> {
        let toward = self.toward_face();
        let (low, high, over) = self.span_over_face(half);
        let (at_low, at_high) = (toward.separation - toward.normal.y * low, toward.separation - toward.normal.y * high);
        let pierces = over & (at_low * at_high).le(L::zero());
        let above = Axis { normal: toward.normal.flipped_by(at_low), separation: at_low.abs().min(at_high.abs()) };

        // Apart, the least distance counts. Pierced, the least overlap does.
        let everywhere = L::first(L::WIDTH);
        let distance = L::select(over, above.separation, L::splat(f32::MAX));
        let mut apart = Nearest::new(Axis { separation: distance, ..above }, over);
        let overlap = Axis { separation: toward.separation - toward.normal.y.abs() * half, ..toward };
        let mut pierced = Nearest::new(overlap, everywhere);
        for (start, step) in self.edges() {
            let (direction, length) = step.direction_or(1e-12, on_y(L::splat(1.0)));
            let edge = Segment { centre: start + step * L::splat(0.5), direction, half: length * 0.5 };
            let (axis, _) = round::nearest_to_segment(half, edge, L::zero());
            let same_as_face = apart.on_face & axis.normal.dot(above.normal).gt(L::splat(FACE_COSINE));
            let nearer = axis.separation.lt(apart.axis.separation) & !same_as_face;
            apart.take_edge(nearer, axis, edge);

            let (normal, exists) = edge_normals(direction)[1];
            let normal = normal.flipped_by(normal.dot(self.normal.cross(step)));
            let axis = Axis { normal, separation: normal.dot(start) };
            pierced.take_edge(exists & axis.separation.gt(pierced.axis.separation + AXIS_BIAS_METRES), axis, edge);
        }
        Nearest {
            axis: Axis::select(pierces, pierced.axis, apart.axis),
            on_face: (pierces & pierced.on_face) | (!pierces & apart.on_face),
            edge: Segment::select(pierces, pierced.edge, apart.edge),
            ..apart
        }
    }

    /// The separating axis test, over all thirteen axes.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn nearest_to_box(&self, half: Vec3s<L>) -> Nearest<L> {
        let (toward, [a, b, c]) = (self.toward_face(), self.corners);
        let mut axis = Axis { separation: toward.separation - toward.normal.abs().dot(half), ..toward };
        let (x, y, z) = (span(a.x, b.x, c.x), span(a.y, b.y, c.y), span(a.z, b.z, c.z));
        let of_box = face_axis(half, Vec3s::new(x.0, y.0, z.0), Vec3s::new(x.1, y.1, z.1));
        let mut off_face = axis.improve(of_box, L::first(L::WIDTH), AXIS_BIAS_METRES);
        let mut sideways = L::splat(f32::MIN);
        for (across, (middle, width), half) in
            [(self.normal.x, x, half.x), (self.normal.y, y, half.y), (self.normal.z, z, half.z)]
        {
            sideways = L::select(across.abs().lt(L::splat(0.7)), sideways.max(middle.abs() - width - half), sideways);
        }
        for ((start, step), opposite) in self.edges().into_iter().zip([c, a, b]) {
            for (normal, exists) in edge_normals(step * step.length().recip_above(1e-12)) {
                // Only the side on which the edge is nearer than the opposite corner can be a contact.
                let normal = normal.flipped_by(normal.dot(opposite - start));
                let other = Axis { normal, separation: normal.dot(start) - normal.abs().dot(half) };
                off_face = off_face | axis.improve(other, exists, AXIS_BIAS_METRES);
            }
        }
        Nearest { sideways, ..Nearest::new(axis, !off_face) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn box_patch(&self, half: Vec3s<L>, axis: Axis<L>) -> Patch<L> {
        let (face, [a, b, c]) = (Face::toward(axis.normal, half), self.corners);
        Patch { axis, points: face.clip_polygon(face.view(a), face.view_offset(b - a), face.view_offset(c - a), true) }
    }
}

/// The middle and the half width of the range of three values.
#[inline(always)]
fn span<L: Lanes>(a: L, b: L, c: L) -> (L, L) {
    let (least, most) = (a.min(b).min(c), a.max(b).max(c));
    ((most + least) * 0.5, (most - least) * 0.5)
}

impl<L: Lanes> Nearest<L> {
    #[inline(always)]
    fn new(axis: Axis<L>, on_face: L::Mask) -> Self {
        Self { axis, on_face, sideways: L::splat(f32::MIN), edge: Segment::none() }
    }

    #[inline(always)]
    fn take_edge(&mut self, mask: L::Mask, axis: Axis<L>, edge: Segment<L>) {
        self.axis = Axis::select(mask, axis, self.axis);
        self.on_face = self.on_face & !mask;
        self.edge = Segment::select(mask, edge, self.edge);
    }
}

impl<L: Lanes> Segment<L> {
    #[inline(always)]
    fn none() -> Self {
        Self { centre: Vec3s::zero(), direction: Vec3s::zero(), half: L::zero() }
    }

    #[inline(always)]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            centre: Vec3s::select(mask, yes.centre, no.centre),
            direction: Vec3s::select(mask, yes.direction, no.direction),
            half: L::select(mask, yes.half, no.half),
        }
    }
}
