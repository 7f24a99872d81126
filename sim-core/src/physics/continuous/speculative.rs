//! Gives each fast pair the contact that it will have at its time of impact, with the gap that is still to close.
//!
//! The ordinary solver then stops both bodies in the right sub-step, and through their joints. What only passes close by has no
//! contact at all. The method is Ross Nordby's, from Bepu Physics.

use glam::Vec3;

use super::approach::{Approach, SOLVER_LEAD_TICKS, touches};
use super::unswept_metres;
use crate::Capacities;
use crate::lanes::Lanes;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::collide::UNUSED;
use crate::physics::colliders::ColliderView;
use crate::physics::constants::{HEAP_CONTACTS, REUSE_METRES, SPECULATIVE_METRES, SWEEP_METRES};
use crate::physics::contacts::{Contacts, Manifold, Pair};
use crate::physics::narrow_phase::{collide_pair, replace_contacts};
use crate::physics::parameters::Parameters;
use crate::physics::shapes::ShapeKind;
use crate::physics::space::{Forecast, Forecasts, Space};
use crate::threads::team::ThreadTeam;

const PAIRS_PER_CHUNK: usize = 256;
/// A normal serves for as long as the pair has moved sideways by less than this share of its half thicknesses: about 1°.
const SIDEWAYS_SHARE: f32 = 0.02;
/// The most impacts that are foreseen for one pair in a tick, and the most contacts that it may then have.
const MOST_IMPACTS: usize = 5;
const MOST_CONTACTS: usize = 16;

/// What a pair needs, where it is no fraction of the tick at which it hits.
const NOTHING: f32 = -1.0;
const NO_CONTACT: f32 = -2.0;

pub(in crate::physics) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Forecast>(capacities.bodies as u64) + bytes_of::<f32>(capacities.pairs as u64)
}

/// Also returns how many contacts found no room.
pub(in crate::physics) fn foresee_impacts<'a>(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    parameters: &Parameters,
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> (Forecasts<'a>, u64) {
    let (list, mut any_is_fast) = (scratch.scratch::<Forecast>(space.bodies.awake()), false);
    for (row, forecast) in list.iter_mut().enumerate() {
        let is_slow = space.is_slow(row, parameters.tick_seconds);
        *forecast = if is_slow { Forecast::STILL } else { space.forecast(row, parameters) };
        any_is_fast |= !is_slow;
    }
    let (forecasts, count) = if any_is_fast { (Forecasts(list), contacts.pairs.len()) } else { (Forecasts(&[]), 0) };
    let dropped = scratch.scoped(|scratch| {
        let (needs, (seen, known)) = (scratch.scratch::<f32>(count), (&*space, &*contacts));
        team.for_each((&known.pairs[..count], &mut *needs), count, PAIRS_PER_CHUNK, |_, (pairs, needs)| {
            pairs.iter().zip(needs).for_each(|(pair, need)| *need = need_of(seen, known, forecasts, pair));
        });
        let mut dropped = 0;
        for (index, &need) in needs.iter().enumerate().filter(|it| *it.1 != NOTHING) {
            dropped += match need {
                NO_CONTACT => replace_contacts(space, contacts, index, &[]),
                _ => add_contacts(space, contacts, parameters, forecasts, index, need),
            };
        }
        dropped
    });
    (forecasts, dropped)
}

#[inline(always)]
fn need_of(space: &Space<'_>, contacts: &Contacts<'_>, forecasts: Forecasts<'_>, pair: &Pair) -> f32 {
    let rows = [pair.a, pair.b].map(|key| space.row(key));
    let [a, b] = rows.map(|row| forecasts.of(row));
    let known_gap = if pair.contact == NONE { pair.slack_metres + (SPECULATIVE_METRES - REUSE_METRES) } else { 0.0 };
    let (room, squared) =
        (Lanes::max(known_gap, 0.0) - a.turn_metres - b.turn_metres, a.shift.distance_squared(b.shift));
    if squared <= room * room.abs() {
        return NOTHING;
    }
    let travel = Lanes::sqrt(squared) + a.turn_metres + b.turn_metres;
    if is_jostling(space, pair, rows, travel) {
        NOTHING
    } else {
        need_of_near(space, contacts, forecasts, pair, travel)
    }
}

