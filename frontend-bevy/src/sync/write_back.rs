//! Copies poses, velocities and states out of the core. A body that sleeps is not touched.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemChangeTick;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;

use super::changes::{OwnWrites, Pending};
use super::hierarchy::{Lineage, ancestors, frame_of};
use super::motion::pose_of;
use crate::components::tracking::{Agreed, Tracked};
use crate::frame::{Convert, Pose};
use crate::prelude::*;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Outputs {
    tracked: &'static mut Tracked,
    agreed: &'static mut Agreed,
    state: &'static mut BodyState,
    velocity: Option<&'static mut LinearVelocity>,
    spin: Option<&'static mut AngularVelocity>,
}

impl OutputsItem<'_, '_> {
    fn set_motion(&mut self, velocity: Vec3, spin: Vec3) {
        let agreed = self.agreed.bypass_change_detection();
        (agreed.velocity, agreed.spin) = (velocity, spin);
        self.velocity.iter_mut().for_each(|it| _ = it.set_if_neq(LinearVelocity(velocity)));
        self.spin.iter_mut().for_each(|it| _ = it.set_if_neq(AngularVelocity(spin)));
    }

    fn advance(&mut self, pose: Pose, transform: &mut Mut<Transform>) {
        let agreed = self.agreed.bypass_change_detection();
        (agreed.previous, agreed.pose, agreed.shown) = (agreed.pose, pose, pose);
        if Pose::of(transform) != pose {
            pose.write_to(transform);
        }
    }
}

/// The bodies that need more than their row of the streams, each with its depth in the hierarchy.
#[derive(Resource, Default)]
pub(crate) struct Unplain(Vec<(u32, Entity)>);

/// Finds an awake body's row in the streams from its slot.
#[derive(Default)]
pub(crate) struct Rows {
    slots: Vec<u32>,
    /// An entry is stale unless `slots` leads back to it.
    by_slot: Vec<u32>,
}

impl Rows {
    fn fill(&mut self, world: &sim_core::World<'_>) {
        self.slots.clear();
        self.slots.extend(world.physics.ids().take(world.physics.streams().awake).map(|id| id.index() as u32));
        self.by_slot.resize(world.capacities().bodies as usize, 0);
        (0..).zip(&self.slots).for_each(|(row, &slot)| self.by_slot[slot as usize] = row);
    }

    #[inline]
    fn of(&self, slot: u32) -> Option<usize> {
        Some(*self.by_slot.get(slot as usize)? as usize).filter(|&row| self.slots.get(row) == Some(&slot))
    }
}

pub(crate) fn write_back_plain(
    simulation: Res<PhysicsWorld>,
    mut bodies: Query<(
        &mut Tracked,
        &mut Agreed,
        &mut BodyState,
        &mut Transform,
        &mut LinearVelocity,
        &mut AngularVelocity,
        Entity,
    )>,
    others: Query<(Entity, &Tracked), (With<BodyState>, Or<(Without<LinearVelocity>, Without<AngularVelocity>)>)>,
    (mut unplain, mut pending): (ResMut<Unplain>, ResMut<Pending>),
    mut rows: Local<Rows>,
    ticks: SystemChangeTick,
) {
    pending.own_writes = OwnWrites { transforms: ticks.this_run(), velocities: ticks.this_run() };
    rows.fill(&simulation.world);
    let (streams, rows) = (simulation.world.physics.streams(), &*rows);
    let mut leave = |entity| unplain.0.extend(simulation.links.bodies.get(&entity).map(|link| (link.depth, entity)));

    for (mut tracked, mut agreed, mut state, mut transform, mut velocity, mut spin, entity) in &mut bodies {
        let row = tracked.slot.and_then(|slot| rows.of(slot));
        if let Some(row) = row.filter(|_| tracked.is_plain) {
            let vector = |[x, y, z]: [&[f32]; 3]| Vec3::new(x[row], y[row], z[row]);
            let [x, y, z, w] = streams.rotation;
            let (position, rotation) = (vector(streams.position), Quat::from_xyzw(x[row], y[row], z[row], w[row]));
            let (pose, agreed) = (Pose { position, rotation }, agreed.bypass_change_detection());
            (agreed.previous, agreed.pose, agreed.shown) = (agreed.pose, pose, pose);
            (agreed.velocity, agreed.spin) = (vector(streams.velocity), vector(streams.spin));
            (velocity.0, spin.0) = (agreed.velocity, agreed.spin);
            pose.write_to(&mut transform);
            *state = BodyState { position, rotation, is_sleeping: false };
            tracked.bypass_change_detection().is_settled = false;
        } else if row.is_some() || !tracked.is_settled {
            leave(entity);
        }
    }
    let is_due = |it: &Tracked| !it.is_settled || it.slot.and_then(|slot| rows.of(slot)).is_some();
    others.iter().filter(|it| is_due(it.1)).for_each(|it| leave(it.0));
}

