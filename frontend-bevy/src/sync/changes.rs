//! Finds the entities that may differ from the core.
#![expect(non_snake_case, reason = "each query is named for its component")]

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;

use crate::components::tracking::{Agreed, Tracked};
use crate::components::with_descriptions;
use crate::error::Logged;
use crate::frame::Pose;
use crate::prelude::*;

/// Too much here costs time, and changes no result.
#[derive(Resource, Default)]
pub(crate) struct Pending {
    /// Anything about these and their descendants may have changed.
    pub described: Vec<Entity>,
    /// Only these bodies' pose, velocity, forces or controls.
    pub driven: Vec<Entity>,
    /// Only their `Transform`.
    pub placed: Vec<Entity>,
    pub own_writes: OwnWrites,
    pub everything: bool,
    /// Since the physics' schedule last ran.
    pub has_ticked: bool,
    /// Of bodies and colliders.
    pub ancestors: EntityHashSet,
    /// Bodies whose parent's frame may change in any tick.
    pub nested: EntityHashSet,
}

/// A component that was last changed at one of these needs no look.
#[derive(Default)]
pub(crate) struct OwnWrites {
    pub transforms: Tick,
    pub velocities: Tick,
}

macro_rules! watch {
    ($($component:ident),*) => {
        /// A query for each, which visits only the entities that have it.
        #[derive(SystemParam)]
        pub(crate) struct Descriptions<'w, 's> {
            $($component: Query<'w, 's, Entity, Changed<$component>>,)*
        }

        impl Descriptions<'_, '_> {
            fn list_changed(&self, list: &mut Vec<Entity>) {
                $(self.$component.iter().for_each(|entity| list.push(entity));)*
            }
        }

        /// By observers, since `RemovedComponents` forgets within two frames, and a tick may be further off.
        pub(crate) fn watch_removals(world: &mut World) {
            let components = [$(world.register_component::<$component>()),*];
            world.spawn(Observer::new(note::<Remove>).with_components(components));
            world.add_observer(note_orphan);
            world.add_observer(forget);
        }
    };
}
with_descriptions!(watch);

fn note<E: EntityEvent>(event: On<E>, mut pending: ResMut<Pending>) {
    pending.described.push(event.event_target());
}

fn note_orphan(removal: On<Remove, ChildOf>, mut pending: ResMut<Pending>, tracked: Query<(), With<Tracked>>) {
    if tracked.contains(removal.entity) || pending.ancestors.contains(&removal.entity) {
        pending.described.push(removal.entity);
    }
}

fn forget(gone: On<Despawn, (Tracked, Transform, Children)>, mut pending: ResMut<Pending>, mut logged: ResMut<Logged>) {
    pending.ancestors.remove(&gone.entity);
    logged.0.remove(&gone.entity);
}

/// A disabled entity is in no query, and so leaves the physics. Plug-ins have all named their ways to disable one by now.
pub(crate) fn watch_disabling(world: &mut World) {
    let components = Vec::from_iter(world.resource::<DefaultQueryFilters>().disabling_ids());
    if !components.is_empty() {
        world.spawn(Observer::new(note::<Add>).with_components(components.clone()));
        world.spawn(Observer::new(note::<Remove>).with_components(components));
    }
}

pub(crate) fn find_described(
    mut pending: ResMut<Pending>,
    descriptions: Descriptions,
    reparented: Query<(Entity, Has<Tracked>), Changed<ChildOf>>,
    branches: Query<Entity, (Changed<Transform>, With<Children>, Without<Agreed>)>,
) {
    let Pending { described, ancestors, .. } = &mut *pending;
    descriptions.list_changed(described);
    described.extend(reparented.iter().filter(|it| it.1 || ancestors.contains(&it.0)).map(|it| it.0));
    described.extend(branches.iter().filter(|it| ancestors.contains(it)));
}

/// Our own writes count as changes too, and are told from the game's by their ticks.
pub(crate) fn find_written(
    mut pending: ResMut<Pending>,
    transforms: Query<(Entity, Ref<Transform>), With<Agreed>>,
    velocities: Query<(Entity, Ref<LinearVelocity>)>,
    spins: Query<(Entity, Ref<AngularVelocity>)>,
) {
    fn list<C: Component>(query: &Query<(Entity, Ref<C>), impl QueryFilter>, ours: Tick, list: &mut Vec<Entity>) {
        query.iter().for_each(|(entity, it)| {
            if it.last_changed() != ours && it.is_changed() {
                list.push(entity);
            }
        });
    }
    let Pending { placed, driven, own_writes, .. } = &mut *pending;
    list(&transforms, own_writes.transforms, placed);
    list(&velocities, own_writes.velocities, driven);
    list(&spins, own_writes.velocities, driven);
}

pub(crate) fn find_driven(
    mut pending: ResMut<Pending>,
    places: Query<(&Tracked, &Agreed, &Transform)>,
    pushed: Query<Entity, Changed<AppliedForces>>,
    controlled: Query<
        Entity,
        Or<(With<ConstantForce>, With<ConstantTorque>, Changed<CharacterInput>, Changed<VehicleControls>)>,
    >,
) {
    let Pending { described, driven, placed, ancestors, .. } = &mut *pending;
    for entity in placed.drain(..) {
        let Ok((tracked, agreed, transform)) = places.get(entity) else { continue };
        let has_moved = Pose::of(transform) != agreed.pose;
        if tracked.slot.is_none() || transform.scale != agreed.scale || (has_moved && ancestors.contains(&entity)) {
            described.push(entity);
        } else if has_moved {
            driven.push(entity);
        }
    }
    pushed.iter().for_each(|entity| driven.push(entity));
    driven.extend(&controlled);
}
