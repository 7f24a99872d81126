//! Decides when a pair must be looked at again.
//!
//! A pair is granted some slack, which its bodies' motion uses up. Bodies that only quiver get theirs back. That keeps
//! the contacts of a settled stack as they are, and a slight lean from ever growing into a fall.

use crate::lanes::{BLOCK_LANES, Lanes, Mask, Quats, Vec3s, set_lanes};
use crate::memory::NONE;
use crate::physics::bodies::traits;
use crate::physics::collide::RoundedBox;
use crate::physics::colliders::ColliderView;
use crate::physics::constants::{
    JOINTED_REUSE_METRES_PER_SECOND, QUIVER_METRES, QUIVER_SHARE, REUSE_METRES, REUSE_METRES_PER_SECOND, REUSE_SHARE,
    SPECULATIVE_METRES, TIP_METRES,
};
use crate::physics::contacts::{AXIS_STEPS, Contacts, Manifold, Pair};
use crate::physics::shapes::ShapeKind;
use crate::physics::space::{Forecasts, Space};

/// The slack of a pair that must be looked at, however little it has moved.
pub const SPENT: f32 = f32::MIN;

/// The most by which a stored axis can differ from the true one.
const AXIS_ERROR: f32 = 0.87 / AXIS_STEPS;

/// The slack of a pair whose shapes are at least `separation` apart, the thinner having `thickness`.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn granted<L: Lanes>(separation: L, thickness: L, may_tip: bool) -> L {
    let most = L::select(
        separation.lt(L::splat(SPECULATIVE_METRES)),
        L::splat(if may_tip { TIP_METRES } else { REUSE_METRES }),
        L::splat(REUSE_METRES),
    );
    (separation - SPECULATIVE_METRES).max(L::zero()) + (thickness * REUSE_SHARE).min(most)
}

/// Whether either may have a hull, which can [tip](TIP_METRES).
#[inline(always)]
pub fn may_tip(colliders: [ColliderView<'_>; 2]) -> bool {
    colliders.iter().any(|it| matches!(it.shape().kind(), ShapeKind::Hull | ShapeKind::Compound))
}

/// What a pair stores of a normal along which it is `separation` apart, in steps.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn stored_axis<L: Lanes>(normal: Vec3s<L>, separation: L) -> Vec3s<L> {
    let Vec3s { x, y, z } =
        normal * L::select(separation.ge(L::splat(SPECULATIVE_METRES)), L::splat(AXIS_STEPS), L::zero());
    Vec3s::new((x + 0.5).floor(), (y + 0.5).floor(), (z + 0.5).floor())
}

/// What it takes to tell how far pairs have moved.
pub struct SlackMeter<'a, 'r> {
    space: &'a Space<'r>,
    forecasts: Forecasts<'a>,
    manifolds: &'a [Manifold],
    rotations: &'a [[[f32; 4]; 2]],
    seconds: f32,
    has_joints: bool,
}

impl<'a, 'r> SlackMeter<'a, 'r> {
    pub fn new(
        space: &'a Space<'r>,
        contacts: &'a mut Contacts<'_>,
        forecasts: Forecasts<'a>,
        seconds: f32,
    ) -> (Self, &'a mut [Pair]) {
        let (manifolds, rotations) = (&*contacts.manifolds, &*contacts.rotations);
        let has_joints = *space.exclusions.joints > 0;
        (Self { space, forecasts, manifolds, rotations, seconds, has_joints }, &mut contacts.pairs)
    }

