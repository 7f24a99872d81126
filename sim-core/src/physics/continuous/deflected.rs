//! Sweeps the bodies that left their forecast paths against the others that move, each in the other's frame.

use bytemuck::Zeroable;
use glam::Vec3;

use super::sweep::{Hit, Sweep};
use super::{DEFLECTED, STALL_FRACTION, STRAYED, safe_metres, solids, stop, sweep_near_statics, unswept_metres};
use crate::Capacities;
use crate::lanes::Lanes;
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::broad_phase::Entry;
use crate::physics::colliders::{ColliderView, Key};
use crate::physics::constants::{HEAP_CONTACTS, SWEEP_METRES};
use crate::physics::geometry::{Leaf, Node, PackedTree};
use crate::physics::parameters::Parameters;
use crate::physics::space::Space;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Entry>(capacities.bodies as u64)
        + bytes_of::<Node>(PackedTree::node_count(capacities.bodies as usize) as u64)
}

struct MovingHit {
    other: Key,
    fraction: f32,
    /// Where the swept body's centre is then, in the other's frame.
    place: Vec3,
    /// Toward the other, in its frame.
    normal: Vec3,
}

/// They go one at a time, in row order, since each may stop another.
pub(super) fn stop_at_moving_bodies(
    space: &mut Space<'_>,
    parameters: &Parameters,
    start_rotations: &[[f32; 4]],
    marks: &[u8],
    scratch: &Arena<'_>,
) {
    let is_deflected = |row: usize| marks.get(row).is_some_and(|marks| marks & DEFLECTED != 0);
    let strays = strays(space, start_rotations, marks, scratch);
    let tree =
        PackedTree::build(scratch.scratch(PackedTree::node_count(strays.len())), strays.iter().map(Leaf::bounds));
    for row in 0..start_rotations.len().min(space.bodies.awake()) {
        let Some(hit) =
            is_deflected(row).then(|| first_hit(space, row, start_rotations, (tree, strays, marks))).flatten()
        else {
            continue;
        };
        stop(space, parameters, row, start_rotations[row], hit.fraction, hit.fraction);
        let other = space.row(hit.other);
        if is_deflected(other) && is_fast(space, other) {
            stop(space, parameters, other, start_rotations[other], hit.fraction, hit.fraction);
        }
        carry(space, parameters, row, start_rotations[row], &hit);
        if hit.fraction < STALL_FRACTION {
            stop_centre(space, row, &hit);
        }
    }
}

fn is_fast(space: &Space<'_>, row: usize) -> bool {
    let travel = space.bodies.travel[row];
    row < space.bodies.awake() && travel.shift.length() + travel.turn_metres > SWEEP_METRES
}

/// The bodies that the tree of awake colliders may not find.
fn strays<'a>(space: &Space<'_>, start_rotations: &[[f32; 4]], marks: &[u8], scratch: &'a Arena<'_>) -> &'a [Entry] {
    let (entries, mut count) = (scratch.scratch::<Entry>(space.bodies.awake()), 0);
    for row in (0..marks.len()).filter(|&row| marks[row] & STRAYED != 0) {
        entries[count] = Entry { bounds: Sweep::new(space, row, start_rotations[row]).bounds(), row: row as u32 };
        count += 1;
    }
    PackedTree::sort(&mut entries[..count]);
    &entries[..count]
}

