//! Cylinders along y.

use core::f32::consts::PI;

use glam::Vec3;

use super::convex::{Convex, Primitive, check_size};
use super::feature::{Feature, outward};
use super::frustum::Frustum;
use super::mass::MassProperties;
use crate::Error;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::geometry::{Aabb, Line, Pose, RayHit};

#[derive(Clone, Copy)]
pub struct Cylinder {
    pub radius: f32,
    pub half_height: f32,
}

impl Cylinder {
    fn frustum(&self) -> Frustum {
        Frustum { radii: [self.radius; 2], half_height: self.half_height }
    }
}

impl Convex for Cylinder {
    #[inline]
    fn support(&self, direction: Vec3) -> Vec3 {
        (outward(direction) * self.radius).with_y(self.half_height.flipped_by(direction.y))
    }

    #[inline(always)]
    fn extent<L: Lanes>(&self, Vec3s { x, y, z }: Vec3s<L>) -> L {
        y.abs() * self.half_height + (x * x + z * z).sqrt() * self.radius
    }

    fn feature(&self, direction: Vec3) -> Feature<'_> {
        let rim = self.support(direction);
        if direction.y.abs() > direction.with_y(0.0).length() {
            return Feature::Disc { y: rim.y, radius: self.radius, direction };
        }
        Feature::segment(rim.with_y(-self.half_height), rim.with_y(self.half_height))
    }

    fn planes(&self, visit: &mut dyn FnMut(Vec3, f32)) {
        visit(Vec3::Y, self.half_height);
        visit(Vec3::NEG_Y, self.half_height);
    }

    #[inline]
    fn cast_ray(&self, line: &Line) -> RayHit {
        self.frustum().cast_ray(line)
    }

    #[inline]
    fn bounds(&self, pose: Pose<f32>) -> Aabb {
        self.frustum().bounds(pose)
    }

    fn thickness(&self) -> f32 {
        Lanes::min(self.radius, self.half_height)
    }

    fn rolling_radius(&self) -> f32 {
        self.radius
    }
}

impl Primitive for Cylinder {
    fn validate(&self) -> Result<(), Error> {
        check_size("a cylinder's radius", self.radius)?;
        check_size("a cylinder's half height", self.half_height)
    }

    #[inline(always)]
    fn half_extents(&self) -> Vec3 {
        Vec3::new(self.radius, self.half_height, self.radius)
    }

    #[inline(always)]
    fn from_extents(half: Vec3, _: f32) -> Self {
        Self { radius: half.x, half_height: half.y }
    }

    fn mass_properties(&self) -> MassProperties {
        let Self { radius: r, half_height: h } = *self;
        let across = 0.25 * r * r + h * h / 3.0;
        MassProperties::on_axes(2.0 * PI * r * r * h, Vec3::ZERO, Vec3::new(across, 0.5 * r * r, across))
    }
}
