//! Creates, changes and removes bodies, characters and vehicles.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use sim_core::Error;
use sim_core::glam::BVec3;
use sim_core::physics::{BodyDef, BodyId, BodyKind, CharacterDef, Physics, Shape};

use super::Reconciler;
use super::motion::finite_scale;
use crate::collisions::Side;
use crate::components::tracking::Agreed;
use crate::frame::{Convert, Frame, Pose};
use crate::prelude::*;
use crate::simulation::links::{BodyLink, Role};

#[derive(QueryData)]
pub(super) struct Description {
    kind: Option<&'static RigidBody>,
    character: Option<&'static Character>,
    vehicle: Option<&'static Vehicle>,
    has_collider: Has<Collider>,
    wants_events: Has<CollisionEventsEnabled>,
    mass: (Option<&'static Mass>, Option<&'static CenterOfMass>, Option<&'static AngularInertia>),
    damping: (Option<&'static LinearDamping>, Option<&'static AngularDamping>),
    gravity_scale: Option<&'static GravityScale>,
    locks: Option<&'static LockedAxes>,
    one_way: Option<&'static OneWayPlatform>,
    surface_velocity: Option<&'static SurfaceVelocity>,
    layers: Option<&'static CollisionLayers>,
}

impl DescriptionItem<'_, '_> {
    fn role(&self) -> Role {
        let gravity_scale = self.gravity_scale.map_or(1.0, |it| it.0);
        if let Some(it) = self.character {
            let layers = self.layers.copied().unwrap_or_default();
            let size = CharacterDef::default().with_radius(it.radius).with_height(it.height);
            let gait = size.with_step_height(it.step_height).with_max_slope(it.max_slope);
            let weight = gait.with_mass(it.mass).with_push_force(it.push_force).with_gravity_scale(gravity_scale);
            return Role::Character(weight.with_layer(layers.memberships).with_mask(layers.filters));
        }
        let kind = self.kind.copied().unwrap_or(RigidBody::Static);
        let mut body = BodyDef::fixed(Shape::Empty).with_gravity_scale(gravity_scale);
        body.kind = match kind {
            RigidBody::Dynamic => BodyKind::Dynamic,
            RigidBody::Static => BodyKind::Static,
            RigidBody::Kinematic | RigidBody::KinematicPositionBased => BodyKind::Kinematic,
        };
        body.mass = self.mass.0.map(|it| it.0);
        body.centre_of_mass = self.mass.1.map(|it| it.0.convert());
        body.inertia = self.mass.2.map(|it| it.0.convert());
        body.linear_damping = self.damping.0.map_or(0.0, |it| it.0);
        body.angular_damping = self.damping.1.map_or(0.0, |it| it.0);
        let LockedAxes { translation, rotation } = self.locks.copied().unwrap_or_default();
        [body.locked_movement, body.locked_turning] = [translation, rotation].map(|it| BVec3::new(it.x, it.y, it.z));
        body.one_way = self.one_way.map(|it| it.0.convert());
        body.surface_velocity = self.surface_velocity.copied().unwrap_or_default().0.convert();
        Role::Rigid(kind, body)
    }
}

impl Role {
    fn name(&self) -> &'static str {
        if self.kind().is_some() { "body" } else { "Character" }
    }

    fn create(&self, physics: &mut Physics<'_>, pose: Pose) -> Result<BodyId, Error> {
        match self {
            Self::Rigid(_, body) => {
                physics.create(&body.at(pose.position.convert()).with_rotation(pose.rotation.convert()))
            }
            Self::Character(character) => physics.create_character(&character.at(pose.position.convert())),
        }
    }

    fn apply(&self, physics: &mut Physics<'_>, id: BodyId) -> Result<(), Error> {
        match self {
            Self::Rigid(kind, new) => {
                let mut body = physics.definition(id)?;
                if *kind == RigidBody::KinematicPositionBased {
                    (body.velocity, body.spin) = Default::default();
                }
                (body.kind, body.gravity_scale) = (new.kind, new.gravity_scale);
                (body.mass, body.centre_of_mass, body.inertia) = (new.mass, new.centre_of_mass, new.inertia);
                (body.linear_damping, body.angular_damping) = (new.linear_damping, new.angular_damping);
                (body.locked_movement, body.locked_turning) = (new.locked_movement, new.locked_turning);
                (body.one_way, body.surface_velocity) = (new.one_way, new.surface_velocity);
                physics.redefine(id, &body)
            }
            Self::Character(new) => {
                let (now, mut new) = (physics.character_definition(id)?, *new);
                (new.position, new.remainder) = (now.position, now.remainder);
                physics.redefine_character(id, &new)
            }
        }
    }
}

