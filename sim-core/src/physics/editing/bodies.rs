//! Creating, changing and removing bodies.

use bytemuck::Zeroable;
use glam::Vec3;

use super::Editor;
use crate::lanes::Quats;
use crate::memory::NONE;
use crate::memory::state::Table;
use crate::physics::bodies::{ARRIVING, BodyDef, BodyId, BodyKind, Class, Extra, traits};
use crate::physics::colliders::{ColliderDef, Record};
use crate::physics::geometry::Pose;
use crate::physics::shapes::{PackedShape, Shape, ShapeKind};
use crate::{Capacity, Error, check};

fn is_plain_static(body: &BodyDef, tick_seconds: f32) -> bool {
    body.kind == BodyKind::Static && Extra::new(body, tick_seconds) == Extra::PLAIN
}

impl Editor<'_, '_> {
    /// The body has its own shape, if it has one, and then `others`.
    pub fn create(&mut self, body: &BodyDef, others: &[ColliderDef], tick_seconds: f32) -> Result<BodyId, Error> {
        let (own, record) = (ColliderDef::of_body(body), Record::new(&ColliderDef::of_body(body), &self.space.shapes)?);
        let all = || Some(&own).filter(|it| it.shape != Shape::Empty).into_iter().chain(others);
        let count = all().count();
        let is_sole = count == 1 && others.iter().all(Self::may_be_sole);
        let mut kilograms = 0.0;
        for collider in all() {
            let record = self.checked(collider, body.kind)?;
            kilograms += if record.is_sensor && !is_sole { 0.0 } else { record.kilograms(&self.space.shapes) };
        }
        if count > 0 {
            body.check_mass(kilograms)?;
        }
        self.space.bodies.slot.check_room(Capacity::Bodies)?;
        if !is_plain_static(body, tick_seconds) {
            self.space.bodies.check_room_to_move()?;
        }
        self.space.colliders.check_room(if is_sole { 0 } else { count })?;

        let id = self.add_row(body, check::rotation(body.rotation)?, &record);
        for collider in all() {
            let (record, pose) = (Record::new(collider, &self.space.shapes)?, Self::local_pose(collider));
            let handle = self.space.colliders.new_handle(id.slot(), &self.space.bodies, &record, pose);
            self.put_on(id.slot(), handle, &record, Some(pose).filter(|_| !is_sole));
        }
        self.put_in(id.slot(), body, tick_seconds);
        Ok(id)
    }

    /// Its joints are gone by now.
    pub fn remove(&mut self, slot: u32) {
        loop {
            let Some((edge, _)) = self.space.exclusions.ignored.of(slot).next() else { break };
            self.space.exclusions.ignored.swap_remove(edge);
        }
        let row = self.take_out(slot, true);
        self.remove_colliders(row);
        let space = &mut *self.space;
        space.bodies.set_extra(row, Extra::PLAIN);
        let last = space.swap_rows(row, space.bodies.len() - 1);
        space.bodies.set_len(last);
        space.colliders.own.set_len(last);
        space.bodies.slots.remove(slot);
    }

    /// For a body that is as `before` says. Returns whether its contacts are to be found again.
    pub fn redefine(&mut self, slot: u32, body: &BodyDef, before: &BodyDef, tick_seconds: f32) -> Result<bool, Error> {
        let (row, own) = (self.space.bodies.row(slot), ColliderDef::of_body(body));
        let (record, keeps_others) =
            (self.checked(&own, body.kind)?, (before.shape, body.shape) == (Shape::Empty, Shape::Empty));
        if body.shape != Shape::Empty {
            body.check_mass(record.kilograms(&self.space.shapes))?;
        } else if keeps_others
            && body.kind == BodyKind::Dynamic
            && self.space.colliders_of(row).any(|it| it.shape().kind().is_surface())
        {
            return Err(Error::DynamicMesh);
        }
        if self.space.bodies.is(row, traits::PLAIN_STATIC) && !is_plain_static(body, tick_seconds) {
            self.space.bodies.check_room_to_move()?;
        }
        // Normalising it again might change its bits.
        let rotation = if body.rotation == before.rotation {
            self.space.bodies.axes(row).rotation
        } else {
            check::rotation(body.rotation)?
        };
        let drive = |it: &BodyDef| (it.kind, it.place(), it.velocity, it.spin);
        let arriving = if drive(body) == drive(before) { self.space.bodies.flags[row] & ARRIVING } else { 0 };
        let contact =
            |it: &BodyDef| (it.kind, it.place(), it.rotation, it.one_way, ColliderDef::of_body(it).with_density(0.0));
        let ends_pairs = contact(body) != contact(before);

        let row = self.take_out(slot, ends_pairs);
        self.write_row(row, body, rotation);
        self.space.bodies.flags[row] = arriving;
        if keeps_others {
            self.space.for_each_key(row, |space, key| {
                let changed = space.collider(key).record().definition(&space.shapes).follow(before, body);
                let (rows, index) = space.colliders.place_mut(key, row);
                rows.write(index, &Record::new(&changed, &space.shapes).expect("its shape is held"));
            });
        } else if before.shape == Shape::Empty || body.shape == Shape::Empty {
            self.remove_colliders(row);
        }
        self.space.colliders.own.write(row, &record);
        if before.shape == Shape::Empty && !keeps_others {
            let handle = self.space.colliders.new_handle(slot, &self.space.bodies, &record, Pose::IDENTITY);
            self.put_on(slot, handle, &record, None);
        }
        self.space.sum_again(row, None);
        self.put_in(slot, body, tick_seconds);
        Ok(ends_pairs)
    }

