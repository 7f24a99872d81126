//! What each entity is in the core, and what it was last described as.
//!
//! Only a difference from that is passed on. So looking at an entity again does nothing, and a rollback, after which all
//! look changed, gives the same result. Nothing that reaches the core depends on the order of these maps.

use bevy_ecs::entity::{Entity, EntityHashMap};
use bevy_math::Vec3;
use sim_core::physics::{BodyDef, BodyId, CharacterDef, ColliderDef, ColliderId, JointId};

use super::shapes::Lease;
use crate::frame::Frame;
use crate::geometry::Geometry;
use crate::{Joint, RigidBody, Vehicle};

/// All that describes a body but its pose, its motion, its colliders and its events.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Rigid(RigidBody, BodyDef),
    Character(CharacterDef),
}

impl Role {
    /// A character has none.
    pub fn kind(&self) -> Option<RigidBody> {
        if let Self::Rigid(kind, _) = self { Some(*kind) } else { None }
    }
}

#[derive(Clone)]
pub(crate) struct BodyLink {
    pub id: BodyId,
    pub arrival: u64,
    pub role: Role,
    /// In the world.
    pub parent: Frame,
    /// In the world.
    pub scale: Vec3,
    /// How many ancestors it has.
    pub depth: u32,
    /// Whether one of them is a body that can move.
    pub is_nested: bool,
    /// In this tick: whether a body above it is teleported, and where the easing of its sweep starts.
    pub is_carried_off: bool,
    pub swept_from: Option<crate::frame::Pose>,
    pub has_events: bool,
}

#[derive(Clone)]
pub(crate) struct ColliderLink {
    pub id: ColliderId,
    pub arrival: u64,
    pub body: Entity,
    pub geometry: Geometry,
    pub scale: Vec3,
    pub definition: ColliderDef,
    pub lease: Option<Lease>,
    pub wants_events: bool,
    pub is_moving: bool,
}

#[derive(Clone)]
pub(crate) struct JointLink {
    pub id: JointId,
    pub arrival: u64,
    pub joint: Joint,
}

#[derive(Default)]
pub(crate) struct Links {
    pub bodies: EntityHashMap<BodyLink>,
    pub colliders: EntityHashMap<ColliderLink>,
    pub joints: EntityHashMap<JointLink>,
    pub vehicles: EntityHashMap<Vehicle>,
    pub moving_colliders: u32,
    /// These two are by the index of the id, and an entry stays until its index is used again.
    body_entities: Vec<(BodyId, Entity)>,
    collider_entities: Vec<(ColliderId, Entity)>,
}

fn put<Id: Copy + Default>(entities: &mut Vec<(Id, Entity)>, index: usize, entry: (Id, Entity)) {
    entities.resize(entities.len().max(index + 1), (Id::default(), Entity::PLACEHOLDER));
    entities[index] = entry;
}

impl Links {
    pub fn add_body(&mut self, entity: Entity, link: BodyLink) {
        put(&mut self.body_entities, link.id.index(), (link.id, entity));
        self.bodies.insert(entity, link);
    }

    pub fn add_collider(&mut self, entity: Entity, link: ColliderLink) {
        put(&mut self.collider_entities, link.id.index(), (link.id, entity));
        self.moving_colliders += u32::from(link.is_moving);
        self.moving_colliders -= self.colliders.insert(entity, link).map_or(0, |old| u32::from(old.is_moving));
    }

    pub fn take_collider(&mut self, entity: Entity) -> Option<ColliderLink> {
        self.colliders.remove(&entity).inspect(|link| self.moving_colliders -= u32::from(link.is_moving))
    }

    pub fn entity_of_body(&self, id: BodyId) -> Option<Entity> {
        self.body_entities.get(id.index()).filter(|it| it.0 == id).map(|it| it.1)
    }

    pub fn entity_of_collider(&self, id: ColliderId) -> Option<Entity> {
        self.collider_entities.get(id.index()).filter(|it| it.0 == id).map(|it| it.1)
    }

    /// The entities of a collider and of its body. A character is both.
    pub fn entities(&self, collider: ColliderId, body: BodyId) -> Option<[Entity; 2]> {
        let body = self.entity_of_body(body)?;
        Some([self.entity_of_collider(collider).unwrap_or(body), body])
    }

    /// Keeps its memory.
    #[cfg(feature = "ggrs")]
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.colliders.clear();
        self.joints.clear();
        self.vehicles.clear();
        self.body_entities.clear();
        self.collider_entities.clear();
        self.moving_colliders = 0;
    }
}
