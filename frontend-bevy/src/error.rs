//! What the physics would not take, and why.

use core::fmt;

use bevy_ecs::prelude::*;

/// Says that a value was refused, each time that it is tried. The physics goes on with the last good one, or without the
/// thing if it never had one. It is logged too, once.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PhysicsError {
    /// That has the value. It is [`Entity::PLACEHOLDER`] for a resource.
    pub entity: Entity,
    /// Which of its values, such as `"Transform"`.
    pub what: &'static str,
    /// Why.
    pub refusal: Refusal,
}

/// Why a value was refused.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Refusal {
    /// The core's reason, such as a number that is not finite.
    Core(sim_core::Error),
    /// A joint names this entity, which has no body.
    NotABody(Entity),
    /// A character is a capsule, and can have no other collider.
    ColliderOnCharacter,
    /// Only a body has a mass.
    MassOnChild,
    /// A mesh that has no triangles to read.
    UnreadableMesh,
    /// A query's hull or compound is on no entity.
    ShapeNotInWorld,
}

impl From<sim_core::Error> for Refusal {
    fn from(error: sim_core::Error) -> Self {
        Self::Core(error)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Core(error) => error.fmt(out),
            Self::NotABody(entity) => write!(out, "entity {entity} is no body: give it a RigidBody"),
            Self::ColliderOnCharacter => out.write_str(
                "a Character is its own capsule: put the collider on a child with RigidBody::KinematicPositionBased",
            ),
            Self::MassOnChild => out.write_str("a Mass is the whole body's: give a child collider a ColliderDensity"),
            Self::UnreadableMesh => out
                .write_str("the mesh needs positions, a list or strip of triangles, and RenderAssetUsages::MAIN_WORLD"),
            Self::ShapeNotInWorld => {
                out.write_str("a query's hull or compound must also be the Collider of some entity, with no scale")
            }
        }
    }
}

impl fmt::Display for PhysicsError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { entity, what, refusal } = self;
        if *entity == Entity::PLACEHOLDER {
            write!(out, "the {what} was refused: {refusal}")
        } else {
            write!(out, "the {what} of entity {entity} was refused: {refusal}")
        }
    }
}

impl core::error::Error for Refusal {}

impl core::error::Error for PhysicsError {}

/// Where systems report a refusal.
#[derive(bevy_ecs::system::SystemParam)]
pub(crate) struct Errors<'w> {
    messages: MessageWriter<'w, PhysicsError>,
    logged: ResMut<'w, Logged>,
}

/// The entities and values whose refusal is in the log.
#[derive(Resource, Default)]
pub(crate) struct Logged(pub bevy_ecs::entity::EntityHashMap<Vec<&'static str>>);

impl Errors<'_> {
    pub fn check<T>(&mut self, entity: Entity, what: &'static str, result: Result<T, impl Into<Refusal>>) -> Option<T> {
        result.map_err(|refusal| self.report(entity, what, refusal.into())).ok()
    }

    #[cold]
    pub fn report(&mut self, entity: Entity, what: &'static str, refusal: Refusal) {
        let (error, logged) = (PhysicsError { entity, what, refusal }, self.logged.0.entry(entity).or_default());
        if !logged.contains(&what) {
            logged.push(what);
            log::error!("{error}");
        }
        self.messages.write(error);
    }
}
