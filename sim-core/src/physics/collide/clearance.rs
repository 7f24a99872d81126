//! Shows a convex piece to be clear of triangles, one in each lane, so that few are left to be collided one at a time.

use super::Triangles;
use crate::lanes::{Lanes, Mat3s, Vec3s};
use crate::physics::geometry::Pose;
use crate::physics::shapes::{Convex, Geometry};

/// With more, this would cost more than it saves.
const MAX_CORNERS: usize = 64;

impl<L: Lanes> Triangles<L> {
    /// The width of a slab that parts each triangle from the piece at all of its `poses`. It may be far too small.
    #[inline(always)]
    pub fn clearance(&self, piece: &Geometry<'_>, poses: &[Pose<f32>]) -> L {
        let mut best = L::splat(f32::MIN);
        let is_costly = matches!(piece, Geometry::Hull(hull) if hull.corner_count() > MAX_CORNERS);
        for turn in 0..if is_costly { 0 } else { poses.len() + 1 } {
            let seen = self.seen_from(Vec3s::splat(poses[turn % poses.len()].point_out(piece.middle())));
            let normal = if turn == 0 { seen.toward_face() } else { seen.nearest_to_origin().axis }.normal;
            let mut least = L::splat(f32::MAX);
            for pose in poses {
                let [a, b, c] = self.seen_from(Vec3s::splat(pose.origin())).corners;
                let Mat3s { x, y, z } = Mat3s::from_rotation(pose.rotation);
                let axes = Mat3s { x: Vec3s::splat(x.into()), y: Vec3s::splat(y.into()), z: Vec3s::splat(z.into()) };
                least = least.min(
                    normal.dot(a).min(normal.dot(b)).min(normal.dot(c)) - piece.extent(axes.transposed_mul(normal)),
                );
            }
            best = best.max(least);
        }
        best
    }
}
