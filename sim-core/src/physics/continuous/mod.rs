//! Stops fast bodies where they first meet static geometry, by conservative advancement (Mirtich), and bullets where
//! they meet any body.
//!
//! A body that is stopped keeps its velocity and loses the rest of the tick. The next tick finds the contact.
//!
//! A body that spins violently against a surface would be stopped on every tick, and hang there. After a few such stalls
//! it turns freely, and only a small ball at its centre is swept. No sweep lets that ball through.

mod bullets;
mod mover;
mod path;

use glam::Vec3;

use self::mover::{Hit, Mover};
use super::Physics;
use super::bodies::{ARRIVING, DIPPED, Form, STALL, STALLS, traits};
use super::constants::{PUSH_OUT_METRES_PER_SECOND, SWEEP_METRES};
use super::geometry::{Aabb, Pose};
use crate::Capacities;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::threads::team::ThreadTeam;

const BODIES_PER_CHUNK: usize = 64;
/// A body that is stopped before this share of its path has stalled.
const STALL_FRACTION: f32 = 0.3;
/// More than any pair's slack, so that a stopped body's contacts are all found again.
const JUMP_METRES: f32 = 1e7;

/// Of a body's whole shape, and of the ball at its centre.
type Hits = [Hit; 2];

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Hits>(capacities.bodies as u64)
        + bytes_of::<u8>(capacities.bodies as u64)
        + bullets::scratch_bytes(capacities)
}

/// Also stops the kinematic bodies that have reached their targets.
pub(super) fn stop_fast_bodies(
    physics: &mut Physics<'_>,
    start_rotations: &[[f32; 4]],
    scratch: &Arena<'_>,
    team: &ThreadTeam<'_>,
) {
    let (awake, world) = (physics.awake(), &*physics);
    let hits = scratch.scratch::<Hits>(awake);
    let concerned = scratch.scratch::<u8>(awake);
    team.for_each((&mut *hits, &mut *concerned), awake, BODIES_PER_CHUNK, |first, (hits, concerned)| {
        for (row, (hits, concerned)) in (first..).zip(hits.iter_mut().zip(concerned)) {
            let found = sweep_statics(world, row, start_rotations[row]);
            let is_marked = world.bodies.flags[row] & (STALLS | DIPPED | ARRIVING) != 0
                || world.bodies.collider[row].is(traits::BULLET);
            *concerned = u8::from(is_marked || found.iter().any(|hit| hit.fraction < 1.0));
            if *concerned != 0 {
                *hits = found;
            }
        }
    });
    let mut all_traits = 0;
    for row in (0..awake).filter(|&row| concerned[row] != 0) {
        let [Hit { fraction: shape, .. }, Hit { fraction: centre, normal }] = hits[row];
        all_traits |= physics.bodies.collider[row].traits;
        let flags = &mut physics.bodies.flags[row];
        let (stalled, out_of_patience) = (shape < STALL_FRACTION, *flags & STALLS == STALLS);
        *flags = if stalled { *flags + if out_of_patience { 0 } else { STALL } } else { *flags & !STALLS };
        if physics.bodies.colours[row] == 0 {
            *flags &= !DIPPED;
        }
        if stalled && out_of_patience {
            *flags |= DIPPED;
            stop(physics, row, start_rotations[row], centre, 1.0);
            // The solver sees only the spin that lifts each point clear, so the centre must be turned away here.
            let velocity = Vec3::from_array(physics.bodies.velocity.get(row));
            let approach = Lanes::max(velocity.dot(normal), 0.0);
            let change = approach + Lanes::min(approach, PUSH_OUT_METRES_PER_SECOND);
            physics.bodies.velocity.set(row, (velocity - normal * change).to_array());
        } else if shape < 1.0 || centre < 1.0 {
            let fraction = Lanes::min(shape, centre);
            stop(physics, row, start_rotations[row], fraction, fraction);
        } else if physics.bodies.flags[row] & ARRIVING != 0 {
            physics.bodies.flags[row] &= !ARRIVING;
            physics.bodies.velocity.set(row, [0.0; 3]);
            physics.bodies.spin.set(row, [0.0; 3]);
        }
    }
    if all_traits & traits::BULLET != 0 {
        bullets::stop_at_moving_bodies(physics, start_rotations, scratch);
    }
}

