//! Creating, changing and removing bodies. Queries see each change at once, and contacts follow in the next tick.

use bytemuck::Zeroable;
use glam::{Quat, Vec3};

use super::plan::Plan;
use super::{ARRIVING, BodyDef, BodyId, BodyKind, Extra, Rest, Travel, traits};
use crate::memory::NONE;
use crate::memory::state::Table;
use crate::physics::{Physics, Shape, broad_phase};
use crate::{Capacity, Error};

impl Physics<'_> {
    /// Adds a body.
    pub fn create(&mut self, definition: &BodyDef) -> Result<BodyId, Error> {
        self.create_planned(Plan::new(definition, self)?)
    }

    /// The same, only before the world's first tick. No body has looked for pairs by then, so a static one need not
    /// search the tree of awake bodies, which is slow until that tick sorts it.
    #[doc(hidden)]
    pub fn create_at_start(&mut self, definition: &BodyDef) -> Result<BodyId, Error> {
        self.create_planned(Plan { alerts_others: false, ..Plan::new(definition, self)? })
    }

    fn create_planned(&mut self, plan: Plan) -> Result<BodyId, Error> {
        self.bodies.slot.check_room(Capacity::Bodies)?;
        let (row, bodies) = (self.bodies.len(), &mut self.bodies);
        let handle = self.slots.insert(row);
        bodies.set_len(row + 1);
        (bodies.slot[row], bodies.extra[row], bodies.colours[row], bodies.flags[row]) = (handle.slot, NONE, 0, 0);
        bodies.force.set(row, [0.0; 3]);
        bodies.torque.set(row, [0.0; 3]);
        self.put_in(row, &plan);
        self.raise_marks();
        Ok(BodyId(handle))
    }

    /// Removes a body with its joints, and wakes whatever rested on it.
    pub fn remove(&mut self, body: BodyId) -> Result<(), Error> {
        let (row, slot) = (self.row_of(body)?, body.0.slot);
        let collider = self.bodies.collider[row];
        if collider.is(traits::TIED) {
            self.remove_joints_of(slot);
            self.forget_ignored(slot);
        }
        if collider.is(traits::CHARACTER) {
            self.forget_character(slot);
        }
        let row = self.take_out(slot);
        self.end_pairs(row);
        self.set_extra(row, Extra::PLAIN);
        let last = self.swap_rows(row, self.bodies.len() - 1);
        self.bodies.set_len(last);
        self.slots.remove(slot);
        self.disown(slot);
        self.history.forget(slot);
        Ok(())
    }

    /// Changes anything about a body, and wakes it. Its handle, joints and ignored pairs stay.
    ///
    /// Start from its [`definition`](Self::definition). Joints keep their places on the body.
    pub fn redefine(&mut self, body: BodyId, definition: &BodyDef) -> Result<(), Error> {
        let (row, before) = (self.row_of(body)?, self.definition(body)?);
        let mut plan = Plan::of_change(definition, &before, self)?;
        let old = self.bodies.collider[row];
        let form = |it: &BodyDef| (it.kind, it.shape, it.rotation, it.sensor, it.one_way);
        if old.is(traits::CHARACTER) && (form(definition) != form(&before) || definition.spin != Vec3::ZERO) {
            let reason =
                "a character is a solid, upright, kinematic capsule: use redefine_character to change its size";
            return Err(Error::Unsupported { reason });
        }
        if definition.rotation == before.rotation {
            // Normalising it again might change its bits.
            plan.pose.rotation = self.bodies.pose(row).rotation;
        }
        let drive = |it: &BodyDef| (it.kind, it.position, it.velocity, it.spin);
        let arriving = if drive(definition) == drive(&before) { self.bodies.flags[row] & ARRIVING } else { 0 };
        let contact = |it: &BodyDef| (form(it), it.position, it.friction, it.restitution, it.layer, it.mask);
        self.replace(body.0.slot, &mut plan, contact(definition) != contact(&before));
        self.bodies.flags[self.slots.row(body.0.slot)] |= arriving;
        Ok(())
    }

    /// Puts a body somewhere else at once, with no sweep. It keeps its velocity.
    pub fn teleport(&mut self, body: BodyId, position: Vec3, rotation: Quat) -> Result<(), Error> {
        let mut definition = self.definition(body)?.at(position).with_rotation(rotation);
        if self.bodies.flags[self.row_of(body)?] & ARRIVING != 0 {
            (definition.velocity, definition.spin) = (Vec3::ZERO, Vec3::ZERO);
        }
        self.redefine(body, &definition).map(|()| self.history.forget(body.0.slot))
    }

    /// Changes what moves a body. It keeps its velocity, unless it becomes static.
    pub fn set_kind(&mut self, body: BodyId, kind: BodyKind) -> Result<(), Error> {
        self.redefine(body, &BodyDef { kind, ..self.definition(body)? })
    }

    /// Changes a body's shape. Its mass follows from its density again, unless that was overridden.
    pub fn set_shape(&mut self, body: BodyId, shape: Shape) -> Result<(), Error> {
        self.redefine(body, &BodyDef { shape, ..self.definition(body)? })
    }

    pub(in crate::physics) fn replace(&mut self, slot: u32, plan: &mut Plan, ends_pairs: bool) {
        let old = self.bodies.collider[self.slots.row(slot)];
        plan.collider.traits |= old.traits & (traits::CHARACTER | traits::TIED);
        let row = self.take_out(slot);
        if ends_pairs {
            self.end_pairs(row);
        }
        if plan.collider.kind() != BodyKind::Dynamic {
            self.bodies.force.set(row, [0.0; 3]);
            self.bodies.torque.set(row, [0.0; 3]);
        }
        self.put_in(row, plan);
        if old.is(traits::TIED) {
            self.wake_jointed(slot, ends_pairs);
        }
    }

    /// Has the next tick end a body's pairs and find them again, as it must after a change to what it collides with.
    pub(in crate::physics) fn find_pairs_again(&mut self, slot: u32) {
        let row = self.wake_row(self.slots.row(slot));
        self.bodies.search_afresh(row);
        self.end_pairs(row);
    }

    /// Its pairs are all awake by now. The next tick ends them in a pass that it makes anyway.
    fn end_pairs(&mut self, row: usize) {
        let slot = self.bodies.slot[row];
        *self.vacated.reach(slot as usize / 32) |= 1 << (slot % 32);
        self.bodies.colours[row] = 0;
    }

    /// Wakes what rests on a body, and takes it out of every tree and list. Returns its row, which is not awake.
    fn take_out(&mut self, slot: u32) -> usize {
        let row = self.slots.row(slot);
        let collider = self.bodies.collider[row];
        if collider.kind() != BodyKind::Static {
            let awake_row = self.wake_row(row);
            self.demote_row(awake_row);
        } else {
            self.statics.remove(self.bodies.rest[row].leaf);
            if !collider.is(traits::SENSOR) {
                self.wake_within(self.bodies.bounds[row]);
            }
        }
        if collider.form().is_stored() {
            self.release_shape(collider.slot());
        }
        self.events.enrol(slot, 0);
        self.slots.row(slot)
    }

    /// Writes a row that is not awake, and puts it into the trees and lists.
    fn put_in(&mut self, row: usize, plan: &Plan) {
        let (slot, collider, bodies) = (self.bodies.slot[row], plan.collider, &mut self.bodies);
        let bounds = broad_phase::loosen(collider.bounds(plan.pose, &self.shapes), &collider, Vec3::ZERO);
        bodies.position.set(row, plan.pose.origin().to_array());
        bodies.rotation.set(row, plan.pose.rotation.to_row());
        bodies.velocity.set(row, plan.velocity.to_array());
        bodies.spin.set(row, plan.spin.to_array());
        bodies.inverse_mass.set(row, [plan.inverse_mass]);
        bodies.inverse_inertia.set(row, plan.inverse_inertia.to_array());
        bodies.still_seconds.set(row, [0.0]);
        (bodies.collider[row], bodies.filter[row], bodies.density[row]) = (collider, plan.filter, plan.density);
        (bodies.bounds[row], bodies.travel[row], bodies.rest[row]) = (bounds, Travel::zeroed(), Rest::zeroed());
        (bodies.flags[row], bodies.searched[row]) = (0, bounds);
        self.set_extra(row, plan.extra);
        if collider.form().is_stored() {
            self.hold_shape(collider.slot());
        }
        self.events.enrol(slot, collider.traits);
        if collider.kind() != BodyKind::Static {
            self.bodies.search_afresh(row);
            self.promote_row(row);
            return;
        }
        self.bodies.rest[row].leaf = self.statics.insert(bounds, slot);
        if plan.alerts_others && !collider.is(traits::SENSOR) {
            self.wake_within(bounds);
            self.alert_awake(bounds);
        }
    }
}
