//! Continuous collision, by conservative advancement (Mirtich).
//!
//! Before the solver, each fast pair is swept and given [the contact of its impact](speculative). That serves unless the solver
//! sends a body off its forecast path, so afterwards such bodies are swept again, as a net.
//!
//! A body that the net stops keeps its velocity and loses the rest of the tick. The next tick finds the contact.
//!
//! A body that spins violently against a surface would be stopped on every tick, and hang there. After a few such stalls
//! it turns freely, and only a small ball at its centre is swept. No sweep lets that ball through.

mod advancement;
mod approach;
mod deflected;
mod path;
mod speculative;
mod sweep;

use glam::Vec3;

pub(super) use self::speculative::foresee_impacts;
use self::sweep::{Hit, Sweep};
use super::bodies::{ARRIVING, DIPPED, STALL, STALLS, traits};
use super::colliders::ColliderView;
use super::colliders::flags::SENSOR;
use super::constants::{JOSTLING_SHARE, PUSH_OUT_METRES_PER_SECOND, SPECULATIVE_METRES, SWEEP_METRES};
use super::geometry::{Aabb, Pose};
use super::parameters::Parameters;
use super::shapes::ShapeKind;
use super::space::{Adjacency, Forecast, Forecasts, Space};
use crate::Capacities;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::threads::team::ThreadTeam;

const BODIES_PER_CHUNK: usize = 16;
/// A body that is stopped before this share of its path has stalled.
const STALL_FRACTION: f32 = 0.3;
/// More than any pair's slack, so that a stopped body's contacts are all found again.
const JUMP_METRES: f32 = 1e7;

/// Marks of a row: it may have to be stopped, it is to be swept against what moves, and it may have left its bounds.
const CONCERNED: u8 = 1;
const DEFLECTED: u8 = 2;
const STRAYED: u8 = 4;

/// Of a body's whole shape, and of the ball at its centre.
type Hits = [Hit; 2];

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Hits>(capacities.moving_bodies() as u64)
        + bytes_of::<u8>(capacities.moving_bodies() as u64)
        + deflected::scratch_bytes(capacities)
}

/// What [`foresee_impacts`] takes.
pub(super) const fn foresight_bytes(capacities: &Capacities) -> u64 {
    speculative::scratch_bytes(capacities)
}

