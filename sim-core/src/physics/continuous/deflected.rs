//! Sweeps the bodies that left their forecast paths against the others that move, each in the other's frame.

use bytemuck::Zeroable;
use glam::Vec3;

use super::advancement::{Course, Crossing, first_hits, is_usual};
use super::path::most_sinking;
use super::sweep::{Hit, Sweep};
use super::{DEFLECTED, STALL_FRACTION, STRAYED, safe_metres, solids, stop, sweep_near_statics, unswept_metres};
use crate::Capacities;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::broad_phase::Entry;
use crate::physics::colliders::{ColliderView, Key};
use crate::physics::constants::{HEAP_CONTACTS, SWEEP_METRES};
use crate::physics::geometry::{Leaf, Node, PackedTree, Pose};
use crate::physics::narrow_phase::MOST_MEETINGS;
use crate::physics::parameters::Parameters;
use crate::physics::space::Space;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Entry>(capacities.moving_bodies() as u64)
        + bytes_of::<Node>(PackedTree::node_count(capacities.moving_bodies() as usize) as u64)
}

#[derive(Clone, Copy)]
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
        let sweep = Sweep::new(space, row, start_rotations[row], space.bodies.origin(row));
        entries[count] = Entry { bounds: sweep.bounds().in_world(sweep.origin), row: row as u32 };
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
    let (whole, mut first) = (Sweep::new(space, row, start_rotations[row], space.bodies.origin(row)), None);
    for own in solids(space, row) {
        let (part, waiting) = (whole.of_part(own), [own.key; MOST_MEETINGS]);
        let (bounds, mut search) =
            (part.bounds(), Search { space, start_rotations, own, part, waiting, count: 0, first });
        space.moving_within(bounds.grown(SWEEP_METRES).in_world(whole.origin), &mut |other| {
            if marks.get(other.row).is_none_or(|marks| marks & STRAYED == 0) {
                search.consider(other);
            }
        });
        space.shapes.leaves_in(tree, bounds.in_world(whole.origin), &mut |leaf| {
            solids(space, strays[leaf].row as usize).for_each(|other| search.consider(other));
        });
        search.sweep_waiting();
        first = search.first;
    }
    first
}

/// One collider of a deflected body among its neighbours.
struct Search<'a> {
    space: &'a Space<'a>,
    start_rotations: &'a [[f32; 4]],
    own: ColliderView<'a>,
    part: Sweep<'a>,
    /// The lanes show most of these to be missed.
    waiting: [Key; MOST_MEETINGS],
    count: usize,
    first: Option<MovingHit>,
}

impl<'a> Search<'a> {
    fn consider(&mut self, other: ColliderView<'_>) {
        let (bodies, thickness) = (&self.space.bodies, self.own.shape().thickness);
        let (travel, contacts) = (bodies.travel[self.own.row], bodies.colours[self.own.row].count_ones());
        // In a heap, the whole shape would be stopped by every neighbour that it rubs.
        let is_ball = other.is_dynamic() && contacts > 1 && self.part.has_solid_centre();
        let of_other = if other.row < bodies.awake() { bodies.travel[other.row] } else { Zeroable::zeroed() };
        let reach = travel.shift.distance(of_other.shift)
            + of_other.turn_metres
            + if is_ball { 0.0 } else { travel.turn_metres };
        // And there it is enough that no two pieces change sides.
        let is_in_heap = other.is_dynamic() && contacts >= HEAP_CONTACTS;
        let least = if is_in_heap { thickness + Lanes::min(thickness, other.shape().thickness) } else { 0.0 };
        if reach < Lanes::max(least, unswept_metres(thickness)) || !self.space.may_collide(self.own, other) {
            return;
        }
        // The shape may sink a little in each tick, but the ball at its centre never crosses.
        if self.part.has_solid_centre() {
            self.sweep(other, false);
        }
        if !is_ball {
            (self.waiting[self.count], self.count) = (other.key, self.count + 1);
        }
        if self.count == MOST_MEETINGS {
            self.sweep_waiting();
        }
    }

