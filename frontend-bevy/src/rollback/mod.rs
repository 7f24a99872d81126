//! Saves and restores the core, its links and the physics' components when `bevy_ggrs` does its own.

mod columns;

use core::hash::Hasher;

use bevy_app::prelude::*;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_ggrs::{
    GgrsComponentSnapshots, LoadWorld, LoadWorldSystems, RollbackApp, RollbackFrameCount, RollbackFrameRate,
    RollbackId, SaveWorld, SaveWorldSystems, checksum_hasher,
};
use sim_core::bytemuck::cast_slice;

use self::columns::{Column, Restoring};
use crate::components::tracking::Tracked;
use crate::plugin::follow_tick_rate;
use crate::simulation::links::{BodyLink, ColliderLink, JointLink, Links};
use crate::sync::changes::Pending;
use crate::{Gravity, PhysicsWorld, Vehicle};

/// Rolls the physics back with `bevy_ggrs`, at its frame rate, and adds the bodies to its checksum.
///
/// [`PhysicsPlugins::new(GgrsSchedule)`](crate::PhysicsPlugins::new) adds it. Add it yourself if the physics is in a schedule of
/// your own that runs inside that one.
#[derive(Clone, Copy, Debug, Default)]
pub struct PhysicsRollbackPlugin;

impl Plugin for PhysicsRollbackPlugin {
    fn build(&self, app: &mut App) {
        if app.world().contains_resource::<History>() {
            return;
        }
        let history = History { columns: columns::all(app.world_mut()), ..History::default() };
        // The first frame is saved before its tick, and must have the session's rate.
        app.insert_resource(history)
            .checksum_resource(checksum)
            .add_systems(SaveWorld, follow_tick_rate.before(SaveWorldSystems::Checksum))
            .add_systems(SaveWorld, (save, save_components).chain().in_set(SaveWorldSystems::Snapshot))
            .add_systems(
                LoadWorld,
                rescue_children.after(LoadWorldSystems::EntityResurrect).before(LoadWorldSystems::Entity),
            )
            .add_systems(LoadWorld, (match_entities, restore).chain().in_set(LoadWorldSystems::Mapping));
    }

    fn is_unique(&self) -> bool {
        false
    }
}

#[derive(SystemParam)]
pub(crate) struct Clock<'w> {
    history: Option<Res<'w, History>>,
    rate: Option<Res<'w, RollbackFrameRate>>,
}

impl Clock<'_> {
    /// If the physics rolls back.
    pub fn tick_rate(&self) -> Option<f32> {
        self.history.as_ref().map(|_| self.rate.as_deref().copied().unwrap_or_default().0 as f32)
    }
}

/// Not the world's own hash. That has the slots of stored shapes, which depend on what a peer once mispredicted.
fn checksum(simulation: &PhysicsWorld) -> u64 {
    let (streams, mut hasher) = (simulation.world.physics.streams(), checksum_hasher());
    let vectors = [streams.position, streams.velocity, streams.spin];
    vectors.as_flattened().iter().chain(&streams.rotation).for_each(|stream| hasher.write(cast_slice(stream)));
    hasher.finish()
}

/// A frame has the same index here, in each column, and among the core's snapshots.
#[derive(Resource, Default)]
struct History {
    frames: Vec<SavedFrame>,
    columns: Vec<Box<dyn Column>>,
    restoring: Restoring,
}

impl History {
    fn index_of(&self, number: i32) -> usize {
        let index = self.frames.iter().position(|frame| frame.number == Some(number));
        index.unwrap_or_else(|| panic!("the physics was not saved in frame {number}"))
    }

    /// A place for frame `number`. Its future is void, and `depth` frames before it are kept.
    fn vacate(&mut self, number: i32, depth: usize, mut forget: impl FnMut(usize)) -> usize {
        for index in 0..self.frames.len() {
            let Some(saved) = self.frames[index].number else { continue };
            let later = self.frames.iter().filter_map(|it| it.number).filter(|&it| saved < it && it < number).count();
            if saved >= number || later >= depth {
                self.frames[index].forget();
                forget(index);
            }
        }
        self.frames.iter().position(|frame| frame.number.is_none()).unwrap_or_else(|| {
            self.frames.push(SavedFrame::default());
            self.frames.len() - 1
        })
    }
}

#[derive(Default)]
struct SavedFrame {
    number: Option<i32>,
    /// The entities in the physics that had no `Rollback`.
    others: Vec<Entity>,
    gravity: Gravity,
    bodies: Vec<(Entity, BodyLink)>,
    colliders: Vec<(Entity, ColliderLink)>,
    joints: Vec<(Entity, JointLink)>,
    vehicles: Vec<(Entity, Vehicle)>,
}

impl SavedFrame {
    /// This lets go of its stored shapes.
    fn forget(&mut self) {
        self.number = None;
        self.others.clear();
        self.bodies.clear();
        self.colliders.clear();
        self.joints.clear();
        self.vehicles.clear();
    }

