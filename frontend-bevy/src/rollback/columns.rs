//! Copies of components, in buffers that are used again.
//!
//! `bevy_ggrs` has such copies too, but it allocates each, leaves out entities with no `Rollback`, and panics if a game names a
//! component that a plug-in has named already.

use bevy_ecs::component::Mutable;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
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

struct Copies<C: Component, F: QueryFilter> {
    query: QueryState<(Entity, &'static C), F>,
    frames: Vec<Vec<(Entity, C)>>,
}

impl<C: Component<Mutability = Mutable> + Clone + PartialEq, F: QueryFilter + 'static> Column for Copies<C, F> {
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
            match entity.get_mut::<C>() {
                Some(mut component) => _ = component.set_if_neq(saved),
                None => _ = entity.insert(saved),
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

fn column<C, F>(world: &mut World) -> Box<dyn Column>
where
    C: Component<Mutability = Mutable> + Clone + PartialEq,
    F: QueryFilter + 'static,
{
    Box::new(Copies::<C, F> { query: QueryState::new(world), frames: Vec::new() })
}

/// A component comes before those that it requires, which restoring it may add.
pub(super) fn all(world: &mut World) -> Vec<Box<dyn Column>> {
    type Ours = Or<(With<Tracked>, With<RollbackId>)>;
    let mut columns = Vec::new();
    macro_rules! add {
        ($($component:ident),*) => {{ $(columns.push(column::<$component, Ours>(world));)* }};
    }
    with_descriptions!(add);
    #[cfg(feature = "mesh")]
    add!(ColliderConstructor, ColliderConstructorHierarchy);
    add!(LinearVelocity, AngularVelocity, ConstantForce, ConstantTorque, AppliedForces, BodyState);
    add!(CharacterInput, CharacterState, VehicleControls, VehicleState, WheelVisual, Transform, Agreed, Tracked);
    columns
}
