//! Solves the contacts and joints, and moves the awake bodies.
//!
//! Most islands take four sub-steps of Erin Catto's soft step, together in one batch. An island that would sag or stretch
//! there is taken out and given what it needs: more sub-steps, or a direct solve, which no ratio of masses can trouble.

mod batch;
mod body_rows;
mod body_view;
mod constrained;
mod contacts;
mod demand;
mod direct;
mod drag;
mod effort;
mod entry;
mod extra_rows;
mod joints;
mod listing;
mod members;
mod motion;
mod promotion;
mod riders;
mod schedule;
mod shared_bodies;
mod sub_step;
mod wheels;

use self::batch::{Batch, Constraints};
use self::body_view::BodyView;
use self::constrained::Constrained;
use self::effort::{Demands, Plan};
pub(super) use self::extra_rows::ExtraRows;
use self::motion::Motions;
use self::sub_step::SubStep;
use super::characters::Characters;
use super::contacts::Contacts;
use super::joints::Joints;
use super::parameters::Parameters;
use super::space::{ImpulseMeter, Space};
use crate::memory::{Arena, NONE};
use crate::threads::team::ThreadTeam;
use crate::{Capacities, Effort};

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let solving = promotion::scratch_bytes(capacities)
        + schedule::scratch_bytes(capacities)
        + direct::scratch_bytes(capacities)
        + extra_rows::scratch_bytes(capacities);
    let listing = listing::passing_bytes(capacities);
    riders::scratch_bytes(capacities)
        + listing::scratch_bytes(capacities)
        + effort::scratch_bytes(capacities)
        + motion::scratch_bytes(capacities)
        + if solving > listing { solving } else { listing }
}

pub(super) struct Solved<'a> {
    pub contacts: u32,
    pub effort: Effort,
    /// Each awake body's rotation before the tick.
    pub start_rotations: &'a [[f32; 4]],
}

pub(super) fn solve<'a>(
    space: &mut Space<'_>,
    (contacts, joints, characters): (&mut Contacts<'_>, &mut Joints<'_>, &Characters<'_>),
    extra: &mut ExtraRows<'_>,
    parameters: &Parameters,
    meter: ImpulseMeter<'_>,
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> Solved<'a> {
    let view = &BodyView::new(space, parameters);
    let riders = riders::list(view, characters, scratch);

    let (entries, solved_contacts) = listing::list(view, contacts, &joints.list, scratch, team);
    let constrained =
        Constrained::find(view, entries, riders.iter().map(|rider| rider.row).chain(extra.bodies()), scratch);
    let demands = Demands::judge(view, entries, (contacts, joints), (constrained, riders, extra), scratch, team);
    let plan = Plan::new(view, (entries, demands, extra), &joints.list, parameters.solver_budget, scratch);

    let mut motions = Motions::begin(view, (entries, constrained), plan.starved_joints(), scratch, team);
    let mut constraints =
        Constraints { contacts, joints: &mut joints.list, general: &mut joints.general, driven: &joints.driven, meter };
    let promoted = promotion::solve(view, &plan, (&mut motions, riders, extra), &mut constraints, scratch, team);
    let (entries, riders) = (plan.retain_base(entries), riders::retain(riders, |row| plan.is_base(row)));
    let step = SubStep::base(view.tick_seconds);
    let local = &|row| if plan.is_base(row) { row } else { NONE };
    Batch { step, entries, riders, extra: (extra, local), motions: &mut motions, direct: None }.solve(
        view,
        &mut constraints,
        scratch,
        team,
    );
    motions.take_over(promoted.outcomes);

    let (effort, waiting) = (plan.effort(promoted.direct_work), plan.waiting(scratch));
    waiting.iter().filter(|&&row| plan.is_held(row)).for_each(|&row| motions.hold(row));
    let start_rotations = motions.finish(space, parameters, scratch, team);
    waiting.iter().for_each(|&row| space.bodies.still_seconds.set(row as usize, [0.0]));
    Solved { contacts: solved_contacts, effort, start_rotations }
}
