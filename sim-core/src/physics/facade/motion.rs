//! Pushing and steering bodies.

use glam::{DVec3, Quat, Vec3};

use super::Physics;
use crate::lanes::Vec3s;
use crate::physics::bodies::{ARRIVING, BodyId, BodyKind, traits};
use crate::physics::constants::MAX_LOAD;
use crate::physics::waking::wake;
use crate::position::Position;
use crate::{Error, check};

/// Each of these wakes the body, unless it changes nothing. Vectors and points are in the world's frame.
impl Physics<'_> {
    /// Sets the velocity and spin of a dynamic or kinematic body.
    pub fn set_velocity(&mut self, body: BodyId, velocity: Vec3, spin: Vec3) -> Result<(), Error> {
        let row = self.space.bodies.find(body)?;
        if self.space.bodies.kind(row) == BodyKind::Static {
            return Err(Error::StaticBodyCannotMove);
        }
        self.refuse_character(body)?;
        let (velocity, spin, extra) =
            (check::vector("velocity", velocity)?, check::vector("spin", spin)?, self.space.bodies.extra(row));
        self.set_motion(row, velocity * extra.movement, spin * extra.turning, 0);
        Ok(())
    }

    /// Moves a kinematic body to a pose over the next tick, pushing and carrying what it touches. There it stops.
    pub fn move_to(&mut self, body: BodyId, position: impl Into<DVec3>, rotation: Quat) -> Result<(), Error> {
        let row = self.space.bodies.find(body)?;
        if self.space.bodies.kind(row) != BodyKind::Kinematic {
            return Err(Error::NotKinematic);
        }
        self.refuse_character(body)?;
        let origin = self.space.bodies.origin(row);
        let position = Position::of(position.into()).checked("position")?.seen_from(origin);
        let (pose, rate) = (self.space.bodies.pose(row, origin), 1.0 / self.tick_seconds());
        let shift = Vec3::from((Vec3s::splat(position) - pose.position).flushed());
        let turn = check::rotation(rotation)? * pose.rotation.conjugate();
        // Less than this is rounding, which must not keep the body awake.
        let (axis, sine) = turn.xyz.flipped_by(turn.w).direction_or(2e-7, Vec3s::zero());
        let spin = Vec3::from(axis) * (2.0 * libm::atan2f(sine, turn.w.abs()) * rate);
        self.set_motion(row, check::vector("the velocity to reach the target", shift * rate)?, spin, ARRIVING);
        Ok(())
    }

    /// Adds a force through the centre of mass, and a torque, for the whole of the next tick.
    pub fn apply_force(&mut self, body: BodyId, force: Vec3, torque: Vec3) -> Result<(), Error> {
        let (force, torque) = (load("force", force)?, load("torque", torque)?);
        if let Some(row) = self.loaded_row(body, force, torque)? {
            self.space.bodies.add_force(row, force, torque);
        }
        Ok(())
    }

    /// Adds a force at a point, for the whole of the next tick.
    pub fn apply_force_at(&mut self, body: BodyId, force: Vec3, point: impl Into<DVec3>) -> Result<(), Error> {
        self.apply_force(body, force, self.lever(body, point.into())?.cross(force))
    }

    /// Changes the momentum and the angular momentum now.
    pub fn apply_impulse(&mut self, body: BodyId, impulse: Vec3, angular: Vec3) -> Result<(), Error> {
        let (impulse, angular) = (load("impulse", impulse)?, load("angular impulse", angular)?);
        if let Some(row) = self.loaded_row(body, impulse, angular)? {
            self.space.bodies.add_impulse(row, impulse, angular);
        }
        Ok(())
    }

    /// Strikes the body at a point, now.
    pub fn apply_impulse_at(&mut self, body: BodyId, impulse: Vec3, point: impl Into<DVec3>) -> Result<(), Error> {
        self.apply_impulse(body, impulse, self.lever(body, point.into())?.cross(impulse))
    }

    /// Wakes a body and its island. It does nothing to a static body.
    pub fn wake(&mut self, body: BodyId) -> Result<(), Error> {
        let row = self.space.bodies.find(body)?;
        self.wake_row(row);
        Ok(())
    }

    /// An error for a character, or for a stale handle.
    pub(super) fn refuse_character(&self, body: BodyId) -> Result<(), Error> {
        let is_character = self.space.bodies.is(self.space.bodies.find(body)?, traits::CHARACTER);
        if is_character { Err(Error::IsCharacter) } else { Ok(()) }
    }

    fn wake_row(&mut self, row: usize) -> usize {
        wake(&mut self.space, &mut self.contacts, row)
    }

    fn set_motion(&mut self, row: usize, velocity: Vec3, spin: Vec3, arriving: u8) {
        let row = if velocity == Vec3::ZERO && spin == Vec3::ZERO { row } else { self.wake_row(row) };
        self.space.bodies.set_motion(row, velocity, spin);
        self.space.bodies.flags[row] = self.space.bodies.flags[row] & !ARRIVING | arriving;
    }

    fn lever(&self, body: BodyId, point: DVec3) -> Result<Vec3, Error> {
        let (bodies, row) = (&self.space.bodies, self.space.bodies.find(body)?);
        Ok(Position::of(point).checked("point")?.seen_from(bodies.origin(row)) - bodies.centre(row, bodies.origin(row)))
    }

    /// The row of a dynamic body, now awake, unless there is no load to apply.
    fn loaded_row(&mut self, body: BodyId, linear: Vec3, angular: Vec3) -> Result<Option<usize>, Error> {
        let row = self.space.bodies.find(body)?;
        if !self.space.bodies.is_dynamic(row) {
            return Err(Error::NotDynamic);
        }
        Ok((linear != Vec3::ZERO || angular != Vec3::ZERO).then(|| self.wake_row(row)))
    }
}

fn load(what: &'static str, vector: Vec3) -> Result<Vec3, Error> {
    check::vector_within(what, vector, MAX_LOAD)
}
