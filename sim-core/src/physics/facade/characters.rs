//! Creating, reading and steering characters.

use glam::Vec3;

use super::Physics;
use crate::physics::bodies::{BodyId, traits};
use crate::physics::characters::{Character, CharacterDef};
use crate::physics::constants::MAX_METRES_PER_SECOND;
use crate::{Capacity, Error, check};

/// A character is a kinematic body too, and is named by that body's handle: [`remove`](Self::remove) removes it, and
/// queries and sensors see it.
impl Physics<'_> {
    /// Adds a character. If it overlaps something, it works itself free.
    pub fn create_character(&mut self, definition: &CharacterDef) -> Result<BodyId, Error> {
        definition.validate()?;
        self.characters.list.check_room(Capacity::Characters)?;
        let body = self.create(&definition.body())?;
        let row = self.space.bodies.find(body)?;
        self.space.bodies.class[row].traits |= traits::CHARACTER;
        self.characters.add(body.slot(), definition);
        self.raise_marks();
        Ok(body)
    }

    /// One character's state.
    pub fn character(&self, character: BodyId) -> Result<Character, Error> {
        Ok(self.characters.list[self.character_index(character)?].state(&self.space))
    }

    /// A character's definition, with its feet where they are now.
    pub fn character_definition(&self, character: BodyId) -> Result<CharacterDef, Error> {
        Ok(self.characters.list[self.character_index(character)?].definition(&self.space))
    }

    /// Changes a character, to crouch for one. If its feet are put somewhere else, it starts there at rest.
    pub fn redefine_character(&mut self, character: BodyId, definition: &CharacterDef) -> Result<(), Error> {
        let (index, before) = (self.character_index(character)?, self.definition(character)?);
        let is_moved = definition.place() != self.character_definition(character)?.place();
        // It may have fallen beyond the range of what a caller can ask for.
        CharacterDef { position: if is_moved { definition.position } else { Vec3::ZERO }, ..*definition }.validate()?;
        if is_moved {
            self.characters.list[index].launch(Vec3::ZERO);
        }
        self.characters.list[index].configure(definition);
        self.replace(character, &definition.body().with_events(before.events), &before)
    }

    /// Sets the velocity that a character tries to keep, on the ground and in the air. Its y is ignored.
    pub fn walk(&mut self, character: BodyId, velocity: Vec3) -> Result<(), Error> {
        let index = self.character_index(character)?;
        self.characters.list[index].walk = check::vector_within("walk", velocity, MAX_METRES_PER_SECOND)?.with_y(0.0);
        Ok(())
    }

    /// Launches a character with this velocity, beside its ground's. Ask [`grounded`](Character::grounded) first, unless
    /// you allow a jump in the air, where this replaces its flight.
    pub fn jump(&mut self, character: BodyId, velocity: Vec3) -> Result<(), Error> {
        let index = self.character_index(character)?;
        self.characters.list[index].jump(check::vector_within("jump", velocity, MAX_METRES_PER_SECOND)?);
        Ok(())
    }

    fn character_index(&self, character: BodyId) -> Result<usize, Error> {
        let is_character = self.space.bodies.is(self.space.bodies.find(character)?, traits::CHARACTER);
        if is_character { Ok(self.characters.index(character.slot())) } else { Err(Error::NotCharacter) }
    }
}
