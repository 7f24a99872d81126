//! Keeps each awake body inside its loose bounds.

use glam::Vec3;

use crate::lanes::{Lanes, Mask, Mat3s, Quats, Vec3s, dispatch};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::physics::Physics;
use crate::physics::bodies::{BodyKind, Collider, MOVED, Travel};
use crate::physics::constants::{BOUNDS_LEAD_METRES, BOUNDS_LEAD_TICKS, BOUNDS_MARGIN_METRES, SPECULATIVE_METRES};
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::shapes::Shapes;
use crate::threads::team::ThreadTeam;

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

pub fn refresh_bounds(physics: &mut Physics<'_>, scratch: &Arena<'_>, team: &ThreadTeam<'_>) {
    let (awake, simd, bodies) = (physics.awake(), team.simd, &mut physics.bodies);
    let placed = &Placed {
        position: bodies.position.columns(padded(awake)),
        rotation: bodies.rotation.columns(padded(awake)),
        colliders: &bodies.collider,
        travel: &bodies.travel,
        shapes: &physics.shapes,
    };
    let streams = (&mut bodies.bounds[..awake], &mut bodies.flags[..awake]);
    team.for_each(streams, awake, BODIES_PER_CHUNK, |first, (bounds, flags)| {
        dispatch!(simd, Placed::refresh(placed, first, bounds, flags));
    });
    super::movers::follow(physics, scratch, team);
}

struct Placed<'a, 'r> {
    position: [&'a [f32]; 3],
    rotation: [&'a [f32]; 4],
    colliders: &'a [Collider],
    travel: &'a [Travel],
    shapes: &'a Shapes<'r>,
}

impl Placed<'_, '_> {
    #[inline(always)]
    fn pose<L: Lanes>(&self, row: usize) -> Pose<L> {
        let [x, y, z, w] = self.rotation;
        let rotation = Quats { xyz: Vec3s::load(&[x, y, z], row), w: L::load(&w[row..]) };
        Pose { position: Vec3s::load(&self.position, row), rotation }
    }

    /// Lanes pick out the bodies that may have left their bounds, which are few.
    #[inline(always)]
    fn refresh<L: Lanes>(&self, first: usize, bounds: &mut [Aabb], flags: &mut [u8]) {
        let vectors = bounds.chunks_mut(L::WIDTH).zip(flags.chunks_mut(L::WIDTH));
        for (row, (bounds, flags)) in (first..).step_by(L::WIDTH).zip(vectors) {
            let (colliders, last) = (&self.colliders[row..][..bounds.len()], bounds.len() - 1);
            let (half, radius) = Vec3s::from_row(L::gather(|lane| colliders[lane.min(last)].core_row()));
            let [x, y, z, _] =
                L::gather(|lane| bytemuck::cast_ref::<_, [f32; 6]>(&bounds[lane.min(last)]).as_chunks().0[0]);
            let [_, to_x, to_y, to_z] =
                L::gather(|lane| bytemuck::cast_ref::<_, [f32; 6]>(&bounds[lane.min(last)]).as_rchunks().1[0]);
            let Pose { position, rotation } = self.pose::<L>(row);
            let reach = Mat3s::from_rotation(rotation).abs() * half;
            let inside = holds([x, to_x], position.x, reach.x, radius)
                & holds([y, to_y], position.y, reach.y, radius)
                & holds([z, to_z], position.z, reach.z, radius);
            let stored = (0..).zip(colliders).fold(0, |all, (lane, it)| all | u32::from(it.form().is_stored()) << lane);
            let mut doubtful = (!inside & L::first(last + 1)).bits() | stored;
            while doubtful != 0 {
                let lane = doubtful.trailing_zeros() as usize;
                doubtful &= doubtful - 1;
                self.refresh_one(row + lane, &mut bounds[lane], &mut flags[lane]);
            }
        }
    }

    #[inline(never)]
    fn refresh_one(&self, row: usize, bounds: &mut Aabb, flags: &mut u8) {
        let tight = self.colliders[row].bounds(self.pose(row), self.shapes);
        if !bounds.contains(&tight.grown(LEAST_MARGIN_METRES)) {
            *bounds = loosen(tight, &self.colliders[row], self.travel[row].shift);
            *flags |= MOVED;
        }
    }
}

/// On one axis. These are the same sums as for one body, so that they round alike.
#[inline(always)]
fn holds<L: Lanes>([least, most]: [L; 2], at: L, reach: L, radius: L) -> L::Mask {
    least.le(at - reach - radius - LEAST_MARGIN_METRES) & (at + reach + radius + LEAST_MARGIN_METRES).le(most)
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
