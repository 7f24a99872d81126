//! Stops fast bodies where they first meet static geometry, by conservative advancement (Mirtich).
//!
//! A body that is stopped keeps its velocity and loses the rest of the tick. The next tick finds the contact.

use glam::Vec3;

use super::Physics;
use super::bodies::{ARRIVING, Collider, Form};
use super::collide::{Axis, Convex, Triangles, convex_axis};
use super::constants::{SWEEP_METRES, SWEEP_OVERLAP_METRES};
use super::contacts::Routine;
use super::geometry::{Aabb, Pose};
use crate::Capacities;
use crate::lanes::{Lanes, Mask, Quats, Vec3s, dispatch};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::threads::crew::Crew;

const BODIES_PER_CHUNK: usize = 64;

/// A sweep that has not settled by then stops where it has got to, which is safe.
const MAX_ADVANCES: usize = 32;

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

    let fall = physics.header.gravity * physics.header.tick_seconds;
    for (row, &fraction) in fractions.iter().enumerate() {
        if fraction < 1.0 {
            let pose = Path::of(physics, row, start_rotations[row]).at(fraction);
            let bodies = &mut physics.bodies;
            bodies.position.set(row, Vec3::from(pose.position).to_array());
            bodies.rotation.set(row, pose.rotation.to_row());
            bodies.travel[row].turn_metres = JUMP_METRES;
            if bodies.colours[row] == 0 {
                // It did not fall for the whole tick. With the extra speed, a bouncing ball would climb.
                let velocity = Vec3::from_array(bodies.velocity.get(row)) - fall * (1.0 - fraction);
                bodies.velocity.set(row, velocity.to_array());
            }
        } else if physics.bodies.flags[row] & ARRIVING != 0 {
            physics.bodies.flags[row] &= !ARRIVING;
            physics.bodies.velocity.set(row, [0.0; 3]);
            physics.bodies.spin.set(row, [0.0; 3]);
        }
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
        let path = Path::of(physics, row, start_rotations[row]);
        for other in physics.statics.overlapping(path.bounds(collider)).map(|slot| physics.slots.row(slot)) {
            let (obstacle, pose) = (&bodies.collider[other], bodies.pose(other));
            if obstacle.form() != Form::Mesh {
                *fraction = Lanes::min(*fraction, path.first_hit::<f32>(collider, &(obstacle, pose), true));
                continue;
            }
            let path = Path { start: path.start.relative_to(pose), end: path.end.relative_to(pose) };
            let mut batches = physics.meshes.get(obstacle.mesh).batches::<L>(path.bounds(collider));
            while let Some((triangles, present)) = batches.next::<L>() {
                let mut hits = crate::lanes::Block([1.0; 16]);
                hits.set(0, path.first_hit::<L>(collider, &triangles, present));
                *fraction = hits.0[..L::WIDTH].iter().fold(*fraction, |first, &hit| Lanes::min(first, hit));
            }
        }
    }
}

trait Obstacle<L: Lanes> {
    /// The axis from a body at `pose`, in the frame that the pose is given in.
    fn axis_from(&self, body: &Collider, pose: Pose<L>) -> Axis<L>;
}

impl<L: Lanes> Obstacle<L> for Triangles<L> {
    #[inline(always)]
    fn axis_from(&self, body: &Collider, pose: Pose<L>) -> Axis<L> {
        let axis = self.relative_to(pose).nearest(body.form(), Convex::splat(body.core_row())).axis;
        Axis { normal: pose.rotation.rotate(axis.normal), ..axis }
    }
}

impl Obstacle<f32> for (&Collider, Pose<f32>) {
    fn axis_from(&self, body: &Collider, pose: Pose<f32>) -> Axis<f32> {
        let in_order = body.form() <= self.0.form();
        let ((a, a_pose), (b, b_pose)) = if in_order { ((body, pose), *self) } else { (*self, (body, pose)) };
        let (a_shape, b_shape) = (Convex::splat(a.core_row()), Convex::splat(b.core_row()));
        let axis = convex_axis(Routine::of(a.form(), b.form()), a_shape, b_shape, b_pose.relative_to(a_pose));
        Axis { normal: a_pose.rotation.rotate(if in_order { axis.normal } else { -axis.normal }), ..axis }
    }
}

/// A body's motion over the tick.
struct Path {
    start: Pose<f32>,
    end: Pose<f32>,
}

impl Path {
    #[inline(always)]
    fn of(physics: &Physics<'_>, row: usize, start_rotation: [f32; 4]) -> Self {
        let end = physics.bodies.pose(row);
        let position = end.position - Vec3s::splat(physics.bodies.travel[row].shift);
        Self { start: Pose { position, rotation: Quats::from_row(start_rotation) }, end }
    }

    #[inline(always)]
    fn at<L: Lanes>(&self, fraction: L) -> Pose<L> {
        let (start, end) = (Pose::<L>::splat(self.start), Pose::<L>::splat(self.end));
        Pose {
            position: start.position + (end.position - start.position) * fraction,
            rotation: start.rotation.nlerp(end.rotation, fraction),
        }
    }

    /// The axis of the turn, as long as its fastest rate in radians for the whole path.
    #[inline(always)]
    fn turn(&self) -> Vec3s<f32> {
        let turn = self.end.rotation * self.start.rotation.conjugate();
        turn.xyz * (4.0 / (1.0 + turn.w.abs()))
    }

    #[inline(always)]
    fn bounds(&self, body: &Collider) -> Aabb {
        // A point on an arc strays from its chord by at most an eighth of the angle squared.
        let bulge = body.half.length() * Lanes::min(self.turn().length_squared() / 8.0, 1.0);
        body.convex_bounds(self.start).union(body.convex_bounds(self.end)).grown(bulge)
    }

    /// The fraction at which the body has sunk a little into the obstacle, or 1 if it never does.
    #[inline(always)]
    fn first_hit<L: Lanes>(&self, body: &Collider, obstacle: &impl Obstacle<L>, mut open: L::Mask) -> L {
        let shift = Vec3s::<L>::splat((self.end.position - self.start.position).into());
        let swing = Vec3s::<L>::splat(Vec3::from(self.turn()) * body.half.length());
        let (one, thickness) = (L::splat(1.0), body.thickness());
        let (mut fraction, mut hit, mut target, mut tolerance) = (L::zero(), one, L::zero(), L::zero());
        for advance in 0..MAX_ADVANCES {
            let Axis { normal, separation } = obstacle.axis_from(body, self.at(fraction));
            if advance == 0 {
                // It may sink a little deeper than it is, but hardly at all once its centre nears the surface.
                let depth = separation.min(L::zero());
                let most = L::splat(Lanes::min(SWEEP_OVERLAP_METRES, 0.25 * thickness));
                let allowance = (depth + 0.75 * thickness).min(most).max(most * 0.05);
                (target, tolerance) = (depth - allowance, allowance * 0.25);
            }
            let (gap, closing) = (separation - target, normal.dot(shift) + swing.cross(normal).length());
            open = open & gap.lt(closing * (one - fraction));
            hit = L::select(open & gap.lt(tolerance), fraction, hit);
            open = open & gap.ge(tolerance);
            if !open.any() {
                return hit;
            }
            fraction = L::select(open, fraction + gap * closing.recip_above(0.0), fraction);
        }
        L::select(open, fraction, hit)
    }
}
