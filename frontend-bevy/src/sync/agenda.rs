//! Turns what is pending into lists, in the order of arrival.

use bevy_ecs::entity::{Entity, EntityHashSet};

use super::Reconciler;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Described,
    Driven,
}

#[derive(Default)]
pub(crate) struct Agenda {
    bodies: Vec<(u64, Entity, Change)>,
    pub(super) colliders: Vec<(u64, Entity)>,
    pub(super) joints: Vec<(u64, Entity)>,
    seen: EntityHashSet,
}

impl Agenda {
    pub(super) fn bodies(&self) -> impl Iterator<Item = Entity> {
        self.bodies.iter().map(|it| it.1)
    }

    /// The bodies of which more than the motion may have changed.
    pub(super) fn described(&self) -> impl Iterator<Item = Entity> {
        self.bodies.iter().filter(|it| it.2 == Change::Described).map(|it| it.1)
    }
}

impl Reconciler<'_, '_> {
    pub(super) fn draw_up(&mut self, agenda: &mut Agenda) {
        agenda.bodies.clear();
        agenda.colliders.clear();
        agenda.joints.clear();
        agenda.seen.clear();
        let (pending, links) = (&mut *self.pending, &self.simulation.links);
        if core::mem::take(&mut pending.everything) {
            pending.described.extend(self.tracked.iter().map(|it| it.0));
            pending.described.extend(links.bodies.keys().chain(links.colliders.keys()).chain(links.joints.keys()));
        }
        pending.nested.retain(|entity| links.bodies.get(entity).is_some_and(|link| link.is_nested));
        pending.described.extend(pending.nested.iter());

        while let Some(entity) = self.pending.described.pop() {
            if agenda.seen.insert(entity) {
                self.pending.described.extend(self.hierarchy.children.get(entity).into_iter().flatten());
                self.list(entity, agenda);
            }
        }
        while let Some(entity) = self.pending.driven.pop() {
            agenda.bodies.extend(self.arrival(entity).map(|arrival| (arrival, entity, Change::Driven)));
        }
        agenda.bodies.sort_unstable();
        agenda.bodies.dedup_by_key(|it| it.1);
        agenda.colliders.sort_unstable();
        agenda.joints.sort_unstable();
    }

    fn list(&mut self, entity: Entity, agenda: &mut Agenda) {
        let (Some(arrival), links) = (self.arrival(entity), &self.simulation.links) else { return };
        agenda.bodies.push((arrival, entity, Change::Described));
        let old_owner = links.colliders.get(&entity).map(|link| link.body);
        if old_owner.is_some() || self.colliders.contains(entity) {
            agenda.colliders.push((arrival, entity));
            for owner in old_owner.into_iter().chain(self.hierarchy.owner(entity)).filter(|&it| it != entity) {
                agenda.bodies.extend(self.arrival(owner).map(|arrival| (arrival, owner, Change::Described)));
            }
        }
        if links.joints.contains_key(&entity) || self.joints.contains(entity) {
            agenda.joints.push((arrival, entity));
        }
        self.pending.ancestors.extend(self.hierarchy.ancestors(entity));
    }

    /// Adds the joints that are not in the core, though their bodies are.
    pub(super) fn list_waiting_joints(&self, agenda: &mut Agenda) {
        let simulation = &*self.simulation;
        for (entity, joint) in self.joints.iter() {
            let has_bodies = [joint.body1, joint.body2].iter().all(|it| simulation.links.bodies.contains_key(it));
            if has_bodies && !agenda.seen.contains(&entity) && simulation.joint(entity).is_none() {
                agenda.joints.extend(self.arrival(entity).map(|arrival| (arrival, entity)));
            }
        }
        agenda.joints.sort_unstable();
    }

    /// Its links remember that of an entity that is gone.
    pub(super) fn arrival(&self, entity: Entity) -> Option<u64> {
        let links = &self.simulation.links;
        (self.tracked.get(entity).ok().map(|it| it.1.arrival))
            .or_else(|| links.bodies.get(&entity).map(|link| link.arrival))
            .or_else(|| links.colliders.get(&entity).map(|link| link.arrival))
            .or_else(|| links.joints.get(&entity).map(|link| link.arrival))
    }
}
