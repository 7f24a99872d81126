//! A ray in a shape's own frame.
//!
//! One that misses by no more than its rounding error hits, so none slips between shapes that abut.

use glam::Vec3;

use super::Pose;
use crate::lanes::Lanes;

/// The distance, and the normal in the shape's frame.
pub type RayHit = Option<(f32, Vec3)>;

/// The hit of a ray that starts inside.
pub const INSIDE: RayHit = Some((0.0, Vec3::ZERO));

pub struct Line {
    pub origin: Vec3,
    pub direction: Vec3,
    pub rounding: f32,
}

impl Line {
    #[inline]
    pub fn new(from: Vec3, direction: Vec3, frame: Pose<f32>) -> Self {
        let origin = frame.point_in(from);
        let rounding = 2e-7 * origin.abs().max(from.abs()).max_element();
        Self { origin, direction: frame.unturn(direction), rounding }
    }

    /// Where it enters a polyhedron, whose planes are outward normals and offsets.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn enter_planes(&self, planes: impl Iterator<Item = (Vec3, f32)>) -> RayHit {
        let (mut enters, mut normal) = (0.0, Vec3::ZERO);
        // The same range, with every plane moved out by the rounding error.
        let (mut earliest, mut latest) = (0.0, f32::MAX);
        for (outward, offset) in planes {
            let (height, closing) = (outward.dot(self.origin) - offset, -outward.dot(self.direction));
            if closing > 1e-7 {
                (enters, normal) =
                    if height >= enters * closing { (height / closing, outward) } else { (enters, normal) };
                earliest = Lanes::max(earliest, (height - self.rounding) / closing);
            } else if height > self.rounding {
                return None;
            } else if closing < -1e-7 {
                latest = Lanes::min(latest, (height - self.rounding) / closing);
            }
        }
        (earliest <= latest).then_some((Lanes::min(enters, latest).abs(), normal))
    }
}
