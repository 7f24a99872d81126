//! Changes to the space between ticks. Queries see each at once, and contacts follow in the next tick.
//!
//! Definitions have been validated. A call that returns an error has changed nothing.

mod bodies;
mod colliders;
mod detach;

use super::bodies::{BodyKind, traits};
use super::colliders::{Key, flags};
use super::contacts::Contacts;
use super::space::{Exclusions, Space};
use super::waking;

pub(super) struct Editor<'a, 'r> {
    pub space: &'a mut Space<'r>,
    contacts: &'a mut Contacts<'r>,
    /// Whether awake colliders may already have looked for pairs where a static one is put.
    pub has_ticked: bool,
}

impl<'a, 'r> Editor<'a, 'r> {
    pub fn new(space: &'a mut Space<'r>, contacts: &'a mut Contacts<'r>) -> Self {
        Self { space, contacts, has_ticked: true }
    }

    /// Returns the body's row.
    pub fn wake(&mut self, slot: u32) -> usize {
        waking::wake(self.space, self.contacts, self.space.bodies.row(slot))
    }

    pub fn wake_dynamic(&mut self, slots: [u32; 2]) {
        for slot in slots {
            if self.space.bodies.is_dynamic(self.space.bodies.row(slot)) {
                self.wake(slot);
            }
        }
    }

    /// Makes a `change` to the exclusions between two bodies, and has their contacts follow it.
    pub fn relink(&mut self, slots: [u32; 2], change: impl FnOnce(&mut Exclusions<'_>)) {
        let was_excluded = self.space.exclusions.contains(slots);
        change(&mut self.space.exclusions);
        for row in slots.map(|slot| self.space.bodies.row(slot)) {
            self.space.bodies.class[row].traits |= traits::LINKED;
        }
        if self.space.exclusions.contains(slots) == was_excluded {
            return;
        }
        for slot in slots {
            let row = self.wake(slot);
            if self.space.bodies.kind(row) != BodyKind::Static {
                self.space.search_afresh(row);
            }
        }
        let dynamic = slots.into_iter().find(|&slot| self.space.bodies.is_dynamic(self.space.bodies.row(slot)));
        if let Some(slot) = dynamic.filter(|_| !was_excluded) {
            self.for_each_key(slot, Self::end_pairs);
        }
    }

    /// `change` may take the collider off, and may move rows.
    fn for_each_key(&mut self, slot: u32, mut change: impl FnMut(&mut Self, Key)) {
        let mut next = self.space.colliders.first_key(self.space.bodies.row(slot), &self.space.bodies);
        while let Some(key) = next {
            next = self.space.colliders.next_key(key);
            change(self, key);
        }
    }

    /// Its pairs are all awake by now. The next tick ends them, and gives its body back the colours of any others.
    fn end_pairs(&mut self, key: Key) {
        self.contacts.stale.insert(key);
        let row = self.space.row(key);
        self.space.bodies.colours[row] = 0;
    }

    /// Puts a collider of a static or an awake body into the trees and lists.
    fn enter(&mut self, key: Key) {
        let (bounds, is_solid_static) = (self.space.insert_leaf(key), self.is_solid_static(key));
        let (shape, is_sensor) = (*self.space.collider(key).shape(), self.space.collider(key).is(flags::SENSOR));
        if shape.kind().is_stored() {
            self.space.shape_uses.hold(shape.slot(), &self.space.shapes.heap);
        }
        self.space.colliders.sensors.set_member(key, is_sensor);
        *self.space.colliders.has_new_sensors |= u32::from(is_sensor);
        if is_solid_static {
            self.space.disturbances.add(bounds);
        }
        if is_solid_static && self.has_ticked {
            waking::wake_within(self.space, self.contacts, bounds);
            self.space.search_afresh_within(bounds);
        }
    }

    /// The reverse. It wakes what rested on the collider.
    fn leave(&mut self, key: Key) {
        self.space.remove_leaf(key);
        let (shape, bounds) = (*self.space.collider(key).shape(), *self.space.collider(key).bounds());
        if shape.kind().is_stored() {
            self.space.shape_uses.release(shape.slot());
        }
        self.space.colliders.sensors.set_member(key, false);
        if !self.space.collider(key).is(flags::SENSOR) {
            self.space.disturbances.add(bounds);
        }
        if self.is_solid_static(key) {
            waking::wake_within(self.space, self.contacts, bounds);
        }
    }

    fn is_solid_static(&self, key: Key) -> bool {
        let collider = self.space.collider(key);
        self.space.bodies.kind(collider.row) == BodyKind::Static && !collider.is(flags::SENSOR)
    }
}
