//! What must hold of the bodies, apart from their colliders.

use glam::Vec3;

use super::{Bodies, BodyKind, Travel, traits};
use crate::invariant::{Checked, HUGE, is_between, is_unit, is_within, require, rises};
use crate::memory::NONE;
use crate::memory::state::Table;
use crate::physics::constants::MAX_LOAD;

impl Bodies<'_> {
    /// The row of a slot that may be anything.
    pub fn try_row(&self, slot: u32) -> Option<usize> {
        self.slots.try_row(slot).filter(|&row| self.slot.get(row) == Some(&slot))
    }

    pub fn check(&self) -> Checked {
        let rows = 0..self.len();
        require(self.has_len(self.len()) && self.awake() <= self.len(), "the bodies' streams differ in length")?;
        self.slots.check(self.len(), |_, row| self.slot.get(row).copied())?;
        let is_finite = [&self.velocity, &self.spin].iter().all(|it| it.are_within(HUGE))
            && [&self.force, &self.torque].iter().all(|it| it.are_within(MAX_LOAD));
        require(is_finite, "a body's motion or load is out of range")?;
        rows.clone().try_for_each(|row| self.check_row(row))?;

        let count = |bit: u8| rows.clone().filter(|&row| self.is(row, bit)).count();
        require(count(traits::PLAIN_STATIC) == *self.plain_statics as usize, "the static bodies are miscounted")?;
        require(self.extra.iter().filter(|&&it| it != NONE).count() == self.extras.len(), "an extra has no body")?;
        let is_watched = |&slot: &u32| self.try_row(slot).is_some_and(|row| self.is(row, traits::WATCHED));
        let is_listed = rises(self.watched.iter()) && self.watched.iter().all(is_watched);
        require(
            is_listed && count(traits::WATCHED) == self.watched.len(),
            "the bodies that ask for events are mislisted",
        )
    }

    fn check_row(&self, row: usize) -> Checked {
        let (kind, Travel { shift, turn_metres }) = (self.kind(row), self.travel[row]);
        require(self.class[row].kind == kind as u8, "a body is of no kind")?;
        require(self.place(row).is_sound(), "a body's position is out of range")?;

        require(is_unit(self.rotation.get(row)), "a rotation is not of unit length")?;

        let is_timed = is_between([turn_metres, self.still_seconds.get(row)[0]], 0.0, HUGE);
        require(is_within(shift, HUGE) && is_timed, "a body's last move is out of range")?;
        if row < self.awake() {
            require(kind != BodyKind::Static, "a static body is awake")?;
        } else {
            require([self.velocity_of(row), self.spin_of(row)] == [Vec3::ZERO; 2], "a body at rest is moving")?;
        }
        require(kind == BodyKind::Dynamic || self.colours[row] == 0, "a body that is not dynamic has colours")?;
        let is_plain_static = kind == BodyKind::Static && self.extra[row] == NONE;
        require(self.is(row, traits::PLAIN_STATIC) == is_plain_static, "a static body is mislabelled")?;
        self.check_extra(row)
    }
}
