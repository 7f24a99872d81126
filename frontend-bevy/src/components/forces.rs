//! Pushing dynamic bodies. The other kinds take no notice.

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Vec3};
use bevy_reflect::Reflect;

use super::wrappers;

wrappers! {
    /// Through the centre of mass in every tick, in newtons along the world's axes. It keeps the body awake.
    ConstantForce(Vec3) = Vec3::ZERO;
    /// The same for a torque, in newton metres.
    ConstantTorque(Vec3) = Vec3::ZERO;
}

/// What to query for, to push bodies.
///
/// ```
/// use bevy::prelude::*;
/// use frontend_bevy::prelude::*;
///
/// fn kick(mut bodies: Query<Forces>) {
///     bodies.iter_mut().for_each(|mut body| body.apply_linear_impulse(Vec3::Y * 5.0));
/// }
/// # bevy::ecs::system::assert_is_system(kick);
/// ```
pub type Forces = &'static mut AppliedForces;

/// What the next tick will apply to a body, and then clear. Vectors and points are in the world.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct AppliedForces {
    pub(crate) force: Wrench,
    pub(crate) impulse: Wrench,
}

/// A sum of forces and torques, or of impulses, for a body whose centre of mass is not known yet.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Wrench {
    pub linear: Vec3,
    pub angular: Vec3,
    /// The part of `linear` that is at points, and its moment about the world's origin.
    at_points: DVec3,
    moment: DVec3,
}

impl Wrench {
    fn add_at(&mut self, vector: Vec3, point: Vec3) {
        self.linear += vector;
        self.at_points += vector.as_dvec3();
        self.moment += point.as_dvec3().cross(vector.as_dvec3());
    }

    pub fn angular_about(&self, centre: DVec3) -> Vec3 {
        self.angular + (self.moment - centre.cross(self.at_points)).as_vec3()
    }
}

impl AppliedForces {
    /// Through the centre of mass, for the whole tick.
    pub fn apply_force(&mut self, force: Vec3) {
        self.force.linear += force;
    }

    /// At a point, for the whole tick.
    pub fn apply_force_at_point(&mut self, force: Vec3, point: Vec3) {
        self.force.add_at(force, point);
    }

    /// For the whole tick.
    pub fn apply_torque(&mut self, torque: Vec3) {
        self.force.angular += torque;
    }

    /// Through the centre of mass, at the start of the tick.
    pub fn apply_linear_impulse(&mut self, impulse: Vec3) {
        self.impulse.linear += impulse;
    }

    /// At a point, at the start of the tick.
    pub fn apply_linear_impulse_at_point(&mut self, impulse: Vec3, point: Vec3) {
        self.impulse.add_at(impulse, point);
    }

    /// At the start of the tick.
    pub fn apply_angular_impulse(&mut self, impulse: Vec3) {
        self.impulse.angular += impulse;
    }
}
