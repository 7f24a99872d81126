//! Adding, changing and removing one collider, in a time that does not grow with the others on its body.

use super::Editor;
use crate::physics::bodies::BodyKind;
use crate::physics::colliders::{ColliderDef, ColliderId, Key, Record};
use crate::physics::constants::MASS_KILOGRAMS;
use crate::physics::geometry::Pose;
use crate::physics::shapes::Shape;
use crate::{Error, check};

impl Editor<'_, '_> {
    pub fn add_collider(&mut self, slot: u32, collider: &ColliderDef) -> Result<ColliderId, Error> {
        let row = self.space.bodies.row(slot);
        let (record, pose) = (self.checked_alone(collider, row)?, Self::local_pose(collider));
        let is_sole = self.space.colliders_of(row).next().is_none() && self.may_be_sole_on(collider, &record, row);
        let sole = self.space.colliders.has_sole(row).then_some(Key::sole(slot));
        self.space.colliders.check_room(usize::from(!is_sole) + usize::from(sole.is_some()))?;

        self.wake(slot);
        if let Some(key) = sole {
            let (handle, record) = (self.space.collider(key).id(), self.space.collider(key).record());
            self.take_off(key);
            let key = self.put_on(slot, handle, &record, Some(Pose::IDENTITY));
            self.enter(key);
        }
        let handle = self.space.colliders.new_handle(slot, &self.space.bodies, &record, pose);
        let key = self.put_on(slot, handle, &record, Some(pose).filter(|_| !is_sole));
        self.enter(key);
        self.space.weigh_again(self.space.bodies.row(slot));
        Ok(handle)
    }

    pub fn remove_collider(&mut self, key: Key) {
        let (slot, handle) = (self.space.colliders.body_slot(key), self.space.collider(key).id());
        self.wake(slot);
        self.take_off(key);
        self.space.colliders.slots.remove(handle.0.slot);
        self.space.weigh_again(self.space.bodies.row(slot));
    }

    /// For a collider that is as `before` says.
    pub fn redefine_collider(&mut self, key: Key, collider: &ColliderDef, before: &ColliderDef) -> Result<(), Error> {
        let (slot, old) = (self.space.colliders.body_slot(key), self.space.collider(key));
        let (record, handle, mut pose) = (self.checked_alone(collider, old.row)?, old.id(), Self::local_pose(collider));
        if collider.rotation == before.rotation {
            // Normalising it again might change its bits.
            pose.rotation = old.local_pose().rotation;
        }
        // A body that was made as a sensor keeps its mass.
        let as_solid = collider.with_sensor(collider.sensor && !before.sensor);
        let is_sole = key.attached().is_none() && self.may_be_sole_on(&as_solid, &record, old.row);
        self.space.colliders.check_room(usize::from(key.attached().is_none() && !is_sole))?;

        self.wake(slot);
        let key = if let Some(index) = key.attached() {
            self.leave(key);
            self.end_pairs(key);
            self.space.take_from_sums(key, |space| {
                space.colliders.attached.write(index, &record);
                space.colliders.move_attached(index, pose);
            });
            self.space.add_to_sums(key);
            key
        } else {
            self.take_off(key);
            self.put_on(slot, handle, &record, Some(pose).filter(|_| !is_sole))
        };
        self.enter(key);
        self.space.weigh_again(self.space.bodies.row(slot));
        Ok(())
    }

    /// Gives a collider to a body: attached at a pose, or else as its sole one. It is in no tree yet.
    pub(super) fn put_on(&mut self, slot: u32, handle: ColliderId, record: &Record, pose: Option<Pose<f32>>) -> Key {
        let body = (self.space.bodies.row(slot), slot);
        let Some(pose) = pose else { return self.space.colliders.put_sole(body, handle, record) };
        let key = self.space.colliders.attach(body, handle, record, pose);
        self.space.add_to_sums(key);
        key
    }

    /// From a static or an awake body. Its handle is left as it is.
    pub(super) fn take_off(&mut self, key: Key) {
        self.leave(key);
        self.end_pairs(key);
        let row = self.space.row(key);
        self.space.take_from_sums(key, |space| space.colliders.take(key, row));
    }

    /// For a body of this kind.
    pub(super) fn checked(&self, collider: &ColliderDef, kind: BodyKind) -> Result<Record, Error> {
        let record = Record::new(collider, &self.space.shapes)?;
        if kind == BodyKind::Dynamic && record.fixture.shape.kind().is_surface() {
            return Err(Error::DynamicMesh);
        }
        Ok(record)
    }

    fn checked_alone(&self, collider: &ColliderDef, row: usize) -> Result<Record, Error> {
        let record = self.checked(collider, self.space.bodies.kind(row))?;
        if self.space.bodies.is_dynamic(row) && !collider.sensor && self.space.bodies.extra(row).given.mass == 0.0 {
            let kilograms = record.kilograms(&self.space.shapes);
            check::range("a collider's mass (density times volume)", kilograms, 0.0, MASS_KILOGRAMS.1)?;
        }
        Ok(record)
    }

    pub(super) fn local_pose(collider: &ColliderDef) -> Pose<f32> {
        Pose::new(collider.position, check::rotation(collider.rotation).expect("it was validated"))
    }

    /// A sole collider gives its body mass even if it is a sensor, as a body's own shape does.
    pub(super) fn may_be_sole(collider: &ColliderDef) -> bool {
        collider.is_at_origin() && !collider.sensor && collider.shape != Shape::Empty
    }

    /// Its body's definition must stay one that could be given again.
    fn may_be_sole_on(&self, collider: &ColliderDef, record: &Record, row: usize) -> bool {
        let (bodies, kilograms) = (&self.space.bodies, record.kilograms(&self.space.shapes));
        let has_mass = bodies.extra(row).given.mass > 0.0 || (MASS_KILOGRAMS.0..=MASS_KILOGRAMS.1).contains(&kilograms);
        Self::may_be_sole(collider) && (has_mass || !bodies.is_dynamic(row))
    }
}
