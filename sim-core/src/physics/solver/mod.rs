//! Solves the contacts and joints, and moves the awake bodies.
//!
//! Most islands take four sub-steps of Erin Catto's soft step, together in one batch. An island that would sag or stretch
//! there is taken out and given what it needs: more sub-steps, or a direct solve, which no ratio of masses can trouble.

mod batch;
mod body_view;
mod contacts;
mod direct;
mod effort;
mod joints;
mod listing;
mod motion;
mod promotion;
mod riders;
mod schedule;

use self::batch::{Batch, Constraints};
use self::body_view::BodyView;
use self::effort::{Demands, Plan};
use self::motion::Motions;
use super::Physics;
use super::constants::SUB_STEPS;
use crate::memory::Arena;
use crate::threads::team::ThreadTeam;
use crate::{Capacities, Effort};

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    riders::scratch_bytes(capacities)
        + listing::scratch_bytes(capacities)
        + effort::scratch_bytes(capacities)
        + motion::scratch_bytes(capacities)
        + promotion::scratch_bytes(capacities)
        + schedule::scratch_bytes(capacities)
        + direct::scratch_bytes(capacities)
}

pub(super) struct Solved<'a> {
    pub contacts: u32,
    pub effort: Effort,
    /// Each awake body's rotation before the tick.
    pub start_rotations: &'a [[f32; 4]],
}

/// One of the equal parts of a tick.
#[derive(Clone, Copy)]
struct SubStep {
    /// In a tick. It is a power of two.
    count: u32,
    seconds: f32,
    /// Its length over that of a base sub-step, to which stored impulses are scaled.
    scale: f32,
    /// Whether it is a hard island's.
    is_promoted: bool,
}

impl SubStep {
    fn base(tick_seconds: f32) -> Self {
        Self { is_promoted: false, ..Self::promoted(SUB_STEPS as u32, tick_seconds) }
    }

    fn promoted(count: u32, tick_seconds: f32) -> Self {
        Self { count, seconds: tick_seconds / count as f32, scale: SUB_STEPS as f32 / count as f32, is_promoted: true }
    }
}

pub(super) fn solve<'a>(physics: &mut Physics<'_>, scratch: &'a Arena<'_>, team: &ThreadTeam<'_>) -> Solved<'a> {
    let riders = riders::list(physics, scratch);
    let Physics { header, slots, bodies, extras, contacts, joints, .. } = physics;
    let view = &BodyView::new(header, slots, bodies, extras);

    let demands = Demands::new(view, &joints.list, &joints.graph, riders, scratch);
    let (entries, solved_contacts) = listing::list(view, &demands, contacts, &mut joints.list, scratch, team);
    let plan = Plan::new(view, entries, &joints.list, header.solver_budget, scratch);
    let (mut motions, start_rotations) =
        Motions::begin(view, entries, plan.starved_joints(&joints.list), scratch, team);

    let mut constraints = Constraints { contacts, joints: &mut joints.list };
    let promoted = promotion::solve(view, &plan, (&mut motions, riders), &mut constraints, scratch, team);
    let (entries, riders) = (plan.retain_base(entries), riders::retain(riders, |row| plan.is_base(row)));
    let step = SubStep::base(view.tick_seconds);
    Batch { step, entries, riders, motions: &mut motions, direct: None }.solve(view, &mut constraints, scratch, team);
    motions.take_over(promoted.outcomes);

    let (effort, waiting) = (plan.effort(promoted.direct_work), plan.waiting(scratch));
    waiting.iter().filter(|&&row| plan.is_held(row)).for_each(|&row| motions.hold(row));
    motions.finish(bodies, extras, header.tick_seconds, team);
    waiting.iter().for_each(|&row| bodies.still_seconds.set(row as usize, [0.0]));
    Solved { contacts: solved_contacts, effort, start_rotations }
}
