//! A character as a scene dump reads and restores it.

use glam::Vec3;

use super::Record;
use crate::physics::bodies::{Bodies, BodyId};
use crate::{Error, check};

/// What a character has from its last tick.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CharacterCarry {
    /// The velocity of its ground, or of its flight.
    pub drift: Vec3,
    /// What it still has of the velocity that heavy bodies gave it.
    pub knockback: Vec3,
    /// What it stands on.
    pub ground: Option<BodyId>,
    /// Where it touches that.
    pub ground_normal: Vec3,
    /// The height of that point above its feet.
    pub ground_height: f32,
}

impl CharacterCarry {
    /// The checks that restoring it makes.
    pub fn validate(&self) -> Result<(), Error> {
        check::vector("drift", self.drift)?;
        check::vector("knockback", self.knockback)?;
        check::vector_within("ground_normal", self.ground_normal, 1.001)?;
        check::range("ground_height", self.ground_height, -1e3, 1e3).map(drop)
    }
}

impl Record {
    pub fn carry(&self, bodies: &Bodies<'_>) -> CharacterCarry {
        let flying = CharacterCarry { drift: self.drift, knockback: self.knockback, ..CharacterCarry::default() };
        let (ground, ground_normal, ground_height) = (Some(self.ground), self.ground_normal, self.floor);
        bodies.find(self.ground).map_or(flying, |_| CharacterCarry { ground, ground_normal, ground_height, ..flying })
    }

    pub fn restore(&mut self, carry: &CharacterCarry) {
        (self.drift, self.knockback) = (carry.drift, carry.knockback);
        if let Some(ground) = carry.ground {
            (self.ground, self.ground_normal, self.floor) = (ground, carry.ground_normal, carry.ground_height);
        }
    }
}
