//! Creating, reading and steering characters.

use sim_core::physics::CharacterDef;

use super::ids::{Id, change, create, efBodyId, efWorldId, get};
use super::math::{efPos, efVec3};
use crate::boundary::{Definition, In, Out, definition, efResult};

/// An upright capsule that walks under gravity. Up is +y. Start from `efDefaultCharacterDef` or `efCharacter_GetDef`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efCharacterDef {
    /// Of its feet.
    pub position: efPos,
    /// The default is 0.3.
    pub radius: f32,
    /// From feet to crown: at least twice the radius. The default is 1.8.
    pub height: f32,
    /// The highest step that it climbs, and that it stays on the ground going down. The default is 0.3.
    pub step_height: f32,
    /// The steepest slope that it stands on and climbs, in radians. The default is 45 degrees.
    pub max_slope: f32,
    /// What it weighs on a dynamic body. The default is 70.
    pub mass: f32,
    /// The most that it pushes a dynamic body with. The default is 500 N.
    pub push_force: f32,
    /// The default is 1.
    pub gravity_scale: f32,
    /// As a body's.
    pub layer: u32,
    /// As a body's.
    pub mask: u32,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efCharacterDef, efDefaultCharacterDef);

impl efCharacterDef {
    fn of(def: &CharacterDef) -> Self {
        Self {
            position: def.precise_position().into(),
            radius: def.radius,
            height: def.height,
            step_height: def.step_height,
            max_slope: def.max_slope,
            mass: def.mass,
            push_force: def.push_force,
            gravity_scale: def.gravity_scale,
            layer: def.layer,
            mask: def.mask,
            internal_value: Self::SIGNATURE,
        }
    }

    /// As for a body, a position that has not changed stays that of `def`.
    fn over(&self, def: CharacterDef) -> CharacterDef {
        let has_moved = self.position != def.precise_position().into();
        (if has_moved { def.at_precise(self.position.into()) } else { def })
            .with_radius(self.radius)
            .with_height(self.height)
            .with_step_height(self.step_height)
            .with_max_slope(self.max_slope)
            .with_mass(self.mass)
            .with_push_force(self.push_force)
            .with_gravity_scale(self.gravity_scale)
            .with_layer(self.layer)
            .with_mask(self.mask)
    }
}

/// A copy of a character's state.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efCharacterState {
    /// Of its feet, which hover 2 mm above the ground.
    pub position: efPos,
    /// How it really moved in the last tick, platform included.
    pub velocity: efVec3,
    /// The velocity that it tries to keep.
    pub walk: efVec3,
    /// Its velocity apart from walking: that of its ground, or of its flight.
    pub drift: efVec3,
    /// Whether it stands on something.
    pub grounded: bool,
    /// What it stands on, or null.
    pub ground: efBodyId,
    /// Zero in the air.
    pub ground_normal: efVec3,
    /// How far its platform turned about y in the last tick, in radians.
    pub turned: f32,
    /// A body that it walked into in the last tick, or null.
    pub blocked_by: efBodyId,
    /// A body that pinned it or came down on it in the last tick, or null.
    pub crushed_by: efBodyId,
}

/// A person, with their feet at the origin.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultCharacterDef() -> efCharacterDef {
    efCharacterDef::of(&CharacterDef::default())
}

/// Adds a character. It is a kinematic body too: queries and sensors see it, and `efDestroyBody` removes it.
#[unsafe(no_mangle)]
pub extern "C" fn efCreateCharacter(world: efWorldId, def: In<efCharacterDef>, character: Out<efBodyId>) -> efResult {
    create(world, (character, "character"), |physics| {
        Ok(physics.create_character(&def.definition("def")?.over(CharacterDef::default()))?)
    })
}

/// Reads a character's state.
#[unsafe(no_mangle)]
pub extern "C" fn efCharacter_GetState(character: efBodyId, state: Out<efCharacterState>) -> efResult {
    get(character, (state, "state"), |physics, handle| {
        let it = physics.character(handle)?;
        Ok(efCharacterState {
            position: it.precise_position.into(),
            velocity: it.velocity.into(),
            walk: it.walk.into(),
            drift: it.drift.into(),
            grounded: it.grounded,
            ground: Id::or_null(character.world, it.ground),
            ground_normal: it.ground_normal.into(),
            turned: it.turned,
            blocked_by: Id::or_null(character.world, it.blocked_by),
            crushed_by: Id::or_null(character.world, it.crushed_by),
        })
    })
}

/// A character's definition, with its feet where they are now.
#[unsafe(no_mangle)]
pub extern "C" fn efCharacter_GetDef(character: efBodyId, def: Out<efCharacterDef>) -> efResult {
    get(character, (def, "def"), |physics, character| Ok(efCharacterDef::of(&physics.character_definition(character)?)))
}

/// Changes a character, to crouch for one. If its feet are put somewhere else, it starts there at rest.
#[unsafe(no_mangle)]
pub extern "C" fn efCharacter_SetDef(character: efBodyId, def: In<efCharacterDef>) -> efResult {
    change(character, |physics, character| {
        let def = def.definition("def")?.over(physics.character_definition(character)?);
        Ok(physics.redefine_character(character, &def)?)
    })
}

/// Sets the velocity that a character tries to keep, on the ground and in the air. Its y is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn efCharacter_Walk(character: efBodyId, velocity: efVec3) -> efResult {
    change(character, |physics, character| Ok(physics.walk(character, velocity.into())?))
}

/// Launches a character with this velocity, beside its ground's. It works in the air too, so read `grounded` first.
#[unsafe(no_mangle)]
pub extern "C" fn efCharacter_Jump(character: efBodyId, velocity: efVec3) -> efResult {
    change(character, |physics, character| Ok(physics.jump(character, velocity.into())?))
}
