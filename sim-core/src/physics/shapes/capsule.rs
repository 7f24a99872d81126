//! Capsules along y.

use core::f32::consts::PI;

use glam::Vec3;

use super::convex::{Convex, Core, Primitive, check_size};
use super::feature::Feature;
use super::mass::MassProperties;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::constants::SIZE_METRES;
use crate::physics::geometry::{Aabb, INSIDE, Line, Pose, RayHit};
use crate::{Error, check};

#[derive(Clone, Copy)]
pub struct Capsule {
    pub radius: f32,
    pub half_length: f32,
}

impl Convex for Capsule {
    #[inline(always)]
    fn support(&self, direction: Vec3) -> Vec3 {
        Vec3::Y * self.half_length.flipped_by(direction.y)
    }

    #[inline(always)]
    fn extent<L: Lanes>(&self, direction: Vec3s<L>) -> L {
        direction.y.abs() * self.half_length
    }

    #[inline(always)]
    fn feature(&self, _: Vec3) -> Feature<'_> {
        Feature::segment(-self.half_extents(), self.half_extents())
    }

    fn cast_ray(&self, line: &Line) -> RayHit {
        let Self { radius, half_length: half } = *self;
        let on_axis = |point: Vec3| Vec3::Y * point.y.within(half);
        if line.origin.distance_squared(on_axis(line.origin)) < radius * radius {
            return INSIDE;
        }
        let ball = |y: f32| time_to_reach(line.origin - Vec3::Y * y, line.direction, radius);
        let level = Vec3::new(1.0, 0.0, 1.0);
        let side = time_to_reach(line.origin * level, line.direction * level, radius)
            .filter(|at| (line.origin.y + line.direction.y * at).abs() < half);
        let distance = [side, ball(half), ball(-half)].into_iter().flatten().reduce(Lanes::min)?;
        let point = line.origin + line.direction * distance;
        Some((distance, (point - on_axis(point)).normalize_or(-line.direction)))
    }

    #[inline(always)]
    fn bounds(&self, pose: Pose<f32>) -> Aabb {
        pose.bounds_of_box(Vec3s::splat(self.half_extents())).grown(self.radius)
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

impl Primitive for Capsule {
    const CORE: Option<Core> = Some(Core::Segment);

    fn validate(&self) -> Result<(), Error> {
        check_size("a capsule's radius", self.radius)?;
        check::range("a capsule's half length", self.half_length, 0.0, SIZE_METRES.1).map(drop)
    }

    #[inline(always)]
    fn half_extents(&self) -> Vec3 {
        Vec3::Y * self.half_length
    }

    #[inline(always)]
    fn from_extents(half: Vec3, radius: f32) -> Self {
        Self { radius, half_length: half.y }
    }

    fn mass_properties(&self) -> MassProperties {
        let Self { radius: r, half_length: h } = *self;
        let (cylinder, ends) = (2.0 * PI * r * r * h, 4.0 / 3.0 * PI * r * r * r);
        let along = cylinder * (0.5 * r * r) + ends * (0.4 * r * r);
        let across = cylinder * (0.25 * r * r + h * h / 3.0) + ends * (0.4 * r * r + h * h + 0.75 * r * h);
        MassProperties::on_axes(cylinder + ends, Vec3::ZERO, Vec3::new(across, along, across) / (cylinder + ends))
    }
}

/// When a point comes within `radius` of the origin. Going by its nearest approach loses nothing on a long ray.
fn time_to_reach(start: Vec3, velocity: Vec3, radius: f32) -> Option<f32> {
    let per_square = velocity.length_squared().recip_above(1e-14);
    let nearest = -start.dot(velocity) * per_square;
    let spare = radius * radius - (start + velocity * nearest).length_squared();
    let is_outside = start.length_squared() >= radius * radius;
    (is_outside && nearest > 0.0 && spare >= 0.0).then(|| Lanes::max(nearest - Lanes::sqrt(spare * per_square), 0.0))
}
