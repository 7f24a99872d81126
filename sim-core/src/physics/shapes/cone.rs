//! Cones along y, with the tip up.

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
pub struct Cone {
    pub radius: f32,
    pub half_height: f32,
}

impl Cone {
    fn frustum(&self) -> Frustum {
        Frustum { radii: [self.radius, 0.0], half_height: self.half_height }
    }

    /// The ends of the line on its side that is turned toward `direction`.
    #[inline]
    fn generator(&self, direction: Vec3) -> [Vec3; 2] {
        [(outward(direction) * self.radius).with_y(-self.half_height), Vec3::Y * self.half_height]
    }

    fn slant_height(&self) -> f32 {
        Lanes::sqrt(self.radius * self.radius + 4.0 * self.half_height * self.half_height)
    }
}

impl Convex for Cone {
    #[inline]
    fn support(&self, direction: Vec3) -> Vec3 {
        let [rim, tip] = self.generator(direction);
        if (tip - rim).dot(direction) > 0.0 { tip } else { rim }
    }

    #[inline(always)]
    fn extent<L: Lanes>(&self, Vec3s { x, y, z }: Vec3s<L>) -> L {
        (y * self.half_height).max((x * x + z * z).sqrt() * self.radius - y * self.half_height)
    }

    fn feature(&self, direction: Vec3) -> Feature<'_> {
        let side = (outward(direction) * 2.0 * self.half_height).with_y(self.radius) / self.slant_height();
        if -direction.y > side.dot(direction) {
            return Feature::Disc { y: -self.half_height, radius: self.radius, direction };
        }
        let [rim, tip] = self.generator(direction);
        Feature::segment(rim, tip)
    }

    fn planes(&self, visit: &mut dyn FnMut(Vec3, f32)) {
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

    fn middle(&self) -> Vec3 {
        Vec3::Y * (-0.5 * self.half_height)
    }

    fn thickness(&self) -> f32 {
        self.half_height * Lanes::min(0.5, 1.5 * self.radius / self.slant_height())
    }

    fn rolling_radius(&self) -> f32 {
        self.radius
    }
}

impl Primitive for Cone {
    fn validate(&self) -> Result<(), Error> {
        check_size("a cone's radius", self.radius)?;
        check_size("a cone's half height", self.half_height)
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
        let across = 0.15 * (r * r + h * h);
        MassProperties::on_axes(2.0 / 3.0 * PI * r * r * h, self.middle(), Vec3::new(across, 0.3 * r * r, across))
    }
}
