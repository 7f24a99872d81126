//! Adds, changes and removes colliders.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use sim_core::physics::{ColliderDef, Shape};

use super::Reconciler;
use crate::Refusal;
use crate::collisions::Side;
use crate::frame::{Convert, Frame};
use crate::prelude::*;
use crate::simulation::links::ColliderLink;

pub(super) type Description = (&'static Collider, Has<Sensor>);

/// What a collider takes from its body, unless it has its own.
#[derive(QueryData)]
pub(super) struct Surface {
    friction: Option<&'static Friction>,
    restitution: Option<&'static Restitution>,
    rolling_resistance: Option<&'static RollingResistance>,
    density: Option<&'static ColliderDensity>,
    layers: Option<&'static CollisionLayers>,
    wants_events: Has<CollisionEventsEnabled>,
    is_sensor: Has<Sensor>,
    has_collider: Has<Collider>,
    has_mass: Has<Mass>,
}

impl SurfaceItem<'_, '_> {
    fn over(&self, body: &Self) -> ColliderDef {
        let layers = self.layers.or(body.layers).copied().unwrap_or_default();
        ColliderDef::new(Shape::Empty)
            .with_friction(self.friction.or(body.friction).copied().unwrap_or_default().0)
            .with_restitution(self.restitution.or(body.restitution).copied().unwrap_or_default().0)
            .with_rolling_resistance(self.rolling_resistance.or(body.rolling_resistance).copied().unwrap_or_default().0)
            .with_density(self.density.or(body.density).copied().unwrap_or_default().0)
            .with_layer(layers.memberships)
            .with_mask(layers.filters)
    }
}

impl Reconciler<'_, '_> {
    pub(super) fn remove_collider_if_gone(&mut self, entity: Entity) {
        let Some(body) = self.simulation.body_of(entity) else { return };
        if self.colliders.contains(entity) && self.hierarchy.owner(entity) == Some(body) {
            return;
        }
        let Some(link) = self.simulation.links.take_collider(entity) else { return };
        self.departed.0.insert(link.id, Side::of(entity, &link));
        self.errors.check(entity, "Collider", self.simulation.world.physics.remove_collider(link.id));
    }

    pub(super) fn add_or_change_collider(&mut self, entity: Entity) {
        if let Some(Err(refusal)) = self.try_collider(entity) {
            self.errors.report(entity, "Collider", refusal);
        }
    }

    /// `None` if there is no collider, or no body for it.
    fn try_collider(&mut self, entity: Entity) -> Option<Result<(), Refusal>> {
        let (arrival, body) = (self.arrival(entity)?, self.hierarchy.owner(entity)?);
        let (Collider(geometry), is_sensor) = self.colliders.get(entity).ok()?;
        let [own, inherited] = self.surfaces.get_many([entity, body]).ok()?;
        // On a body with a collider of its own, `Sensor` is that collider's.
        let is_sensor = is_sensor || (inherited.is_sensor && !inherited.has_collider);
        if own.has_mass && entity != body {
            self.errors.report(entity, "Mass", Refusal::MassOnChild);
        }
        let PhysicsWorld { world, links, shapes, .. } = &mut *self.simulation;
        let (owner, old) = (links.bodies.get(&body)?, links.colliders.get(&entity));
        let Some(kind) = owner.role.kind() else { return Some(Err(Refusal::ColliderOnCharacter)) };

        let Frame { pose, scale } = Frame::scaled(owner.scale).then(&self.hierarchy.frame_within(entity, body));
        let shape = match old.filter(|old| old.scale == scale && old.geometry == *geometry) {
            Some(old) => Ok((old.definition.shape, old.lease.clone())),
            None => shapes.shape(world, geometry, scale.convert()),
        };
        let linked = shape.and_then(|(shape, lease)| {
            let placed = own.over(&inherited).at(pose.position.convert()).with_rotation(pose.rotation.convert());
            let definition = placed.with_shape(shape).with_sensor(is_sensor);
            let id = world.with_room(|physics| match old {
                Some(old) if old.definition == definition => Ok(old.id),
                Some(old) => physics.redefine_collider(old.id, &definition).map(|()| old.id),
                None => physics.add_collider(owner.id, &definition),
            })?;
            let (wants_events, is_moving) = (own.wants_events || inherited.wants_events, !kind.is_static());
            Ok(ColliderLink {
                id,
                arrival,
                body,
                geometry: geometry.clone(),
                scale,
                definition,
                lease,
                wants_events,
                is_moving,
            })
        });
        Some(linked.map(|link| links.add_collider(entity, link)).map_err(Refusal::Core))
    }
}