impl Reconciler<'_, '_> {
    /// A collider with no body above it is a static body of its own.
    fn wanted_role(&self, entity: Entity) -> Option<Role> {
        let it =
            self.bodies.get(entity).ok().filter(|_| self.places.contains(entity) && self.tracked.contains(entity))?;
        let is_lone_collider = || it.has_collider && self.hierarchy.owner(entity) == Some(entity);
        (it.kind.is_some() || it.character.is_some() || is_lone_collider()).then(|| it.role())
    }

    pub(super) fn remove_body_if_gone(&mut self, entity: Entity) {
        let Some(&BodyLink { id, role, has_events, .. }) = self.simulation.links.bodies.get(&entity) else { return };
        if self.wanted_role(entity).is_some_and(|wanted| wanted.kind().is_some() == role.kind().is_some()) {
            return;
        }
        let PhysicsWorld { world, links, .. } = &mut *self.simulation;
        for collider in world.physics.colliders(id).into_iter().flatten() {
            let linked =
                links.entity_of_collider(collider).and_then(|it| Some(Side::of(it, &links.take_collider(it)?)));
            self.departed
                .0
                .insert(collider, linked.unwrap_or(Side { collider: entity, body: entity, listens: has_events }));
        }
        links.bodies.remove(&entity);
        links.vehicles.remove(&entity);
        self.errors.check(entity, role.name(), world.physics.remove(id));
    }

    pub(super) fn add_or_change_body(&mut self, entity: Entity) {
        match self.wanted_role(entity) {
            // It may need its new colliders first, as when a mesh becomes a dynamic hull. `finish_body` tries again.
            Some(role) if self.simulation.links.bodies.contains_key(&entity) => _ = self.change_body(entity, role),
            Some(role) => self.add_body(entity, role),
            None => {}
        }
        if let Ok((_, mut tracked)) = self.tracked.get_mut(entity) {
            tracked.slot = self.simulation.body_id(entity).map(|id| id.index() as u32);
            tracked.is_settled = tracked.slot.is_none();
        }
    }

    fn add_body(&mut self, entity: Entity, role: Role) {
        let (Some(arrival), Ok(mut place)) = (self.arrival(entity), self.places.get_mut(entity)) else { return };
        let parent = self.hierarchy.parent_frame(entity);
        let Frame { pose, scale } = parent.then(&Frame::of(place.transform));
        let is_placed = BodyDef::fixed(Shape::Empty).at(pose.position.convert()).with_rotation(pose.rotation.convert());
        if self.errors.check(entity, "Transform", is_placed.validate().and(finite_scale(scale))).is_none() {
            return;
        }
        let created = self.simulation.world.with_room(|physics| role.create(physics, pose));
        let Some(id) = self.errors.check(entity, role.name(), created) else { return };
        *place.agreed = Agreed { scale: place.transform.scale, ..Agreed::default() };
        place.agreed.place(Pose::of(place.transform));
        let link = BodyLink {
            id,
            arrival,
            role,
            parent,
            scale,
            depth: 0,
            is_nested: false,
            is_carried_off: false,
            swept_from: None,
            has_events: false,
        };
        place.note_pose(&self.simulation.world.physics, &link);
        self.simulation.links.add_body(entity, link);
    }

    fn change_body(&mut self, entity: Entity, role: Role) -> Result<(), Error> {
        let PhysicsWorld { world, links, .. } = &mut *self.simulation;
        let Some(link) = links.bodies.get_mut(&entity).filter(|link| link.role != role) else { return Ok(()) };
        world.with_room(|physics| role.apply(physics, link.id))?;
        link.role = role;
        Ok(())
    }

    /// What depends on its colliders.
    pub(super) fn finish_body(&mut self, entity: Entity) {
        let (Some(id), Some(role)) = (self.simulation.body_id(entity), self.wanted_role(entity)) else { return };
        let changed = self.change_body(entity, role);
        self.errors.check(entity, role.name(), changed);

        let (PhysicsWorld { world, links, .. }, Ok(it)) = (&mut *self.simulation, self.bodies.get(entity)) else {
            return;
        };
        let asks = |collider| links.colliders.get(&links.entity_of_collider(collider)?).map(|link| link.wants_events);
        let wants_events =
            it.wants_events || world.physics.colliders(id).into_iter().flatten().filter_map(asks).any(|it| it);
        if let Some(link) = links.bodies.get_mut(&entity).filter(|link| link.has_events != wants_events) {
            let changed =
                world.with_room(|physics| physics.redefine(id, &physics.definition(id)?.with_events(wants_events)));
            link.has_events ^= self.errors.check(entity, "CollisionEventsEnabled", changed).is_some();
        }

        if links.vehicles.get(&entity) != it.vehicle {
            let changed = match it.vehicle {
                Some(vehicle) => (world.with_room(|physics| physics.add_vehicle(id, &vehicle.definition())))
                    .map(|()| links.vehicles.insert(entity, vehicle.clone())),
                None => world.physics.remove_vehicle(id).map(|()| links.vehicles.remove(&entity)),
            };
            self.errors.check(entity, "Vehicle", changed);
        }
    }
}