fn first_hit(
    space: &Space<'_>,
    row: usize,
    start_rotations: &[[f32; 4]],
    (tree, strays, marks): (PackedTree<'_>, &[Entry], &[u8]),
) -> Option<MovingHit> {
    let (bodies, whole, mut first) = (&space.bodies, Sweep::new(space, row, start_rotations[row]), None::<MovingHit>);
    for own in solids(space, row) {
        let part = whole.of_part(own);
        let (travel, contacts) = (bodies.travel[row], bodies.colours[row].count_ones());
        let mut consider = |other: ColliderView<'_>| {
            // In a heap, the whole shape would be stopped by every neighbour that it rubs.
            let is_ball = other.is_dynamic() && contacts > 1 && part.has_solid_centre();
            let is_in_heap = other.is_dynamic() && contacts >= HEAP_CONTACTS;
            let of_other = if other.row < bodies.awake() { bodies.travel[other.row] } else { Zeroable::zeroed() };
            let turning = of_other.turn_metres + if is_ball { 0.0 } else { travel.turn_metres };
            let reach = travel.shift.distance(of_other.shift) + turning;
            // In a heap it is enough that no two pieces change sides.
            let least = if is_in_heap {
                own.shape().thickness + Lanes::min(own.shape().thickness, other.shape().thickness)
            } else {
                0.0
            };
            if reach < Lanes::max(least, unswept_metres(own.shape().thickness)) || !space.may_collide(own, other) {
                return;
            }
            let start = || Sweep::new(space, other.row, start_rotations[other.row]).start_pose();
            let start = if other.row < bodies.awake() { other.pose_with(start()) } else { other.pose() };
            // The shape may sink a little in each tick, but the ball at its centre never crosses.
            let sweeps =
                [(!is_ball).then_some((part, true)), part.has_solid_centre().then(|| (part.inner_ball(), false))];
            for (sweep, is_whole) in sweeps.into_iter().flatten() {
                let seen = sweep.relative_to(start, other.pose());
                let is_swept = seen.reach() >= safe_metres(own.shape().thickness);
                let Hit { fraction, normal } = if is_swept { seen.first_hit(other, seen.bounds()) } else { Hit::NONE };
                // What only spins against a surface would hang there, so it turns freely.
                let approach = (seen.path.end.origin() - seen.path.start.origin()).dot(normal);
                if is_whole && fraction < STALL_FRACTION && approach < safe_metres(own.shape().thickness) {
                    continue;
                }
                if fraction < first.as_ref().map_or(1.0, |hit| hit.fraction) {
                    first =
                        Some(MovingHit { other: other.key, fraction, place: seen.path.at(fraction).origin(), normal });
                }
            }
        };
        space.moving_within(part.bounds().grown(SWEEP_METRES), &mut |other| {
            if marks.get(other.row).is_none_or(|marks| marks & STRAYED == 0) {
                consider(other);
            }
        });
        space.shapes.leaves_in(tree, part.bounds(), &mut |leaf| {
            solids(space, strays[leaf].row as usize).for_each(&mut consider)
        });
    }
    first
}

/// The solver sees only the spin that lifts each point clear, and the net undoes that turn. So the centre would come on for ever.
fn stop_centre(space: &mut Space<'_>, row: usize, hit: &MovingHit) {
    let (other, normal) = (space.row(hit.other), space.collider(hit.other).pose().turn(hit.normal));
    let bodies = &mut space.bodies;
    let (arm, gives_way) =
        (bodies.centre(row) - bodies.centre(other), other < bodies.awake() && bodies.is_dynamic(other));
    let approach = (bodies.velocity_of(row) - bodies.velocity_at(other, bodies.centre(row))).dot(normal);
    let inverse_mass = bodies.inverse_effective_mass(row, Vec3::ZERO, normal)
        + if gives_way { bodies.inverse_effective_mass(other, arm, normal) } else { 0.0 };
    let impulse = normal * (Lanes::max(approach, 0.0) * inverse_mass.recip_above(1e-30));
    bodies.add_impulse(row, -impulse, Vec3::ZERO);
    if gives_way {
        bodies.add_impulse(other, impulse, arm.cross(impulse));
    }
}

/// The body that was struck goes on for the rest of the tick, and takes the swept one with it, but not through a wall.
fn carry(space: &mut Space<'_>, parameters: &Parameters, row: usize, start_rotation: [f32; 4], hit: &MovingHit) {
    let shift = (space.collider(hit.other).pose().point_out(hit.place) - space.bodies.centre(row))
        * space.bodies.extra(row).movement;
    let position = space.bodies.pose(row).origin() + shift;
    space.bodies.position.set(row, position.to_array());
    space.bodies.travel[row].shift += shift;
    let [shape, centre] = sweep_near_statics(space, row, start_rotation, false, false);
    let fraction = Lanes::min(shape.fraction, centre.fraction);
    if fraction < 1.0 {
        stop(space, parameters, row, start_rotation, fraction, fraction);
    }
}
