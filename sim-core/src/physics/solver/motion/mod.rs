//! The awake bodies as the solver sees them, from the start of the tick to its end.

mod attitude;
mod begin;
mod caps;
mod coasting;
mod finish;
mod free_rotation;
mod twist;

use bytemuck::{Pod, Zeroable};

pub(super) use self::attitude::Attitude;
use self::attitude::Turning;
pub(super) use self::twist::{Response, Responses, Twist, Twists};
use super::constrained::{self, BODIES_PER_CHUNK, Constrained};
use super::sub_step::SubStep;
use crate::Capacities;
use crate::lanes::{BLOCK_LANES, Lanes, dispatch};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;
use crate::threads::team::ThreadTeam;

const FLOATS_PER_CHUNK: usize = 8 * BODIES_PER_CHUNK;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let rows = padded(capacities.moving_bodies() as usize) as u64 + 1;
    let jointed = if capacities.joints == 0 { 0 } else { bytes_of::<Attitude>(rows) + 2 * bytes_of::<f32>(rows) };
    4 * bytes_of::<Twist>(rows)
        + bytes_of::<Response>(rows)
        + bytes_of::<[f32; 4]>(rows)
        + bytes_of::<u8>(rows)
        + constrained::scratch_bytes(rows)
        + jointed
}

/// What [`Motions::subset`] takes.
pub(super) const fn subset_bytes(bodies: u64) -> u64 {
    let rows = bodies.next_multiple_of(BLOCK_LANES as u64) + 1;
    5 * bytes_of::<Twist>(rows) + bytes_of::<Response>(rows) + bytes_of::<Attitude>(rows)
}

/// One row for each body of a batch, padding, and then one row that stands for every body at rest.
pub(super) struct Motions<'a> {
    rows: usize,
    /// The rows of a chunk that has none are stale.
    constrained: Constrained<'a>,
    pub velocities: &'a mut [Twist],
    pub displacements: &'a mut [Twist],
    pub responses: &'a mut [Response],
    /// Empty unless some joint is awake.
    pub attitudes: &'a mut [Attitude],
    /// Speeds that correct overlap and joints in this sub-step. They move the bodies, but add no momentum. Empty unless the
    /// batch has a direct solver.
    pub corrections: &'a mut [Twist],
    /// What gravity and forces add in a sub-step.
    gains: &'a mut [Twist],
    /// The velocities as they would be in this sub-step without the constraints that are warm started.
    pub unconstrained: &'a mut [Twist],
}

/// How one body's tick went, in a batch other than the base.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Outcome {
    velocity: Twist,
    displacement: Twist,
    response: Response,
    attitude: Attitude,
    row: u32,
}