    /// A row that is not awake, and has no colliders yet. The caller has checked that there is room.
    pub(super) fn add_row(&mut self, body: &BodyDef, rotation: Quats<f32>, own: &Record) -> BodyId {
        let (row, bodies) = (self.space.bodies.len(), &mut self.space.bodies);
        let handle = bodies
            .slots
            .insert(row, &[own.fixture.core_row(), body.position.extend(own.properties.density).to_array()]);
        bodies.set_len(row + 1);
        (bodies.slot[row], bodies.extra[row]) = (handle.slot, NONE);
        (bodies.colours[row], bodies.flags[row], bodies.class[row]) = Zeroable::zeroed();
        bodies.force.set(row, [0.0; 3]);
        bodies.torque.set(row, [0.0; 3]);
        self.write_row(row, body, rotation);
        self.space.colliders.push_own();
        self.space.colliders.own.write(row, own);
        self.space.colliders.own.fixture[row].shape = PackedShape::EMPTY;
        BodyId(handle)
    }

    fn write_row(&mut self, row: usize, body: &BodyDef, rotation: Quats<f32>) {
        let bodies = &mut self.space.bodies;
        let kept = bodies.class[row].traits & (traits::CHARACTER | traits::LINKED);
        bodies.class[row] = Class::of(body);
        bodies.class[row].traits |= kept;
        bodies.set_place(row, body.place());
        bodies.rotation.set(row, rotation.to_row());
        bodies.still_seconds.set(row, [0.0]);
        (bodies.travel[row], bodies.rest[row]) = Zeroable::zeroed();
        if body.kind != BodyKind::Dynamic {
            bodies.force.set(row, [0.0; 3]);
            bodies.torque.set(row, [0.0; 3]);
        }
    }

    /// Gives a row that is not awake its mass and motion, and puts it into the trees and lists.
    pub(super) fn put_in(&mut self, slot: u32, body: &BodyDef, tick_seconds: f32) {
        let (row, extra) = (self.space.bodies.row(slot), Extra::new(body, tick_seconds));
        self.space.weigh(row, extra);
        self.space.bodies.watched.set_member(slot, body.events);
        if is_plain_static(body, tick_seconds) {
            self.space.bodies.class[row].traits |= traits::PLAIN_STATIC;
            *self.space.bodies.plain_statics += 1;
        }
        if body.kind == BodyKind::Static {
            self.space.bodies.set_motion(row, Vec3::ZERO, Vec3::ZERO);
        } else {
            self.space.bodies.set_motion(row, body.velocity * extra.movement, body.spin * extra.turning);
            self.space.promote_row(row);
        }
        self.for_each_key(slot, Self::enter);
    }

    /// The reverse. Returns its row.
    fn take_out(&mut self, slot: u32, ends_pairs: bool) -> usize {
        self.wake(slot);
        self.for_each_key(slot, |editor, key| {
            editor.leave(key);
            if ends_pairs {
                editor.end_pairs(key);
            }
        });
        self.space.bodies.watched.set_member(slot, false);
        let row = self.space.bodies.row(slot);
        *self.space.bodies.plain_statics -= u32::from(self.space.bodies.is(row, traits::PLAIN_STATIC));
        if row < self.space.bodies.awake() { self.space.demote_row(row) } else { row }
    }

    /// Of a body that has been taken out.
    fn remove_colliders(&mut self, row: usize) {
        self.space.for_each_key(row, |space, key| {
            let handle = space.collider(key).id();
            space.colliders.slots.remove(handle.0.slot);
            space.colliders.take(key, row);
        });
        debug_assert!(self.space.own(row).shape().kind() == ShapeKind::Empty);
    }
}