/// `is_all_foreseen` is false if some pair or contact found no room. Also stops the kinematic bodies that have reached their targets.
pub(super) fn stop_fast_bodies(
    space: &mut Space<'_>,
    joints: &Adjacency<'_>,
    parameters: &Parameters,
    start_rotations: &[[f32; 4]],
    (forecasts, is_all_foreseen): (Forecasts<'_>, bool),
    scratch: &Arena<'_>,
    team: &ThreadTeam<'_>,
) {
    let (awake, world) = (space.bodies.awake(), &*space);
    let hits = scratch.scratch::<Hits>(awake);
    let concerned = scratch.scratch::<u8>(awake);
    team.for_runs((&mut *hits, &mut *concerned), awake, BODIES_PER_CHUNK, |first, _, (hits, concerned)| {
        for (row, (hits, concerned)) in (first..).zip(hits.iter_mut().zip(concerned)) {
            let (bodies, leeway) = (&world.bodies, unswept_metres(world.own(row).shape().thickness));
            let astray = metres_astray(world, row, forecasts.of(row), start_rotations[row]);
            let has_strayed = astray > Lanes::max(SWEEP_METRES, 0.5 * leeway);
            let is_astray = astray > safe_metres(world.own(row).shape().thickness);
            let is_jointed = joints.degree(bodies.slot[row]) > 0;
            let is_marked = bodies.flags[row] & (STALLS | DIPPED | ARRIVING) != 0;
            let flew_as_foreseen = is_all_foreseen && !is_astray && !is_marked && bodies.colours[row] == 0;
            let found = if flew_as_foreseen {
                [Hit::NONE; 2]
            } else {
                sweep_statics(world, row, start_rotations[row], is_jointed)
            };
            // To stop a jointed body would tear it from its joints.
            let is_deflected = astray > leeway && bodies.is_dynamic(row) && !is_jointed;
            *concerned = (u8::from(is_marked || found.iter().any(|hit| hit.fraction < 1.0)) * CONCERNED)
                | (u8::from(is_deflected) * DEFLECTED)
                | (u8::from(has_strayed) * STRAYED);
            if *concerned & CONCERNED != 0 {
                *hits = found;
            }
        }
    });
    for row in (0..awake).filter(|&row| concerned[row] & CONCERNED != 0) {
        let [Hit { fraction: shape, .. }, Hit { fraction: centre, normal }] = hits[row];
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
    if concerned.iter().any(|marks| marks & DEFLECTED != 0) {
        deflected::stop_at_moving_bodies(space, parameters, start_rotations, concerned, scratch);
    }
}

/// How far any of a body's points may have ended from where it was foreseen to.
#[inline(always)]
fn metres_astray(space: &Space<'_>, row: usize, forecast: &Forecast, start_rotation: [f32; 4]) -> f32 {
    let (travel, shape) = (space.bodies.travel[row], space.own(row).shape());
    let (by_shift, mut by_turn) = (travel.shift.distance(forecast.shift), travel.turn_metres + forecast.turn_metres);
    if forecast.turn_metres > 0.0 && by_shift + by_turn > safe_metres(shape.thickness) {
        let foreseen = Quats::from_turn(Vec3s::splat(forecast.turn)) * Quats::from_row(start_rotation);
        let error = 2.0 * (foreseen.conjugate() * space.bodies.axes(row).rotation).xyz.length();
        // A contact follows a turn only to first order.
        let unforeseen = error * (shape.half.length() + space.bodies.extra(row).eccentricity)
            + forecast.turn_metres * 2.0 * forecast.turn.length();
        by_turn = Lanes::min(unforeseen, Lanes::max(travel.turn_metres, forecast.turn_metres));
    }
    by_shift + by_turn
}

/// A body that moves less than this against another in a tick cannot pass into it unseen.
#[inline(always)]
fn safe_metres(thickness: f32) -> f32 {
    Lanes::min(SWEEP_METRES, 0.5 * thickness)
}

/// A body may go this far into one that moves with no sweep, which the solver can still undo.
#[inline(always)]
fn unswept_metres(thickness: f32) -> f32 {
    Lanes::max(SPECULATIVE_METRES, JOSTLING_SHARE * thickness)
}

#[inline(always)]
fn sweep_statics(space: &Space<'_>, row: usize, start_rotation: [f32; 4], is_jointed: bool) -> Hits {
    let (bodies, shape, travel) = (&space.bodies, space.own(row).shape(), space.bodies.travel[row]);
    let is_slow = travel.shift.length() + travel.turn_metres < safe_metres(shape.thickness);
    if (is_slow && bodies.flags[row] & DIPPED == 0) || !bodies.is_dynamic(row) {
        return [Hit::NONE; 2];
    }
    if !is_slow {
        // However it turned, it stayed inside this ball.
        let reach =
            (shape.half + (space.envelope_middle(row) - bodies.extra(row).centre).abs()).length() + shape.radius;
        let origin = bodies.origin(row);
        let ball = Aabb::around(bodies.centre(row, origin), Vec3::splat(reach));
        if space.statics.overlapping(ball.swept(-travel.shift).in_world(origin)).next().is_none() {
            return [Hit::NONE; 2];
        }
    }
    sweep_near_statics(space, row, start_rotation, is_slow, is_jointed)
}

fn sweep_near_statics(
    space: &Space<'_>,
    row: usize,
    start_rotation: [f32; 4],
    is_slow: bool,
    is_jointed: bool,
) -> Hits {
    let (bodies, sweep) = (&space.bodies, Sweep::new(space, row, start_rotation, space.bodies.origin(row)));
    let Some(first) = solids(space, row).next().map(|first| sweep.of_part(first)) else { return [Hit::NONE; 2] };
    let of_centre = |is_wanted: bool| if is_wanted { first.inner_ball().first_static_hit() } else { Hit::NONE };
    if is_slow || is_jointed && first.has_solid_centre() {
        // A jointed body is stopped only as a last resort.
        // Wedged in a corner, it can be pushed through one wall by the others, a little at a time.
        return [Hit::NONE, of_centre(first.has_solid_centre())];
    }
    // A body that starts clear of everything cannot have its centre hit first.
    // Nor can a sphere, whose own sweep holds its centre back.
    let is_sphere = space.own(row).shape().kind() == ShapeKind::Sphere;
    let may_overlap =
        (bodies.colours[row] != 0 && !is_sphere && first.has_solid_centre()) || bodies.flags[row] & STALLS != 0;
    // The contacts that it has hold back the parts that move little.
    let least_metres = if bodies.colours[row] == 0 { 0.0 } else { safe_metres(space.own(row).shape().thickness) };
    [first_static_hit(space, row, &sweep.ignoring_parts_under(least_metres)), of_centre(may_overlap)]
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
    let origin = space.bodies.origin(row);
    let (path, extra) = (Sweep::new(space, row, start_rotation, origin).path, *space.bodies.extra(row));
    let vector = |values| Vec3s::<f32>::splat(Vec3::from_array(values));
    let bodies = &mut space.bodies;
    let inertia = (vector(bodies.inverse_inertia.get(row)), Quats::from_row(extra.axes));
    let spin = Vec3::from(path.spin_at(turned, vector(bodies.spin.get(row)), inertia));
    // The path's swing and roll would leave a locked axis on the way.
    let direct = || path.start.rotation.nlerp(path.end.rotation, turned);
    let rotation = if extra.turning == Vec3::ONE { path.at(turned).rotation.normalized() } else { direct() };
    let pose = Pose { rotation, ..path.at(fraction) };
    bodies.set_place(row, origin.position(pose.point_out(-extra.centre)));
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
