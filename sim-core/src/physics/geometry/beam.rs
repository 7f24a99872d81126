//! A ray, or a box that moves along one, ready to be tested against many bounds.

use glam::Vec3;

use super::Aabb;
use crate::lanes::Lanes;
use crate::position::Origin;

/// Distances are in lengths of the direction. The test errs toward a hit, so that a grazing ray is not lost.
pub struct Beam {
    /// For each axis, the [side](Aabb::sides) that the beam enters by, and the one that it leaves by.
    sides: [[usize; 2]; 3],
    /// The leading corner of the moving box, and the trailing one.
    corners: [Vec3; 2],
    inverse: Vec3,
}

impl Beam {
    #[inline]
    pub fn new(start: Aabb, direction: Vec3) -> Self {
        Self::in_world(start, Origin::WORLD, direction)
    }

    /// For the world's trees, from a `start` that is measured from `origin`.
    #[inline]
    pub fn in_world(start: Aabb, origin: Origin, direction: Vec3) -> Self {
        let rounding = 2e-6 * (start.min.abs().max(start.max.abs()).max_element() + 1.0);
        let (Aabb { min, max }, is_back) = (start.grown(rounding).in_world(origin), direction.cmplt(Vec3::ZERO));
        let rate = 1.0 / direction.abs().max(Vec3::splat(1e-20));
        let sides =
            |axis: usize| [axis + 3 * usize::from(is_back.test(axis)), axis + 3 * usize::from(!is_back.test(axis))];
        // By products and not by choices, since no CPU could predict a direction.
        let sign = Vec3::ONE - Vec3::from(is_back) * 2.0;
        let ends = [min * sign, max * sign];
        Self {
            sides: [sides(0), sides(1), sides(2)],
            corners: [ends[0].max(ends[1]) * sign, ends[0].min(ends[1]) * sign],
            inverse: rate * sign,
        }
    }

    /// Where it enters and leaves some bounds. It misses if those are out of order.
    #[inline(always)]
    pub fn span<L: Lanes>(&self, side: impl Fn(usize) -> L) -> (L, L) {
        let (mut enters, mut leaves) = (L::zero(), L::splat(f32::MAX));
        for (axis, &[near, far]) in self.sides.iter().enumerate() {
            enters = enters.max((side(near) - self.corners[0][axis]) * self.inverse[axis]);
            leaves = leaves.min((side(far) - self.corners[1][axis]) * self.inverse[axis]);
        }
        (enters * (1.0 - 2e-6), leaves)
    }
}
