//! Conservative advancement in lanes, for the usual pairs: boxes, capsules, spheres and small hulls, or compounds of them, that turn
//! little in a tick.

use glam::Vec3;

use super::approach::{Approach, least_thickness};
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Quats, Vec3s, dispatch};
use crate::physics::bodies::traits::ONE_WAY;
use crate::physics::collide::{Axis, PartPair, PartQueue, Routine, WidePairs};
use crate::physics::geometry::Pose;
use crate::physics::narrow_phase::MOST_MEETINGS;
use crate::physics::shapes::Shapes;
use crate::physics::space::Space;

/// With more turn than this, a path bends so much that each advance would be short.
const MOST_RADIANS: f32 = 0.3;
/// A sweep that has not settled by then stops where it has got to, which is safe.
const MAX_ADVANCES: usize = 24;

/// A collider's way through what is left of a tick.
#[derive(Clone, Copy)]
pub struct Course {
    /// Of its body, from that of A.
    pub centre: Vec3,
    /// From that centre.
    pub pose: Pose<f32>,
    pub shift: Vec3,
    pub turn: Vec3,
    pub turn_metres: f32,
}

/// One side of a pair, as rows for a gather: the pose; the centre and the sinking; the shift and the thickness; the turn.
type Rows = [[f32; 4]; 5];

/// Sets each of `out` to the fraction of the tick at which that pair next meets.
pub fn times_of_impact(space: &Space<'_>, approaches: &[Approach<'_>], out: &mut [Option<f32>]) {
    let (shapes, mut queue) = (&space.shapes, PartQueue::new());
    let mut sweeps = Sweeps { rows: [[[[0.0; 4]; 5]; 2]; MOST_MEETINGS], hits: [1.0; MOST_MEETINGS] };
    let mut is_unusual = [false; MOST_MEETINGS];
    for (owner, approach) in approaches.iter().enumerate() {
        let [of_a, of_b] = approach.colliders;
        is_unusual[owner] = of_b.shape().kind().is_surface()
            || space.bodies.is(of_a.row, ONE_WAY)
            || space.bodies.is(of_b.row, ONE_WAY);
        if is_unusual[owner] {
            continue;
        }
        let courses @ [a, b] = approach.courses();
        is_unusual[owner] = Lanes::max(a.turn.length_squared(), b.turn.length_squared()) > MOST_RADIANS * MOST_RADIANS;
        if is_unusual[owner] {
            continue;
        }
        let row = |vector: Vec3, last: f32| [vector.x, vector.y, vector.z, last];
        sweeps.rows[owner] = courses.map(|it| {
            let ([position, rotation], thickness) = (it.pose.to_rows(), least_thickness(approach.colliders));
            [position, rotation, row(it.centre, approach.sinking), row(it.shift, thickness), row(it.turn, 0.0)]
        });
        let (pose, motion) = (
            b.pose.shifted(b.centre).relative_to(a.pose),
            (a.pose.unturn(a.shift - b.shift), a.turn_metres + b.turn_metres),
        );
        shapes.near_parts([of_a.shape(), of_b.shape()], pose, motion, |parts| {
            let pair = PartPair::new(shapes, parts, owner);
            is_unusual[owner] |= pair.routine == Routine::General;
            if !is_unusual[owner] && queue.push(pair) {
                sweeps.drain(shapes, &mut queue);
            }
        });
    }
    sweeps.drain(shapes, &mut queue);
    for (owner, (approach, out)) in approaches.iter().zip(out).enumerate() {
        let (hit, start) = (sweeps.hits[owner], approach.fraction);
        *out = if is_unusual[owner] {
            approach.time_of_impact(space)
        } else {
            (hit < 1.0).then_some(start + (1.0 - start) * hit)
        };
    }
}

struct Sweeps {
    rows: [[Rows; 2]; MOST_MEETINGS],
    /// As shares of what is left of the tick.
    hits: [f32; MOST_MEETINGS],
}

impl Sweeps {
    #[inline(never)]
    fn drain(&mut self, shapes: &Shapes<'_>, queue: &mut PartQueue<'_>) {
        if !queue.pairs().is_empty() {
            dispatch!(shapes.simd(), Self::sweep(self, shapes, queue));
        }
        queue.clear();
    }

