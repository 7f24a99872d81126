//! Restitution, in the sub-step in which a gap closes.
//!
//! Contacts bounce one at a time, again and again until none approaches (Smith et al., "Reflections on Simultaneous Impact"). So a
//! row of balls passes an impulse on, and no bounce makes energy. For a point that closes at the speed u:
//!
//! ```text
//! J v' = -e u,  at the time t = separation / u
//! ```
//!
//! The bodies keep their new velocities for the whole sub-step, so each is first moved back by its change of velocity times t.

use glam::Vec3;

use super::block::{ContactBlock, Row};
use super::solve::measure;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::solver::entry::readable;
use crate::physics::solver::motion::{Motions, Twist, Twists};
use crate::physics::solver::sub_step::SubStep;

/// What still approaches after this many rounds is stopped with no bounce.
const MOST_ROUNDS: u8 = 100;
/// A flat landing needs a few rounds for its points to share the rebound evenly.
const POINT_ROUNDS: usize = 8;
/// A slower impact that does not bounce is left to the springs.
const PLASTIC_METRES_PER_SECOND: f32 = 0.5;
/// Slower than this is rounding.
const LEAST_METRES_PER_SECOND: f32 = 1e-3;

/// Whether a rebound at this speed would outlast two ticks, for a pair that is pressed together by so much speed in each.
#[inline(always)]
pub fn outlasts<L: Lanes>(rebound: L, pressing: L) -> L::Mask {
    rebound.gt(pressing.max(L::splat(LEAST_METRES_PER_SECOND)))
}

/// Is told of a measured contact, the impulse on its second body, and the part of that which is along the normal.
pub type BounceMeter<'a> = &'a mut dyn FnMut(u32, Vec3, f32);

/// `rounds` has a place for each row of the motions.
pub fn bounce(
    blocks: &mut [ContactBlock],
    motions: &mut Motions<'_>,
    rounds: &mut [u8],
    step: SubStep,
    meter: BounceMeter<'_>,
) {
    // For each body, one more than the last round in which it bounced.
    rounds.fill(0);
    for round in 0..MOST_ROUNDS {
        let mut any_bounced = false;
        for block in blocks.iter().filter(|block| block.members.bouncy != 0) {
            for lane in 0..block.members.count as usize {
                let rows = [0, 1].map(|side| readable(block.members.rows[side][lane]));
                if block.restitution.0[lane] > 0.0
                    && rows.iter().any(|&row| rounds[row] >= round)
                    && bounce_one(block, lane, rows, motions, step, meter)
                {
                    (0..2)
                        .filter(|&side| block.inverse_masses[side].0[lane] > 0.0)
                        .for_each(|side| rounds[rows[side]] = round + 1);
                    any_bounced = true;
                }
            }
        }
        match (any_bounced, round) {
            (false, 0) => return,
            (false, _) => break,
            _ => {}
        }
    }
    // A body that has been moved back must not seem to reach its next neighbour too soon.
    for block in blocks.iter_mut().filter(|block| block.members.bouncy != 0) {
        for lane in 0..block.members.count as usize {
            if block.members.rows.iter().any(|rows| rounds[readable(rows[lane])] > 0) {
                measure::<f32>(motions.displacements, block, lane);
            }
        }
    }
}

/// The two bodies of one contact.
struct Pair {
    twists: [Twists<f32>; 2],
    /// Along each of the world's axes.
    inverse_masses: [Vec3s<f32>; 2],
    weights: [f32; 2],
}

impl Pair {
    /// How fast B moves from A along a row.
    fn speed(&self, direction: Vec3s<f32>, row: &Row, lane: usize) -> f32 {
        along(&self.twists, direction, row, lane)
    }

    fn apply(&mut self, direction: Vec3s<f32>, row: &Row, lane: usize, impulse: f32) {
        for (side, impulse) in [-impulse, impulse].into_iter().enumerate() {
            self.twists[side].linear += direction * self.inverse_masses[side] * impulse;
            self.twists[side].angular += Vec3s::get(&row.arms[side], lane) * (self.weights[side] * impulse);
        }
    }
}

#[inline(always)]
fn along([a, b]: &[Twists<f32>; 2], direction: Vec3s<f32>, row: &Row, lane: usize) -> f32 {
    (b.linear - a.linear).dot(direction) + row.turning(lane, a.angular, b.angular)
}

