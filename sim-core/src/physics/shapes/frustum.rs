//! A cone along y with its tip cut off: what cylinders and cones have in common.

use glam::{DVec3, Vec3};

use crate::lanes::Lanes;
use crate::physics::geometry::{Aabb, INSIDE, Line, Pose, RayHit};

pub struct Frustum {
    /// At the bottom, and at the top.
    pub radii: [f32; 2],
    pub half_height: f32,
}

impl Frustum {
    #[inline]
    pub fn bounds(&self, pose: Pose<f32>) -> Aabb {
        let axis = pose.turn(Vec3::Y);
        let Vec3 { x, y, z } = axis * axis;
        let spread = Vec3::from_array([y + z, z + x, x + y].map(Lanes::sqrt));
        let end = |y: f32, radius: f32| Aabb::around(pose.origin() + axis * y, spread * radius);
        end(-self.half_height, self.radii[0]).union(end(self.half_height, self.radii[1]))
    }

    /// In double precision, since the side is a quadratic whose terms all but cancel on a long ray.
    pub fn cast_ray(&self, line: &Line) -> RayHit {
        let (origin, direction) = (line.origin.as_dvec3(), line.direction.as_dvec3());
        let ([bottom, top], half) = (self.radii.map(f64::from), f64::from(self.half_height));
        let (slope, near) = ((top - bottom) / (2.0 * half), f64::from(line.rounding));
        let radius_at = |y: f64| bottom + slope * (y + half);
        let is_within_side = |point: DVec3, margin: f64| point.with_y(0.0).length() <= radius_at(point.y) + margin;
        if origin.y.abs() < half && is_within_side(origin, 0.0) {
            return INSIDE;
        }
        let to_cap = (origin.y.abs() - half) / direction.y.abs();
        if to_cap >= 0.0 && origin.y * direction.y < 0.0 && is_within_side(origin + direction * to_cap, near) {
            return Some((to_cap as f32, Vec3::Y * 1.0.flipped_by(line.origin.y)));
        }
        // From its nearest approach: a t² + 2 b t + c falls through zero where the ray goes in.
        let skipped = -origin.dot(direction);
        let start = origin + direction * skipped;
        let (from, way, radius, growth) =
            (start.with_y(0.0), direction.with_y(0.0), radius_at(start.y), slope * direction.y);
        let (a, b, c) =
            (way.dot(way) - growth * growth, from.dot(way) - radius * growth, from.dot(from) - radius * radius);
        let root = libm::sqrt(b * b - a * c);
        let distance = skipped + if b < 0.0 { c / (root - b) } else { -(b + root) / a };
        let point = origin + direction * distance;
        let normal = point.with_y(0.0).normalize_or_zero().with_y(-slope).normalize_or(-direction);
        (distance >= 0.0 && point.y.abs() <= half + near).then(|| (distance as f32, normal.as_vec3()))
    }
}
