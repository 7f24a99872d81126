//! Sweeps bullets against the bodies that move, each in the other's frame.

use glam::Vec3;

use super::sweep::Sweep;
use super::{first_static_hit, safe_metres, solids, stop};
use crate::Capacities;
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::bodies::traits;
use crate::physics::broad_phase::Entry;
use crate::physics::colliders::{ColliderView, Key};
use crate::physics::constants::SWEEP_METRES;
use crate::physics::geometry::{Leaf, Node, PackedTree};
use crate::physics::parameters::Parameters;
use crate::physics::space::Space;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Entry>(capacities.bodies as u64)
        + bytes_of::<Node>(PackedTree::node_count(capacities.bodies as usize) as u64)
}

struct BulletHit {
    other: Key,
    fraction: f32,
    /// Where the bullet's centre is then, in the other's frame.
    place: Vec3,
}

/// Bullets go one at a time, in row order, since each may stop another.
pub(super) fn stop_at_moving_bodies(
    space: &mut Space<'_>,
    parameters: &Parameters,
    start_rotations: &[[f32; 4]],
    scratch: &Arena<'_>,
) {
    let fast = fast_bodies(space, start_rotations, scratch);
    let tree = PackedTree::build(scratch.scratch(PackedTree::node_count(fast.len())), fast.iter().map(Leaf::bounds));
    for row in 0..start_rotations.len().min(space.bodies.awake()) {
        let Some(hit) = is_bullet(space, row).then(|| first_hit(space, row, start_rotations, (tree, fast))).flatten()
        else {
            continue;
        };
        stop(space, parameters, row, start_rotations[row], hit.fraction, hit.fraction);
        let other = space.row(hit.other);
        if is_bullet(space, other) && is_fast(space, other) {
            stop(space, parameters, other, start_rotations[other], hit.fraction, hit.fraction);
        }
        carry(space, parameters, row, start_rotations[row], &hit);
    }
}

fn is_bullet(space: &Space<'_>, row: usize) -> bool {
    space.bodies.is(row, traits::BULLET) && space.bodies.is_dynamic(row)
}

/// Whether it may have left the bounds that it had before the tick far behind.
fn is_fast(space: &Space<'_>, row: usize) -> bool {
    let travel = space.bodies.travel[row];
    row < space.bodies.awake() && travel.shift.length() + travel.turn_metres > SWEEP_METRES
}

fn fast_bodies<'a>(space: &Space<'_>, start_rotations: &[[f32; 4]], scratch: &'a Arena<'_>) -> &'a [Entry] {
    let (entries, mut count) = (scratch.scratch::<Entry>(space.bodies.awake()), 0);
    for row in (0..space.bodies.awake()).filter(|&row| is_fast(space, row)) {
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
    (tree, fast): (PackedTree<'_>, &[Entry]),
) -> Option<BulletHit> {
    let (bodies, whole, mut first) = (&space.bodies, Sweep::new(space, row, start_rotations[row]), None::<BulletHit>);
    for own in solids(space, row) {
        let part = whole.of_part(own);
        // In a heap, the whole shape would be stopped by every neighbour that it rubs.
        let bullet = if bodies.colours[row] != 0 && part.has_solid_centre() { part.inner_ball() } else { part };
        let mut consider = |other: ColliderView<'_>| {
            if !space.may_collide(own, other) {
                return;
            }
            let start = || Sweep::new(space, other.row, start_rotations[other.row]).start_pose();
            let seen = bullet.relative_to(
                if other.row < bodies.awake() { other.pose_with(start()) } else { other.pose() },
                other.pose(),
            );
            if seen.reach() >= safe_metres(own.shape().thickness) {
                let fraction = seen.first_hit(other, seen.bounds()).fraction;
                if fraction < first.as_ref().map_or(1.0, |hit| hit.fraction) {
                    first = Some(BulletHit { other: other.key, fraction, place: seen.path.at(fraction).origin() });
                }
            }
        };
        space.moving_within(part.bounds().grown(SWEEP_METRES), &mut |other| {
            if !is_fast(space, other.row) {
                consider(other);
            }
        });
        space
            .shapes
            .leaves_in(tree, part.bounds(), &mut |leaf| solids(space, fast[leaf].row as usize).for_each(&mut consider));
    }
    first
}

/// The body that was struck goes on for the rest of the tick, and takes the bullet with it, but not through a wall.
fn carry(space: &mut Space<'_>, parameters: &Parameters, row: usize, start_rotation: [f32; 4], hit: &BulletHit) {
    let shift = (space.collider(hit.other).pose().point_out(hit.place) - space.bodies.centre(row))
        * space.bodies.extra(row).movement;
    let position = space.bodies.pose(row).origin() + shift;
    space.bodies.position.set(row, position.to_array());
    space.bodies.travel[row].shift += shift;
    let fraction = first_static_hit(space, row, &Sweep::new(space, row, start_rotation)).fraction;
    if fraction < 1.0 {
        stop(space, parameters, row, start_rotation, fraction, fraction);
    }
}
