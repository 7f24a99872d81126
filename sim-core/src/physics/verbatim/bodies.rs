//! Bodies and their colliders.

use glam::{Quat, Vec3};

use crate::physics::bodies::ARRIVING;
use crate::physics::colliders::Key;
use crate::physics::geometry::Pose;
use crate::physics::space::Space;
use crate::physics::{BodyDef, BodyId, BodyKind, ColliderId, Physics, Wave};
use crate::rounding::{already_unit, before_normalising};
use crate::{Error, check};

/// What a body has that its definition does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyCarry {
    /// For the next tick.
    pub force: Vec3,
    /// The same.
    pub torque: Vec3,
    /// Whether it is kinematic, and stops after the next tick.
    pub stops: bool,
    /// Its own water surface.
    pub wave: Option<Wave>,
}

impl BodyCarry {
    /// The checks that restoring it makes.
    pub fn validate(&self) -> Result<(), Error> {
        check::vector_within("force", self.force, crate::physics::constants::MAX_LOAD)?;
        check::vector_within("torque", self.torque, crate::physics::constants::MAX_LOAD)?;
        self.wave.iter().try_for_each(Wave::validate)
    }
}

#[doc(hidden)]
impl Physics<'_> {
    /// Its [`definition`](Self::definition), with a one-way side that creating it would not round.
    pub fn body_verbatim(&self, body: BodyId) -> Result<(BodyDef, BodyCarry), Error> {
        let (bodies, row, definition) = (&self.space.bodies, self.space.bodies.find(body)?, self.definition(body)?);
        let carry = BodyCarry {
            force: bodies.force.get(row).into(),
            torque: bodies.torque.get(row).into(),
            stops: bodies.flags[row] & ARRIVING != 0,
            wave: self.water.wave(body.slot()),
        };
        Ok((BodyDef { one_way: definition.one_way.map(before_normalising), ..definition }, carry))
    }

    /// For a body that has just been created with `rotation`. What does not suit its kind is passed over.
    pub fn restore_body(&mut self, body: BodyId, rotation: Quat, carry: &BodyCarry) -> Result<(), Error> {
        carry.validate()?;
        let row = self.space.bodies.find(body)?;
        self.water.set_wave(body.slot(), carry.wave)?;
        match self.space.bodies.kind(row) {
            BodyKind::Dynamic => self.space.bodies.add_force(row, carry.force, carry.torque),
            BodyKind::Kinematic if carry.stops => self.space.bodies.flags[row] |= ARRIVING,
            _ => {}
        }
        if let Some(rotation) = already_unit(rotation).filter(|&it| it != self.space.bodies.axes(row).rotation) {
            self.space.bodies.rotation.set(row, rotation.to_row());
            self.space.for_each_key(row, renew_bounds);
        }
        self.raise_marks();
        Ok(())
    }

    /// For a collider that has just been created with `rotation`.
    pub fn restore_collider(&mut self, collider: ColliderId, rotation: Quat) -> Result<(), Error> {
        let key = self.space.colliders.find(collider)?;
        if let (Some(index), Some(rotation)) = (key.attached(), already_unit(rotation)) {
            let position = self.space.collider(key).local_pose().origin();
            self.space.colliders.move_attached(index, Pose::new(position, rotation));
            renew_bounds(&mut self.space, key);
        }
        Ok(())
    }

    /// Each two bodies that were told to ignore each other.
    pub fn ignored_pairs(&self) -> impl Iterator<Item = [BodyId; 2]> {
        self.space.exclusions.ignored.all().map(|slots| slots.map(|slot| self.space.bodies.id_in(slot)))
    }
}

/// Of a collider that has been turned by rounding, which counts at the end of a long arm.
fn renew_bounds(space: &mut Space<'_>, key: Key) {
    let collider = space.collider(key);
    if !collider.bounds().contains(&space.tight_bounds(collider, collider.origin()).in_world(collider.origin())) {
        space.remove_leaf(key);
        space.insert_leaf(key);
    }
}
