//! A scene that is running: its handles, and the events that are to befall them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use sim_core::glam::Quat;
use sim_core::memory::StoredSlice;
use sim_core::physics::{BodyDef, BodyId, ClothId, ColliderDef, ColliderId, JointId, QueryFilter, ShapeId, WaterId};
use sim_core::{Capacities, Error, World};

use super::event::{Action, Event};
use super::table::SavedTable;
use super::wreckage::Wreckage;
use super::{Handles, ModelShape, Question, SceneVehicle};

/// Where a body's handle is.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Known(BodyId),
    /// An event adds it, so its handle is state: this element of [`Stage::late_handles`].
    Late(usize),
}

/// A body that an event adds.
#[derive(Clone)]
pub(super) struct LateBody {
    pub definition: BodyDef,
    pub colliders: Vec<ColliderDef>,
    /// For each collider, its place in the [`Wreckage`].
    pub tracked: Vec<Option<u32>>,
    pub vehicle: Option<SceneVehicle>,
}

/// What has one name.
#[derive(Clone, Default)]
pub(super) struct Group {
    pub bodies: Vec<Place>,
    /// Each with the rotation that its first body started with.
    pub joints: Vec<(JointId, Quat)>,
    /// The bodies of the vehicles that have it.
    pub vehicles: Vec<Place>,
    /// Places in the [`Wreckage`].
    pub colliders: Vec<usize>,
}

/// What became of a scene's entities, and its events. It never changes, so it needs no snapshot.
#[derive(Clone, Default)]
pub struct Stage {
    pub(super) bodies: Vec<(Place, Option<Arc<str>>)>,
    pub(super) characters: Vec<(BodyId, Option<Arc<str>>)>,
    pub(super) joints: Vec<(JointId, Option<Arc<str>>)>,
    pub(super) vehicles: Vec<(Place, Option<Arc<str>>)>,
    pub(super) cloths: Vec<(ClothId, Option<Arc<str>>)>,
    pub(super) waters: Vec<(WaterId, Option<Arc<str>>)>,
    pub(super) groups: HashMap<Arc<str>, Group>,
    pub(super) late_bodies: Vec<LateBody>,
    pub(super) wreckage: Option<Wreckage>,
    pub(super) late_handles: Option<StoredSlice<BodyId>>,
    /// By tick, then in file order.
    pub(super) events: Vec<Event>,
    pub(super) growths: Vec<(u64, Capacities)>,
    pub(super) questions: Vec<(Question, QueryFilter<'static>)>,
    pub(super) models: Vec<(ShapeId, ModelShape)>,
    pub(super) handles: Handles,
    pub(super) tables: Arc<[SavedTable]>,
    /// What the late handles and the wreckage take of the world's.
    pub(super) game_bytes: usize,
    /// Of the scene, for errors.
    pub(super) path: PathBuf,
}

impl Stage {
    /// Every body of the scene and its name, in file order. A level comes first, and detached colliders last, as they came
    /// off. The handle of one that is gone, or not yet added, is stale.
    pub fn bodies<'a>(&'a self, world: &'a World<'_>) -> impl ExactSizeIterator<Item = (BodyId, Option<&'a str>)> {
        let pieces = self.wreckage.as_ref().map_or(&[][..], |it| it.pieces(world));
        (0..self.bodies.len() + pieces.len()).map(move |index| match self.bodies.get(index) {
            Some((place, name)) => (self.handle(world, *place), name.as_deref()),
            None => {
                let piece = pieces[index - self.bodies.len()];
                (piece.body, self.wreckage.as_ref().and_then(|it| it.tracked[piece.tracked as usize].name.as_deref()))
            }
        })
    }

