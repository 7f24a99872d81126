//! Sweeps bullets against the bodies that move, each in the other's frame.

use glam::Vec3;

use super::mover::Mover;
use super::{safe_metres, stop};
use crate::Capacities;
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::Physics;
use crate::physics::bodies::traits;
use crate::physics::broad_phase::Entry;
use crate::physics::constants::SWEEP_METRES;
use crate::physics::geometry::{Leaf, Node, PackedTree};

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Entry>(capacities.bodies as u64)
        + bytes_of::<Node>(PackedTree::node_count(capacities.bodies as usize) as u64)
}

struct Strike {
    other: usize,
    fraction: f32,
    /// Where the bullet's centre is then, in the other's frame.
    place: Vec3,
}

/// Bullets go one at a time, in row order, since each may stop another.
pub(super) fn stop_at_moving_bodies(physics: &mut Physics<'_>, start_rotations: &[[f32; 4]], scratch: &Arena<'_>) {
    let fast = fast_bodies(physics, start_rotations, scratch);
    let tree = PackedTree::build(scratch.scratch(PackedTree::node_count(fast.len())), fast.iter().map(Leaf::bounds));
    for row in 0..start_rotations.len().min(physics.awake()) {
        let Some(strike) =
            is_bullet(physics, row).then(|| first_strike(physics, row, start_rotations, (tree, fast))).flatten()
        else {
            continue;
        };
        stop(physics, row, start_rotations[row], strike.fraction, strike.fraction);
        if is_bullet(physics, strike.other) && is_fast(physics, strike.other) {
            stop(physics, strike.other, start_rotations[strike.other], strike.fraction, strike.fraction);
        }
        carry(physics, row, start_rotations[row], &strike);
    }
}

fn is_bullet(physics: &Physics<'_>, row: usize) -> bool {
    physics.bodies.collider[row].is(traits::BULLET) && physics.bodies.is_dynamic(row)
}

/// Whether it may have left the bounds that it had before the tick far behind.
fn is_fast(physics: &Physics<'_>, row: usize) -> bool {
    let travel = physics.bodies.travel[row];
    row < physics.awake() && travel.shift.length() + travel.turn_metres > SWEEP_METRES
}

fn fast_bodies<'a>(physics: &Physics<'_>, start_rotations: &[[f32; 4]], scratch: &'a Arena<'_>) -> &'a [Entry] {
    let (entries, mut count) = (scratch.scratch::<Entry>(physics.awake()), 0);
    for row in (0..physics.awake()).filter(|&row| is_fast(physics, row)) {
        entries[count] = Entry { bounds: Mover::new(physics, row, start_rotations[row]).bounds(), row: row as u32 };
        count += 1;
    }
    PackedTree::sort(&mut entries[..count]);
    &entries[..count]
}

fn first_strike(
    physics: &Physics<'_>,
    row: usize,
    start_rotations: &[[f32; 4]],
    (tree, fast): (PackedTree<'_>, &[Entry]),
) -> Option<Strike> {
    let (bodies, whole) = (&physics.bodies, Mover::new(physics, row, start_rotations[row]));
    // In a heap, the whole shape would be stopped by every neighbour that it rubs.
    let bullet = if bodies.colours[row] != 0 && whole.has_solid_centre() { whole.inner_ball() } else { whole };
    let mut first: Option<Strike> = None;
    let mut consider = |other: usize| {
        if other == row || !physics.may_collide(row, other) {
            return;
        }
        let end = bodies.pose(other);
        let start =
            if other < physics.awake() { Mover::new(physics, other, start_rotations[other]).start_pose() } else { end };
        let seen = bullet.relative_to(start, end);
        if seen.reach() >= safe_metres(bodies.collider[row].thickness) {
            let fraction = seen.first_hit(other, seen.bounds()).fraction;
            if fraction < first.as_ref().map_or(1.0, |strike| strike.fraction) {
                first = Some(Strike { other, fraction, place: seen.path.at(fraction).origin() });
            }
        }
    };
    physics.moving_within(whole.bounds().grown(SWEEP_METRES), &mut |other| {
        if !is_fast(physics, other) {
            consider(other);
        }
    });
    physics.shapes.leaves_in(tree, whole.bounds(), &mut |leaf| consider(fast[leaf].row as usize));
    first
}

/// The body that was struck goes on for the rest of the tick, and takes the bullet with it, but not through a wall.
fn carry(physics: &mut Physics<'_>, row: usize, start_rotation: [f32; 4], strike: &Strike) {
    let shift =
        (physics.bodies.pose(strike.other).point_out(strike.place) - physics.centre(row)) * physics.extra(row).movement;
    let position = physics.bodies.pose(row).origin() + shift;
    physics.bodies.position.set(row, position.to_array());
    physics.bodies.travel[row].shift += shift;
    let fraction = Mover::new(physics, row, start_rotation).first_static_hit().fraction;
    if fraction < 1.0 {
        stop(physics, row, start_rotation, fraction, fraction);
    }
}
