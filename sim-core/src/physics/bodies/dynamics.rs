//! One body's mass and motion, outside the solver.

use glam::{Mat3, Vec3};

use super::{Bodies, Extras};
use crate::check::MAX_MAGNITUDE;
use crate::lanes::{Lanes, Mat3s, Quats, Vec3s};
use crate::memory::columns::Columns;
use crate::physics::constants::MAX_LOAD;
use crate::physics::geometry::Pose;
use crate::position::Origin;

/// Vectors are along the world's axes, and points are measured from an origin.
impl Bodies<'_> {
    /// The point that a body turns about.
    #[inline]
    pub fn centre(&self, row: usize, origin: Origin) -> Vec3 {
        let pose = self.pose(row, origin);
        self.extras.get(self.extra[row] as usize).map_or(pose.origin(), |extra| pose.point_out(extra.centre))
    }

    #[inline]
    pub fn velocity_of(&self, row: usize) -> Vec3 {
        self.velocity.get(row).into()
    }

    #[inline]
    pub fn spin_of(&self, row: usize) -> Vec3 {
        self.spin.get(row).into()
    }

    pub fn velocity_at(&self, row: usize, point: Vec3, origin: Origin) -> Vec3 {
        self.velocity_of(row) + self.spin_of(row).cross(point - self.centre(row, origin))
    }

    pub fn set_motion(&mut self, row: usize, velocity: Vec3, spin: Vec3) {
        self.velocity.set(row, velocity.to_array());
        self.spin.set(row, spin.to_array());
    }

    pub fn mass(&self, row: usize) -> f32 {
        1.0 / self.inverse_mass.get(row)[0]
    }

    /// Of a dynamic row, in its own frame.
    pub fn inertia(&self, row: usize) -> Mat3 {
        let axes = Pose::new(Vec3::ZERO, Quats::from_row(self.extra(row).axes));
        let inverse = Vec3::from_array(self.inverse_inertia.get(row));
        let [x, y, z] = Vec3::AXES.map(|axis| axes.turn(axes.unturn(axis) / inverse));
        Mat3::from_cols(x, y, z)
    }

    /// The momentum of a dynamic row, and its angular momentum about a point.
    pub fn momentum(&self, row: usize, about: Vec3, origin: Origin) -> [Vec3; 2] {
        let (pose, linear) = (self.axes(row), self.velocity_of(row) * self.mass(row));
        [
            linear,
            pose.turn(self.inertia(row) * pose.unturn(self.spin_of(row)))
                + (self.centre(row, origin) - about).cross(linear),
        ]
    }

    /// The velocity and spin that an impulse would add.
    pub fn response(&self, row: usize, impulse: Vec3, angular: Vec3) -> (Vec3, Vec3) {
        let extra = Extras::<f32>::gather(|_| self.extra(row));
        let axes = Mat3s::from_rotation(extra.principal(self.axes(row).rotation));
        let [x, y, z] = self.inverse_inertia.get(row).map(Lanes::sqrt);
        let basis = extra.lock(Mat3s { x: axes.x * x, y: axes.y * y, z: axes.z * z });
        let velocity = impulse * self.inverse_mass.get(row)[0] * Vec3::from(extra.movement);
        (velocity, (basis * basis.transposed_mul(Vec3s::splat(angular))).into())
    }

    /// The speed that a unit impulse along `direction` adds along it, at the end of `arm`.
    pub fn inverse_effective_mass(&self, row: usize, arm: Vec3, direction: Vec3) -> f32 {
        let torque = arm.cross(direction);
        let (velocity, spin) = self.response(row, direction, torque);
        velocity.dot(direction) + spin.dot(torque)
    }

    /// To an awake dynamic row, like the next.
    pub fn add_impulse(&mut self, row: usize, impulse: Vec3, angular: Vec3) {
        let (velocity, spin) = self.response(row, impulse, angular);
        add(&mut self.velocity, row, velocity, MAX_MAGNITUDE);
        add(&mut self.spin, row, spin, MAX_MAGNITUDE);
    }

    pub fn add_force(&mut self, row: usize, force: Vec3, torque: Vec3) {
        add(&mut self.force, row, force, MAX_LOAD);
        add(&mut self.torque, row, torque, MAX_LOAD);
    }

    /// Keeps the motion of each point of a body, and the line of its force, when its centre has moved by `shift`.
    pub fn follow_centre(&mut self, row: usize, shift: Vec3) {
        let change = self.spin_of(row).cross(shift) * self.extra(row).movement;
        add(&mut self.velocity, row, change, MAX_MAGNITUDE);
        self.add_force(row, Vec3::ZERO, Vec3::from_array(self.force.get(row)).cross(shift));
    }
}

fn add(stream: &mut Columns<'_, 3>, row: usize, vector: Vec3, bound: f32) {
    stream.set(row, (Vec3::from_array(stream.get(row)) + vector).to_array().map(|value| value.within(bound)));
}
