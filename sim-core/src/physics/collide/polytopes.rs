//! The best axis between two polytopes, one pair in each lane, in single precision.
//!
//! A triangle of points of their difference closes in on a target. While they are apart that is the origin, and this is the search
//! of Gilbert, Johnson and Keerthi. In an overlap it is the origin's foot on the best plane so far, which leads to the nearest
//! way out on that side. The idea is Ross Nordby's, from Bepu Physics.

use super::Axis;
use crate::lanes::{Lanes, Mask, Mat3s, Vec3s};

const MAX_STEPS: usize = 24;

/// A convex core in each lane, in its own frame.
#[derive(Clone, Copy)]
pub enum Polytope<'a, L> {
    /// The half extents of a box, which may be a line or a point.
    Box(Vec3s<L>),
    /// Lanes with fewer repeat their first.
    Corners(&'a [Vec3s<L>]),
}

/// Two of them, with B's place in A's frame.
pub struct Polytopes<'a, L> {
    pub a: Polytope<'a, L>,
    pub b: &'a [Vec3s<L>],
    pub axes: Mat3s<L>,
    pub position: Vec3s<L>,
    /// Of the smaller.
    pub size: L,
}

/// When an axis that parts them is good enough: if it shows them to be `ample` apart, or `beyond` that and this share of their
/// distance.
#[derive(Clone, Copy)]
pub struct Roughness<L> {
    pub ample: L,
    pub beyond: L,
    pub share: f32,
}

pub struct Nearest<L: Lanes> {
    /// Between the cores. The separation along it is true, even if it is not the best.
    pub axis: Axis<L>,
    pub on_a: Vec3s<L>,
    /// A corner of each, in its own frame, of the features that are nearest.
    pub corners: [Vec3s<L>; 2],
    pub is_settled: L::Mask,
}

/// A point of B less one of A. The parts are kept, since edges are more exact from those.
#[derive(Clone, Copy)]
struct Vertex<L> {
    on_a: Vec3s<L>,
    /// From B's origin.
    on_b: Vec3s<L>,
    difference: Vec3s<L>,
}

/// The point of a triangle that is nearest to the target.
struct Foot<L: Lanes> {
    direction: Vec3s<L>,
    distance: L,
    /// Not yet divided by their sum.
    weights: [L; 3],
    on_face: L::Mask,
    /// Off the face: whether it is on the edge from the first corner, or from the second.
    on_edge: [L::Mask; 2],
    /// Below zero if the corners run clockwise about the direction.
    winding: L,
}

impl<L: Lanes> Polytope<'_, L> {
    /// Of points that are equally far along `direction`, a box gives the one that is nearest to `near`.
    #[inline(always)]
    fn support(&self, direction: Vec3s<L>, near: Vec3s<L>) -> Vec3s<L> {
        #[inline(always)]
        fn on_axis<L: Lanes>(half: L, direction: L, near: L) -> L {
            L::select(direction.abs().gt(L::zero()), half.flipped_by(direction), near.within(half))
        }
        match *self {
            Self::Box(half) => Vec3s::new(
                on_axis(half.x, direction.x, near.x),
                on_axis(half.y, direction.y, near.y),
                on_axis(half.z, direction.z, near.z),
            ),
            Self::Corners(corners) => furthest(corners, direction),
        }
    }

    /// How far it reaches along `direction`.
    #[inline(always)]
    pub fn extent(&self, direction: Vec3s<L>) -> L {
        match *self {
            Self::Box(half) => direction.abs().dot(half),
            Self::Corners(corners) => {
                let mut most = L::splat(f32::MIN);
                for corner in corners {
                    most = corner.dot(direction).max(most);
                }
                most
            }
        }
    }
}

#[inline(always)]
fn furthest<L: Lanes>(corners: &[Vec3s<L>], direction: Vec3s<L>) -> Vec3s<L> {
    let (mut best, mut most) = (corners[0], corners[0].dot(direction));
    for &corner in &corners[1..] {
        let along = corner.dot(direction);
        best = Vec3s::select(along.gt(most), corner, best);
        most = along.max(most);
    }
    best
}

impl<L: Lanes> Polytopes<'_, L> {
    /// The search starts along `hint`, a unit vector from A to B. Only the `open` lanes are meaningful.
    #[inline(never)]
    pub fn nearest(&self, hint: &Vec3s<L>, rough: &Roughness<L>, open: &L::Mask) -> Nearest<L> {
        L::enter(
            #[inline(always)]
            || self.search(*hint, *rough, *open),
        )
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn search(&self, hint: Vec3s<L>, rough: Roughness<L>, mut open: L::Mask) -> Nearest<L> {
        let first = self.support(hint);
        let (mut triangle, mut best) = ([first; 3], Axis { normal: hint, separation: hint.dot(first.difference) });
        if !(open & best.separation.le(rough.ample)).any() {
            return Nearest { axis: best, on_a: first.on_a, corners: [first.on_a; 2], is_settled: open };
        }
        let mut steps = 0;
        let foot = loop {
            let target = best.normal * best.separation.min(L::zero());
            let foot = Foot::of(&triangle, target);
            let extent = triangle[0].on_a.abs() + triangle[0].on_b.abs() + self.position.abs();
            let tolerance = self.size * 4e-6 + best.normal.abs().dot(extent) * 3e-7;
            let is_rough = best.separation.gt(rough.beyond.max(foot.distance * rough.share).min(rough.ample));
            open = open & !is_rough & (foot.distance - best.separation.max(L::zero())).gt(tolerance);
            if !open.any() || steps == MAX_STEPS {
                break foot;
            }
            steps += 1;
            let vertex = self.support(foot.direction);
            best.improve(Axis { normal: foot.direction, separation: foot.direction.dot(vertex.difference) }, open, 0.0);
            let spare = foot.spare_corner(&triangle, vertex, target);
            for (corner, is_spare) in triangle.iter_mut().zip(spare) {
                *corner = Vertex::select(open & is_spare, vertex, *corner);
            }
        };
        let ([u, v, w], [a, b, c]) = (foot.weights, triangle);
        let on_a = a.on_a + ((b.on_a - a.on_a) * v + (c.on_a - a.on_a) * w) * (u + v + w).recip_above(0.0);
        let main = Vertex::select(u.ge(v.max(w)), a, Vertex::select(v.ge(w), b, c));
        Nearest { axis: best, on_a, corners: [main.on_a, self.axes.transposed_mul(main.on_b)], is_settled: !open }
    }

    /// The vertex that is least far along `normal`.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn support(&self, normal: Vec3s<L>) -> Vertex<L> {
        let on_b = self.axes * furthest(self.b, -self.axes.transposed_mul(normal));
        let on_a = self.a.support(normal, on_b + self.position);
        Vertex { on_a, on_b, difference: on_b + (self.position - on_a) }
    }
}

