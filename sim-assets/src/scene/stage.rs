//! A scene that is running: its handles, and the events that are to befall them.

use std::collections::HashMap;
use std::sync::Arc;

use sim_core::memory::StoredSlice;
use sim_core::physics::{BodyDef, BodyId, JointId, QueryFilter, ShapeId};
use sim_core::{Capacities, Error, World};

use super::event::{Action, Event};
use super::{ModelShape, Question};

/// Where a body's handle is.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Known(BodyId),
    /// An event adds it, so its handle is state: this element of [`Stage::late_handles`].
    Late(usize),
}

/// What has one name.
#[derive(Clone, Default)]
pub(super) struct Group {
    pub bodies: Vec<Place>,
    pub joints: Vec<JointId>,
}

/// What became of a scene's entities, and its events. It never changes, so it needs no snapshot.
#[derive(Clone, Default)]
pub struct Stage {
    pub(super) bodies: Vec<(Place, Option<Arc<str>>)>,
    pub(super) characters: Vec<(BodyId, Option<Arc<str>>)>,
    pub(super) joints: Vec<(JointId, Option<Arc<str>>)>,
    pub(super) groups: HashMap<Arc<str>, Group>,
    pub(super) late_bodies: Vec<BodyDef>,
    pub(super) late_handles: Option<StoredSlice<BodyId>>,
    /// By tick, then in file order.
    pub(super) events: Vec<Event>,
    pub(super) growths: Vec<(u64, Capacities)>,
    pub(super) questions: Vec<(Question, QueryFilter<'static>)>,
    pub(super) models: Vec<(ShapeId, ModelShape)>,
}

impl Stage {
    /// Every body of the scene and its name, in file order. A level comes first. The handle of one that is gone, or not
    /// yet added, is stale.
    pub fn bodies<'a>(&'a self, world: &'a World<'_>) -> impl ExactSizeIterator<Item = (BodyId, Option<&'a str>)> {
        self.bodies.iter().map(|(place, name)| (self.handle(world, *place), name.as_deref()))
    }

    /// The same for characters.
    pub fn characters(&self) -> impl ExactSizeIterator<Item = (BodyId, Option<&str>)> {
        self.characters.iter().map(|(id, name)| (*id, name.as_deref()))
    }

    /// The same for joints.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = (JointId, Option<&str>)> {
        self.joints.iter().map(|(id, name)| (*id, name.as_deref()))
    }

    /// The bodies and characters called `name`.
    pub fn named(&self, world: &World<'_>, name: &str) -> impl Iterator<Item = BodyId> {
        self.groups.get(name).into_iter().flat_map(|group| &group.bodies).map(|place| self.handle(world, *place))
    }

    /// The stored shapes that are models, so that a program can draw those in their place.
    pub fn models(&self) -> &[(ShapeId, ModelShape)] {
        &self.models
    }

    /// What the scene asks after its last tick: the rays, casts, overlaps and closest points, each in file order.
    #[doc(hidden)]
    pub fn questions(&self) -> &[(Question, QueryFilter<'static>)] {
        &self.questions
    }

    /// The ticks before which the world is to [grow](World::grow), in order, and its capacities from then on. Regions
    /// are the caller's, so this is left to the caller.
    pub fn growths(&self) -> &[(u64, Capacities)] {
        &self.growths
    }

    /// The capacities to grow to just before `tick`, if any event raises them then.
    pub fn growth_at(&self, tick: u64) -> Option<&Capacities> {
        let (due, capacities) = self.growths[..self.growths.partition_point(|growth| growth.0 <= tick)].last()?;
        (*due == tick).then_some(capacities)
    }

    /// Applies the other events that come just before the world's next tick. It does not allocate. An event for
    /// something that is gone does nothing.
    pub fn apply_events(&self, world: &mut World<'_>) -> Result<(), Error> {
        let now = world.ticks();
        let due = self.events[self.events.partition_point(|event| event.tick < now)..].iter();
        due.take_while(|event| event.tick == now).try_for_each(|event| self.apply(world, &event.action))
    }

    fn apply(&self, world: &mut World<'_>, action: &Action) -> Result<(), Error> {
        let (Action::Remove(name) | Action::Add(name) | Action::Change(name, _)) = action else { return Ok(()) };
        let Some(group) = self.groups.get(name) else { return Ok(()) };
        for &place in &group.bodies {
            let body = self.handle(world, place);
            match (action, world.physics.contains(body), place, self.late_handles) {
                (Action::Remove(_), true, ..) => world.physics.remove(body)?,
                (Action::Change(_, change), true, ..) => change.apply_to_body(&mut world.physics, body)?,
                (Action::Add(_), false, Place::Late(index), Some(handles)) => {
                    world.game[handles][index] = world.physics.create(&self.late_bodies[index])?;
                }
                _ => {}
            }
        }
        for &joint in &group.joints {
            match (action, world.physics.joint(joint).is_ok()) {
                (Action::Remove(_), true) => world.physics.remove_joint(joint)?,
                (Action::Change(_, change), true) => change.apply_to_joint(&mut world.physics, joint)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn handle(&self, world: &World<'_>, place: Place) -> BodyId {
        match place {
            Place::Known(body) => body,
            Place::Late(index) => self.late_handles.map_or(BodyId::default(), |handles| world.game[handles][index]),
        }
    }
}
