//! Between ticks a `Transform` is eased from the last pose but one to the last. In a tick it has the true pose again.
//!
//! Each coordinate of the translation, and the rotation, is left alone once the game has written it. So a game can turn a
//! body in every frame without dragging it back to where it was drawn.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;
use bevy_math::Vec3;
use bevy_reflect::Reflect;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;

use crate::BodyState;
use crate::components::tracking::{Agreed, Tracked};
use crate::frame::Pose;
use crate::sync::changes::Pending;

/// Leaves this body's `Transform` at its pose after the last tick.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component)]
pub struct NoTransformEasing;

/// Returns whether the game had written none of it.
#[inline(always)]
fn show(pose: Pose, shown: &mut Pose, transform: &mut Transform) -> bool {
    let is_ours = Pose::of(transform) == *shown;
    if is_ours {
        *shown = pose;
        pose.write_to(transform);
    } else {
        show_the_rest(pose, shown, transform);
    }
    is_ours
}

#[cold]
fn show_the_rest(pose: Pose, shown: &mut Pose, transform: &mut Transform) {
    let is_ours = transform.translation.cmpeq(shown.position);
    transform.translation = Vec3::select(is_ours, pose.position, transform.translation);
    shown.position = Vec3::select(is_ours, pose.position, shown.position);
    if transform.rotation == shown.rotation {
        (transform.rotation, shown.rotation) = (pose.rotation, pose.rotation);
    }
}

pub(crate) fn show_true_poses(
    mut bodies: Query<(Entity, &Tracked, &mut Agreed, &mut Transform), With<BodyState>>,
    mut pending: ResMut<Pending>,
    ticks: SystemChangeTick,
) {
    pending.own_writes.transforms = ticks.this_run();
    for (entity, tracked, mut agreed, mut transform) in &mut bodies {
        if tracked.is_settled && !tracked.is_swept {
            continue;
        }
        let (agreed, transform) = (agreed.bypass_change_detection(), &mut *transform);
        // If the physics is paused, there is then nothing to ease.
        agreed.previous = agreed.pose;
        agreed.was_left_alone = show(agreed.pose, &mut agreed.shown, transform);
        if !agreed.was_left_alone || transform.scale != agreed.scale {
            pending.placed.push(entity);
        }
    }
}

#[expect(clippy::disallowed_methods, reason = "it is only drawn")]
pub(crate) fn ease(
    time: If<Res<Time<Fixed>>>,
    mut bodies: Query<(&Tracked, &mut Agreed, &mut Transform), (With<BodyState>, Without<NoTransformEasing>)>,
) {
    let fraction = time.overstep_fraction().clamp(0.0, 1.0);
    for (tracked, mut agreed, mut transform) in &mut bodies {
        if tracked.is_settled || agreed.previous == agreed.pose {
            continue;
        }
        let Agreed { previous: from, pose: to, shown, .. } = agreed.bypass_change_detection();
        let rotation =
            if from.rotation == to.rotation { to.rotation } else { from.rotation.lerp(to.rotation, fraction) };
        show(
            Pose { position: from.position + (to.position - from.position) * fraction, rotation },
            shown,
            &mut transform,
        );
    }
}
