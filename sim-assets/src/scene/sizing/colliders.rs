//! The room that colliders need, and the bodies that they may become.

use std::collections::{HashMap, HashSet};

use sim_core::Transform;
use sim_core::glam::Vec3;
use sim_core::physics::{BodyDef, BodyKind, CharacterDef, ColliderDef, Shape};

use super::Described;
use crate::scene::event::{Action, Change};
use crate::scene::handles::span;
use crate::scene::wreckage::Room;
use crate::scene::{Colliders, Name, Scene, SceneCollider};

impl Scene {
    pub(super) fn count_colliders(&self) -> u64 {
        self.entities.query::<&Colliders>().iter().map(|it| it.0.len() as u64).sum()
    }

    /// Tells whether a collider may become a body.
    fn may_detach(&self) -> impl Fn(&SceneCollider) -> bool {
        let names = HashSet::<&str>::from_iter(self.events.iter().filter_map(|event| match &event.action {
            Action::Detach(name) => Some(&**name),
            _ => None,
        }));
        move |it| it.breaking_impulse.is_some() || it.name.as_deref().is_some_and(|name| names.contains(name))
    }

    pub(in crate::scene) fn wreckage_room(&self) -> Room {
        let (mut room, mut additions, may_detach) = (Room::default(), HashMap::<&str, u64>::new(), self.may_detach());
        for event in &self.events {
            if let Action::Add(name) = &event.action {
                *additions.entry(name).or_default() += 1;
            }
        }
        let mut may_break = false;
        for (Colliders(all), name) in &mut self.entities.query::<(&Colliders, Option<&Name>)>() {
            let lives = name.and_then(|name| additions.get(&*name.0).copied()).unwrap_or(1);
            room.tracked += all.iter().filter(|it| it.is_tracked()).count() as u64;
            room.pieces += lives * all.iter().filter(|it| may_detach(it)).count() as u64;
            may_break |= all.iter().any(|it| it.breaking_impulse.is_some());
        }
        let all = self.count::<BodyDef>() + self.count::<CharacterDef>() + self.count_colliders() + room.pieces;
        Room { indices: if may_break { all.max(span(&self.foretold.colliders)) } else { 0 }, ..room }
    }

    /// Each collider as if it were a body, since it has contacts of its own.
    pub(super) fn describe_colliders(&self, tick_of: impl Fn(Option<&Name>) -> u64) -> Vec<Described> {
        let (mut all, may_detach, mut changes) = (Vec::new(), self.may_detach(), HashMap::<&str, Vec<_>>::new());
        for event in &self.events {
            if let Action::Change(name, change) = &event.action {
                changes.entry(name).or_default().push(&**change);
            }
        }
        // What any of a name's changes makes of a static body and of a solid collider.
        let probe = BodyDef::fixed(Shape::Empty);
        let effects = HashMap::<_, _>::from_iter(changes.into_iter().map(|(name, changes)| {
            let effect = changes.into_iter().fold([false; 3], |[dynamic, sensor, events], change| match change {
                Change::Body { patch, .. } => {
                    let it = patch.applied_to(probe);
                    [dynamic || it.kind == BodyKind::Dynamic, sensor || it.sensor, events || it.events]
                }
                Change::Collider { patch, .. } => {
                    [dynamic, sensor || patch.applied_to(ColliderDef::of_body(&probe)).sensor, events]
                }
                _ => [dynamic, sensor, events],
            });
            (name, effect)
        }));
        let effect_on = |name: Option<&str>| name.and_then(|name| effects.get(name).copied()).unwrap_or_default();
        for (body, Colliders(colliders), name) in &mut self.entities.query::<(&BodyDef, &Colliders, Option<&Name>)>() {
            let (tick, [dynamic, sensor, events]) = (tick_of(name), effect_on(name.map(|name| &*name.0)));
            all.extend(colliders.iter().map(|collider| {
                let (own, [_, own_sensor, own_events]) = (collider.definition, effect_on(collider.name.as_deref()));
                let mut body = body.at(Transform::new(body.position, body.rotation, Vec3::ONE).point(own.position));
                body.kind = if dynamic || may_detach(collider) { BodyKind::Dynamic } else { body.kind };
                (body.shape, body.sensor) = (own.shape, own.sensor || sensor || own_sensor);
                body.events |= events || own_events;
                Described { body, shared: collider.shared.clone(), form: 0, tick }
            }));
        }
        all
    }
}
