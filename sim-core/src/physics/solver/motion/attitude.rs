//! Turns the jointed bodies in every sub-step, since a joint must see where its anchor really goes.
//!
//! Such a body's basis is the symmetric root of its inverse inertia, and follows it. A spin about an axis of symmetry
//! leaves that root as it is, so the contacts of a wheel stay true through the tick.

use super::free_rotation;
use super::twist::{Response, Responses, Twist, Twists};
use crate::lanes::{Lanes, Mask, Mat3s, Quats, Vec3s};

/// The rotation of a body's principal axes, and then the roots of its inverse moments with its mode.
pub type Attitude = [[f32; 4]; 2];

/// It is turned only at the end of the tick.
pub const UNTRACKED: f32 = 0.0;
/// Its spin is steady: it is kinematic, or locked, or has equal moments.
pub const STEADY: f32 = 1.0;
pub const TUMBLING: f32 = 2.0;

pub const AT_REST: Attitude = [[0.0, 0.0, 0.0, 1.0], [0.0; 4]];

/// R D Rᵀ
#[cfg_attr(not(unoptimised), inline(always))]
pub fn symmetric_root<L: Lanes>(axes: Mat3s<L>, roots: Vec3s<L>) -> Mat3s<L> {
    Mat3s { x: axes.x * roots.x, y: axes.y * roots.y, z: axes.z * roots.z } * axes.transposed()
}

/// Turns one body by a spin that is no part of its motion.
pub fn correct([rotation, [.., mode]]: &mut Attitude, response: &Response, correction: &Twist, seconds: f32) {
    if *mode > UNTRACKED {
        let spin = Responses::<f32>::gather(|_| response).basis * Twists::gather(|_| *correction).angular;
        *rotation = (Quats::from_turn(spin * seconds) * Quats::from_row(*rotation)).normalized().to_row();
    }
}

/// Some whole blocks of rows.
pub struct Turning<'a> {
    pub attitudes: &'a mut [Attitude],
    pub responses: &'a mut [Response],
    pub velocities: &'a mut [Twist],
    pub unconstrained: &'a mut [Twist],
    /// Empty if there are none.
    pub corrections: &'a [Twist],
}

#[inline(always)]
pub fn advance<L: Lanes>(part: Turning<'_>, live: usize, seconds: f32) {
    for row in (0..part.attitudes.len().min(live)).step_by(L::WIDTH) {
        let (lanes, live) = (row..row + L::WIDTH, L::first(live - row));
        let attitudes = &mut part.attitudes[lanes.clone()];
        let [rotation, scales] = L::gather_twice(|lane| attitudes[lane]);
        let (start, (roots, mode)) = (Quats::from_row(rotation), Vec3s::from_row(scales));
        let tracked = live & mode.gt(L::splat(UNTRACKED));
        if !tracked.any() {
            continue;
        }
        let (responses, velocities) = (&mut part.responses[lanes.clone()], &mut part.velocities[lanes.clone()]);
        let (response, velocity) =
            (Responses::<L>::gather(|lane| &responses[lane]), Twists::gather(|lane| velocities[lane]));
        let (spin, tumbling) = (response.basis * velocity.angular, live & mode.gt(L::splat(STEADY)));

        let mut rotation =
            if (tracked & !tumbling).any() { Quats::from_turn(spin * L::splat(seconds)) * start } else { start };
        let mut momentum = Vec3s::zero();
        if tumbling.any() {
            let scaled = start.conjugate().rotate(velocity.angular);
            momentum = Vec3s::new(scaled.x / roots.x, scaled.y / roots.y, scaled.z / roots.z);
            let tumbled = free_rotation::tumble_once(start, roots * roots, &mut momentum, seconds);
            rotation = Quats::select(tumbling, tumbled, rotation);
        }
        if let Some(corrections) = part.corrections.get(lanes.clone()) {
            let correction = Twists::<L>::gather(|lane| corrections[lane]).angular;
            rotation = Quats::from_turn(response.basis * correction * L::splat(seconds)) * rotation;
        }
        let rotation = Quats::select(tracked, rotation.normalized(), start);
        L::scatter_twice([rotation.to_row(), scales], |lane, attitude| attitudes[lane] = attitude);

        if tumbling.any() {
            let axes = Mat3s::from_rotation(rotation);
            let basis = Mat3s::select(tumbling, symmetric_root(axes, roots), response.basis);
            Responses { basis, ..response }.scatter(responses);

            // The gyroscopic torque is no constraint's, so it must not be warm started.
            let (angular, unconstrained) = (axes * (momentum * roots), &mut part.unconstrained[lanes]);
            let free = Twists::<L>::gather(|lane| unconstrained[lane]);
            let moved = Vec3s::select(tumbling, free.angular + (angular - velocity.angular), free.angular);
            Twists { angular: moved, ..free }.scatter(|lane, twist| unconstrained[lane] = twist);
            let angular = Vec3s::select(tumbling, angular, velocity.angular);
            Twists { angular, ..velocity }.scatter(|lane, twist| velocities[lane] = twist);
        }
    }
}