/// Parents first, since a body that the core moves keeps its place in the world when its parent is moved too.
pub(crate) fn write_back_unplain(
    mut simulation: ResMut<PhysicsWorld>,
    mut unplain: ResMut<Unplain>,
    mut bodies: Query<(Outputs, Option<&mut CharacterState>)>,
    mut transforms: Lineage<&mut Transform>,
    parents: Lineage<&ChildOf>,
) {
    let PhysicsWorld { world, links, .. } = &mut *simulation;
    unplain.0.sort_unstable();
    for (_, entity) in unplain.0.drain(..) {
        let (Some(link), Ok((mut out, character))) = (links.bodies.get_mut(&entity), bodies.get_mut(entity)) else {
            continue;
        };
        let (Ok(body), Ok(pose)) = (world.physics.body(link.id), pose_of(&world.physics, link)) else { continue };
        let (kind, mut local) = (link.role.kind(), out.agreed.pose);
        if !matches!(kind, Some(RigidBody::Static | RigidBody::KinematicPositionBased)) {
            let line = ancestors(entity, &parents).filter_map(|it| transforms.get(it).ok());
            let parent = if link.is_nested { frame_of(line) } else { link.parent };
            let within = parent.within(pose);
            let has_moved =
                parent != link.parent || (pose.position, pose.rotation) != (out.state.position, out.state.rotation);
            if has_moved && within.position.is_finite() {
                (local.position, link.parent) = (within.position, parent);
                local.rotation = if kind.is_some() { within.rotation } else { local.rotation };
            }
        }
        if let Ok(mut transform) = transforms.get_mut(entity) {
            out.advance(local, &mut transform);
        }
        if let Some(from) = link.swept_from.take() {
            out.agreed.bypass_change_detection().previous = from;
        }
        out.state.set_if_neq(BodyState { position: pose.position, rotation: pose.rotation, is_sleeping: body.asleep });
        if kind != Some(RigidBody::Static) {
            out.set_motion(body.velocity.convert(), body.spin.convert());
        }
        let is_at_rest = kind == Some(RigidBody::Static) || (kind.is_some() && body.asleep);
        out.tracked.is_settled = is_at_rest && out.agreed.previous == local;

        if let (Some(mut state), Ok(it)) = (character, world.physics.character(link.id)) {
            let [ground, blocked_by, crushed_by] =
                [it.ground, it.blocked_by, it.crushed_by].map(|id| links.entity_of_body(id?));
            let (velocity, ground_normal) = (it.velocity.convert(), it.ground_normal.convert());
            let (grounded, turned) = (it.grounded, it.turned);
            state.set_if_neq(CharacterState {
                velocity,
                grounded,
                ground,
                ground_normal,
                turned,
                blocked_by,
                crushed_by,
            });
        }
    }
}

pub(crate) fn write_back_vehicles(
    simulation: Res<PhysicsWorld>,
    mut vehicles: Query<(Entity, &mut VehicleState)>,
    mut visuals: Query<(&WheelVisual, &ChildOf, &mut Transform)>,
) {
    for (entity, mut state) in &mut vehicles {
        let vehicle = simulation.body_id(entity).and_then(|id| simulation.world.physics.vehicle(id).ok());
        state.set_if_neq(
            vehicle.map(|it| VehicleState { speed: it.speed, rpm: it.rpm, gear: it.gear }).unwrap_or_default(),
        );
    }
    for (&WheelVisual(index), child_of, mut transform) in &mut visuals {
        let (body, wheel) =
            (simulation.links.bodies.get(&child_of.parent()), simulation.wheels(child_of.parent()).nth(index));
        if let (Some(body), Some(wheel)) = (body, wheel) {
            let (translation, rotation) = (wheel.position.convert() / body.scale, wheel.rotation.convert());
            transform.set_if_neq(Transform { translation, rotation, scale: transform.scale });
        }
    }
}