#[inline(never)]
fn need_of_near(space: &Space<'_>, contacts: &Contacts<'_>, forecasts: Forecasts<'_>, pair: &Pair, travel: f32) -> f32 {
    let (colliders, gap) = ([pair.a, pair.b].map(|key| space.collider(key)), least_gap(contacts, pair));
    let (is_convex, motions) =
        (colliders[1].shape().kind() < ShapeKind::Compound, colliders.map(|it| forecasts.of(it.row)));
    let mut would_act = false;
    if touches(colliders, gap) {
        // One plane parts two convex shapes wherever they slide.
        if is_convex || travel <= SPECULATIVE_METRES {
            return NOTHING;
        }
    } else if pair.contact != NONE {
        let size = colliders.iter().map(|it| it.shape().thickness).fold(f32::MAX, Lanes::min) * 2.0;
        let turning = motions[0].turn_metres + motions[1].turn_metres;
        for contact in contacts.chain(pair.contact) {
            let manifold = contacts.manifolds[contact as usize].unpack();
            let (normal, shift) = (Vec3::from(manifold.normal), motions[0].shift - motions[1].shift);
            let closing = normal.dot(shift) + turning;
            let gap = manifold.separation.into_iter().fold(UNUSED, Lanes::min);
            let sideways = (shift.reject_from_normalized(normal).length() + turning) * gap;
            would_act |= closing * SOLVER_LEAD_TICKS > gap && sideways > SIDEWAYS_SHARE * size * closing;
        }
        if !would_act && if is_convex { turning } else { travel } <= SPECULATIVE_METRES {
            return NOTHING;
        }
    }
    if is_convex && pair.contact == NONE && stays_apart(space, colliders, motions) {
        return NOTHING;
    }
    let approach = Approach::new(space, forecasts, colliders, gap);
    match approach.time_of_impact(space, colliders) {
        Some(fraction) => fraction,
        None if would_act && !approach.is_near_by_turning(contacts, pair) => NO_CONTACT,
        None => NOTHING,
    }
}

/// In a heap, or for a body that only rocks, an impact that does not bounce and cannot go deep is not worth a sweep.
#[inline(always)]
fn is_jostling(space: &Space<'_>, pair: &Pair, rows: [usize; 2], travel: f32) -> bool {
    let [a, b] = rows.map(|row| space.bodies.colours[row].count_ones());
    let is_shallow = |it: ColliderView<'_>| {
        it.fixture().restitution == 0.0
            && travel < if it.is_dynamic() { unswept_metres(it.shape().thickness) } else { SWEEP_METRES }
    };
    (a.max(b) >= HEAP_CONTACTS || a.min(b) >= 2 || a.max(b) >= 1 && travel < REUSE_METRES)
        && is_shallow(space.collider(pair.a))
        && is_shallow(space.collider(pair.b))
}

/// Whether the plane that parts two convex colliders now will do so for the whole tick.
fn stays_apart(space: &Space<'_>, colliders: [ColliderView<'_>; 2], [of_a, of_b]: [&Forecast; 2]) -> bool {
    let [a, b] = colliders.map(|it| space.shapes.piece(it.shape(), it.pose()));
    let axis = a.rough_axis(&b, SPECULATIVE_METRES);
    Lanes::max((of_a.shift - of_b.shift).dot(axis.normal.into()), 0.0) + of_a.turn_metres + of_b.turn_metres
        < axis.separation
}

/// A contact that bears a load has none.
fn least_gap(contacts: &Contacts<'_>, pair: &Pair) -> f32 {
    let gap_of = |contact: u32| {
        let manifold = &contacts.manifolds[contact as usize];
        Lanes::min(
            manifold.least_separation(),
            if manifold.0[Manifold::IMPULSE_ROW] == [0.0; 4] { UNUSED } else { 0.0 },
        )
    };
    contacts.chain(pair.contact).map(gap_of).fold(UNUSED, Lanes::min)
}

/// Sweeps on from the first impact, at `fraction` of the tick, and makes the contacts of each.
fn add_contacts(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    parameters: &Parameters,
    forecasts: Forecasts<'_>,
    index: usize,
    mut fraction: f32,
) -> u64 {
    let pair = contacts.pairs[index];
    let (colliders, gap) = ([pair.a, pair.b].map(|key| space.collider(key)), least_gap(contacts, &pair));
    let (mut approach, mut found) = (Approach::new(space, forecasts, colliders, gap), [Manifold::EMPTY; MOST_CONTACTS]);
    let is_convex = colliders[1].shape().kind() < ShapeKind::Compound;
    // What two dynamic bodies do after they meet depends on too much to foresee.
    let slider =
        colliders.iter().position(|it| it.is_dynamic()).filter(|_| !colliders.iter().all(|it| it.is_dynamic()));
    let kept = if touches(colliders, gap) { contacts.chain(pair.contact).count() } else { 0 };
    if kept >= MOST_CONTACTS {
        return 0;
    }
    found.iter_mut().zip(contacts.chain(pair.contact)).for_each(|(place, it)| *place = contacts.manifolds[it as usize]);

    let mut count = kept;
    for _ in 0..MOST_IMPACTS {
        let (before, earlier) = (approach.moved(), count);
        approach.advance_to(fraction);
        let manifolds = approach.with_bodies_there(space, |space| collide_pair(space, contacts, parameters, index));
        for manifold in manifolds.iter().take_while(|it| it.points() > 0).take(MOST_CONTACTS - count) {
            if let Some(foreseen) = approach.seen_from_start(manifold.unpack(), before) {
                foreseen.scatter(&mut found[count..]);
                count += 1;
            }
        }
        if count > earlier {
            let Some(slider) = slider.filter(|_| !is_convex) else { break };
            found[earlier..count].iter().for_each(|manifold| approach.deflect(slider, &manifold.unpack()));
        }
        let Some(next) = approach.time_of_impact(space, [pair.a, pair.b].map(|key| space.collider(key))) else { break };
        fraction = next;
    }
    if count == kept { 0 } else { replace_contacts(space, contacts, index, &found[..count]) }
}