    #[inline(always)]
    fn sweep<L: Lanes>(&mut self, shapes: &Shapes<'_>, queue: &PartQueue<'_>) {
        let mut wide = WidePairs::<L>::new(shapes);
        for places in Routine::ALL.into_iter().flat_map(|routine| queue.places_of(routine).chunks(L::WIDTH)) {
            let pairs = queue.vector::<L>(places, &mut wide);
            let sides = [Side::gather(&self.rows, &pairs, 0), Side::gather(&self.rows, &pairs, 1)];
            let mut hits = [0.0; BLOCK_LANES];
            first_hit(&wide, &sides).store(&mut hits);
            for (pair, hit) in pairs.iter().zip(hits).take(places.len()) {
                let first = &mut self.hits[usize::from(pair.owner)];
                *first = Lanes::min(*first, hit);
            }
        }
    }
}

/// One part in each lane.
struct Side<L> {
    /// From the centre.
    pose: Pose<L>,
    centre: Vec3s<L>,
    shift: Vec3s<L>,
    turn: Vec3s<L>,
    sinking: L,
    thickness: L,
}

impl<L: Lanes> Side<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn gather(all: &[[Rows; 2]], pairs: &[&PartPair<'_>; BLOCK_LANES], side: usize) -> Self {
        let mut rows = [&all[0][0]; BLOCK_LANES];
        for (rows, pair) in rows.iter_mut().zip(pairs).take(L::WIDTH) {
            *rows = &all[usize::from(pair.owner)][side ^ usize::from(pair.is_swapped)];
        }
        let whole = Pose::from_rows(L::gather_twice(|lane| [rows[lane][0], rows[lane][1]]));
        let part = Pose::from_rows(L::gather_twice(|lane| pairs[lane].parts[side].pose().to_rows()));
        let (centre, sinking) = Vec3s::from_row(L::gather(|lane| rows[lane][2]));
        let (shift, thickness) = Vec3s::from_row(L::gather(|lane| rows[lane][3]));
        let (turn, _) = Vec3s::from_row(L::gather(|lane| rows[lane][4]));
        Self { pose: whole.then(part), centre, shift, turn, sinking, thickness }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn at(&self, fraction: L) -> Pose<L> {
        let rotation = Quats::from_small_turn(self.turn * fraction);
        Pose { position: self.centre + self.shift * fraction, rotation }.then(self.pose)
    }
}

/// The fraction at which the parts have sunk a little into each other, or else 1.
///
/// An axis turns with the larger part. The separation along it then stays above its chord, but for how the other's points curve.
#[cfg_attr(not(unoptimised), inline(always))]
fn first_hit<L: Lanes>(wide: &WidePairs<'_, L>, [a, b]: &[Side<L>; 2]) -> L {
    let (zero, one, sizes) = (L::zero(), L::splat(1.0), [wide.cores[0].half.length(), wide.cores[1].half.length()]);
    let is_b_the_frame = sizes[1].gt(sizes[0]);
    let reach = L::select(
        is_b_the_frame,
        a.pose.transform(wide.middles[0]).length() + sizes[0],
        b.pose.transform(wide.middles[1]).length() + sizes[1],
    );
    let (of_a, of_b, shift) = (a.turn.length(), b.turn.length(), (a.shift - b.shift).length());
    let (own, frame) = (L::select(is_b_the_frame, of_a, of_b), L::select(is_b_the_frame, of_b, of_a));
    // Half the greatest acceleration of any point: its own, Coriolis's, and the centrifugal.
    let furthest = (a.centre - b.centre).length() + shift + reach;
    let bend = (own * own * reach + frame * frame * furthest) * 0.5 + frame * (shift + own * reach);

    let (end, mut open) = (b.at(one).relative_to(a.at(one)), L::first(L::WIDTH));
    let (mut fraction, mut hit, mut target, mut tolerance, mut hint) = (zero, one, zero, zero, Vec3s::zero());
    for advance in 0..MAX_ADVANCES {
        let pose = b.at(fraction).relative_to(a.at(fraction));
        let Axis { normal, separation } = wide.axis(&pose, hint, open);
        if advance == 0 {
            // It may sink a little deeper than it is, but not at all once its centre nears the surface.
            let depth = separation.min(zero);
            let allowance = (depth + a.thickness * 0.75).min(a.sinking).max(zero);
            (target, tolerance) = (depth - allowance, allowance * 0.25);
        }
        let at_end = Vec3s::select(is_b_the_frame, (end.rotation * pose.rotation.conjugate()).rotate(normal), normal);
        let (left, gap) = (one - fraction, separation - target);
        let closing = (separation - wide.separation_along(&end, at_end)) * left.recip_above(0.0) + left * bend;
        open = open & gap.lt(closing * left);
        hit = L::select(open & gap.le(tolerance), fraction, hit);
        open = open & gap.gt(tolerance);
        if !open.any() {
            return hit;
        }
        (fraction, hint) = (L::select(open, fraction + gap * closing.recip_above(0.0), fraction), normal);
    }
    L::select(open, fraction, hit)
}
