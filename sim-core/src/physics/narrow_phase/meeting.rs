//! Two colliders that are to be collided, with their bodies where they are or where they will be.

use super::seams::ground_side;
use crate::physics::collide::Patch;
use crate::physics::colliders::ColliderView;
use crate::physics::constants::SPECULATIVE_METRES;
use crate::physics::contacts::{Manifolds, Pair};
use crate::physics::geometry::Pose;
use crate::physics::space::Space;

#[derive(Clone, Copy)]
pub struct Meeting<'a> {
    pub pair: &'a Pair,
    pub colliders: [ColliderView<'a>; 2],
    /// All its poses are measured from [the pair's origin](ColliderView::origin_with).
    pub bodies: [Pose<f32>; 2],
    /// Of the colliders. They lie together as those bodies put them, but the ground is where its neighbours have it.
    pub(super) poses: [Pose<f32>; 2],
    /// How far apart it is worth showing them to be.
    pub(super) margin: f32,
    /// Whether the bodies are where their forecasts start.
    pub(super) looks_ahead: bool,
}

impl<'a> Meeting<'a> {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(super) fn now(space: &'a Space<'a>, pair: &'a Pair) -> Self {
        let colliders @ [a, b] = [space.collider(pair.a), space.collider(pair.b)];
        let origin = a.origin_with(b);
        let bodies = [space.bodies.pose(a.row, origin), space.bodies.pose(b.row, origin)];
        Self {
            pair,
            colliders,
            bodies,
            poses: [a.pose_with(bodies[0]), b.pose_with(bodies[1])],
            margin: SPECULATIVE_METRES,
            looks_ahead: true,
        }
    }

    pub fn with_bodies_at(space: &'a Space<'a>, pair: &'a Pair, bodies: [Pose<f32>; 2]) -> Self {
        let colliders @ [a, b] = [space.collider(pair.a), space.collider(pair.b)];
        let mut poses = [a.pose_with(bodies[0]), b.pose_with(bodies[1])];
        if let Some(ground) = ground_side(colliders).filter(|&side| colliders[side].row < space.bodies.awake()) {
            let present = colliders[ground].pose(a.origin_with(b));
            (poses[1 - ground], poses[ground]) = (present.then(poses[1 - ground].relative_to(poses[ground])), present);
        }
        Self { pair, colliders, bodies, poses, margin: SPECULATIVE_METRES, looks_ahead: false }
    }
}

/// From a patch in the frame of A, and B's surface row.
#[inline]
pub fn manifold_of(a: ColliderView<'_>, bodies: [Pose<f32>; 2], patch: &Patch<f32>, of_b: [f32; 4]) -> Manifolds<f32> {
    let (a_pose, origins) = (a.pose_with(bodies[0]), [bodies[0].position, bodies[1].position]);
    let mut manifold = Manifolds::new(patch, a_pose, a.shape().radius, origins[1], [a.fixture().surface_row(), of_b]);
    manifold.rebase(a_pose.position, origins);
    manifold
}