    fn sweep_waiting(&mut self) {
        let (space, count) = (self.space, core::mem::take(&mut self.count));
        if count == 0 {
            return;
        }
        let (own, sinking) = (self.course_of(self.own), 0.75 * most_sinking(self.own.shape().thickness));
        let hits = first_hits(space, count, &|index| {
            let colliders = [self.own, space.collider(self.waiting[index])];
            is_usual(space, colliders).then(|| Crossing {
                colliders,
                courses: [own, self.course_of(colliders[1])],
                sinking,
            })
        });
        for index in (0..count).filter(|&index| hits[index] != Some(1.0)) {
            self.sweep(space.collider(self.waiting[index]), true);
        }
    }

    /// Over the tick that has been solved.
    fn course_of(&self, collider: ColliderView<'_>) -> Course {
        let (bodies, end) = (&self.space.bodies, self.space.centre_pose(collider.row, self.part.origin));
        let start = self.start_rotations.get(collider.row).filter(|_| collider.row < bodies.awake());
        let (start, travel) =
            start.map_or((end.rotation, Zeroable::zeroed()), |&it| (Quats::from_row(it), bodies.travel[collider.row]));
        let turn = end.rotation * start.conjugate();
        // The first terms of twice the arcsine.
        let angles = Vec3::from(turn.xyz.flipped_by(turn.w)) * (2.0 + turn.xyz.length_squared() * (1.0 / 3.0));
        let origin = start.rotate(Vec3s::splat(-bodies.extra(collider.row).centre));
        Course {
            centre: end.origin() - travel.shift,
            pose: collider.pose_with(Pose::new(origin.into(), start)),
            shift: travel.shift,
            turn: if travel.turn_metres > 0.0 { angles } else { Vec3::ZERO },
            turn_metres: travel.turn_metres,
        }
    }

    /// Of the whole shape, or else of the ball at its centre.
    fn sweep(&mut self, other: ColliderView<'_>, is_whole: bool) {
        let (space, safe) = (self.space, safe_metres(self.own.shape().thickness));
        let end = other.pose(self.part.origin);
        let start = || Sweep::new(space, other.row, self.start_rotations[other.row], self.part.origin).start_pose();
        let start = if other.row < space.bodies.awake() { other.pose_with(start()) } else { end };
        let seen = if is_whole { self.part } else { self.part.inner_ball() }.relative_to(start, end);
        let Hit { fraction, normal } =
            if seen.reach() >= safe { seen.first_hit(other, seen.bounds()) } else { Hit::NONE };
        // What only spins against a surface would hang there, so it turns freely.
        let approach = (seen.path.end.origin() - seen.path.start.origin()).dot(normal);
        let only_spins = is_whole && fraction < STALL_FRACTION && approach < safe;
        if !only_spins && fraction < self.first.map_or(1.0, |hit| hit.fraction) {
            self.first = Some(MovingHit { other: other.key, fraction, place: seen.path.at(fraction).origin(), normal });
        }
    }
}

/// The solver sees only the spin that lifts each point clear, and the net undoes that turn. So the centre would come on for ever.
fn stop_centre(space: &mut Space<'_>, row: usize, hit: &MovingHit) {
    let (other, normal) = (space.row(hit.other), space.collider(hit.other).axes().turn(hit.normal));
    let bodies = &mut space.bodies;
    let origin = bodies.origin(row);
    let centre = bodies.centre(row, origin);
    let (arm, gives_way) = (centre - bodies.centre(other, origin), other < bodies.awake() && bodies.is_dynamic(other));
    let approach = (bodies.velocity_of(row) - bodies.velocity_at(other, centre, origin)).dot(normal);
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
    let origin = space.bodies.origin(row);
    let shift = (space.collider(hit.other).pose(origin).point_out(hit.place) - space.bodies.centre(row, origin))
        * space.bodies.extra(row).movement;
    space.bodies.set_place(row, space.bodies.place(row).shifted(shift));
    space.bodies.travel[row].shift += shift;
    let [shape, centre] = sweep_near_statics(space, row, start_rotation, false, false);
    let fraction = Lanes::min(shape.fraction, centre.fraction);
    if fraction < 1.0 {
        stop(space, parameters, row, start_rotation, fraction, fraction);
    }
}
