//! Spheres.

use glam::Vec3;

use super::capsule::Capsule;
use super::convex::{Convex, Core, Primitive, check_size};
use super::feature::Feature;
use super::mass::MassProperties;
use crate::Error;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::geometry::{Aabb, Line, Pose, RayHit};

#[derive(Clone, Copy)]
pub struct Sphere {
    pub radius: f32,
}

impl Sphere {
    fn as_capsule(self) -> Capsule {
        Capsule { radius: self.radius, half_length: 0.0 }
    }
}

impl Convex for Sphere {
    #[inline(always)]
    fn support(&self, _: Vec3) -> Vec3 {
        Vec3::ZERO
    }

    #[inline(always)]
    fn extent<L: Lanes>(&self, _: Vec3s<L>) -> L {
        L::zero()
    }

    #[inline(always)]
    fn feature(&self, _: Vec3) -> Feature<'_> {
        Feature::Few([Vec3::ZERO; 4], 1, Vec3::ZERO)
    }

    fn cast_ray(&self, line: &Line) -> RayHit {
        self.as_capsule().cast_ray(line)
    }

    #[inline(always)]
    fn bounds(&self, pose: Pose<f32>) -> Aabb {
        Aabb::around(pose.origin(), Vec3::splat(self.radius))
    }

    #[inline(always)]
    fn radius(&self) -> f32 {
        self.radius
    }

    #[inline(always)]
    fn thickness(&self) -> f32 {
        self.radius
    }
}

impl Primitive for Sphere {
    const CORE: Option<Core> = Some(Core::Point);

    fn validate(&self) -> Result<(), Error> {
        check_size("a sphere's radius", self.radius)
    }

    #[inline(always)]
    fn half_extents(&self) -> Vec3 {
        Vec3::ZERO
    }

    #[inline(always)]
    fn from_extents(_: Vec3, radius: f32) -> Self {
        Self { radius }
    }

    fn mass_properties(&self) -> MassProperties {
        self.as_capsule().mass_properties()
    }
}