    fn save_links(&mut self, links: &Links) {
        fn copy<T: Clone>(from: &EntityHashMap<T>, to: &mut Vec<(Entity, T)>) {
            to.extend(from.iter().map(|(&entity, link)| (entity, link.clone())));
        }
        copy(&links.bodies, &mut self.bodies);
        copy(&links.colliders, &mut self.colliders);
        copy(&links.joints, &mut self.joints);
        copy(&links.vehicles, &mut self.vehicles);
    }

    fn restore_links(&self, links: &mut Links, map: &mut EntityHashMap<Entity>) {
        links.clear();
        for (entity, link) in &self.bodies {
            links.add_body(map.get_mapped(*entity), link.clone());
        }
        for (entity, link) in &self.colliders {
            links.add_collider(
                map.get_mapped(*entity),
                ColliderLink { body: map.get_mapped(link.body), ..link.clone() },
            );
        }
        for (entity, mut link) in self.joints.iter().cloned() {
            Component::map_entities(&mut link.joint, map);
            links.joints.insert(map.get_mapped(entity), link);
        }
        links.vehicles.extend(self.vehicles.iter().map(|(entity, vehicle)| (map.get_mapped(*entity), vehicle.clone())));
    }
}

fn save(
    mut history: ResMut<History>,
    mut simulation: ResMut<PhysicsWorld>,
    number: Res<RollbackFrameCount>,
    window: Res<GgrsComponentSnapshots<Entity>>,
    gravity: Res<Gravity>,
    others: Query<Entity, (With<Tracked>, Without<RollbackId>)>,
) {
    let PhysicsWorld { world, links, .. } = &mut *simulation;
    let forget = |index| world.snapshots.get_mut(index).into_iter().for_each(Vec::clear);
    let index = history.vacate(number.0, window.depth() + 1, forget);
    let frame = &mut history.frames[index];
    (frame.number, frame.gravity) = (Some(number.0), *gravity);
    frame.others.extend(&others);
    frame.save_links(links);
    world.save_as(index);
}

fn save_components(world: &mut World) {
    let mut history = core::mem::take(&mut *world.resource_mut::<History>());
    let index = history.index_of(world.resource::<RollbackFrameCount>().0);
    history.columns.iter_mut().for_each(|column| column.save(world, index));
    *world.resource_mut() = history;
}

/// A parent that came after the frame is about to be despawned, and would take older children with it.
fn rescue_children(
    mut commands: Commands,
    frame: Res<RollbackFrameCount>,
    saved: Res<GgrsComponentSnapshots<Entity>>,
    children: Query<(Entity, &ChildOf, &RollbackId)>,
    ids: Query<&RollbackId>,
) {
    let Some(saved) = saved.peek(frame.0) else { return };
    for (child, child_of, id) in &children {
        if saved.get(id).is_some() && ids.get(child_of.parent()).is_ok_and(|parent| saved.get(parent).is_none()) {
            commands.entity(child).remove::<ChildOf>();
        }
    }
}

/// `RollbackEntityMap` is backward for an entity that was spawned again by an earlier rollback, so this goes by `RollbackId`.
fn match_entities(
    mut history: ResMut<History>,
    frame: Res<RollbackFrameCount>,
    saved: Res<GgrsComponentSnapshots<Entity>>,
    rolled_back: Query<(Entity, &RollbackId)>,
    others: Query<Entity, (With<Tracked>, Without<RollbackId>)>,
    mut has_warned: Local<bool>,
) {
    let index = history.index_of(frame.0);
    let History { frames, restoring: Restoring { respawned, newcomers, .. }, .. } = &mut *history;
    respawned.clear();
    let pairs = rolled_back.iter().filter_map(|(entity, id)| Some((*saved.get().get(id)?, entity)));
    respawned.extend(pairs.filter(|(then, now)| then != now));
    newcomers.clear();
    newcomers.extend(&others);
    frames[index].others.iter().for_each(|entity| _ = newcomers.remove(entity));
    if let Some(entity) = newcomers.iter().next().filter(|_| !*has_warned) {
        log::warn!("entity {entity} joined the physics during the session with no Rollback, so peers may drift apart");
        *has_warned = true;
    }
}

fn restore(world: &mut World) {
    let mut history = core::mem::take(&mut *world.resource_mut::<History>());
    let number = world.resource::<RollbackFrameCount>().0;
    let index = history.index_of(number);
    let History { frames, columns, restoring } = &mut history;

    let PhysicsWorld { world: core, links, .. } = &mut *world.resource_mut::<PhysicsWorld>();
    if let Err(error) = core.restore_from(index) {
        panic!("the physics cannot return to frame {number}, as when RollbackFrameRate changes in a session: {error}");
    }
    frames[index].restore_links(links, &mut restoring.respawned);
    columns.iter_mut().for_each(|column| column.restore(world, index, restoring));
    world.resource_mut::<Gravity>().set_if_neq(frames[index].gravity);
    // What the game changed after that frame's tick is no longer marked as changed.
    world.resource_mut::<Pending>().everything = true;
    *world.resource_mut() = history;
}