/// Returns whether it bounced.
#[inline]
fn bounce_one(
    block: &ContactBlock,
    lane: usize,
    rows: [usize; 2],
    motions: &mut Motions<'_>,
    step: SubStep,
    meter: BounceMeter<'_>,
) -> bool {
    let of_both =
        |twists: &[Twist]| rows.map(|row| Twists::<f32>::gather(|_| *twists.get(row).unwrap_or(&[[0.0; 4]; 2])));
    // Without the warm start, which is only a guess at what the other constraints will do.
    let (before, moved) = (of_both(motions.unconstrained), of_both(motions.displacements));
    let (normal, restitution, pull) = (Vec3s::get(&block.normal, lane), block.restitution.0[lane], block.pull.0[lane]);
    let points = &block.points[..block.members.points()];
    let load = points.iter().map(|it| it.row.impulse.0[lane] * it.mass.0[lane].recip_above(0.0)).fold(0.0, Lanes::max);
    let pressing = Lanes::max(pull * step.seconds, load) * step.count as f32;

    let (mut targets, mut first_seconds) = ([None; 4], f32::MAX);
    for (point, target) in points.iter().zip(&mut targets) {
        let approach = -along(&before, normal, &point.row, lane);
        let gap = point.start_separation.0[lane] + along(&moved, normal, &point.row, lane);
        let bounces = outlasts(approach * restitution, pressing);
        if gap < approach * step.seconds && (bounces || approach > pressing + PLASTIC_METRES_PER_SECOND) {
            // A sub-step's velocity is that of its middle.
            let seconds = Lanes::max(gap, 0.0) / approach;
            let late = pull * (seconds - 0.5 * step.seconds);
            *target = Some(if bounces { restitution * (approach + late) + late } else { 0.0 });
            first_seconds = Lanes::min(first_seconds, seconds);
        }
    }
    if first_seconds == f32::MAX {
        return false;
    }

    let masses = [0, 1].map(|side| block.inverse_masses[side].0[lane]);
    let free = |side: usize| {
        if block.members.extra == 0 { Vec3s::new(1.0, 1.0, 1.0) } else { block.movement(side, lane) }
    };
    let mut pair = Pair {
        twists: before,
        inverse_masses: [0, 1].map(|side| free(side) * masses[side]),
        weights: masses.map(|it| if it > 0.0 { 1.0 } else { 0.0 }),
    };
    let mut impulses = [0.0; 4];
    for _ in 0..if points.len() == 1 && block.members.extra == 0 { 1 } else { POINT_ROUNDS } {
        for ((point, target), impulse) in points.iter().zip(targets).zip(&mut impulses) {
            let Some(target) = target else { continue };
            let shortfall = target - pair.speed(normal, &point.row, lane);
            let change = Lanes::max(point.mass.0[lane] * shortfall, -*impulse);
            pair.apply(normal, &point.row, lane, change);
            *impulse += change;
        }
    }
    // Rounds that have not settled may overshoot, and so make energy. This share of them is the best that does not.
    let (mut wanted, mut given) = (0.0, 0.0);
    for ((point, target), impulse) in points.iter().zip(targets).zip(impulses) {
        let start = along(&before, normal, &point.row, lane);
        wanted += impulse * (target.unwrap_or(start) - start);
        given += impulse * (pair.speed(normal, &point.row, lane) - start);
    }
    for (point, impulse) in points.iter().zip(&mut impulses).filter(|_| given > wanted) {
        let change = *impulse * (wanted / given - 1.0);
        pair.apply(normal, &point.row, lane, change);
        *impulse += change;
    }
    let load = impulses.iter().sum();
    let friction = apply_friction(&mut pair, block, lane, load);
    if block.members.measured >> lane & 1 == 1 {
        meter(block.members.constraints[lane], (normal * load + friction).into(), load);
    }

    for side in (0..2).filter(|&side| masses[side] > 0.0) {
        let (after, row) = (pair.twists[side], rows[side]);
        let change =
            [after.linear - before[side].linear, after.angular - before[side].angular].map(|it| it.to_row(0.0));
        let outputs = [
            (&mut motions.velocities[row], 1.0),
            (&mut motions.unconstrained[row], 1.0),
            (&mut motions.displacements[row], -first_seconds),
        ];
        for (twist, scale) in outputs {
            twist
                .as_flattened_mut()
                .iter_mut()
                .zip(change.as_flattened())
                .for_each(|(it, change)| *it += change * scale);
        }
    }
    true
}

/// Coulomb friction, for a normal impulse of `load`. Returns its impulse.
fn apply_friction(pair: &mut Pair, block: &ContactBlock, lane: usize, load: f32) -> Vec3s<f32> {
    let (tangents, mass) = (block.tangent_directions::<f32>(lane), Vec3s::<f32>::get(&block.tangent_mass, lane));
    let drift = |index: usize| if block.members.extra == 0 { 0.0 } else { block.drift[index].0[lane] };
    let [first, second] = [0, 1].map(|index| pair.speed(tangents[index], &block.tangents[index], lane) + drift(index));
    let wanted = [-(mass.x * first + mass.z * second), -(mass.z * first + mass.y * second)];
    let size = Lanes::sqrt(wanted[0] * wanted[0] + wanted[1] * wanted[1]);
    let share = Lanes::min(load * block.friction.0[lane] * size.recip_above(1e-30), 1.0);
    (0..2).for_each(|index| pair.apply(tangents[index], &block.tangents[index], lane, wanted[index] * share));
    (tangents[0] * wanted[0] + tangents[1] * wanted[1]) * share
}
