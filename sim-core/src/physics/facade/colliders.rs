//! Adding, reading, changing and removing colliders.

use glam::{Quat, Vec3};

use super::Physics;
use crate::physics::bodies::BodyId;
use crate::physics::colliders::{Collider, ColliderDef, ColliderId};
use crate::physics::events::Impact;
use crate::{Error, check};

/// Each change wakes the body, and what rested on the collider. Its mass, centre and inertia follow, unless they were
/// overridden, and each of its points keeps the motion that it had.
impl Physics<'_> {
    /// Adds a collider to a body. Once a body has two, each takes one of [`Capacities::colliders`](crate::Capacities::colliders).
    pub fn add_collider(&mut self, body: BodyId, definition: &ColliderDef) -> Result<ColliderId, Error> {
        definition.validate()?;
        self.refuse_character(body)?;
        self.editor().add_collider(body.slot(), definition).inspect(|_| self.raise_marks())
    }

    /// Removes a collider. Its body stays, and weighs a milligram if it is left with no mass.
    pub fn remove_collider(&mut self, collider: ColliderId) -> Result<(), Error> {
        self.refuse_character(self.collider(collider)?.body)?;
        self.space.colliders.find(collider).map(|key| self.editor().remove_collider(key))
    }

    /// Makes a new dynamic body of a collider, which keeps its handle, its place and its motion. Linear and angular
    /// momentum are kept, so of a mass that was given it takes its share.
    pub fn detach_collider(&mut self, collider: ColliderId) -> Result<BodyId, Error> {
        let (body, key, seconds) =
            (self.collider(collider)?.body, self.space.colliders.find(collider)?, self.tick_seconds());
        self.refuse_character(body)?;
        let parent = self.definition(body)?;
        self.editor().detach(key, &parent, seconds).inspect(|_| self.raise_marks())
    }

    /// Changes anything about a collider. Start from its [definition](Self::collider_definition).
    pub fn redefine_collider(&mut self, collider: ColliderId, definition: &ColliderDef) -> Result<(), Error> {
        definition.validate()?;
        self.refuse_character(self.collider(collider)?.body)?;
        let (key, before) = (self.space.colliders.find(collider)?, self.collider_definition(collider)?);
        self.editor().redefine_collider(key, definition, &before).map(|()| self.raise_marks())
    }

    /// Puts a collider somewhere else in its body's frame, at once and with no sweep.
    pub fn move_collider(&mut self, collider: ColliderId, position: Vec3, rotation: Quat) -> Result<(), Error> {
        self.redefine_collider(collider, &self.collider_definition(collider)?.at(position).with_rotation(rotation))
    }

    /// Lets an impact of the last tick break through: its bodies get back all but `spent` newton seconds of its impulse.
    /// Then [remove](Self::remove_collider) or [detach](Self::detach_collider) what was hit, or they will meet again.
    pub fn break_through(&mut self, impact: &Impact, spent: f32) -> Result<(), Error> {
        check::range("the impulse that was spent", spent, 0.0, f32::MAX)?;
        self.events.refund(&mut self.space, &mut self.contacts, impact, spent)
    }

    /// One collider's body, and where it is in the world.
    pub fn collider(&self, collider: ColliderId) -> Result<Collider, Error> {
        let collider = self.space.find_collider(collider)?;
        let (body, shape, pose) = (
            self.space.bodies.id(collider.row),
            self.space.shapes.unpack(collider.shape()),
            collider.pose(collider.origin()),
        );
        let place = collider.origin().position(pose.origin());
        Ok(Collider {
            body,
            shape,
            position: place.rounded,
            precise_position: place.precise(),
            rotation: pose.rotation.into(),
        })
    }

    /// All that there is to say of a collider, in its body's frame.
    pub fn collider_definition(&self, collider: ColliderId) -> Result<ColliderDef, Error> {
        let collider = self.space.find_collider(collider)?;
        let pose = collider.local_pose();
        Ok(collider.record().definition(&self.space.shapes).at(pose.origin()).with_rotation(pose.rotation.into()))
    }

    /// A body's colliders, oldest first.
    pub fn colliders(&self, body: BodyId) -> Result<impl Iterator<Item = ColliderId>, Error> {
        Ok(self.space.colliders_of(self.space.bodies.find(body)?).map(|collider| collider.id()))
    }
}
