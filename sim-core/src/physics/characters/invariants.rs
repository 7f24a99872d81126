//! What must hold of the characters.

use glam::Vec3;

use super::{CharacterDef, Characters, Record};
use crate::invariant::{Checked, HUGE, is_between, is_within, require};
use crate::lanes::Lanes;
use crate::physics::bodies::{BodyKind, traits};
use crate::physics::constants::MAX_METRES_PER_SECOND;
use crate::physics::shapes::ShapeKind;
use crate::physics::space::Space;

impl Characters<'_> {
    pub fn needs(&self) -> u32 {
        self.list.len().max(usize::from(!self.indices.is_empty())) as u32
    }

    /// For a space that has been checked.
    pub fn check(&self, space: &Space<'_>) -> Checked {
        let bodies = &space.bodies;
        for (index, record) in (0..).zip(&*self.list) {
            let is_its_own = |&row: &usize| {
                bodies.is(row, traits::CHARACTER) && self.indices.get(record.slot as usize) == Some(&index)
            };
            let row = bodies.try_row(record.slot).filter(is_its_own).ok_or("a character has no body")?;
            let form = (bodies.kind(row), space.own(row).shape().kind(), bodies.spin_of(row));
            require(
                form == (BodyKind::Kinematic, ShapeKind::Capsule, Vec3::ZERO),
                "a character is no kinematic capsule",
            )?;
            require(record.is_in_range(space), "a character is out of range")?;
        }
        let count = (0..bodies.len()).filter(|&row| bodies.is(row, traits::CHARACTER)).count();
        require(
            count == self.list.len() && self.indices.len() <= bodies.slots.table().len(),
            "the characters are miscounted",
        )
    }
}

impl Record {
    fn is_in_range(&self, space: &Space<'_>) -> bool {
        // Its height is read back from its capsule, with some rounding.
        let it = self.definition(space).at(Vec3::ZERO);
        let height = Lanes::max(it.height * 0.9999, 2.0 * it.radius);
        let definition = CharacterDef { height, step_height: it.step_height * 0.999, ..it };
        definition.validate().is_ok()
            && is_between([self.least_up, self.submerged], 0.0, 1.001)
            && is_within(self.walk, MAX_METRES_PER_SECOND)
            && is_within(self.ground_normal, 1.001)
            && is_within(
                [self.drift, self.knockback, self.push, self.origin.0, self.start[0], self.start[1], self.foothold],
                HUGE,
            )
            && is_within([self.floor, self.turned], HUGE)
    }
}
