//! Teleports, velocities, forces and controls.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::{DVec3, Quat, Vec3};
use bevy_transform::components::Transform;
use sim_core::Error;
use sim_core::physics::{BodyId, Controls, Physics};

use super::Reconciler;
use super::changes::Pending;
use crate::components::tracking::Agreed;
use crate::frame::{Convert, Frame, Pose};
use crate::prelude::*;
use crate::simulation::links::BodyLink;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Place {
    pub transform: &'static Transform,
    pub agreed: &'static mut Agreed,
    state: Option<&'static mut BodyState>,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Inputs {
    velocity: Option<&'static LinearVelocity>,
    spin: Option<&'static AngularVelocity>,
    applied: Option<&'static mut AppliedForces>,
    force: Option<&'static ConstantForce>,
    torque: Option<&'static ConstantTorque>,
    character: Option<&'static mut CharacterInput>,
    controls: Option<&'static VehicleControls>,
}

pub(super) fn finite_scale(scale: Vec3) -> Result<(), Error> {
    let bad = scale.to_array().into_iter().find(|it| !it.is_finite());
    bad.map_or(Ok(()), |value| Err(Error::OutOfRange { what: "scale", value, least: f32::MIN, most: f32::MAX }))
}

/// Of a body's origin, or a character's feet.
pub(super) fn pose_of(physics: &Physics<'_>, link: &BodyLink) -> Result<Pose, Error> {
    if link.role.kind().is_none() {
        return physics.character(link.id).map(|it| Pose { position: it.position.convert(), rotation: Quat::IDENTITY });
    }
    physics.body(link.id).map(|it| Pose { position: it.position.convert(), rotation: it.rotation.convert() })
}

impl PlaceItem<'_, '_> {
    /// So that the write-back can tell whether the tick moved it.
    pub fn note_pose(&mut self, physics: &Physics<'_>, link: &BodyLink) {
        if let (Some(state), Ok(pose)) = (&mut self.state, pose_of(physics, link)) {
            (state.position, state.rotation) = (pose.position, pose.rotation);
        }
    }
}

/// What is not given stays as it is, to the bit.
fn put(
    physics: &mut Physics<'_>,
    link: &BodyLink,
    position: Option<Vec3>,
    rotation: Option<Quat>,
) -> Result<(), Error> {
    let Some(kind) = link.role.kind() else {
        let Some(position) = position else { return Ok(()) };
        return physics.redefine_character(link.id, &physics.character_definition(link.id)?.at(position.convert()));
    };
    let now = physics.body(link.id)?;
    let position = position.map_or(now.precise_position, |it| it.convert().as_dvec3());
    let rotation = rotation.map_or(now.rotation, Convert::convert);
    if kind == RigidBody::KinematicPositionBased && !link.is_carried_off {
        physics.move_to(link.id, position, rotation)
    } else {
        physics.teleport(link.id, position, rotation)
    }
}

fn push(physics: &mut Physics<'_>, id: BodyId, applied: &AppliedForces) -> Result<(), Error> {
    let centre = DVec3::from_array(physics.body(id)?.precise_centre_of_mass.to_array());
    let AppliedForces { force, impulse } = applied;
    let struck = physics.apply_impulse(id, impulse.linear.convert(), impulse.angular_about(centre).convert());
    physics.apply_force(id, force.linear.convert(), force.angular_about(centre).convert()).and(struck)
}

impl Reconciler<'_, '_> {
    /// A child that swept after its parent's teleport would hit all that lay on the way.
    pub(super) fn note_teleported_ancestor(&mut self, entity: Entity) {
        let bodies = &self.simulation.links.bodies;
        let sweeps = |link: &BodyLink| link.role.kind() == Some(RigidBody::KinematicPositionBased);
        let is_teleported = |it: Entity| match (bodies.get(&it), self.places.get(it)) {
            (Some(link), Ok(place)) if !sweeps(link) => {
                place.transform.translation != place.agreed.pose.position
                    || (!link.is_nested && self.hierarchy.parent_frame(it) != link.parent)
            }
            _ => false,
        };
        let is_carried_off =
            bodies.get(&entity).is_some_and(sweeps) && self.hierarchy.ancestors(entity).any(is_teleported);
        if let Some(link) = self.simulation.links.bodies.get_mut(&entity) {
            link.is_carried_off = is_carried_off;
        }
    }

