//! Boxes.

use glam::Vec3;

use super::convex::{Convex, Core, Primitive, check_size};
use super::feature::Feature;
use super::mass::MassProperties;
use crate::Error;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::geometry::{Aabb, Line, Pose, RayHit};

#[derive(Clone, Copy)]
pub struct Cuboid {
    pub half_extents: Vec3,
}

impl Cuboid {
    #[inline(always)]
    fn faces(&self) -> impl Iterator<Item = (Vec3, f32)> {
        Vec3::AXES.into_iter().zip(self.half_extents.to_array()).flat_map(|(axis, half)| [(axis, half), (-axis, half)])
    }
}

impl Convex for Cuboid {
    #[inline(always)]
    fn support(&self, direction: Vec3) -> Vec3 {
        Vec3::select(direction.cmplt(Vec3::ZERO), -self.half_extents, self.half_extents)
    }

    #[inline(always)]
    fn extent<L: Lanes>(&self, direction: Vec3s<L>) -> L {
        direction.abs().dot(Vec3s::splat(self.half_extents))
    }

    #[inline(always)]
    fn feature(&self, direction: Vec3) -> Feature<'_> {
        let axis = direction.abs().max_position();
        let [out, u, v] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3] * self.half_extents);
        let middle = out * 1.0.flipped_by(direction[axis]);
        Feature::Few([middle - u - v, middle + u - v, middle + u + v, middle - u + v], 4, Vec3::AXES[axis])
    }

    fn planes(&self, visit: &mut dyn FnMut(Vec3, f32)) {
        self.faces().for_each(|(normal, offset)| visit(normal, offset));
    }

    #[inline]
    fn cast_ray(&self, line: &Line) -> RayHit {
        line.enter_planes(self.faces())
    }

    #[inline(always)]
    fn bounds(&self, pose: Pose<f32>) -> Aabb {
        pose.bounds_of_box(Vec3s::splat(self.half_extents))
    }

    #[inline(always)]
    fn thickness(&self) -> f32 {
        Lanes::min(Lanes::min(self.half_extents.x, self.half_extents.y), self.half_extents.z)
    }
}

impl Primitive for Cuboid {
    const CORE: Option<Core> = Some(Core::Box);

    fn validate(&self) -> Result<(), Error> {
        self.half_extents.to_array().into_iter().try_for_each(|half| check_size("a box's half extent", half))
    }

    #[inline(always)]
    fn half_extents(&self) -> Vec3 {
        self.half_extents
    }

    #[inline(always)]
    fn from_extents(half_extents: Vec3, _: f32) -> Self {
        Self { half_extents }
    }

    fn mass_properties(&self) -> MassProperties {
        let (half, Vec3 { x, y, z }) = (self.half_extents, self.half_extents * self.half_extents);
        MassProperties::on_axes(8.0 * half.x * half.y * half.z, Vec3::ZERO, Vec3::new(y + z, x + z, x + y) / 3.0)
    }
}
