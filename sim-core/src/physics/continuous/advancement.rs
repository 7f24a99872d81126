//! Conservative advancement in lanes, for the usual pairs: boxes, capsules, spheres and small hulls, or compounds of them, that turn
//! little in a tick.

use glam::Vec3;

use super::approach::least_thickness;
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Quats, Vec3s, dispatch};
use crate::physics::bodies::traits::ONE_WAY;
use crate::physics::collide::{Axis, PartPair, PartQueue, Routine, WidePairs};
use crate::physics::colliders::ColliderView;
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
    /// Of its body.
    pub centre: Vec3,
    /// From that centre.
    pub pose: Pose<f32>,
    pub shift: Vec3,
    pub turn: Vec3,
    pub turn_metres: f32,
}

/// One side of a pair, as rows for a gather: the pose; the centre and the sinking; the shift and the thickness; the turn.
type Rows = [[f32; 4]; 5];

/// Two colliders on their courses.
pub struct Crossing<'a> {
    pub colliders: [ColliderView<'a>; 2],
    pub courses: [Course; 2],
    /// The most that they may sink into each other before that is a hit.
    pub sinking: f32,
}

/// Whether the lanes may serve two colliders, on courses that turn little.
#[inline(always)]
pub fn is_usual(space: &Space<'_>, [a, b]: [ColliderView<'_>; 2]) -> bool {
    let is_usual = |it: ColliderView<'_>| !it.shape().kind().is_surface() && !space.bodies.is(it.row, ONE_WAY);
    is_usual(a) && is_usual(b)
}

/// For each of `count` crossings, the share of their courses at which they meet, which is 1 if they do not. It is `None` for a
/// pair that is left out, or that the lanes cannot serve.
pub fn first_hits<'a>(
    space: &'a Space<'a>,
    count: usize,
    crossing: &dyn Fn(usize) -> Option<Crossing<'a>>,
) -> [Option<f32>; MOST_MEETINGS] {
    let mut crossings = (0..count)
        .filter_map(|owner| Some((owner, crossing(owner)?)))
        .filter(|(_, Crossing { courses: [a, b], .. })| {
            Lanes::max(a.turn.length_squared(), b.turn.length_squared()) <= MOST_RADIANS * MOST_RADIANS
        })
        .peekable();
    if crossings.peek().is_none() {
        return [None; MOST_MEETINGS];
    }
    let (shapes, mut is_served) = (&space.shapes, [false; MOST_MEETINGS]);
    let (sweeps, queue) = (&mut { Sweeps::NONE }, &mut { PartQueue::EMPTY });
    for (owner, Crossing { colliders, courses: [a, b], sinking }) in crossings {
        let is_served = &mut is_served[owner];
        let (row, thickness) =
            (|vector: Vec3, last: f32| [vector.x, vector.y, vector.z, last], least_thickness(colliders));
        for (rows, it) in sweeps.rows[owner].iter_mut().zip([a, b]) {
            let [position, rotation] = it.pose.to_rows();
            *rows =
                [position, rotation, row(it.centre - a.centre, sinking), row(it.shift, thickness), row(it.turn, 0.0)];
        }
        let pose = b.pose.shifted(b.centre - a.centre).relative_to(a.pose);
        let motion = (a.pose.unturn(a.shift - b.shift), a.turn_metres + b.turn_metres);
        *is_served = true;
        shapes.near_parts([colliders[0].shape(), colliders[1].shape()], pose, motion, |parts| {
            let pair = PartPair::new(shapes, parts, owner);
            *is_served &= pair.routine != Routine::General;
            if *is_served && queue.push(pair) {
                sweeps.drain(shapes, queue);
            }
        });
    }
    sweeps.drain(shapes, queue);
    core::array::from_fn(|owner| is_served[owner].then_some(sweeps.hits[owner]))
}

struct Sweeps {
    rows: [[Rows; 2]; MOST_MEETINGS],
    hits: [f32; MOST_MEETINGS],
}

impl Sweeps {
    const NONE: Self = Self { rows: [[[[0.0; 4]; 5]; 2]; MOST_MEETINGS], hits: [1.0; MOST_MEETINGS] };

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