impl<'a> Motions<'a> {
    /// With stale rows, but for the one at rest.
    fn new(rows: usize, has_joints: bool, has_corrections: bool, scratch: &'a Arena<'_>) -> Self {
        let resting = padded(rows);
        let motions = Self {
            rows,
            constrained: Constrained::default(),
            velocities: scratch.scratch(resting + 1),
            displacements: scratch.scratch(resting + 1),
            responses: scratch.scratch(resting + 1),
            attitudes: scratch.scratch(if has_joints { resting + 1 } else { 0 }),
            corrections: scratch.scratch(if has_corrections { resting } else { 0 }),
            gains: scratch.scratch(resting),
            unconstrained: scratch.scratch(resting),
        };
        (motions.velocities[resting], motions.displacements[resting], motions.responses[resting]) = Zeroable::zeroed();
        motions.attitudes.last_mut().into_iter().for_each(|attitude| *attitude = attitude::AT_REST);
        motions.corrections.fill(Twist::zeroed());
        motions
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Copies of some rows, before any sub-step, for a batch of their own.
    pub fn subset<'s>(&self, rows: &[u32], step: SubStep, is_direct: bool, scratch: &'s Arena<'_>) -> Motions<'s> {
        let subset = Motions::new(rows.len(), !self.attitudes.is_empty(), is_direct, scratch);
        for local in 0..padded(rows.len()) {
            let row = rows.get(local).map_or(padded(self.rows), |&row| row as usize);
            (subset.velocities[local], subset.unconstrained[local]) = (self.velocities[row], self.velocities[row]);
            (subset.displacements[local], subset.responses[local]) = (Twist::zeroed(), self.responses[row]);
            subset.gains[local] =
                self.gains.get(row).unwrap_or(&Twist::zeroed()).map(|it| it.map(|it| it * step.scale));
            subset.attitudes.get_mut(local).into_iter().for_each(|attitude| *attitude = self.attitudes[row]);
        }
        subset
    }

    /// Of the copy of the base batch's `row`.
    pub fn outcome(&self, local: usize, row: u32) -> Outcome {
        let (velocity, displacement) = (self.velocities[local], self.displacements[local]);
        let attitude = *self.attitudes.get(local).unwrap_or(&attitude::AT_REST);
        Outcome { velocity, displacement, response: self.responses[local], attitude, row }
    }

    /// Spares the sub-steps from turning a body whose outcome is known.
    pub fn stop_tracking(&mut self, row: u32) {
        self.attitudes.get_mut(row as usize).into_iter().for_each(|attitude| *attitude = attitude::AT_REST);
    }

    /// Undoes a body's tick.
    pub fn hold(&mut self, row: u32) {
        (self.velocities[row as usize], self.displacements[row as usize]) = Zeroable::zeroed();
    }

    pub fn take_over(&mut self, outcomes: &[Outcome]) {
        for &Outcome { velocity, displacement, response, attitude, row } in outcomes {
            let row = row as usize;
            (self.velocities[row], self.displacements[row], self.responses[row]) = (velocity, displacement, response);
            self.attitudes.get_mut(row).into_iter().for_each(|place| *place = attitude);
        }
    }

    /// Starts a sub-step: adds gravity and forces, and warm starts.
    ///
    /// A warm start applies every constraint's impulse of the last sub-step again. What those impulses did to a body is
    /// just how far it ended from its unconstrained velocity, so only the tick's first sub-step visits them.
    pub fn accelerate(&mut self, team: &ThreadTeam<'_>) {
        let (simd, floats, constrained) = (team.simd, self.rows * 8, self.constrained);
        let streams = ((flat(self.velocities), flat(self.unconstrained)), &*flat(self.gains));
        team.for_each(streams, floats.next_multiple_of(BLOCK_LANES), FLOATS_PER_CHUNK, |first, (outputs, gains)| {
            if constrained.has_any_near(first / 8) {
                dispatch!(simd, accelerate_floats(outputs.0, outputs.1, gains));
            }
        });
    }

    /// Moves the bodies by their corrections alone, and returns whether any had one.
    pub fn correct(&mut self, seconds: f32) -> bool {
        let mut has_moved = false;
        for (row, correction) in self.corrections.iter().enumerate().filter(|(_, it)| **it != Twist::zeroed()) {
            let moved = self.displacements[row].as_flattened_mut();
            moved.iter_mut().zip(correction.as_flattened()).for_each(|(moved, speed)| *moved += speed * seconds);
            attitude::correct(&mut self.attitudes[row], &self.responses[row], correction, seconds);
            has_moved = true;
        }
        has_moved
    }

    /// Moves the bodies through a sub-step.
    pub fn advance(&mut self, seconds: f32, team: &ThreadTeam<'_>) {
        let (simd, live, floats) = (team.simd, self.rows, (self.rows * 8).next_multiple_of(BLOCK_LANES));
        let constrained = self.constrained;
        for speeds in [&*flat(self.velocities), &*flat(self.corrections)].into_iter().filter(|it| !it.is_empty()) {
            team.for_each((flat(self.displacements), speeds), floats, FLOATS_PER_CHUNK, |first, (moved, speeds)| {
                if constrained.has_any_near(first / 8) {
                    dispatch!(simd, advance_floats(moved, speeds, seconds));
                }
            });
        }
        if self.attitudes.is_empty() {
            return;
        }
        let streams = ((&mut *self.attitudes, &mut *self.responses), (&mut *self.velocities, &mut *self.unconstrained));
        let corrections = &*self.corrections;
        team.for_each(streams, padded(live), BODIES_PER_CHUNK, |first, ((attitudes, responses), speeds)| {
            let ((velocities, unconstrained), corrections) = (speeds, corrections.get(first..).unwrap_or_default());
            let part = Turning { attitudes, responses, velocities, unconstrained, corrections };
            if constrained.has_any_near(first) {
                dispatch!(simd, attitude::advance(part, live - first, seconds));
            }
        });
    }
}

fn flat(twists: &mut [Twist]) -> &mut [f32] {
    twists.as_flattened_mut().as_flattened_mut()
}

#[inline(always)]
fn accelerate_floats<L: Lanes>(velocities: &mut [f32], unconstrained: &mut [f32], gains: &[f32]) {
    let outputs = velocities.chunks_exact_mut(L::WIDTH).zip(unconstrained.chunks_exact_mut(L::WIDTH));
    for ((velocity, unconstrained), gain) in outputs.zip(gains.chunks_exact(L::WIDTH)) {
        let (by_constraints, free) = (L::load(velocity) - L::load(unconstrained), L::load(velocity) + L::load(gain));
        free.store(unconstrained);
        (free + by_constraints).store(velocity);
    }
}

#[inline(always)]
fn advance_floats<L: Lanes>(displacements: &mut [f32], velocities: &[f32], seconds: f32) {
    for (moved, velocity) in displacements.chunks_exact_mut(L::WIDTH).zip(velocities.chunks_exact(L::WIDTH)) {
        (L::load(moved) + L::load(velocity) * seconds).store(moved);
    }
}