/// A body that moves less than this against another in a tick cannot pass into it unseen.
#[inline(always)]
fn safe_metres(thickness: f32) -> f32 {
    Lanes::min(SWEEP_METRES, 0.5 * thickness)
}

#[inline(always)]
fn sweep_statics(physics: &Physics<'_>, row: usize, start_rotation: [f32; 4]) -> Hits {
    let (bodies, collider, travel) = (&physics.bodies, &physics.bodies.collider[row], physics.bodies.travel[row]);
    let is_slow = travel.shift.length() + travel.turn_metres < safe_metres(collider.thickness);
    if (is_slow && bodies.flags[row] & DIPPED == 0) || !bodies.is_dynamic(row) || collider.is(traits::SENSOR) {
        return [Hit::NONE; 2];
    }
    if is_slow {
        // Wedged in a corner, it can be pushed through one wall by the others, a little at a time.
        let mover = Mover::new(physics, row, start_rotation);
        return [Hit::NONE, if mover.has_solid_centre() { mover.inner_ball().first_static_hit() } else { Hit::NONE }];
    }
    if !collider.form().is_stored() && !collider.is(traits::EXTRA) {
        // However it turned, it stayed inside this ball.
        let ball = Aabb::around(bodies.position.get(row).into(), Vec3::splat(collider.half.length() + collider.radius));
        if physics.statics.overlapping(ball.swept(-travel.shift)).next().is_none() {
            return [Hit::NONE; 2];
        }
    }
    let mover = Mover::new(physics, row, start_rotation);
    // A body that starts clear of everything cannot have its centre hit first.
    // Nor can a sphere, whose own sweep holds its centre back.
    let may_overlap = (bodies.colours[row] != 0 && collider.form() != Form::Sphere && mover.has_solid_centre())
        || bodies.flags[row] & STALLS != 0;
    [mover.first_static_hit(), if may_overlap { mover.inner_ball().first_static_hit() } else { Hit::NONE }]
}

/// Moves a body back to `fraction` of its shift, and `turned` of its turn.
fn stop(physics: &mut Physics<'_>, row: usize, start_rotation: [f32; 4], fraction: f32, turned: f32) {
    let (path, extra) = (Mover::new(physics, row, start_rotation).path, *physics.extra(row));
    let vector = |values| Vec3s::<f32>::splat(Vec3::from_array(values));
    let bodies = &mut physics.bodies;
    let inertia = (vector(bodies.inverse_inertia.get(row)), Quats::from_row(extra.axes));
    let spin = Vec3::from(path.spin_at(turned, vector(bodies.spin.get(row)), inertia));
    // The path's swing and roll would leave a locked axis on the way.
    let direct = || path.start.rotation.nlerp(path.end.rotation, turned);
    let rotation = if extra.turning == Vec3::ONE { path.at(turned).rotation.normalized() } else { direct() };
    let pose = Pose { rotation, ..path.at(fraction) };
    bodies.position.set(row, pose.point_out(-extra.centre).to_array());
    bodies.rotation.set(row, pose.rotation.to_row());
    bodies.spin.set(row, (spin * extra.turning).to_array());
    bodies.travel[row].shift *= fraction;
    bodies.travel[row].turn_metres = JUMP_METRES;
    if bodies.colours[row] == 0 && !bodies.collider[row].is(traits::TIED) {
        // It did not fall for the whole tick. With the extra speed, a bouncing ball would climb.
        let seconds = physics.header.tick_seconds * (1.0 - fraction);
        let unspent = physics.header.gravity * extra.movement * (extra.gravity_gain * seconds);
        bodies.velocity.set(row, (Vec3::from_array(bodies.velocity.get(row)) - unspent).to_array());
    }
}