    /// The colliders that have names, attached or not. One may come twice, and the handle of one that is gone is stale.
    pub fn colliders<'a>(&'a self, world: &'a World<'_>) -> impl Iterator<Item = (ColliderId, &'a str)> {
        self.wreckage.iter().flat_map(move |wreckage| {
            let listed = (0..wreckage.tracked.len()).map(|place| (wreckage.collider(world, place), place));
            let all = listed.chain(wreckage.pieces(world).iter().map(|it| (it.collider, it.tracked as usize)));
            let living = all.filter(|it| it.0 != ColliderId::default());
            living.filter_map(|(collider, place)| Some((collider, wreckage.tracked[place].name.as_deref()?)))
        })
    }

    /// The same for characters.
    pub fn characters(&self) -> impl ExactSizeIterator<Item = (BodyId, Option<&str>)> {
        self.characters.iter().map(|(id, name)| (*id, name.as_deref()))
    }

    /// The same for joints.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = (JointId, Option<&str>)> {
        self.joints.iter().map(|(id, name)| (*id, name.as_deref()))
    }

    /// The same for vehicles. Each is its body's handle.
    pub fn vehicles<'a>(&'a self, world: &'a World<'_>) -> impl ExactSizeIterator<Item = (BodyId, Option<&'a str>)> {
        self.vehicles.iter().map(|(place, name)| (self.handle(world, *place), name.as_deref()))
    }

    /// The same for cloths.
    pub fn cloths(&self) -> impl ExactSizeIterator<Item = (ClothId, Option<&str>)> {
        self.cloths.iter().map(|(id, name)| (*id, name.as_deref()))
    }

    /// The bodies and characters called `name`, with the detached colliders of that name.
    pub fn named(&self, world: &World<'_>, name: &str) -> impl Iterator<Item = BodyId> {
        self.groups.get(name).into_iter().flat_map(move |group| {
            let pieces =
                self.wreckage.iter().flat_map(move |it| group.colliders.iter().map(move |&at| it.piece(world, at)));
            group
                .bodies
                .iter()
                .map(|place| self.handle(world, *place))
                .chain(pieces.filter(|&it| it != BodyId::default()))
        })
    }

    /// Leads from the handles of the world that this scene is a [dump](super::Dump) of to this world's.
    pub fn handles(&self) -> &Handles {
        &self.handles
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

    /// Whether the part of a world's game bytes that this stage uses makes sense to it. Ask after an import, which cannot check
    /// those, and before any other call.
    pub fn suits(&self, world: &World<'_>) -> bool {
        world.game.used() >= self.game_bytes && self.wreckage.iter().all(|it| it.is_sound(world))
    }

    /// Breaks off what the last tick hit too hard, and applies the other events that come just before the next one. It does
    /// not allocate. An event for something that is gone does nothing.
    pub fn apply_events(&self, world: &mut World<'_>) -> Result<(), Error> {
        self.wreckage.iter().try_for_each(|it| it.break_what_was_hit(world))?;
        let now = world.ticks();
        let due = self.events[self.events.partition_point(|event| event.tick < now)..].iter();
        due.take_while(|event| event.tick == now).try_for_each(|event| self.apply(world, &event.action))
    }

    fn apply(&self, world: &mut World<'_>, action: &Action) -> Result<(), Error> {
        let (Action::Remove(name)
        | Action::Add(name)
        | Action::Detach(name)
        | Action::Change(name, _)
        | Action::Drive(name, _)) = action
        else {
            return Ok(());
        };
        let Some(group) = self.groups.get(name) else { return Ok(()) };
        for &place in &group.bodies {
            let body = self.handle(world, place);
            match (action, world.physics.contains(body), place, self.late_handles) {
                (Action::Remove(_), true, ..) => world.physics.remove(body)?,
                (Action::Change(_, change), true, ..) => change.apply_to_body(&mut world.physics, body)?,
                (Action::Add(_), false, Place::Late(index), Some(handles)) => {
                    let LateBody { definition, colliders, tracked, vehicle } = &self.late_bodies[index];
                    let body = world.physics.create_with_colliders(definition, colliders)?;
                    world.game[handles][index] = body;
                    vehicle.iter().try_for_each(|it| it.fit(&mut world.physics, body))?;
                    self.wreckage.iter().try_for_each(|it| it.track(world, body, tracked))?;
                }
                _ => {}
            }
        }
        for &place in &group.vehicles {
            let body = self.handle(world, place);
            match (action, world.physics.vehicle(body)) {
                (Action::Remove(_), Ok(_)) => world.physics.remove_vehicle(body)?,
                (Action::Drive(_, patch), Ok(vehicle)) => {
                    world.physics.drive(body, patch.applied_to(vehicle.controls))?
                }
                _ => {}
            }
        }
        for (wreckage, &place) in self.wreckage.iter().cycle().zip(&group.colliders) {
            let (collider, piece) = (wreckage.collider(world, place), wreckage.piece(world, place));
            match (action, world.physics.contains(piece)) {
                (Action::Detach(_), _) => wreckage.detach(world, place)?,
                (Action::Remove(_), true) => world.physics.remove(piece)?,
                (Action::Remove(_), false) if world.physics.collider(collider).is_ok() => {
                    world.physics.remove_collider(collider)?;
                }
                (Action::Change(_, change), is_detached) => {
                    change.apply_to_collider(&mut world.physics, collider)?;
                    is_detached.then(|| change.apply_to_body(&mut world.physics, piece)).transpose()?;
                }
                _ => {}
            }
        }
        for &(joint, start) in &group.joints {
            match (action, world.physics.joint(joint).is_ok()) {
                (Action::Remove(_), true) => world.physics.remove_joint(joint)?,
                (Action::Change(_, change), true) => change.apply_to_joint(&mut world.physics, joint, start)?,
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
