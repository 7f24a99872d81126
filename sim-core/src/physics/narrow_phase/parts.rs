//! Collides a queue of convex parts, each routine's in lanes.

use crate::lanes::{BLOCK_LANES, Lanes, Vec3s, dispatch};
use crate::physics::collide::{PartQueue, Patch, Routine, WidePairs};
use crate::physics::geometry::Pose;
use crate::physics::shapes::Shapes;

/// Each patch is in the frame of its first part. `poses` has, for each owner, B in A's frame.
#[inline(never)]
pub fn collide(shapes: &Shapes<'_>, queue: &PartQueue<'_>, poses: &[Pose<f32>], out: &mut [Patch<f32>]) {
    dispatch!(shapes.simd(), in_lanes(shapes, queue, poses, out));
}

#[inline(always)]
fn in_lanes<L: Lanes>(shapes: &Shapes<'_>, queue: &PartQueue<'_>, poses: &[Pose<f32>], out: &mut [Patch<f32>]) {
    let (mut wide, mut patches) = (WidePairs::<L>::new(shapes), [Patch::empty(); BLOCK_LANES]);
    for routine in Routine::ALL.into_iter().filter(|&it| it != Routine::General) {
        for places in queue.places_of(routine).chunks(L::WIDTH) {
            let pairs = queue.vector::<L>(places, &mut wide);
            let [swapped, ..] = L::gather(|lane| [f32::from(u8::from(pairs[lane].is_swapped)); 4]);
            let whole = Pose::from_rows(L::gather_twice(|lane| poses[usize::from(pairs[lane].owner)].to_rows()));
            let whole = Pose::select(swapped.gt(L::zero()), Pose::splat(Pose::IDENTITY).relative_to(whole), whole);
            let first = Pose::from_rows(L::gather_twice(|lane| pairs[lane].parts[0].pose().to_rows()));
            let second = Pose::from_rows(L::gather_twice(|lane| pairs[lane].parts[1].pose().to_rows()));
            wide.patch(&whole.then(second).relative_to(first), &Vec3s::zero(), &L::first(0)).scatter(&mut patches);
            places.iter().zip(&patches).for_each(|(&place, patch)| out[usize::from(place)] = *patch);
        }
    }
}
