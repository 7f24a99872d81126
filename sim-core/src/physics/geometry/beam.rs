//! A ray, or a box that moves along one, ready to be tested against many bounds.

use glam::Vec3;

use super::Aabb;
use crate::lanes::Lanes;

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
        let rounding = 2e-6 * (start.min.abs().max(start.max.abs()).max_element() + 1.0);
        let ends = start.grown(rounding).sides();
        let mut beam = Self { sides: [[0; 2]; 3], corners: [Vec3::ZERO; 2], inverse: Vec3::ZERO };
        for axis in 0..3 {
            let [near, far] = if direction[axis] < 0.0 { [axis + 3, axis] } else { [axis, axis + 3] };
            (beam.sides[axis], beam.corners[0][axis], beam.corners[1][axis]) = ([near, far], ends[far], ends[near]);
            beam.inverse[axis] = (1.0 / Lanes::max(direction[axis].abs(), 1e-20)).flipped_by(direction[axis]);
        }
        beam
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