impl<L: Lanes> Vertex<L> {
    #[inline(always)]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            on_a: Vec3s::select(mask, yes.on_a, no.on_a),
            on_b: Vec3s::select(mask, yes.on_b, no.on_b),
            difference: Vec3s::select(mask, yes.difference, no.difference),
        }
    }

    #[inline(always)]
    fn edge_to(&self, other: &Self) -> Vec3s<L> {
        (other.on_b - self.on_b) - (other.on_a - self.on_a)
    }
}

/// The point of an edge that is nearest to the origin.
#[derive(Clone, Copy)]
struct OnEdge<L> {
    at: Vec3s<L>,
    share: L,
    squared: L,
    edge_squared: L,
}

impl<L: Lanes> OnEdge<L> {
    #[inline(always)]
    fn of(start: Vec3s<L>, edge: Vec3s<L>) -> Self {
        let edge_squared = edge.length_squared();
        let inverse = L::splat(1.0) / edge_squared.max(L::splat(1e-30));
        let share = (-start.dot(edge) * inverse).max(L::zero()).min(L::splat(1.0));
        let rough = start + edge * share;
        // A short way must be square to a long edge, or it would be no use as an axis.
        let is_inside = share.gt(L::zero()) & share.lt(L::splat(1.0));
        let at = rough - edge * L::select(is_inside, rough.dot(edge) * inverse, L::zero());
        Self { at, share, squared: at.length_squared(), edge_squared }
    }
}

impl<L: Lanes> Foot<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn of([a, b, c]: &[Vertex<L>; 3], target: Vec3s<L>) -> Self {
        let (p, q, r) = (a.difference - target, b.difference - target, c.difference - target);
        let (pq, qr, rp) = (a.edge_to(b), b.edge_to(c), c.edge_to(a));
        let (first, second, third) = (OnEdge::of(p, pq), OnEdge::of(q, qr), OnEdge::of(r, rp));
        let on_first = first.squared.le(second.squared.min(third.squared));
        let on_second = !on_first & second.squared.le(third.squared);
        let at = Vec3s::select(on_first, first.at, Vec3s::select(on_second, second.at, third.at));
        let (one, zero) = (L::splat(1.0), L::zero());
        let of_edge = [
            L::select(on_first, one - first.share, L::select(on_second, zero, third.share)),
            L::select(on_first, first.share, L::select(on_second, one - second.share, zero)),
            L::select(on_first, zero, L::select(on_second, second.share, one - third.share)),
        ];

        // From the two shortest edges, which keeps a sliver's normal true.
        let skips_first = first.edge_squared.ge(second.edge_squared.max(third.edge_squared));
        let skips_second = !skips_first & second.edge_squared.ge(third.edge_squared);
        let u = Vec3s::select(skips_first, qr, Vec3s::select(skips_second, rp, pq));
        let v = Vec3s::select(skips_first, rp, Vec3s::select(skips_second, pq, qr));
        let normal = u.cross(v);
        let areas = [normal.dot(q.cross(qr)), normal.dot(r.cross(rp)), normal.dot(p.cross(pq))];
        let has_area = normal.length_squared().gt(u.length_squared() * v.length_squared() * 1e-10 + 1e-36);
        let on_face = has_area & areas[0].min(areas[1]).min(areas[2]).ge(zero);

        let winding = normal.dot(p);
        let way = Vec3s::select(on_face, normal.flipped_by(winding), at);
        let direction = way * (one / way.length().max(L::splat(1e-18)));
        Self {
            direction,
            distance: direction.dot(Vec3s::select(on_face, p, at)),
            weights: [
                L::select(on_face, areas[0], of_edge[0]),
                L::select(on_face, areas[1], of_edge[1]),
                L::select(on_face, areas[2], of_edge[2]),
            ],
            on_face,
            on_edge: [on_first, on_second],
            winding,
        }
    }

    /// Which corner gives way to a new one. On a face, the triangle that is left must still cross the way from the target.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn spare_corner(&self, [a, b, c]: &[Vertex<L>; 3], new: Vertex<L>, target: Vec3s<L>) -> [L::Mask; 3] {
        let across = (new.difference - target).cross(self.direction).flipped_by(self.winding);
        let left_of_a = across.dot(a.difference - target).gt(L::zero());
        let left_of_b = across.dot(b.difference - target).gt(L::zero());
        let left_of_c = across.dot(c.difference - target).gt(L::zero());
        let third = (self.on_face & left_of_b & !left_of_a) | (!self.on_face & self.on_edge[0]);
        let first = (self.on_face & left_of_c & !left_of_b) | (!self.on_face & self.on_edge[1]);
        [first, !(first | third), third]
    }
}
