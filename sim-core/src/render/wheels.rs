//! Queueing a vehicle's wheels, and their outlines.

use glam::{Quat, Vec3};

use super::lines::frustum_edges;
use super::{Drawable, RenderQueue};
use crate::physics::{BodyId, Wheel};
use crate::{Error, Transform};

const OUTLINE: [u8; 4] = [255; 4];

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

    pub(super) fn wheel_outlines(&mut self, distance: f32) {
        for vehicle in self.world.physics.vehicle_ids() {
            for (wheel, place) in self.placed_wheels(vehicle).expect("it has wheels") {
                if place.translation().distance(self.camera.position) <= distance + wheel.radius {
                    // A cylinder's axis is y, and a wheel's is z.
                    let at = |point: Vec3| place.point(Vec3::new(point.x, point.z, point.y));
                    let edge = &mut |from, to| self.line_in_view(at(from), at(to), OUTLINE);
                    frustum_edges([wheel.radius; 2], wheel.width / 2.0, edge);
                    edge(Vec3::ZERO, Vec3::X * wheel.radius);
                }
            }
        }
    }

    fn placed_wheels(&self, vehicle: BodyId) -> Result<impl Iterator<Item = (Wheel, Transform)> + use<'a>, Error> {
        let (world, body) = (self.world, self.transform_of(vehicle)?);
        let wheels = world.physics.wheels_before(vehicle, self.lag_seconds())?;
        Ok(wheels.map(move |wheel| (wheel, body * Transform::new(wheel.position, wheel.rotation, Vec3::ONE))))
    }
}
