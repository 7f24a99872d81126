//! Solves the contacts and joints, and moves the awake bodies, by Erin Catto's soft step.
//!
//! Contacts are found once, and each of four sub-steps then accelerates the bodies, solves with soft springs that push
//! overlap out, moves the bodies, and solves again rigidly to take back the speed that the springs added.

mod constraint;
mod free_rotation;
mod impulses;
mod joints;
mod motion;
mod peculiar;
mod schedule;
mod shared_bodies;
mod twist;

use self::constraint::{Constraints, Inputs};
use self::impulses::{Pass, Springs};
use self::joints::JointSchedule;
use self::motion::Motions;
use self::schedule::Schedule;
use self::shared_bodies::Bodies;
use super::Physics;
use super::constants::SUB_STEPS;
use super::contacts::COLOURS;
use crate::Capacities;
use crate::lanes::{Simd, dispatch};
use crate::memory::Arena;
use crate::threads::shared::Shared;
use crate::threads::stages::Order;
use crate::threads::team::ThreadTeam;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    motion::scratch_bytes(capacities) + schedule::scratch_bytes(capacities) + joints::scratch_bytes(capacities)
}

pub(super) struct Solved<'a> {
    pub contacts: u32,
    /// Each awake body's rotation before the tick.
    pub start_rotations: &'a [[f32; 4]],
}

pub(super) fn solve<'a>(physics: &mut Physics<'_>, scratch: &'a Arena<'_>, team: &ThreadTeam<'_>) -> Solved<'a> {
    let seconds = physics.header.tick_seconds / SUB_STEPS as f32;
    let mut motions = Motions::begin(physics, seconds, scratch, team);
    let mut schedule = Schedule::new(physics, motions.resting_row(), scratch, team);
    let mut joints = JointSchedule::new(physics, motions.resting_row(), scratch);
    prepare(physics, &motions, &mut schedule, team);
    joints.prepare(physics, &motions, team);

    let springs = Springs::new(seconds);
    // Contacts come second, so that joints never have the last word on overlap.
    let mut run_both = |pass, joints: &mut JointSchedule<'_>, motions: &mut Motions<'_>| {
        let bodies = &motions.bodies();
        joints.run(pass, seconds, bodies, team);
        run(pass, &springs, &mut schedule, bodies, team);
    };
    for sub_step in 0..SUB_STEPS {
        motions.accelerate(team);
        if sub_step == 0 {
            run_both(Pass::WarmStart, &mut joints, &mut motions);
        }
        run_both(Pass::Push, &mut joints, &mut motions);
        motions.advance(seconds, team);
        joints.refresh(&motions, team);
        run_both(Pass::Relax, &mut joints, &mut motions);
    }
    if schedule.bouncy {
        run(Pass::Bounce, &springs, &mut schedule, &motions.bodies(), team);
    }

    remember(physics, &mut schedule, team);
    joints.remember(physics);
    Solved { contacts: schedule.contacts, start_rotations: motions.finish(physics, team) }
}

fn prepare(physics: &Physics<'_>, motions: &Motions<'_>, schedule: &mut Schedule<'_>, team: &ThreadTeam<'_>) {
    let (simd, inputs) = (team.simd, &Inputs { physics, responses: motions.responses, velocities: motions.velocities });
    let entries = schedule.entries;
    let prepare =
        |first, blocks: &mut [Constraints]| dispatch!(simd, constraint::prepare(inputs, &entries[first..], blocks));
    team.for_stages(schedule.blocks, &schedule.cuts, Order::Any, prepare);
    prepare(schedule.colours[COLOURS].start, schedule.overflow());
}

/// One pass over every contact, a colour at a time.
fn run(pass: Pass, springs: &Springs, schedule: &mut Schedule<'_>, bodies: &Bodies<'_>, team: &ThreadTeam<'_>) {
    let apply =
        |simd: Simd, blocks: &mut [Constraints]| dispatch!(simd, impulses::apply(pass, springs, bodies, blocks));
    // These may share bodies, so they go one at a time.
    apply(Simd::SCALAR, schedule.overflow());
    let simd = team.simd;
    team.for_stages(schedule.blocks, &schedule.cuts, Order::InTurn, move |_, blocks| apply(simd, blocks));
}

/// Keeps the impulses and separations for the next tick.
fn remember(physics: &mut Physics<'_>, schedule: &mut Schedule<'_>, team: &ThreadTeam<'_>) {
    let (simd, manifolds) = (team.simd, &Shared::new(&mut physics.contacts.manifolds));
    let write = |blocks: &[Constraints]| {
        // SAFETY: a contact that was listed twice would have failed the check of its colour, and the overflow has one thread.
        #[expect(unsafe_code)]
        let write = |contact, index: usize, row| unsafe { manifolds.change(contact, |it| it.0[index] = row) };
        dispatch!(simd, constraint::remember(blocks, write))
    };
    team.for_stages(schedule.blocks, &schedule.cuts, Order::Any, |_, blocks| write(blocks));
    write(schedule.overflow());
}
