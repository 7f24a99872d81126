//! Queueing what has a size but is no collider: wheels and water.

use glam::{Quat, Vec3};

use super::{Drawable, RenderQueue};
use crate::physics::{BodyId, WaterId, Wheel};
use crate::{Error, Transform};

impl<'a> RenderQueue<'a> {
    /// Adds a mesh for each of a vehicle's wheels, as it is at the frame's moment. The mesh reaches from -1 to 1 on
    /// each axis, with its axle along z, and is stretched to each wheel's size.
    pub fn wheels(&mut self, drawable: &Drawable, vehicle: BodyId) -> Result<(), Error> {
        for (wheel, place) in self.placed_wheels(vehicle)? {
            let size = Vec3::new(wheel.radius, wheel.radius, wheel.width / 2.0);
            self.mesh(drawable, place * Transform::new(Vec3::ZERO, Quat::IDENTITY, size));
        }
        Ok(())
    }

    /// Adds a mesh that reaches from -1 to 1 on each axis, stretched to fill a volume of water.
    pub fn water(&mut self, drawable: &Drawable, water: WaterId) -> Result<(), Error> {
        let water = self.world.physics.water(water)?;
        let middle = self.camera.measure(water.precise_position());
        self.mesh(drawable, Transform::new(middle, Quat::IDENTITY, water.half_extents));
        Ok(())
    }

    pub(super) fn placed_wheels(
        &self,
        vehicle: BodyId,
    ) -> Result<impl Iterator<Item = (Wheel, Transform)> + use<'a>, Error> {
        let (world, body) = (self.world, self.transform_of(vehicle)?);
        let wheels = world.physics.wheels_before(vehicle, self.lag_seconds())?;
        Ok(wheels.map(move |wheel| (wheel, body * Transform::new(wheel.position, wheel.rotation, Vec3::ONE))))
    }
}
