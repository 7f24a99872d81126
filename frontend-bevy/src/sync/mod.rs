//! Copies what the game changed into the core, and what the core moved back out.

mod agenda;
mod bodies;
pub(crate) mod changes;
mod colliders;
mod hierarchy;
mod joints;
pub(crate) mod motion;
pub(crate) mod write_back;

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use self::agenda::Agenda;
use self::changes::Pending;
use self::hierarchy::Hierarchy;
use crate::collisions::Departed;
use crate::components::tracking::Tracked;
use crate::error::Errors;
use crate::frame::Convert;
use crate::simulation::{Gravity, PhysicsWorld};

/// Both sides, for the length of one [`reconcile`].
#[derive(SystemParam)]
pub(crate) struct Reconciler<'w, 's> {
    simulation: ResMut<'w, PhysicsWorld>,
    pending: ResMut<'w, Pending>,
    departed: ResMut<'w, Departed>,
    errors: Errors<'w>,
    hierarchy: Hierarchy<'w, 's>,
    tracked: Query<'w, 's, (Entity, &'static mut Tracked)>,
    bodies: Query<'w, 's, bodies::Description>,
    places: Query<'w, 's, motion::Place>,
    inputs: Query<'w, 's, motion::Inputs>,
    colliders: Query<'w, 's, colliders::Description, Without<crate::ColliderDisabled>>,
    surfaces: Query<'w, 's, colliders::Surface>,
    joints: Query<'w, 's, (Entity, &'static mut crate::Joint), Without<crate::JointDisabled>>,
}

/// Each pass takes its entities in the order of their arrival, so the core sees the same calls on every machine.
pub(crate) fn reconcile(mut sides: Reconciler, mut agenda: Local<Agenda>, gravity: Res<Gravity>) {
    let set = sides.simulation.world.physics.set_gravity(gravity.0.convert());
    sides.errors.check(Entity::PLACEHOLDER, "Gravity", set);
    sides.simulation.shapes.may_have_garbage = true;
    sides.pending.has_ticked = true;
    sides.draw_up(&mut agenda);

    agenda.described().for_each(|body| sides.remove_body_if_gone(body));
    agenda.colliders.iter().for_each(|&(_, collider)| sides.remove_collider_if_gone(collider));
    let body_count = sides.simulation.links.bodies.len();
    agenda.described().for_each(|body| sides.add_or_change_body(body));
    agenda.bodies().for_each(|body| sides.note_teleported_ancestor(body));
    agenda.bodies().for_each(|body| sides.place_body(body));
    agenda.colliders.iter().for_each(|&(_, collider)| sides.add_or_change_collider(collider));
    agenda.described().for_each(|body| sides.finish_body(body));
    agenda.bodies().for_each(|body| sides.drive_body(body));
    if sides.simulation.links.bodies.len() > body_count {
        sides.list_waiting_joints(&mut agenda);
    }
    agenda.joints.iter().for_each(|&(_, joint)| sides.reconcile_joint(joint));
}
