//! Keeps each awake body inside its loose bounds.

use glam::Vec3;

use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::Arena;
use crate::physics::Physics;
use crate::physics::bodies::{BodyKind, Collider, MOVED};
use crate::physics::constants::{BOUNDS_LEAD_METRES, BOUNDS_LEAD_TICKS, BOUNDS_MARGIN_METRES, SPECULATIVE_METRES};
use crate::physics::geometry::{Aabb, Pose};
use crate::threads::crew::Crew;

const BODIES_PER_CHUNK: usize = 256;

/// Two bodies within the speculative distance of each other always have overlapping bounds.
const LEAST_MARGIN_METRES: f32 = SPECULATIVE_METRES / 2.0;

/// Bounds with room to move, and more room ahead of a body that last moved by `shift`.
#[inline]
pub fn loosen(tight: Aabb, collider: &Collider, shift: Vec3) -> Aabb {
    let room = match collider.kind() {
        BodyKind::Static => 0.0,
        _ => Lanes::min(BOUNDS_MARGIN_METRES, 0.25 * (collider.half.element_sum() + collider.radius)),
    };
    let lead = (shift * BOUNDS_LEAD_TICKS).max(Vec3::splat(-BOUNDS_LEAD_METRES)).min(Vec3::splat(BOUNDS_LEAD_METRES));
    let here = tight.grown(LEAST_MARGIN_METRES + room);
    here.union(Aabb { min: here.min + lead, max: here.max + lead })
}

pub fn refresh_bounds(physics: &mut Physics<'_>, scratch: &Arena<'_>, crew: &Crew<'_>) {
    let (awake, shapes, bodies) = (physics.awake(), &physics.shapes, &mut physics.bodies);
    let (position, rotation) = (bodies.position.columns(awake), bodies.rotation.columns(awake));
    let (colliders, travel) = (&*bodies.collider, &*bodies.travel);
    let streams = (&mut bodies.bounds[..awake], &mut bodies.flags[..awake]);
    crew.for_each(streams, awake, BODIES_PER_CHUNK, |first, (bounds, flags)| {
        for (row, (bounds, flags)) in (first..).zip(bounds.iter_mut().zip(flags)) {
            let pose = Pose {
                position: Vec3s::load(&position, row),
                rotation: Quats::from_row([rotation[0][row], rotation[1][row], rotation[2][row], rotation[3][row]]),
            };
            let tight = colliders[row].bounds(pose, shapes);
            if !bounds.contains(&tight.grown(LEAST_MARGIN_METRES)) {
                *bounds = loosen(tight, &colliders[row], travel[row].shift);
                *flags |= MOVED;
            }
        }
    });
    super::movers::follow(physics, scratch);
}

impl Physics<'_> {
    /// Moves an awake body after the solver has, and keeps its bounds, its tree and its pairs' slack true.
    pub(in crate::physics) fn shift_row(&mut self, row: usize, position: Vec3) {
        let (before, bodies) = (self.bodies.pose(row).origin(), &mut self.bodies);
        bodies.position.set(row, position.to_array());
        bodies.travel[row].shift += position - before;
        let tight = bodies.collider[row].bounds(bodies.pose(row), &self.shapes);
        if !bodies.bounds[row].contains(&tight.grown(LEAST_MARGIN_METRES)) {
            bodies.bounds[row] = loosen(tight, &bodies.collider[row], bodies.travel[row].shift);
            bodies.flags[row] |= MOVED;
            self.movers.update(bodies.rest[row].leaf, bodies.bounds[row]);
        }
    }
}
