//! One tick of the physics. Each phase is handed only the parts that it reads and writes.

use super::constants::TICKS_PER_SLEEP_CHECK;
use super::editing::Editor;
use super::facade::Physics;
use super::solver::ExtraRows;
use super::space::{Forecasts, Space};
use super::{broad_phase, continuous, events, narrow_phase, sleep, solver, vehicles, water};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::threads::team::ThreadTeam;
use crate::{Capacities, Phase, TickReport};

pub(crate) fn step(
    physics: &mut Physics<'_>,
    scratch: &mut Arena<'_>,
    team: &ThreadTeam<'_>,
    report: &mut TickReport,
    finished: &mut dyn FnMut(Phase),
) {
    let Physics { parameters, ticks, space, contacts, joints, characters, vehicles, water, events, history, .. } =
        physics;
    let dropped = &mut report.dropped;
    history.record(&space.bodies);
    space.shrink_envelopes();
    let disturbances = space.disturbances.take();
    if cfg!(feature = "vehicles") {
        vehicles.wake_disturbed(space, contacts, &disturbances);
    }
    if cfg!(feature = "water") {
        characters.swim(space, water, parameters);
    }
    characters.ride(space, contacts, &joints.graph, parameters, **ticks);
    joints.wake_followers(&mut Editor::new(space, contacts));
    let shared = fresh(scratch);
    let forecasts = broad_phase::look_ahead(space, parameters, shared, team);
    dropped.pairs = shared.scoped(|scratch| broad_phase::update_pairs(space, contacts, scratch, team));
    let pairs = contacts.pair_count();
    finished(Phase::BroadPhase);

    dropped.contacts = shared.scoped(|scratch| {
        let (foresight, room) = ((&**parameters, forecasts), scratch.scratch(contacts.pairs.len()));
        let (threats, dropped) =
            scratch.scoped(|scratch| narrow_phase::update_contacts(space, contacts, foresight, room, scratch, team));
        dropped + continuous::foresee_impacts(space, contacts, foresight, threats, scratch, team)
    });
    shared.scoped(|scratch| events.list_impacts(space, contacts, parameters, scratch, dropped));
    finished(Phase::NarrowPhase);

    let meter = &mut |space: &Space<'_>, keys, impulse, normal| events.add_impulse(space, keys, impulse, normal);
    characters.take_blows(space, contacts, parameters, forecasts, meter);
    let mut extra = ExtraRows::default();
    if cfg!(feature = "vehicles") && !vehicles.list.is_empty() {
        extra.footings = vehicles.find_footings(space, contacts, parameters, shared, team);
    }
    if cfg!(feature = "water") {
        extra.drags = water.bear(space, parameters, shared, team);
    }
    let solved = solver::solve(space, (contacts, joints, characters), &mut extra, parameters, meter, shared, team);
    vehicles.remember(&extra.footings, &mut space.bodies, parameters.tick_seconds);
    water::keep_awake(extra.drags, space);
    joints.advance_targets(parameters.tick_seconds);
    (report.solved_contacts, report.effort) = (solved.contacts, solved.effort);
    let impacts = events.finish_impacts(&space.bodies);
    finished(Phase::Solver);

    let foresight = (forecasts, dropped.pairs + dropped.contacts == 0);
    continuous::stop_fast_bodies(space, &joints.graph, parameters, solved.start_rotations, foresight, shared, team);
    broad_phase::refresh_bounds(space, fresh(scratch), team);
    finished(Phase::Continuous);

    characters.advance(space, contacts, parameters, **ticks, team);
    finished(Phase::Characters);

    dropped.events += joints.break_overloaded(&mut Editor::new(space, contacts), &mut events.broken);
    events.list_contacts(space, contacts, fresh(scratch), dropped);
    **ticks = (**ticks + 1) % TICKS_PER_SLEEP_CHECK;
    if **ticks == 0 {
        sleep::put_to_sleep(space, contacts, (&mut joints.list, vehicles), parameters, fresh(scratch));
    }
    report.awake_bodies = *space.bodies.awake;
    finished(Phase::Sleep);

    events.list_visits_and_sleep(space, fresh(scratch), team, dropped);
    physics.raise_marks();
    (physics.marks.pairs, physics.marks.events) = (physics.marks.pairs.max(pairs), physics.marks.events.max(impacts));
    finished(Phase::Events);
}

fn fresh<'a, 'r>(scratch: &'a mut Arena<'r>) -> &'a Arena<'r> {
    scratch.rewind();
    scratch
}

/// The most scratch that any phase takes.
pub(crate) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    const fn larger(a: u64, b: u64) -> u64 {
        if a > b { a } else { b }
    }
    let colliding = bytes_of::<u32>(capacities.pairs as u64)
        + larger(narrow_phase::scratch_bytes(capacities), continuous::foresight_bytes(capacities));
    let solving = vehicles::scratch_bytes(capacities)
        + water::scratch_bytes(capacities)
        + solver::scratch_bytes(capacities)
        + continuous::scratch_bytes(capacities);
    let ending = larger(sleep::scratch_bytes(capacities), events::scratch_bytes(capacities));
    Forecasts::scratch_bytes(capacities)
        + larger(larger(broad_phase::scratch_bytes(capacities), colliding), larger(solving, ending))
}

#[cfg(feature = "internals")]
pub(crate) fn solve_alone(physics: &mut Physics<'_>, scratch: &mut Arena<'_>, team: &ThreadTeam<'_>) {
    let Physics { parameters, space, contacts, joints, characters, .. } = physics;
    solver::solve(
        space,
        (contacts, joints, characters),
        &mut ExtraRows::default(),
        parameters,
        &mut |_, _, _, _| (),
        fresh(scratch),
        team,
    );
}

#[cfg(feature = "internals")]
pub(crate) fn find_contacts_alone(
    physics: &mut Physics<'_>,
    scratch: &mut Arena<'_>,
    team: &ThreadTeam<'_>,
    from: super::BodyId,
    each: &mut dyn FnMut(glam::Vec3, f32),
) {
    let Physics { parameters, space, contacts, .. } = physics;
    broad_phase::update_pairs(space, contacts, fresh(scratch), team);
    let scratch = fresh(scratch);
    let threats = scratch.scratch(contacts.pairs.len());
    narrow_phase::update_contacts(space, contacts, (parameters, Forecasts(&[])), threats, scratch, team);
    for pair in contacts.pairs.iter() {
        for contact in contacts.chain(pair.contact) {
            let manifold = contacts.manifolds[contact as usize].unpack();
            let sign = if space.colliders.body_slot(pair.a) == from.slot() { 1.0 } else { -1.0 };
            let points = usize::from(contacts.links[contact as usize].points);
            manifold.separation[..points].iter().for_each(|&gap| each(glam::Vec3::from(manifold.normal) * sign, gap));
        }
    }
}
