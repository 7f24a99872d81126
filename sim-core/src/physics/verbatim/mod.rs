//! What a scene dump reads of the physics, and the calls that put it back with no rounding. They are for a world that has
//! not ticked. No compatibility promise covers them.

mod bodies;
mod shapes;
mod sleep;

pub use self::bodies::BodyCarry;
pub use super::characters::CharacterCarry;
#[cfg(feature = "cloth")]
pub use super::cloth::ClothCarry;
pub use super::joints::JointCarry;
pub use super::vehicles::{Gearbox, WheelCarry};

use super::{BodyId, JointDef, JointId, Physics, VehicleDef};
use crate::{Error, Settings};

#[doc(hidden)]
impl Physics<'_> {
    /// As they are now. The seed is not kept, and the tick rate may be off by rounding.
    pub fn settings(&self) -> Settings {
        let it = &*self.parameters;
        Settings {
            tick_rate: 1.0 / it.tick_seconds,
            gravity: it.gravity,
            sleep: it.may_sleep != 0,
            impact_speed: it.impact_speed,
            seed: 0,
            solver_budget: it.solver_budget,
        }
    }

    /// Chooses the index and generation of each body, collider, joint and volume of water that is about to be added.
    pub fn foretell_handles(&mut self, [bodies, colliders, joints, waters]: [&[[u32; 2]]; 4]) -> Result<(), Error> {
        self.space.bodies.slots.foretell(bodies)?;
        self.space.colliders.slots.foretell(colliders)?;
        self.joints.foretell(joints)?;
        self.water.volumes.foretell(waters)
    }

    /// A joint by its frames, with its drive in the carry.
    pub fn joint_definition(&self, joint: JointId) -> Result<(JointDef, JointCarry), Error> {
        Ok(self.joints.definition(self.joints.find(joint)?, &self.space.bodies))
    }

    /// Adds a joint, and keeps its frames as they are given.
    pub fn restore_joint(&mut self, definition: &JointDef, carry: &JointCarry) -> Result<JointId, Error> {
        carry.validate(definition.kind)?;
        let joint = self.add_joint(definition)?;
        let index = self.joints.find(joint)?;
        self.joints.restore(index, definition, carry, &self.space.bodies);
        Ok(joint)
    }

    /// What a character has from its last tick.
    pub fn character_carry(&self, character: BodyId) -> Result<CharacterCarry, Error> {
        self.character(character)?;
        Ok(self.characters.list[self.characters.index(character.slot())].carry(&self.space.bodies))
    }

    /// The reverse.
    pub fn restore_character(&mut self, character: BodyId, carry: &CharacterCarry) -> Result<(), Error> {
        self.character(character).and(carry.validate())?;
        let index = self.characters.index(character.slot());
        self.characters.list[index].restore(carry);
        Ok(())
    }

    /// Calls `read` with a definition that would make the same vehicle, and with its gearbox and its wheels as they are now.
    pub fn read_vehicle<T>(
        &self,
        vehicle: BodyId,
        read: impl FnOnce(&VehicleDef<'_>, Option<Gearbox>, &[WheelCarry]) -> T,
    ) -> Result<T, Error> {
        let index = self.space.bodies.find(vehicle).and(self.vehicles.find(vehicle.slot()))?;
        Ok(self.vehicles.read(index, read))
    }

    /// The reverse, for a body of any kind. Wheels with no carry start rolling at its speed.
    pub fn restore_vehicle(
        &mut self,
        body: BodyId,
        definition: &VehicleDef<'_>,
        gearbox: Option<Gearbox>,
        wheels: &[Option<WheelCarry>],
    ) -> Result<(), Error> {
        definition.validate()?;
        gearbox.iter().try_for_each(|it| it.validate(definition))?;
        wheels.iter().flatten().try_for_each(WheelCarry::validate)?;
        self.vehicles.add(&self.space.bodies, self.space.bodies.find(body)?, definition)?;
        let index = self.vehicles.find(body.slot())?;
        self.vehicles.restore(index, gearbox, wheels);
        self.raise_marks();
        Ok(())
    }
}
