//! Characters.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;
use sim_core::physics::CharacterDef;

use super::body::BodyState;
use super::tracking::{Agreed, Tracked};

/// An upright capsule that walks under gravity, climbs steps, rides platforms and pushes bodies. It needs no `RigidBody` or
/// `Collider`. Its `Transform`'s translation is at its feet, and the rotation and the scale are left to the game.
///
/// ```
/// use bevy::prelude::*;
/// use frontend_bevy::prelude::*;
///
/// fn hop_along(mut characters: Query<(&mut CharacterInput, &CharacterState)>) {
///     for (mut input, state) in &mut characters {
///         input.walk = Vec3::X * 3.0;
///         input.jump = state.grounded.then_some(Vec3::Y * 4.0);
///     }
/// }
/// # bevy::ecs::system::assert_is_system(hop_along);
/// ```
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component)]
#[require(Transform, CharacterInput, CharacterState, BodyState, Tracked, Agreed)]
pub struct Character {
    /// The default is 0.3.
    pub radius: f32,
    /// From feet to crown: at least twice the radius. The default is 1.8.
    pub height: f32,
    /// The highest step that it climbs. The default is 0.3.
    pub step_height: f32,
    /// The steepest slope that it stands on, in radians. The default is 45°.
    pub max_slope: f32,
    /// What it weighs on a dynamic body. The default is 70 kg.
    pub mass: f32,
    /// The most that it pushes a dynamic body with, in newtons. The default is 500.
    pub push_force: f32,
}

impl Default for Character {
    fn default() -> Self {
        let CharacterDef { radius, height, step_height, max_slope, mass, push_force, .. } = CharacterDef::default();
        Self { radius, height, step_height, max_slope, mass, push_force }
    }
}

/// What a [`Character`] is told to do.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[reflect(Component)]
pub struct CharacterInput {
    /// The velocity that it tries to keep, on the ground and in the air. Its y is ignored.
    pub walk: Vec3,
    /// A velocity to launch it with, even in the air. The next tick takes it.
    pub jump: Option<Vec3>,
}

/// What became of a [`Character`] in the last tick. The entities are bodies.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// How it really moved, platform included.
    pub velocity: Vec3,
    /// Whether it stands on something.
    pub grounded: bool,
    /// What it stands on.
    #[entities]
    pub ground: Option<Entity>,
    /// Zero in the air.
    pub ground_normal: Vec3,
    /// How far its platform turned about y, in radians.
    pub turned: f32,
    /// What it walked into.
    #[entities]
    pub blocked_by: Option<Entity>,
    /// What pinned it, or came down on it.
    #[entities]
    pub crushed_by: Option<Entity>,
}
