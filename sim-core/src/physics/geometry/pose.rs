//! Where a body is.

use super::Aabb;
use crate::lanes::{Lanes, Mat3s, Quats, Vec3s};

#[derive(Clone, Copy)]
pub struct Pose<L> {
    pub position: Vec3s<L>,
    pub rotation: Quats<L>,
}

impl<L: Lanes> Pose<L> {
    #[inline(always)]
    pub fn splat(pose: Pose<f32>) -> Self {
        Self { position: Vec3s::splat(pose.position.into()), rotation: Quats::splat(pose.rotation.into()) }
    }

    /// This pose as seen from `frame`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn relative_to(self, frame: Self) -> Self {
        let undo = frame.rotation.conjugate();
        Self { position: undo.rotate(self.position - frame.position), rotation: undo * self.rotation }
    }

    #[inline(always)]
    pub fn transform(self, point: Vec3s<L>) -> Vec3s<L> {
        self.position + self.rotation.rotate(point)
    }
}

impl Pose<f32> {
    /// The bounds of a box with these half extents at this pose.
    #[inline(always)]
    pub fn bounds_of_box(self, half: Vec3s<f32>) -> Aabb {
        Aabb::around(self.position.into(), (Mat3s::from_rotation(self.rotation).abs() * half).into())
    }
}
