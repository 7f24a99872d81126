//! Pushing and steering bodies.

use glam::{Quat, Vec3};

use super::{ARRIVING, BodyId, BodyKind, Extras, traits};
use crate::lanes::{Lanes, Mat3s, Vec3s};
use crate::memory::columns::Columns;
use crate::physics::Physics;
use crate::physics::constants::MAX_LOAD;
use crate::{Error, check};

/// Each of these wakes the body, unless it changes nothing. Vectors and points are in the world's frame.
impl Physics<'_> {
    /// Sets the velocity and spin of a dynamic or kinematic body.
    pub fn set_velocity(&mut self, body: BodyId, velocity: Vec3, spin: Vec3) -> Result<(), Error> {
        let row = self.row_of(body)?;
        if self.bodies.collider[row].kind() == BodyKind::Static {
            return Err(Error::Unsupported { reason: "a static body cannot move: make it kinematic" });
        }
        self.refuse_character(row)?;
        let (velocity, spin, extra) =
            (check::vector("velocity", velocity)?, check::vector("spin", spin)?, self.extra(row));
        self.drive(row, velocity * extra.movement, spin * extra.turning, 0);
        Ok(())
    }

    /// Moves a kinematic body to a pose over the next tick, pushing and carrying what it touches. There it stops.
    pub fn move_to(&mut self, body: BodyId, position: Vec3, rotation: Quat) -> Result<(), Error> {
        let row = self.row_of(body)?;
        if self.bodies.collider[row].kind() != BodyKind::Kinematic {
            return Err(Error::Unsupported { reason: "only a kinematic body can be given a target pose" });
        }
        self.refuse_character(row)?;
        let (pose, rate) = (self.bodies.pose(row), 1.0 / self.header.tick_seconds);
        let shift = Vec3::from((Vec3s::splat(check::vector("position", position)?) - pose.position).flushed());
        let turn = check::rotation(rotation)? * pose.rotation.conjugate();
        // Less than this is rounding, which must not keep the body awake.
        let (axis, sine) = turn.xyz.flipped_by(turn.w).direction_or(2e-7, Vec3s::zero());
        let spin = Vec3::from(axis) * (2.0 * libm::atan2f(sine, turn.w.abs()) * rate);
        self.drive(row, check::vector("the velocity to reach the target", shift * rate)?, spin, ARRIVING);
        Ok(())
    }

    /// Adds a force through the centre of mass, and a torque, for the whole of the next tick.
    pub fn apply_force(&mut self, body: BodyId, force: Vec3, torque: Vec3) -> Result<(), Error> {
        let (force, torque) = (load("force", force)?, load("torque", torque)?);
        if let Some(row) = self.loaded_row(body, force, torque)? {
            self.load(row, force, torque);
        }
        Ok(())
    }

    /// Adds a force at a point, for the whole of the next tick.
    pub fn apply_force_at(&mut self, body: BodyId, force: Vec3, point: Vec3) -> Result<(), Error> {
        self.apply_force(body, force, self.lever(body, point)?.cross(force))
    }

    /// Changes the momentum and the angular momentum now.
    pub fn apply_impulse(&mut self, body: BodyId, impulse: Vec3, angular: Vec3) -> Result<(), Error> {
        let (impulse, angular) = (load("impulse", impulse)?, load("angular impulse", angular)?);
        if let Some(row) = self.loaded_row(body, impulse, angular)? {
            let (velocity, spin) = self.response(row, impulse, angular);
            add(&mut self.bodies.velocity, row, velocity, check::MAX_MAGNITUDE);
            add(&mut self.bodies.spin, row, spin, check::MAX_MAGNITUDE);
        }
        Ok(())
    }

    /// Strikes the body at a point, now.
    pub fn apply_impulse_at(&mut self, body: BodyId, impulse: Vec3, point: Vec3) -> Result<(), Error> {
        self.apply_impulse(body, impulse, self.lever(body, point)?.cross(impulse))
    }

    /// Wakes a body and its island. It does nothing to a static body.
    pub fn wake(&mut self, body: BodyId) -> Result<(), Error> {
        self.wake_row(self.row_of(body)?);
        Ok(())
    }

    /// Adds a force to an awake dynamic row.
    pub(in crate::physics) fn load(&mut self, row: usize, force: Vec3, torque: Vec3) {
        add(&mut self.bodies.force, row, force, MAX_LOAD);
        add(&mut self.bodies.torque, row, torque, MAX_LOAD);
    }

    /// The velocity and spin that an impulse would add to a dynamic row.
    pub(in crate::physics) fn response(&self, row: usize, impulse: Vec3, angular: Vec3) -> (Vec3, Vec3) {
        let (bodies, extra) = (&self.bodies, Extras::<f32>::gather(|_| self.extra(row)));
        let axes = Mat3s::from_rotation(extra.principal(bodies.pose(row).rotation));
        let [x, y, z] = bodies.inverse_inertia.get(row).map(Lanes::sqrt);
        let basis = extra.lock(Mat3s { x: axes.x * x, y: axes.y * y, z: axes.z * z });
        let velocity = impulse * bodies.inverse_mass.get(row)[0] * Vec3::from(extra.movement);
        (velocity, (basis * basis.transposed_mul(Vec3s::splat(angular))).into())
    }

    fn refuse_character(&self, row: usize) -> Result<(), Error> {
        let reason = "a character moves itself: use walk, jump or teleport";
        if self.bodies.collider[row].is(traits::CHARACTER) { Err(Error::Unsupported { reason }) } else { Ok(()) }
    }

    fn drive(&mut self, row: usize, velocity: Vec3, spin: Vec3, arriving: u8) {
        let row = if velocity == Vec3::ZERO && spin == Vec3::ZERO { row } else { self.wake_row(row) };
        self.bodies.velocity.set(row, velocity.to_array());
        self.bodies.spin.set(row, spin.to_array());
        self.bodies.flags[row] = self.bodies.flags[row] & !ARRIVING | arriving;
    }

    fn lever(&self, body: BodyId, point: Vec3) -> Result<Vec3, Error> {
        Ok(check::vector("point", point)? - self.centre(self.row_of(body)?))
    }

    /// The row of a dynamic body, now awake, unless there is no load to apply.
    fn loaded_row(&mut self, body: BodyId, linear: Vec3, angular: Vec3) -> Result<Option<usize>, Error> {
        let row = self.row_of(body)?;
        if !self.bodies.is_dynamic(row) {
            return Err(Error::Unsupported { reason: "only a dynamic body takes forces and impulses" });
        }
        Ok((linear != Vec3::ZERO || angular != Vec3::ZERO).then(|| self.wake_row(row)))
    }
}

fn load(what: &'static str, vector: Vec3) -> Result<Vec3, Error> {
    check::vector_within(what, vector, MAX_LOAD)
}

fn add(stream: &mut Columns<'_, 3>, row: usize, vector: Vec3, bound: f32) {
    stream.set(row, (Vec3::from_array(stream.get(row)) + vector).to_array().map(|value| value.within(bound)));
}
