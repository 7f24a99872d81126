//! Copies of components, in buffers that are used again.
//!
//! `bevy_ggrs` has such copies too, but it allocates each, leaves out entities with no `Rollback`, and panics if a game names a
//! component that a plug-in has named already.

use bevy_ecs::component::Mutable;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_ggrs::RollbackId;
use bevy_transform::components::Transform;

use crate::components::tracking::{Agreed, Tracked};
use crate::components::with_descriptions;
use crate::prelude::*;

/// What a restore needs to know of the entities.
#[derive(Default)]
pub(super) struct Restoring {
    /// From those that were saved to those that have been spawned again in their places.
    pub respawned: EntityHashMap<Entity>,
    /// Those that did not roll back, and came after the frame. They stay as they are.
    pub newcomers: EntityHashSet,
    restored: EntityHashSet,
    surplus: Vec<Entity>,
}

pub(super) trait Column: Send + Sync {
    fn save(&mut self, world: &World, index: usize);

    fn restore(&mut self, world: &mut World, index: usize, entities: &mut Restoring);
}

struct Copies<C: Component> {
    query: QueryState<(Entity, &'static C), Or<(With<Tracked>, With<RollbackId>)>>,
    frames: Vec<Vec<(Entity, C)>>,
    put: fn(&mut EntityWorldMut, C),
}

impl<C: Component + Clone + PartialEq> Column for Copies<C> {
    fn save(&mut self, world: &World, index: usize) {
        self.frames.resize_with(self.frames.len().max(index + 1), Vec::new);
        let frame = &mut self.frames[index];
        frame.clear();
        frame.extend(self.query.iter(world).map(|(entity, component)| (entity, component.clone())));
    }

    fn restore(&mut self, world: &mut World, index: usize, entities: &mut Restoring) {
        let Restoring { respawned, newcomers, restored, surplus } = entities;
        restored.clear();
        for (entity, saved) in &self.frames[index] {
            let Ok(mut entity) = world.get_entity_mut(respawned.get_mapped(*entity)) else { continue };
            let mut saved = saved.clone();
            C::map_entities(&mut saved, respawned);
            restored.insert(entity.id());
            if entity.get::<C>() != Some(&saved) {
                (self.put)(&mut entity, saved);
            }
        }
        surplus.extend(
            self.query.iter(world).map(|it| it.0).filter(|it| !restored.contains(it) && !newcomers.contains(it)),
        );
        for entity in surplus.drain(..) {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                entity.remove::<C>();
            }
        }
    }
}

fn column<C: Component + Clone + PartialEq>(world: &mut World, put: fn(&mut EntityWorldMut, C)) -> Box<dyn Column> {
    Box::new(Copies { query: QueryState::new(world), frames: Vec::new(), put })
}

/// In place if it can be, so that no observer takes it for new.
fn overwrite<C: Component<Mutability = Mutable>>(entity: &mut EntityWorldMut, saved: C) {
    match entity.get_mut() {
        Some(mut component) => *component = saved,
        None => _ = entity.insert(saved),
    }
}

/// A component comes before those that it requires, which restoring it may add.
pub(super) fn all(world: &mut World) -> Vec<Box<dyn Column>> {
    // `bevy_ggrs` misses a parent that has no `Rollback`, or that an earlier rollback spawned again.
    let mut columns = vec![column::<ChildOf>(world, |entity, saved| _ = entity.insert(saved))];
    macro_rules! add {
        ($($component:ident),*) => {{ $(columns.push(column::<$component>(world, overwrite));)* }};
    }
    with_descriptions!(add);
    #[cfg(feature = "mesh")]
    add!(ColliderConstructor, ColliderConstructorHierarchy);
    add!(LinearVelocity, AngularVelocity, ConstantForce, ConstantTorque, AppliedForces, BodyState);
    add!(CharacterInput, CharacterState, VehicleControls, VehicleState, WheelVisual, Transform, Agreed, Tracked);
    columns
}
