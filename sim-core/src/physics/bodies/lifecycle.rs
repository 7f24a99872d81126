//! Creating and removing bodies.

use bytemuck::Zeroable;
use glam::Vec3;

use super::{BodyDef, BodyId, BodyKind, Collider, Form, MOVED, Rest, Travel};
use crate::memory::state::Table;
use crate::physics::{Physics, broad_phase};
use crate::{Capacity, Error, check};

impl Physics<'_> {
    /// Adds a body. It first collides in the next tick.
    pub fn create(&mut self, definition: &BodyDef) -> Result<BodyId, Error> {
        definition.validate()?;
        let (inverse_mass, inverse_inertia) = definition.inverse_mass()?;
        let rotation = check::rotation(definition.rotation)?;
        let mut collider = Collider::new(definition.shape, definition.kind, &self.meshes)?;
        (collider.friction, collider.restitution) = (definition.friction, definition.restitution);
        if self.bodies.slot.room() == 0 {
            return Err(Error::Full { capacity: Capacity::Bodies, limit: self.bodies.len() as u64 });
        }

        let is_static = definition.kind == BodyKind::Static;
        let unless_static = |vector: Vec3| if is_static { [0.0; 3] } else { vector.to_array() };
        let (row, bodies) = (self.bodies.len(), &mut self.bodies);
        let handle = self.slots.insert(row);
        bodies.set_len(row + 1);
        bodies.slot[row] = handle.slot;
        bodies.position.set(row, definition.position.to_array());
        bodies.rotation.set(row, rotation.to_row());
        bodies.velocity.set(row, unless_static(definition.velocity));
        bodies.spin.set(row, unless_static(definition.spin));
        bodies.force.set(row, [0.0; 3]);
        bodies.torque.set(row, [0.0; 3]);
        bodies.inverse_mass.set(row, [inverse_mass]);
        bodies.inverse_inertia.set(row, inverse_inertia.to_array());
        bodies.still_seconds.set(row, [0.0]);
        bodies.collider[row] = collider;
        let tight = collider.bounds(bodies.pose(row), &self.meshes);
        bodies.bounds[row] = broad_phase::loosen(tight, &collider, Vec3::ZERO);
        bodies.travel[row] = Travel::zeroed();
        bodies.flags[row] = if is_static { 0 } else { MOVED };
        bodies.colours[row] = 0;
        bodies.rest[row] = Rest::zeroed();

        if collider.form() == Form::Mesh {
            self.hold_mesh(collider.mesh);
        }
        if is_static {
            let bounds = self.bodies.bounds[row];
            self.bodies.rest[row].leaf = self.statics.insert(bounds, handle.slot);
            self.header.unseen = self.header.unseen.union(bounds);
            self.wake_within(bounds);
        } else {
            self.promote_row(row);
        }
        self.raise_marks();
        Ok(BodyId(handle))
    }

    /// Removes a body, and wakes whatever rested on it.
    pub fn remove(&mut self, body: BodyId) -> Result<(), Error> {
        let (row, slot) = (self.row_of(body)?, body.0.slot);
        let collider = self.bodies.collider[row];
        let row = if collider.kind() == BodyKind::Static {
            self.statics.remove(self.bodies.rest[row].leaf);
            self.wake_within(self.bodies.bounds[row]);
            self.slots.row(slot)
        } else {
            let awake_row = self.wake_row(row);
            self.demote_row(awake_row)
        };
        let last = self.swap_rows(row, self.bodies.len() - 1);
        self.bodies.set_len(last);
        self.slots.remove(slot);
        if collider.form() == Form::Mesh {
            self.release_mesh(collider.mesh);
        }
        // Its pairs are all awake now. The next tick ends them in a pass that it makes anyway.
        let word = slot as usize / 32;
        while self.vacated.len() <= word {
            self.vacated.push(0);
        }
        self.vacated[word] |= 1 << (slot % 32);
        Ok(())
    }
}
