//! Copies poses, velocities and states out of the core. A body that sleeps is not touched.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;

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
    #[inline]
    fn set_motion(&mut self, velocity: Vec3, spin: Vec3) {
        let agreed = self.agreed.bypass_change_detection();
        (agreed.velocity, agreed.spin) = (velocity, spin);
        self.velocity.iter_mut().for_each(|it| _ = it.set_if_neq(LinearVelocity(velocity)));
        self.spin.iter_mut().for_each(|it| _ = it.set_if_neq(AngularVelocity(spin)));
    }

    #[inline]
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

pub(crate) fn write_back_plain(
    simulation: Res<PhysicsWorld>,
    mut bodies: Query<(Entity, Outputs, &mut Transform)>,
    mut unplain: ResMut<Unplain>,
    mut row_of_slot: Local<Vec<Option<u32>>>,
) {
    let physics = &simulation.world.physics;
    let (streams, rows) = (physics.streams(), &mut *row_of_slot);
    rows.resize(simulation.world.capacities().bodies as usize, None);
    (0..).zip(physics.ids().take(streams.awake)).for_each(|(row, id)| rows[id.index()] = Some(row));

    bodies.iter_mut().for_each(|(entity, mut body, mut transform)| {
        let row = body.tracked.slot.and_then(|slot| *rows.get(slot as usize)?);
        if let Some(row) = row.filter(|_| body.tracked.is_plain) {
            let vector = |[x, y, z]: [&[f32]; 3]| Vec3::new(x[row as usize], y[row as usize], z[row as usize]);
            let [x, y, z, w] = streams.rotation;
            let (position, rotation) = (vector(streams.position), vector([x, y, z]).extend(w[row as usize]));
            let rotation = Quat::from_vec4(rotation);
            *body.state = BodyState { position, rotation, is_sleeping: false };
            body.tracked.bypass_change_detection().is_settled = false;
            body.advance(Pose { position, rotation }, &mut transform);
            body.set_motion(vector(streams.velocity), vector(streams.spin));
        } else if row.is_some() || !body.tracked.is_settled {
            unplain.0.extend(simulation.links.bodies.get(&entity).map(|link| (link.depth, entity)));
        }
    });
    physics.ids().take(streams.awake).for_each(|id| rows[id.index()] = None);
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