    pub(super) fn place_body(&mut self, entity: Entity) {
        let PhysicsWorld { world, links, .. } = &mut *self.simulation;
        let (Some(link), Ok(mut place)) = (links.bodies.get_mut(&entity), self.places.get_mut(entity)) else { return };
        link.depth = self.hierarchy.ancestors(entity).count() as u32;
        link.is_nested = self.hierarchy.ancestors(entity).any(|it| self.hierarchy.can_move(it));
        if link.is_nested {
            self.pending.nested.insert(entity);
        }

        let (parent, local, agreed) = (self.hierarchy.parent_frame(entity), Frame::of(place.transform), *place.agreed);
        let has_shifted = parent != link.parent || local.pose.position != agreed.pose.position;
        let has_turned = parent != link.parent || local.pose.rotation != agreed.pose.rotation;
        let is_rescaled = parent.scale != link.parent.scale || local.scale != agreed.scale;
        if !(has_shifted || has_turned || is_rescaled) {
            return;
        }
        let Frame { pose, scale } = parent.then(&local);
        let (position, rotation) = (has_shifted.then_some(pose.position), has_turned.then_some(pose.rotation));
        let placed = finite_scale(scale).and_then(|()| match (position, rotation) {
            (None, None) => Ok(()),
            _ => world.with_room(|physics| put(physics, link, position, rotation)),
        });
        if self.errors.check(entity, "Transform", placed).is_some() {
            (link.parent, link.scale) = (parent, if is_rescaled { scale } else { link.scale });
            let is_swept = link.role.kind() == Some(RigidBody::KinematicPositionBased) && !link.is_carried_off;
            link.swept_from = (is_swept && agreed.was_left_alone).then_some(agreed.pose);
            place.agreed.scale = local.scale;
            place.agreed.place(local.pose);
            place.note_pose(&world.physics, link);
        }
    }

    pub(super) fn drive_body(&mut self, entity: Entity) {
        let Ok(mut inputs) = self.inputs.get_mut(entity) else { return };
        let mut applied =
            inputs.applied.map(|mut it| core::mem::take(it.bypass_change_detection())).unwrap_or_default();
        let PhysicsWorld { world, links, .. } = &mut *self.simulation;
        let (Some(link), Ok(mut place)) = (links.bodies.get(&entity), self.places.get_mut(entity)) else { return };
        let (physics, id, kind) = (&mut world.physics, link.id, link.role.kind());
        let is_free = matches!(kind, Some(RigidBody::Dynamic | RigidBody::Kinematic));
        if let Ok((_, mut tracked)) = self.tracked.get_mut(entity) {
            (tracked.is_settled, tracked.is_plain) = (false, is_free && link.depth == 0);
            tracked.is_swept = kind == Some(RigidBody::KinematicPositionBased);
        }

        let before = (place.agreed.velocity, place.agreed.spin);
        let wanted = (inputs.velocity.map_or(before.0, |it| it.0), inputs.spin.map_or(before.1, |it| it.0));
        if kind == Some(RigidBody::Static) {
            (place.agreed.velocity, place.agreed.spin) = (Vec3::ZERO, Vec3::ZERO);
        } else if is_free && wanted != before {
            let set = physics.set_velocity(id, wanted.0.convert(), wanted.1.convert());
            self.errors.check(entity, "velocity", set);
        }

        applied.apply_force(inputs.force.copied().unwrap_or_default().0);
        applied.apply_torque(inputs.torque.copied().unwrap_or_default().0);
        if kind == Some(RigidBody::Dynamic) && applied != AppliedForces::default() {
            self.errors.check(entity, "force", push(physics, id, &applied));
        }
        if let Some(input) = inputs.character.as_mut().filter(|_| kind.is_none()) {
            let CharacterInput { walk, jump } = input.bypass_change_detection();
            let jumped = jump.take().map_or(Ok(()), |velocity| physics.jump(id, velocity.convert()));
            self.errors.check(entity, "CharacterInput", physics.walk(id, walk.convert()).and(jumped));
        }
        if let Some(it) = inputs.controls.filter(|_| links.vehicles.contains_key(&entity)) {
            let mut controls = Controls::default().with_throttle(it.throttle).with_brake(it.brake);
            (controls.steer, controls.handbrake, controls.gear) = (it.steer, it.handbrake, it.gear);
            self.errors.check(entity, "VehicleControls", physics.drive(id, controls));
        }
    }
}

/// A force lasts for one step, so it must not pile up while the physics is paused. An impulse waits.
pub(crate) fn drop_forces_if_paused(mut pending: ResMut<Pending>, mut bodies: Query<&mut AppliedForces>) {
    if !core::mem::take(&mut pending.has_ticked) {
        bodies.iter_mut().for_each(|mut it| it.bypass_change_detection().force = Default::default());
    }
}
