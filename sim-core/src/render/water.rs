//! Queueing a volume of water, and its outline.

use glam::{Quat, Vec3};

use super::lines::box_edges;
use super::{Drawable, RenderQueue};
use crate::Transform;
use crate::physics::WaterDef;

const OUTLINE: [u8; 4] = [60, 220, 235, 255];

impl RenderQueue<'_> {
    /// Adds a mesh that reaches from -1 to 1 on each axis, stretched to fill a volume of water.
    pub fn water(&mut self, drawable: &Drawable, water: &WaterDef) {
        let middle = self.camera.measure(water.precise_position());
        self.mesh(drawable, Transform::new(middle, Quat::IDENTITY, water.half_extents));
    }

    pub(super) fn water_outlines(&mut self, distance: f32) {
        let physics = &self.world.physics;
        for water in physics.water_ids().flat_map(|water| physics.water(water)) {
            let middle = self.camera.measure(water.precise_position());
            if ((middle - self.camera.position).abs() - water.half_extents).max(Vec3::ZERO).length() <= distance {
                box_edges(water.half_extents, &mut |from, to| self.line_in_view(middle + from, middle + to, OUTLINE));
            }
        }
    }
}