    /// Takes from each pair's slack the most that its surfaces can have closed in the last tick, and all of it if they may meet
    /// in the next. Calls `due` with the index and the pair of each that has none left.
    #[inline(always)]
    pub fn spend<L: Lanes>(&self, pairs: &mut [Pair], mut due: impl FnMut(usize, &Pair)) {
        let (bodies, keys, forecasts) = (&self.space.bodies, self.space.rows(), self.forecasts);
        let (travel, classes) = (&*bodies.travel, &*bodies.class);
        for (first, pairs) in (0..).step_by(L::WIDTH).zip(pairs.chunks_mut(L::WIDTH)) {
            let (mut rows, mut slack_rows, last) = ([[0; 2]; BLOCK_LANES], [[0.0; 4]; BLOCK_LANES], pairs.len() - 1);
            // The most that a touching pair may move, and keep its contact.
            let mut reuse_speeds = [0.0; BLOCK_LANES];
            for lane in 0..L::WIDTH {
                let pair = &pairs[lane.min(last)];
                (rows[lane], slack_rows[lane]) = ([keys.row(pair.a), keys.row(pair.b)], pair.slack_row());
                reuse_speeds[lane] =
                    f32::from_bits(REUSE_METRES_PER_SECOND.to_bits() * u32::from(pair.contact != NONE));
            }
            for (speed, [a, b]) in reuse_speeds.iter_mut().zip(rows).take(if self.has_joints { L::WIDTH } else { 0 }) {
                let is_jointed = |row: usize| (classes[row].traits & traits::LINKED != 0) & classes[row].is_dynamic();
                *speed = Lanes::min(
                    *speed,
                    if is_jointed(a) | is_jointed(b) { JOINTED_REUSE_METRES_PER_SECOND } else { *speed },
                );
            }
            let (axis, slack) = Vec3s::from_row(L::gather(|lane| slack_rows[lane]));
            let (axis, lively) = (axis * L::splat(1.0 / AXIS_STEPS), L::load(&reuse_speeds) * self.seconds);
            let touching = lively.gt(L::zero());
            let a = L::gather(|lane| bytemuck::cast(travel[rows[lane][0]]));
            let moved = closed(axis, a, L::gather(|lane| bytemuck::cast(travel[rows[lane][1]])));
            let (slack, mut is_spent) = (slack - moved, touching & moved.gt(lively));
            if !forecasts.0.is_empty() {
                let a = L::gather(|lane| forecasts.of(rows[lane][0]).rows()[0]);
                let coming = closed(axis, a, L::gather(|lane| forecasts.of(rows[lane][1]).rows()[0]));
                is_spent =
                    is_spent | coming.gt(L::select(touching, lively, slack + (SPECULATIVE_METRES - REUSE_METRES)));
            }
            let (slack, mut slacks) = (L::select(is_spent, L::splat(SPENT), slack), [0.0; BLOCK_LANES]);
            slack.store(&mut slacks);
            pairs.iter_mut().zip(slacks).for_each(|(pair, slack)| pair.slack_metres = slack);
            let mut spent = (L::first(last + 1) & slack.le(L::zero())).bits();
            for lane in set_lanes(spent & (touching & slack.gt(L::splat(SPENT))).bits()) {
                let (contact, pair) = (pairs[lane].contact as usize, &mut pairs[lane]);
                pair.slack_metres = left_over(self.space, pair, &self.manifolds[contact], self.rotations[contact]);
                spent ^= u32::from(pair.slack_metres > 0.0) << lane;
            }
            set_lanes(spent).for_each(|lane| due(first + lane, &pairs[lane]));
        }
    }
}

/// From a pair's stored axis, and rows of each body's shift and turn in metres.
#[inline(always)]
fn closed<L: Lanes>(axis: Vec3s<L>, a: [L; 4], b: [L; 4]) -> L {
    let ((of_a, turn_of_a), (of_b, turn_of_b)) = (Vec3s::from_row(a), Vec3s::from_row(b));
    let doubt = L::select(axis.length_squared().gt(L::zero()), L::splat(AXIS_ERROR), L::splat(1.0));
    (of_a - of_b).dot(axis) + (of_a - of_b).length() * doubt + turn_of_a + turn_of_b
}

/// The slack that a touching pair has left, judged by where its bodies are and not by the way that they took.
#[inline(never)]
fn left_over(space: &Space<'_>, pair: &Pair, manifold: &Manifold, rotations: [[f32; 4]; 2]) -> f32 {
    let colliders = [space.collider(pair.a), space.collider(pair.b)];
    let (bodies, rows) = (&space.bodies, colliders.map(|it| it.row));
    let origin = bodies.origin_of_pair(rows);
    let mut drift =
        bodies.pose(rows[0], origin).position - bodies.pose(rows[1], origin).position - manifold.unpack().offset;
    let (mut turned, mut thickness) = (0.0, f32::MAX);
    for ((row, then), sign) in rows.into_iter().zip(rotations.map(Quats::from_row)).zip([1.0, -1.0]) {
        let (collider, now) = (space.own(row).shape(), bodies.axes(row).rotation);
        let turn = (then.conjugate() * now).xyz * 2.0;
        turned += RoundedBox::<f32>::splat(collider.core_row()).swept_by(turn);
        thickness = Lanes::min(thickness, collider.thickness);
        if let Some(extra) = bodies.extras.get(bodies.extra[row] as usize) {
            let centre = Vec3s::splat(extra.centre);
            drift += (now.rotate(centre) - then.rotate(centre)) * sign;
            turned += turn.length() * extra.eccentricity;
        }
    }
    let left = Lanes::min(QUIVER_METRES, QUIVER_SHARE * thickness) - (drift.length() + turned);
    // Four points on a solid are most likely a whole side, as in a tower.
    let is_seated = manifold.points() == 4 && !colliders[1].shape().kind().is_surface();
    if may_tip(colliders) && !is_seated { Lanes::min(left, TIP_METRES - turned) } else { left }
}
