//! Stops fast bodies where they first meet static geometry, by conservative advancement (Mirtich).
//!
//! A body that is stopped keeps its velocity and loses the rest of the tick. The next tick finds the contact.

mod path;

use glam::Vec3;

use self::path::Path;
use super::Physics;
use super::bodies::{ARRIVING, Form};
use super::constants::SWEEP_METRES;
use super::geometry::Pose;
use crate::Capacities;
use crate::lanes::{Block, Lanes, Quats, Vec3s, dispatch};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::threads::crew::Crew;

const BODIES_PER_CHUNK: usize = 64;

/// More than any pair's slack, so that a stopped body's contacts are all found again.
const JUMP_METRES: f32 = 1e7;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<f32>(capacities.bodies as u64)
}

/// Also stops the kinematic bodies that have reached their targets.
pub(super) fn stop_at_statics(
    physics: &mut Physics<'_>,
    start_rotations: &[[f32; 4]],
    scratch: &Arena<'_>,
    crew: &Crew<'_>,
) {
    let (awake, simd, world) = (physics.awake(), crew.simd, &*physics);
    let fractions = scratch.scratch::<f32>(awake);
    crew.for_each(&mut *fractions, awake, BODIES_PER_CHUNK, |first, fractions| {
        dispatch!(simd, sweep_rows(world, start_rotations, first, fractions));
    });

    for (row, &fraction) in fractions.iter().enumerate() {
        if fraction < 1.0 {
            stop(physics, row, start_rotations[row], fraction);
        } else if physics.bodies.flags[row] & ARRIVING != 0 {
            physics.bodies.flags[row] &= !ARRIVING;
            physics.bodies.velocity.set(row, [0.0; 3]);
            physics.bodies.spin.set(row, [0.0; 3]);
        }
    }
}

fn path_of(physics: &Physics<'_>, row: usize, start_rotation: [f32; 4]) -> Path {
    let (end, shift) = (physics.bodies.pose(row), Vec3s::splat(physics.bodies.travel[row].shift));
    let start = Pose { position: end.position - shift, rotation: Quats::from_row(start_rotation) };
    Path::new(start, end, &physics.bodies.collider[row])
}

/// Moves a body back to `fraction` of its path.
fn stop(physics: &mut Physics<'_>, row: usize, start_rotation: [f32; 4], fraction: f32) {
    let path = path_of(physics, row, start_rotation);
    let (pose, bodies) = (path.at(fraction), &mut physics.bodies);
    let vector = |values| Vec3s::<f32>::splat(Vec3::from_array(values));
    let spin = path.spin_at(fraction, vector(bodies.spin.get(row)), vector(bodies.inverse_inertia.get(row)));
    bodies.position.set(row, Vec3::from(pose.position).to_array());
    bodies.rotation.set(row, pose.rotation.normalized().to_row());
    bodies.spin.set(row, Vec3::from(spin).to_array());
    bodies.travel[row].turn_metres = JUMP_METRES;
    if bodies.colours[row] == 0 {
        // It did not fall for the whole tick. With the extra speed, a bouncing ball would climb.
        let unspent = physics.header.gravity * (physics.header.tick_seconds * (1.0 - fraction));
        bodies.velocity.set(row, (Vec3::from_array(bodies.velocity.get(row)) - unspent).to_array());
    }
}

/// Finds the fraction of its path that each body may travel.
#[inline(always)]
fn sweep_rows<L: Lanes>(physics: &Physics<'_>, start_rotations: &[[f32; 4]], first: usize, fractions: &mut [f32]) {
    let bodies = &physics.bodies;
    for (row, fraction) in (first..).zip(fractions) {
        *fraction = 1.0;
        let (collider, travel) = (&bodies.collider[row], bodies.travel[row]);
        let threshold = Lanes::min(SWEEP_METRES, 0.5 * collider.thickness());
        if travel.shift.length() + travel.turn_metres < threshold || !bodies.is_dynamic(row) {
            continue;
        }
        let path = path_of(physics, row, start_rotations[row]);
        for other in physics.statics.overlapping(path.bounds(collider)).map(|slot| physics.slots.row(slot)) {
            let (obstacle, pose) = (&bodies.collider[other], bodies.pose(other));
            if obstacle.form() != Form::Mesh {
                *fraction = Lanes::min(*fraction, path.first_hit::<f32>(collider, &(obstacle, pose), true));
                continue;
            }
            let path = path.relative_to(pose);
            let mut batches = physics.meshes.get(obstacle.mesh).batches::<L>(path.bounds(collider));
            while let Some((triangles, present)) = batches.next::<L>() {
                let mut hits = Block([1.0; 16]);
                hits.set(0, path.first_hit::<L>(collider, &triangles, present));
                *fraction = hits.0[..L::WIDTH].iter().fold(*fraction, |first, &hit| Lanes::min(first, hit));
            }
        }
    }
}
