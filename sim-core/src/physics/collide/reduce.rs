//! Picks the four contact points that best stand for many.

use super::Point;
use crate::lanes::Lanes;
use crate::physics::constants::POINT_SPACING_METRES;

/// Depth chooses the first point, but a slight lean breaks ties, so that a resting face keeps its order of points.
const LEAN: [f32; 2] = [1e-4, 0.6e-4];

/// A point this much further from touching than another is worth half as much.
const HALF_WORTH_METRES: f32 = 5e-4;

/// The deepest candidate, the furthest from it, and the two that add most area. Only x and y count as position.
///
/// If the surfaces are `flat`, the outermost points stand for all between them. If not, an inner point may be the one
/// that bears the load, so points count for less the further they are from touching.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn reduce<L: Lanes>(candidates: &[Point<L>], flat: bool) -> [Point<L>; 4] {
    let mut first = Best::above(L::splat(f32::MIN), None);
    for &point in candidates {
        first.offer(point, point.at.x * LEAN[0] + point.at.y * LEAN[1] - point.separation);
    }
    let a = first.point;
    let deepest = if flat { None } else { Some(a.separation.max(L::zero())) };

    let mut second = Best::above(L::splat(POINT_SPACING_METRES * POINT_SPACING_METRES), deepest);
    for &point in candidates {
        second.offer(point, dot(a, point, point));
    }
    let b = second.point;

    let least_area = L::select(b.is_used(), dot(a, b, b).sqrt() * POINT_SPACING_METRES, L::splat(f32::MAX));
    let (mut widest, mut behind) = (Best::above(least_area, deepest), Best::above(least_area, deepest));
    for &point in candidates {
        widest.offer(point, area(a, b, point).abs());
        behind.offer(point, -dot(a, b, point));
    }
    // Of points in a line, the deepest may be in the middle, and then both ends are needed.
    let c = Point::select(widest.point.is_used(), widest.point, behind.point);

    // With the triangle wound anticlockwise, a point outside it is to the right of an edge.
    let clockwise = area(a, b, c).lt(L::zero());
    let (p, q) = (Point::select(clockwise, c, b), Point::select(clockwise, b, c));
    let mut fourth = Best::above(L::select(widest.point.is_used(), least_area, L::splat(f32::MAX)), deepest);
    for &point in candidates {
        fourth.offer(point, area(p, a, point).max(area(q, p, point)).max(area(a, q, point)));
    }
    [a, b, c, fourth.point]
}

/// What a point is worth, from 1 down, when it is `gap` further from touching than the best.
#[inline(always)]
pub fn worth<L: Lanes>(gap: L) -> L {
    let gap = gap.max(L::zero()) * (1.0 / HALF_WORTH_METRES);
    L::splat(1.0) / (gap * gap + 1.0)
}

/// The dot product of the ways from `a` to `b` and to `c`.
#[inline(always)]
fn dot<L: Lanes>(a: Point<L>, b: Point<L>, c: Point<L>) -> L {
    (b.at.x - a.at.x) * (c.at.x - a.at.x) + (b.at.y - a.at.y) * (c.at.y - a.at.y)
}

/// Twice the signed area of a triangle.
#[cfg_attr(not(unoptimised), inline(always))]
fn area<L: Lanes>(a: Point<L>, b: Point<L>, c: Point<L>) -> L {
    (b.at.x - a.at.x) * (c.at.y - a.at.y) - (b.at.y - a.at.y) * (c.at.x - a.at.x)
}

/// The point with the highest score above a least one.
struct Best<L> {
    point: Point<L>,
    merit: L,
    least: L,
    /// If present, scores are weighed by [`worth`] against this separation.
    deepest: Option<L>,
}

impl<L: Lanes> Best<L> {
    #[inline(always)]
    fn above(least: L, deepest: Option<L>) -> Self {
        Self { point: Point::unused(), merit: if deepest.is_some() { L::zero() } else { least }, least, deepest }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn offer(&mut self, point: Point<L>, score: L) {
        let merit = match self.deepest {
            Some(deepest) => L::select(score.gt(self.least), score * worth(point.separation - deepest), L::zero()),
            None => score,
        };
        let better = point.is_used() & merit.gt(self.merit);
        self.point = Point::select(better, point, self.point);
        self.merit = L::select(better, merit, self.merit);
    }
}
