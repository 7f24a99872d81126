//! Keeps each awake collider inside its loose bounds.

use crate::lanes::{Lanes, Mask, Mat3s, Quats, Vec3s, dispatch, set_lanes};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::physics::bodies::Bodies;
use crate::physics::colliders::{Fixture, flags::MOVED};
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::shapes::{ShapeKind, Shapes};
use crate::physics::space::{LEAST_MARGIN_METRES, Space, loosen};
use crate::position::is_far;
use crate::threads::team::ThreadTeam;

const BODIES_PER_CHUNK: usize = 256;

pub fn refresh_bounds(space: &mut Space<'_>, scratch: &Arena<'_>, team: &ThreadTeam<'_>) {
    let (awake, simd, bodies, own) = (space.bodies.awake(), team.simd, &space.bodies, &mut space.colliders.own);
    let placed = &Placed::new(bodies, &own.fixture, &space.shapes);
    let streams = (&mut own.bounds[..awake], &mut own.flags[..awake]);
    team.for_each(streams, awake, BODIES_PER_CHUNK, |first, (bounds, flags)| {
        dispatch!(simd, Placed::refresh(placed, first, bounds, flags));
    });
    for row in 0..if space.colliders.attached_count() == 0 { 0 } else { awake } {
        if !space.colliders.has_sole(row) {
            space.for_each_key(row, |space, key| _ = space.refresh_bounds(key));
        }
    }
    super::movers::follow(space, scratch, team);
}

/// The sole colliders.
pub(super) struct Placed<'a, 'r> {
    bodies: &'a Bodies<'a>,
    position: [&'a [f32]; 3],
    remainder: [&'a [f32]; 3],
    rotation: [&'a [f32]; 4],
    colliders: &'a [Fixture],

    shapes: &'a Shapes<'r>,
}

impl<'a, 'r> Placed<'a, 'r> {
    #[inline(always)]
    pub fn new(bodies: &'a Bodies<'a>, colliders: &'a [Fixture], shapes: &'a Shapes<'r>) -> Self {
        let rows = padded(bodies.awake());
        let (position, rotation) = (bodies.position.columns(rows), bodies.rotation.columns(rows));
        Self { bodies, position, remainder: bodies.remainder.columns(rows), rotation, colliders, shapes }
    }

    #[inline(always)]
    fn pose<L: Lanes>(&self, row: usize) -> Pose<L> {
        let [x, y, z, w] = self.rotation;
        let rotation = Quats { xyz: Vec3s::load(&[x, y, z], row), w: L::load(&w[row..]) };
        Pose { position: Vec3s::load(&self.position, row), rotation }
    }

    /// Of a vector of rows, those that may leave their `bounds` if they shift and turn by so much. They are few.
    #[inline(always)]
    pub fn may_leave<L: Lanes>(&self, row: usize, bounds: &[Aabb], shift: Vec3s<L>, turn_metres: L) -> u32 {
        let (colliders, last) = (&self.colliders[row..][..bounds.len()], bounds.len() - 1);
        let (half, radius) = Vec3s::from_row(L::gather(|lane| colliders[lane.min(last)].core_row()));
        let [x, y, z, _] =
            L::gather(|lane| bytemuck::cast_ref::<_, [f32; 6]>(&bounds[lane.min(last)]).as_chunks().0[0]);
        let [_, to_x, to_y, to_z] =
            L::gather(|lane| bytemuck::cast_ref::<_, [f32; 6]>(&bounds[lane.min(last)]).as_rchunks().1[0]);
        let Pose { mut position, rotation } = self.pose::<L>(row);
        let (mut least, mut most) = (Vec3s::new(x, y, z), Vec3s::new(to_x, to_y, to_z));
        if !self.remainder[0].is_empty() && is_far(position).any() {
            let origin = Vec3s::select(is_far(position), position, Vec3s::zero());
            (least, most) = (least - origin, most - origin);
            position = (position - origin) + Vec3s::load(&self.remainder, row);
        }
        let (reach, radius) = (Mat3s::from_rotation(rotation).abs() * half, radius + turn_metres);
        let inside = holds([least.x, most.x], position.x, shift.x, reach.x, radius)
            & holds([least.y, most.y], position.y, shift.y, reach.y, radius)
            & holds([least.z, most.z], position.z, shift.z, reach.z, radius);
        let stored =
            (0..).zip(colliders).fold(0, |all, (lane, it)| all | u32::from(it.shape.kind().is_stored()) << lane);
        (!inside & L::first(last + 1)).bits() | stored
    }

    #[inline(always)]
    fn refresh<L: Lanes>(&self, first: usize, bounds: &mut [Aabb], flags: &mut [u8]) {
        let vectors = bounds.chunks_mut(L::WIDTH).zip(flags.chunks_mut(L::WIDTH));
        for (row, (bounds, flags)) in (first..).step_by(L::WIDTH).zip(vectors) {
            for lane in set_lanes(self.may_leave(row, bounds, Vec3s::zero(), L::zero())) {
                self.refresh_one(row + lane, &mut bounds[lane], &mut flags[lane]);
            }
        }
    }

    #[inline(never)]
    fn refresh_one(&self, row: usize, bounds: &mut Aabb, flags: &mut u8) {
        let shape = &self.colliders[row].shape;
        if shape.kind() == ShapeKind::Empty {
            return;
        }
        let origin = self.bodies.origin(row);
        let tight = self.shapes.bounds(shape, self.bodies.pose(row, origin));
        if !bounds.seen_from(origin).contains(&tight.grown(LEAST_MARGIN_METRES)) {
            *bounds = loosen(tight, shape, self.bodies.travel[row].shift).in_world(origin);
            *flags |= MOVED;
        }
    }
}

/// On one axis. These are the same sums as for one body, so that they round alike.
#[inline(always)]
fn holds<L: Lanes>([least, most]: [L; 2], at: L, shift: L, reach: L, radius: L) -> L::Mask {
    least.le(at - reach - radius + shift.min(L::zero()) - LEAST_MARGIN_METRES)
        & (at + reach + radius + shift.max(L::zero()) + LEAST_MARGIN_METRES).le(most)
}
