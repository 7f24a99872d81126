//! Adding, driving and reading vehicles.

use super::Physics;
use crate::Error;
use crate::physics::bodies::BodyId;
use crate::physics::vehicles::{Controls, Vehicle, VehicleDef, Wheel};

/// A vehicle is named by its body's handle, and goes when that is removed. While the body is not dynamic its wheels do nothing.
impl Physics<'_> {
    /// Gives a dynamic body wheels, in place of any that it has. They start rolling at its speed, and meet what its collider would.
    pub fn add_vehicle(&mut self, body: BodyId, definition: &VehicleDef<'_>) -> Result<(), Error> {
        definition.validate()?;
        let row = self.space.bodies.find(body)?;
        if !self.space.bodies.is_dynamic(row) {
            return Err(Error::VehicleNotDynamic);
        }
        self.vehicles.add(&self.space.bodies, row, definition)?;
        self.raise_marks();
        self.wake(body)
    }

    /// Takes a body's wheels away.
    pub fn remove_vehicle(&mut self, vehicle: BodyId) -> Result<(), Error> {
        self.vehicle_index(vehicle)?;
        self.vehicles.remove(vehicle.slot());
        self.wake(vehicle)
    }

    /// Sets the controls. A change wakes the vehicle.
    pub fn drive(&mut self, vehicle: BodyId, controls: Controls) -> Result<(), Error> {
        controls.validate()?;
        let index = self.vehicle_index(vehicle)?;
        if self.vehicles.list[index].controls() == controls {
            return Ok(());
        }
        self.vehicles.list[index].set_controls(controls);
        self.wake(vehicle)
    }

    /// One vehicle's state.
    pub fn vehicle(&self, vehicle: BodyId) -> Result<Vehicle, Error> {
        Ok(self.vehicles.list[self.vehicle_index(vehicle)?].state(&self.space.bodies))
    }

    /// Every body that has wheels.
    pub fn vehicle_ids(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.vehicles.bodies(&self.space.bodies)
    }

    /// A vehicle's wheels, in the order that they were given.
    pub fn wheels(&self, vehicle: BodyId) -> Result<impl ExactSizeIterator<Item = Wheel>, Error> {
        self.wheels_before(vehicle, 0.0)
    }

    /// The same, each rolled back by `seconds`, for drawing between two ticks.
    pub fn wheels_before(&self, vehicle: BodyId, seconds: f32) -> Result<impl ExactSizeIterator<Item = Wheel>, Error> {
        let (index, seconds) = (self.vehicle_index(vehicle)?, crate::check::magnitude("seconds", seconds)?);
        Ok(self.vehicles.wheel_states(index, &self.space.bodies, seconds))
    }

    fn vehicle_index(&self, vehicle: BodyId) -> Result<usize, Error> {
        self.space.bodies.find(vehicle).and(self.vehicles.find(vehicle.slot()))
    }
}
