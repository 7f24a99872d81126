//! Stops fast bodies where they first meet static geometry, by conservative advancement (Mirtich).
//!
//! A body that is stopped keeps its velocity and loses the rest of the tick. The next tick finds the contact.
//!
//! A body that spins violently against a surface would be stopped on every tick, and hang there. After a few such stalls
//! it turns freely, and only a small ball at its centre is swept. No sweep lets that ball through.

mod path;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use self::path::Path;
use super::Physics;
use super::bodies::{ARRIVING, Collider, Form, STALL, STALLS};
use super::constants::{PUSH_OUT_METRES_PER_SECOND, SWEEP_METRES};
use super::geometry::Pose;
use crate::Capacities;
use crate::lanes::{Lanes, Quats, Vec3s, dispatch};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::threads::crew::Crew;

const BODIES_PER_CHUNK: usize = 64;

/// A body that is stopped before this share of its path has stalled.
const STALL_FRACTION: f32 = 0.3;

/// The fraction of its path that a shape may travel, and the normal toward what it meets there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Hit {
    normal: Vec3,
    fraction: f32,
}

/// Of a body's whole shape, and of the ball at its centre.
type Hits = [Hit; 2];

impl Hit {
    const NONE: Self = Self { normal: Vec3::ZERO, fraction: 1.0 };

    /// Takes a hit that was found in the frame `axes`, if it is earlier.
    #[inline(always)]
    fn offer(&mut self, fraction: f32, normal: Vec3s<f32>, axes: Quats<f32>) {
        if fraction < self.fraction {
            *self = Self { normal: axes.rotate(normal).into(), fraction };
        }
    }
}

/// More than any pair's slack, so that a stopped body's contacts are all found again.
const JUMP_METRES: f32 = 1e7;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Hits>(capacities.bodies as u64)
}

/// Also stops the kinematic bodies that have reached their targets.
pub(super) fn stop_at_statics(
    physics: &mut Physics<'_>,
    start_rotations: &[[f32; 4]],
    scratch: &Arena<'_>,
    crew: &Crew<'_>,
) {
    let (awake, simd, world) = (physics.awake(), crew.simd, &*physics);
    let hits = scratch.scratch::<Hits>(awake);
    crew.for_each(&mut *hits, awake, BODIES_PER_CHUNK, |first, hits| {
        dispatch!(simd, sweep_rows(world, start_rotations, first, hits));
    });

    for (row, &[Hit { fraction: shape, .. }, Hit { fraction: centre, normal }]) in hits.iter().enumerate() {
        let flags = &mut physics.bodies.flags[row];
        let (stalled, out_of_patience) = (shape < STALL_FRACTION, *flags & STALLS == STALLS);
        *flags = if stalled { *flags + if out_of_patience { 0 } else { STALL } } else { *flags & !STALLS };
        if stalled && out_of_patience {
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
}

fn path_of(physics: &Physics<'_>, row: usize, start_rotation: [f32; 4]) -> Path {
    let (end, shift) = (physics.bodies.pose(row), Vec3s::splat(physics.bodies.travel[row].shift));
    let start = Pose { position: end.position - shift, rotation: Quats::from_row(start_rotation) };
    Path::new(start, end, &physics.bodies.collider[row])
}

/// Moves a body back to `fraction` of its shift, and `turned` of its turn.
fn stop(physics: &mut Physics<'_>, row: usize, start_rotation: [f32; 4], fraction: f32, turned: f32) {
    let path = path_of(physics, row, start_rotation);
    let (pose, bodies) = (Pose { rotation: path.at(turned).rotation, ..path.at(fraction) }, &mut physics.bodies);
    let vector = |values| Vec3s::<f32>::splat(Vec3::from_array(values));
    let spin = path.spin_at(turned, vector(bodies.spin.get(row)), vector(bodies.inverse_inertia.get(row)));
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

#[inline(always)]
fn sweep_rows<L: Lanes>(physics: &Physics<'_>, start_rotations: &[[f32; 4]], first: usize, out: &mut [Hits]) {
    let bodies = &physics.bodies;
    for (row, hits) in (first..).zip(out) {
        *hits = [Hit::NONE; 2];
        let (collider, travel) = (&bodies.collider[row], bodies.travel[row]);
        let threshold = Lanes::min(SWEEP_METRES, 0.5 * collider.thickness());
        if travel.shift.length() + travel.turn_metres < threshold || !bodies.is_dynamic(row) {
            continue;
        }
        let path = path_of(physics, row, start_rotations[row]);
        // A body that starts clear of everything cannot have its centre hit first.
        let may_overlap = bodies.colours[row] != 0 || bodies.flags[row] & STALLS != 0;
        for (hit, shape) in hits.iter_mut().zip([*collider, collider.inner_ball()]).take(1 + usize::from(may_overlap)) {
            *hit = sweep::<L>(physics, &path, &shape);
        }
    }
}

/// Where `shape` first meets a static body along `path`.
#[inline(always)]
fn sweep<L: Lanes>(physics: &Physics<'_>, path: &Path, shape: &Collider) -> Hit {
    let mut first = Hit::NONE;
    for other in physics.statics.overlapping(path.bounds(shape)).map(|slot| physics.slots.row(slot)) {
        let (obstacle, pose) = (&physics.bodies.collider[other], physics.bodies.pose(other));
        if obstacle.form() != Form::Mesh {
            let (fraction, normal) = path.first_hit::<f32>(shape, &(obstacle, pose), true);
            first.offer(fraction, normal, Quats::splat(Quat::IDENTITY));
            continue;
        }
        let path = path.relative_to(pose);
        let mut batches = physics.meshes.get(obstacle.mesh).batches::<L>(path.bounds(shape));
        while let Some((triangles, present)) = batches.next::<L>() {
            let (fractions, normals) = path.first_hit::<L>(shape, &triangles, present);
            L::scatter(normals.to_row(fractions), |_, row| first.offer(row[3], Vec3s::from_row(row).0, pose.rotation));
        }
    }
    first
}
