//! Picks the four contact points that best stand for many.

use super::Point;
use crate::lanes::Lanes;
use crate::physics::constants::POINT_SPACING_METRES;

/// Depth chooses the first point, but a slight lean breaks ties, so that a resting face keeps its order of points.
const LEAN: [f32; 2] = [1e-4, 0.6e-4];

/// The deepest candidate, the furthest from it, and the two that add most area. Only x and y count as position.
#[inline(always)]
pub fn reduce<L: Lanes>(candidates: &[Point<L>]) -> [Point<L>; 4] {
    let mut first = Best::above(L::splat(f32::MIN));
    for &point in candidates {
        first.offer(point, point.at.x * LEAN[0] + point.at.y * LEAN[1] - point.separation);
    }
    let a = first.point;

    let mut second = Best::above(L::splat(POINT_SPACING_METRES * POINT_SPACING_METRES));
    for &point in candidates {
        let (x, y) = (point.at.x - a.at.x, point.at.y - a.at.y);
        second.offer(point, x * x + y * y);
    }
    let b = second.point;

    let least_area = L::select(b.is_used(), second.score.sqrt() * POINT_SPACING_METRES, L::splat(f32::MAX));
    let mut third = Best::above(least_area);
    for &point in candidates {
        third.offer(point, area(a, b, point).abs());
    }
    let c = third.point;

    // With the triangle wound anticlockwise, a point outside it is to the right of an edge.
    let clockwise = area(a, b, c).lt(L::zero());
    let (p, q) = (Point::select(clockwise, c, b), Point::select(clockwise, b, c));
    let mut fourth = Best::above(L::select(c.is_used(), least_area, L::splat(f32::MAX)));
    for &point in candidates {
        fourth.offer(point, area(p, a, point).max(area(q, p, point)).max(area(a, q, point)));
    }
    [a, b, c, fourth.point]
}

/// Twice the signed area of a triangle.
#[inline(always)]
fn area<L: Lanes>(a: Point<L>, b: Point<L>, c: Point<L>) -> L {
    (b.at.x - a.at.x) * (c.at.y - a.at.y) - (b.at.y - a.at.y) * (c.at.x - a.at.x)
}

struct Best<L> {
    point: Point<L>,
    score: L,
}

impl<L: Lanes> Best<L> {
    #[inline(always)]
    fn above(score: L) -> Self {
        Self { point: Point::unused(), score }
    }

    #[inline(always)]
    fn offer(&mut self, point: Point<L>, score: L) {
        let better = point.is_used() & score.gt(self.score);
        self.point = Point::select(better, point, self.point);
        self.score = L::select(better, score, self.score);
    }
}
