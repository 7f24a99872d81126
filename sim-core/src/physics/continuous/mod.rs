//! Stops fast bodies where they first meet static geometry, by conservative advancement (Mirtich), and bullets where
//! they meet any body.
//!
//! A body that is stopped keeps its velocity and loses the rest of the tick. The next tick finds the contact.
//!
//! A body that spins violently against a surface would be stopped on every tick, and hang there. After a few such stalls
//! it turns freely, and only a small ball at its centre is swept. No sweep lets that ball through.

mod bullets;
mod path;
mod sweep;

use glam::Vec3;

use self::sweep::{Hit, Sweep};
use super::bodies::{ARRIVING, DIPPED, STALL, STALLS, traits};
use super::colliders::ColliderView;
use super::colliders::flags::SENSOR;
use super::constants::{PUSH_OUT_METRES_PER_SECOND, SWEEP_METRES};
use super::geometry::{Aabb, Pose};
use super::parameters::Parameters;
use super::shapes::ShapeKind;
use super::space::Space;
use crate::Capacities;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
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
    space: &mut Space<'_>,
    parameters: &Parameters,
    start_rotations: &[[f32; 4]],
    scratch: &Arena<'_>,
    team: &ThreadTeam<'_>,
) {
    let (awake, world) = (space.bodies.awake(), &*space);
    let hits = scratch.scratch::<Hits>(awake);
    let concerned = scratch.scratch::<u8>(awake);
    team.for_each((&mut *hits, &mut *concerned), awake, BODIES_PER_CHUNK, |first, (hits, concerned)| {
        for (row, (hits, concerned)) in (first..).zip(hits.iter_mut().zip(concerned)) {
            let found = sweep_statics(world, row, start_rotations[row]);
            let is_marked =
                world.bodies.flags[row] & (STALLS | DIPPED | ARRIVING) != 0 || world.bodies.is(row, traits::BULLET);
            *concerned = u8::from(is_marked || found.iter().any(|hit| hit.fraction < 1.0));
            if *concerned != 0 {
                *hits = found;
            }
        }
    });
    let mut all_traits = 0;
    for row in (0..awake).filter(|&row| concerned[row] != 0) {
        let [Hit { fraction: shape, .. }, Hit { fraction: centre, normal }] = hits[row];
        all_traits |= space.bodies.class[row].traits;
        let flags = &mut space.bodies.flags[row];
        let (stalled, out_of_patience) = (shape < STALL_FRACTION, *flags & STALLS == STALLS);
        *flags = if stalled { *flags + if out_of_patience { 0 } else { STALL } } else { *flags & !STALLS };
        if space.bodies.colours[row] == 0 {
            *flags &= !DIPPED;
        }
        if stalled && out_of_patience {
            *flags |= DIPPED;
            stop(space, parameters, row, start_rotations[row], centre, 1.0);
            // The solver sees only the spin that lifts each point clear, so the centre must be turned away here.
            let velocity = Vec3::from_array(space.bodies.velocity.get(row));
            let approach = Lanes::max(velocity.dot(normal), 0.0);
            let change = approach + Lanes::min(approach, PUSH_OUT_METRES_PER_SECOND);
            space.bodies.velocity.set(row, (velocity - normal * change).to_array());
        } else if shape < 1.0 || centre < 1.0 {
            let fraction = Lanes::min(shape, centre);
            stop(space, parameters, row, start_rotations[row], fraction, fraction);
        } else if space.bodies.flags[row] & ARRIVING != 0 {
            space.bodies.flags[row] &= !ARRIVING;
            space.bodies.velocity.set(row, [0.0; 3]);
            space.bodies.spin.set(row, [0.0; 3]);
        }
    }
    if all_traits & traits::BULLET != 0 {
        bullets::stop_at_moving_bodies(space, parameters, start_rotations, scratch);
    }
}

/// A body that moves less than this against another in a tick cannot pass into it unseen.
#[inline(always)]
fn safe_metres(thickness: f32) -> f32 {
    Lanes::min(SWEEP_METRES, 0.5 * thickness)
}

#[inline(always)]
fn sweep_statics(space: &Space<'_>, row: usize, start_rotation: [f32; 4]) -> Hits {
    let (bodies, shape, travel) = (&space.bodies, space.own(row).shape(), space.bodies.travel[row]);
    let is_slow = travel.shift.length() + travel.turn_metres < safe_metres(shape.thickness);
    if (is_slow && bodies.flags[row] & DIPPED == 0) || !bodies.is_dynamic(row) {
        return [Hit::NONE; 2];
    }
    if !is_slow && shape.kind() < ShapeKind::Hull && bodies.extra[row] == NONE {
        // However it turned, it stayed inside this ball.
        let ball = Aabb::around(bodies.position.get(row).into(), Vec3::splat(shape.half.length() + shape.radius));
        if space.statics.overlapping(ball.swept(-travel.shift)).next().is_none() {
            return [Hit::NONE; 2];
        }
    }
    sweep_near_statics(space, row, start_rotation, is_slow)
}

fn sweep_near_statics(space: &Space<'_>, row: usize, start_rotation: [f32; 4], is_slow: bool) -> Hits {
    let (bodies, sweep) = (&space.bodies, Sweep::new(space, row, start_rotation));
    let Some(first) = solids(space, row).next().map(|first| sweep.of_part(first)) else { return [Hit::NONE; 2] };
    let of_centre = |is_wanted: bool| if is_wanted { first.inner_ball().first_static_hit() } else { Hit::NONE };
    if is_slow {
        // Wedged in a corner, it can be pushed through one wall by the others, a little at a time.
        return [Hit::NONE, of_centre(first.has_solid_centre())];
    }
    // A body that starts clear of everything cannot have its centre hit first.
    // Nor can a sphere, whose own sweep holds its centre back.
    let is_sphere = space.own(row).shape().kind() == ShapeKind::Sphere;
    let may_overlap =
        (bodies.colours[row] != 0 && !is_sphere && first.has_solid_centre()) || bodies.flags[row] & STALLS != 0;
    [first_static_hit(space, row, &sweep), of_centre(may_overlap)]
}

fn solids<'a>(space: &'a Space<'_>, row: usize) -> impl Iterator<Item = ColliderView<'a>> {
    space.colliders_of(row).filter(|collider| !collider.is(SENSOR))
}

fn first_static_hit(space: &Space<'_>, row: usize, sweep: &Sweep<'_>) -> Hit {
    let mut first = Hit::NONE;
    for hit in solids(space, row).map(|collider| sweep.of_part(collider).first_static_hit()) {
        first.offer(hit.fraction, hit.normal);
    }
    first
}

/// Moves a body back to `fraction` of its shift, and `turned` of its turn.
fn stop(
    space: &mut Space<'_>,
    parameters: &Parameters,
    row: usize,
    start_rotation: [f32; 4],
    fraction: f32,
    turned: f32,
) {
    let (path, extra) = (Sweep::new(space, row, start_rotation).path, *space.bodies.extra(row));
    let vector = |values| Vec3s::<f32>::splat(Vec3::from_array(values));
    let bodies = &mut space.bodies;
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
    if bodies.colours[row] == 0 && !bodies.is(row, traits::LINKED) {
        // It did not fall for the whole tick. With the extra speed, a bouncing ball would climb.
        let seconds = parameters.tick_seconds * (1.0 - fraction);
        let unspent = parameters.gravity * extra.movement * (extra.gravity_gain * seconds);
        bodies.velocity.set(row, (Vec3::from_array(bodies.velocity.get(row)) - unspent).to_array());
    }
}
