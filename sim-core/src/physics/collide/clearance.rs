//! A convex piece against triangles, one in each lane. Most are shown to be clear, and the rest are gathered.

use bytemuck::Zeroable;
use glam::Vec3;

use super::{RoundedBox, Triangles};
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Mat3s, Vec3s, set_lanes};
use crate::physics::geometry::Pose;
use crate::physics::shapes::{Batches, Convex, Geometry, Hull, Triangle};

impl<L: Lanes> Triangles<L> {
    /// How far a shape stays from their planes at all of its `poses`.
    #[inline(always)]
    pub fn clearance_of_planes(&self, shape: RoundedBox<L>, poses: &[(Vec3, Mat3s<f32>)]) -> L {
        let (normal, mut least) = (self.seen_from(Vec3s::splat(poses[0].0)).toward_face().normal, L::splat(f32::MAX));
        for &(origin, axes) in poses {
            let extent = Mat3s::splat(axes).transposed_mul(normal).abs().dot(shape.half) + shape.radius;
            least = least.min(normal.dot(self.corners[0] - Vec3s::splat(origin)) - extent);
        }
        least
    }

    /// The same for a hull.
    #[inline(always)]
    pub fn clearance_from_hull(&self, hull: &Hull<'_>, poses: &[(Vec3, Mat3s<f32>)]) -> L {
        let middle = poses[0].0 + Vec3::from(poses[0].1 * Vec3s::splat(hull.middle()));
        let (normal, mut least) = (self.seen_from(Vec3s::splat(middle)).toward_face().normal, L::splat(f32::MAX));
        for &(origin, axes) in poses {
            let extent = hull.extent(Mat3s::splat(axes).transposed_mul(normal));
            least = least.min(normal.dot(self.corners[0] - Vec3s::splat(origin)) - extent);
        }
        least
    }

    /// The width of a slab that parts each triangle from the piece at all of its `poses`. It may be far too small, and is not
    /// worked out any further once it is `enough` in all the lanes that are `present`.
    #[inline(always)]
    fn clearance(&self, piece: &Geometry<'_>, poses: &[(Vec3, Mat3s<f32>)], (present, enough): (L::Mask, f32)) -> L {
        let mut best = L::splat(f32::MIN);
        if matches!(piece, Geometry::Hull(_)) {
            // Its extent costs more than this would save.
            return best;
        }
        for turn in 0..2 {
            let (origin, axes) = poses[turn % poses.len()];
            let seen = self.seen_from(Vec3s::splat(origin + Vec3::from(axes * Vec3s::splat(piece.middle()))));
            let normal = if turn == 0 { seen.toward_face() } else { seen.nearest_to_origin().axis }.normal;
            let mut least = L::splat(f32::MAX);
            for &(origin, axes) in poses {
                let [a, b, c] = self.seen_from(Vec3s::splat(origin)).corners;
                let extent = piece.extent(Mat3s::splat(axes).transposed_mul(normal));
                least = least.min(normal.dot(a).min(normal.dot(b)).min(normal.dot(c)) - extent);
            }
            best = best.max(least);
            if !(present & best.le(L::splat(enough))).any() {
                break;
            }
        }
        best
    }
}

/// The triangles that are not clear of a piece, a vector at a time.
pub struct Candidates {
    triangles: [Triangle; 2 * BLOCK_LANES],
    count: usize,
    /// How many of them the last vector had.
    taken: usize,
}

impl Candidates {
    pub fn new() -> Self {
        Self { triangles: Zeroable::zeroed(), count: 0, taken: 0 }
    }

    /// The next that may be within `margin` of the piece at one of its `poses`, or between them. It is empty at the end.
    #[inline(always)]
    pub fn next<L: Lanes>(
        &mut self,
        batches: &mut Batches<'_>,
        (piece, poses): (&Geometry<'_>, &[(Vec3, Mat3s<f32>)]),
        margin: f32,
    ) -> &[Triangle] {
        self.triangles.copy_within(self.taken..self.count, 0);
        self.count -= self.taken;
        while self.count < L::WIDTH {
            let Some((triangles, present)) = Triangles::<L>::next_of(batches) else { break };
            let near = present & triangles.clearance(piece, poses, (present, margin)).le(L::splat(margin));
            for lane in set_lanes(near.bits()) {
                (self.triangles[self.count], self.count) = (*batches.triangle(lane), self.count + 1);
            }
        }
        self.taken = self.count.min(L::WIDTH);
        &self.triangles[..self.taken]
    }
}

impl Pose<f32> {
    /// As [`Candidates`] takes it.
    #[inline(always)]
    pub fn with_axes(self) -> (Vec3, Mat3s<f32>) {
        (self.origin(), Mat3s::from_rotation(self.rotation))
    }
}
