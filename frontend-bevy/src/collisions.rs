//! The tick's events, as messages and for observers.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec3;
use sim_core::physics::{BodyId, ColliderId, Contact, Visit};

use crate::frame::Convert;
use crate::simulation::links::{ColliderLink, Links};
use crate::{JointDisabled, PhysicsWorld};

macro_rules! collisions {
    ($($(#[$meta:meta])* $name:ident,)*) => {$(
        $(#[$meta])*
        ///
        /// It is a message, once for each pair, with any sensor first. It is also triggered on each of the two that is a sensor or
        /// [asks for it](crate::CollisionEventsEnabled), with that one first.
        #[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name {
            /// A collider or a character.
            #[event_target]
            pub collider1: Entity,
            /// The other.
            pub collider2: Entity,
            /// The first one's body, which is itself if it has none above it.
            pub body1: Entity,
            /// The other's.
            pub body2: Entity,
        }

        impl $name {
            fn send([a, b]: [Side; 2], messages: &mut MessageWriter<Self>, commands: &mut Commands) {
                let event = |a: Side, b: Side| Self { collider1: a.collider, collider2: b.collider, body1: a.body, body2: b.body };
                messages.write(event(a, b));
                [(a, b), (b, a)].into_iter().filter(|it| it.0.listens).for_each(|(a, b)| commands.trigger(event(a, b)));
            }
        }
    )*};
}

collisions! {
    /// Two colliders began to touch, or one came into a sensor.
    CollisionStart,
    /// They ceased to. Each start has one end, even if an entity is despawned.
    CollisionEnd,
}

/// Two colliders met at speed, and one of them [asks for it](crate::CollisionEventsEnabled).
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// One of them.
    pub collider1: Entity,
    /// The other.
    pub collider2: Entity,
    /// The first one's body.
    pub body1: Entity,
    /// The other's.
    pub body2: Entity,
    /// In the world.
    pub point: Vec3,
    /// From the first to the second.
    pub normal: Vec3,
    /// How fast they were closing, in metres a second.
    pub speed: f32,
    /// In newton seconds.
    pub impulse: f32,
}

/// A joint was overloaded, and has been given [`JointDisabled`]. It is a message, and is triggered on the joint.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBroken {
    /// That has the joint.
    pub entity: Entity,
    /// What it bore, in newtons.
    pub force: f32,
    /// The same in newton metres.
    pub torque: f32,
}

#[derive(Clone, Copy)]
pub(crate) struct Side {
    pub collider: Entity,
    pub body: Entity,
    pub listens: bool,
}

impl Side {
    pub fn of(collider: Entity, link: &ColliderLink) -> Self {
        Self { collider, body: link.body, listens: link.wants_events || link.definition.sensor }
    }
}

/// The colliders that were removed before this tick, which ends their contacts.
#[derive(Resource, Default)]
pub(crate) struct Departed(pub HashMap<ColliderId, Side>);

type Pair = [(ColliderId, BodyId); 2];

fn pairs<'a>(contacts: &'a [Contact], visits: &'a [Visit]) -> impl Iterator<Item = Pair> + 'a {
    let contacts = contacts.iter().map(|it| [(it.collider_a, it.a), (it.collider_b, it.b)]);
    contacts.chain(visits.iter().map(|it| [(it.sensor_collider, it.sensor), (it.collider, it.body)]))
}

fn side(links: &Links, (collider, body): (ColliderId, BodyId)) -> Option<Side> {
    let [collider, body] = links.entities(collider, body)?;
    let character = || Some(Side { collider, body, listens: links.bodies.get(&body)?.has_events });
    links.colliders.get(&collider).map(|link| Side::of(collider, link)).or_else(character)
}

/// What touches now: the pairs that have had a [`CollisionStart`] and no end. Unlike messages, it rolls back.
#[derive(SystemParam)]
pub struct Collisions<'w> {
    simulation: Res<'w, PhysicsWorld>,
}

impl Collisions<'_> {
    /// Each pair of colliders.
    pub fn iter(&self) -> impl Iterator<Item = [Entity; 2]> {
        self.simulation.touching().map(|sides| sides.map(|it| it.collider))
    }

    /// The colliders that touch a collider, or any of a body's.
    pub fn entities_colliding_with(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.sides_against(entity).map(|it| it.collider)
    }

    /// Whether two colliders or bodies touch.
    pub fn contains(&self, a: Entity, b: Entity) -> bool {
        self.sides_against(a).any(|it| it.collider == b || it.body == b)
    }

    fn sides_against(&self, entity: Entity) -> impl Iterator<Item = Side> {
        let both_ways = self.simulation.touching().flat_map(|[a, b]| [(a, b), (b, a)]);
        both_ways.filter(move |(own, _)| own.collider == entity || own.body == entity).map(|it| it.1)
    }
}

impl PhysicsWorld {
    pub(crate) fn touching(&self) -> impl Iterator<Item = [Side; 2]> {
        let events = self.world.physics.events();
        pairs(events.touching, events.in_sensors)
            .filter_map(|[a, b]| Some([side(&self.links, a)?, side(&self.links, b)?]))
    }
}

#[derive(SystemParam)]
pub(crate) struct Reporter<'w, 's> {
    commands: Commands<'w, 's>,
    starts: MessageWriter<'w, CollisionStart>,
    ends: MessageWriter<'w, CollisionEnd>,
    impacts: MessageWriter<'w, Impact>,
    breaks: MessageWriter<'w, JointBroken>,
}

impl Reporter<'_, '_> {
    pub fn end(&mut self, sides: [Side; 2]) {
        CollisionEnd::send(sides, &mut self.ends, &mut self.commands);
    }
}

pub(crate) fn report(simulation: Res<PhysicsWorld>, mut departed: ResMut<Departed>, mut out: Reporter) {
    let (events, links) = (simulation.world.physics.events(), &simulation.links);
    let find = |it: (ColliderId, BodyId)| departed.0.get(&it.0).copied().or_else(|| side(links, it));
    let sides = |[a, b]: Pair| Some([find(a)?, find(b)?]);
    pairs(events.contacts_ended, events.sensors_exited).filter_map(sides).for_each(|it| out.end(it));
    for sides in pairs(events.contacts_begun, events.sensors_entered).filter_map(sides) {
        CollisionStart::send(sides, &mut out.starts, &mut out.commands);
    }
    for it in events.impacts {
        let Some([a, b]) = sides([(it.collider_a, it.a), (it.collider_b, it.b)]) else { continue };
        let (collider1, collider2, body1, body2) = (a.collider, b.collider, a.body, b.body);
        let (point, normal, speed, impulse) = (it.point.convert(), it.normal.convert(), it.speed, it.impulse);
        out.impacts.write(Impact { collider1, collider2, body1, body2, point, normal, speed, impulse });
    }
    for it in events.broken_joints {
        let Some((&entity, _)) = links.joints.iter().find(|(_, link)| link.id == it.joint) else { continue };
        let broken = JointBroken { entity, force: it.force, torque: it.torque };
        out.breaks.write(broken);
        out.commands.entity(entity).try_insert(JointDisabled);
        out.commands.trigger(broken);
    }
    departed.0.clear();
}
