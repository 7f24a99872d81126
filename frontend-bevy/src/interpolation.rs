//! Between ticks a `Transform` is eased from the last pose but one to the last. In a tick it has the true pose again.
//!
//! Each coordinate of the translation, and the rotation, is left alone once the game has written it. So a game can turn a
//! body in every frame without dragging it back to where it was drawn.

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_reflect::Reflect;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use sim_core::lanes::Quats;

use crate::BodyState;
use crate::components::tracking::{Agreed, Tracked};
use crate::frame::Pose;

/// Leaves this body's `Transform` at its pose after the last tick.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[reflect(Component)]
pub struct NoTransformEasing;

#[inline]
fn show(pose: Pose, agreed: &mut Mut<Agreed>, transform: &mut Mut<Transform>) {
    let shown = &mut agreed.bypass_change_detection().shown;
    if pose == *shown {
        return;
    }
    let is_ours = transform.translation.cmpeq(shown.position);
    transform.translation = Vec3::select(is_ours, pose.position, transform.translation);
    shown.position = Vec3::select(is_ours, pose.position, shown.position);
    if transform.rotation == shown.rotation {
        (transform.rotation, shown.rotation) = (pose.rotation, pose.rotation);
    }
}

pub(crate) fn show_true_poses(mut bodies: Query<(&Tracked, &mut Agreed, &mut Transform), With<BodyState>>) {
    bodies.iter_mut().for_each(|(tracked, mut agreed, mut transform)| {
        if !tracked.is_settled {
            // If the physics is paused, there is then nothing to ease.
            agreed.bypass_change_detection().previous = agreed.pose;
            show(agreed.pose, &mut agreed, &mut transform);
        }
    });
}

pub(crate) fn ease(
    time: If<Res<Time<Fixed>>>,
    mut bodies: Query<(&Tracked, &mut Agreed, &mut Transform), (With<BodyState>, Without<NoTransformEasing>)>,
) {
    let fraction = time.overstep_fraction().clamp(0.0, 1.0);
    bodies.iter_mut().for_each(|(tracked, mut agreed, mut transform)| {
        if tracked.is_settled {
            return;
        }
        let (from, mut pose) = (agreed.previous, agreed.pose);
        pose.position = from.position + (pose.position - from.position) * fraction;
        if from.rotation != pose.rotation {
            let [from, to] = [from.rotation.to_array(), pose.rotation.to_array()].map(Quats::<f32>::from_row);
            pose.rotation = Quat::from_array(from.nlerp(to, fraction).to_row());
        }
        show(pose, &mut agreed, &mut transform);
    });
}
