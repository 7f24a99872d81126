//! Finds where pairs touch.
//!
//! A pair is looked at only once its bodies have used up its slack. Those pairs are bucketed by routine and collided a
//! vector at a time, into a staging area, and committed from there.

mod clusters;
mod commit;
mod due;
mod general;
mod ghosts;
mod meeting;
mod mesh;
mod parts;
mod recollision;
mod renewal;
mod rules;
mod seams;
mod slack;
mod threats;
mod wide;

use self::clusters::MOST_CLUSTERS;
pub(super) use self::clusters::USUAL_CLUSTERS;
use self::commit::{PairUpdate, commit, renew};
use self::due::Due;
pub(super) use self::general::{Buffers, MOST_MEETINGS};
pub(super) use self::meeting::Meeting;
pub(super) use self::recollision::collide_again;
use self::renewal::{CROWDED, THREATENED};
use super::collide::Routine;
use super::colliders::Key;
use super::contacts::{Contacts, Link, Manifold, Pair};
use super::parameters::Parameters;
use super::space::{Forecasts, Space};
use super::waking::wake;
use crate::Capacities;
use crate::lanes::{BLOCK_LANES, dispatch};
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::threads::team::ThreadTeam;

/// Small enough to stay in cache until it is committed.
const MAX_STAGED_MANIFOLDS: u64 = 2048;

const WIDE_PAIRS_PER_CHUNK: usize = 2 * BLOCK_LANES;
const GENERAL_PAIRS_PER_CHUNK: usize = 16;

const fn staged_manifolds(pairs: u64) -> u64 {
    let wanted = (pairs * USUAL_CLUSTERS as u64).next_multiple_of(BLOCK_LANES as u64);
    if wanted < MAX_STAGED_MANIFOLDS { wanted } else { MAX_STAGED_MANIFOLDS }
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let staged = staged_manifolds(capacities.pairs as u64);
    due::scratch_bytes(capacities)
        + bytes_of::<Manifold>(staged)
        + bytes_of::<PairUpdate>(staged)
        + 2 * bytes_of::<u8>(staged)
        + bytes_of::<u32>(capacities.contacts.div_ceil(32) as u64)
}

/// Fills `threats` with the pairs that may hit in the coming tick. Returns those, and how many contacts found no room.
pub(super) fn update_contacts<'t>(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    (parameters, forecasts): (&Parameters, Forecasts<'_>),
    threats: &'t mut [u32],
    scratch: &Arena<'_>,
    team: &ThreadTeam<'_>,
) -> (&'t [u32], u64) {
    let buckets = due::list(space, contacts, (forecasts, parameters.tick_seconds), scratch, team);
    let staged = staged_manifolds(contacts.pairs.len() as u64) as usize;
    let mut staging = Staging {
        parameters,
        forecasts,
        manifolds: scratch.scratch(staged),
        updates: scratch.scratch(staged),
        changed: scratch.scratch(staged),
        marks: scratch.scratch(staged),
        contact_marks: scratch.scratch(contacts.links.capacity().div_ceil(32)),
    };
    let (mut dropped, mut count) = (0, 0);
    for (routine, bucket) in
        Routine::ALL.into_iter().flat_map(|it| [it; 2]).zip(buckets).filter(|(_, bucket)| !bucket.is_empty())
    {
        for due in bucket.chunks(if routine == Routine::General { staged / USUAL_CLUSTERS } else { staged }) {
            dropped += match routine {
                Routine::General => staging.general(space, contacts, due, team),
                _ => staging.wide(space, contacts, routine, due, team),
            };
            for (due, marks) in due.iter().zip(&*staging.marks) {
                (threats[count], count) = (due.pair, count + usize::from(marks & THREATENED));
            }
        }
    }
    if dropped > 0 {
        make_room_on_the_ground(space, contacts, parameters);
    }
    (&threats[..count], dropped)
}

/// Contacts with static and kinematic bodies take the places of those between dynamic ones, so that nothing leaves the level.
#[cold]
fn make_room_on_the_ground(space: &mut Space<'_>, contacts: &mut Contacts<'_>, parameters: &Parameters) {
    let is_loose = |space: &Space<'_>, keys: [Key; 2]| keys.iter().all(|&key| space.collider(key).is_dynamic());
    let (mut victims, mut sleepers) = (0..contacts.pairs.len(), space.bodies.awake()..space.bodies.len());
    for index in victims.clone() {
        let Pair { a, b, slack_metres, .. } = contacts.pairs[index];
        if slack_metres != slack::SPENT || is_loose(space, [a, b]) {
            continue;
        }
        let (due, mut found) = (Due { pair: index as u32, contact: NONE }, [Manifold::EMPTY; MOST_CLUSTERS]);
        renewal::collide_alone(&Inputs { space, contacts, parameters, forecasts: Forecasts(&[]) }, due, &mut found);
        while replace_contacts(space, contacts, index, &found) > 0 {
            let can_give = |pair: &Pair| pair.contact != NONE && is_loose(space, [pair.a, pair.b]);
            if let Some(victim) = victims.find(|&at| can_give(&contacts.pairs[at])) {
                replace_contacts(space, contacts, victim, &[]);
                continue;
            }
            // A sleeper's contacts are parked, so it must wake to give one up.
            let keeps_one = |&row: &usize| {
                let is_spare = |link: &Link| is_loose(space, [link.a, link.b]);
                row >= space.bodies.awake()
                    && space.bodies.is_dynamic(row)
                    && contacts.chain(space.bodies.rest[row].parked).any(|it| is_spare(&contacts.links[it as usize]))
            };
            let Some(sleeper) = sleepers.find(keeps_one) else { return };
            wake(space, contacts, sleeper);
            victims.end = contacts.pairs.len();
        }
    }
}

/// What colliding a pair reads.
pub(super) struct Inputs<'a> {
    pub space: &'a Space<'a>,
    pub contacts: &'a Contacts<'a>,
    pub parameters: &'a Parameters,
    pub forecasts: Forecasts<'a>,
}

struct Staging<'a> {
    parameters: &'a Parameters,
    forecasts: Forecasts<'a>,
    manifolds: &'a mut [Manifold],
    updates: &'a mut [PairUpdate],
    changed: &'a mut [u8],
    marks: &'a mut [u8],
    contact_marks: &'a mut [u32],
}

impl Staging<'_> {
    fn wide(
        &mut self,
        space: &mut Space<'_>,
        contacts: &mut Contacts<'_>,
        routine: Routine,
        due: &[Due],
        team: &ThreadTeam<'_>,
    ) -> u64 {
        let inputs = &Inputs { space, contacts, parameters: self.parameters, forecasts: self.forecasts };
        let (out, simd) = (((&mut *self.manifolds, &mut *self.updates), &mut *self.marks), team.simd);
        team.for_runs(out, due.len().next_multiple_of(BLOCK_LANES), WIDE_PAIRS_PER_CHUNK, |first, _, out| {
            dispatch!(simd, wide::collide(inputs, routine, &due[first..], out));
        });
        renew(contacts, due, self, team);
        let changed = (0..due.len()).filter(|&at| self.changed[at] != 0);
        changed.map(|at| commit(space, contacts, due[at], &self.manifolds[at..=at], &self.updates[at])).sum()
    }

    fn general(
        &mut self,
        space: &mut Space<'_>,
        contacts: &mut Contacts<'_>,
        due: &[Due],
        team: &ThreadTeam<'_>,
    ) -> u64 {
        let (parameters, forecasts, manifolds) = (self.parameters, self.forecasts, self.manifolds.as_chunks_mut().0);
        let (inputs, out) = (&Inputs { space, contacts, parameters, forecasts }, (&mut *manifolds, &mut *self.updates));
        // A few pairs may be compounds of many parts.
        let chunk = (due.len() / 32).clamp(2, GENERAL_PAIRS_PER_CHUNK);
        team.for_runs((out, &mut *self.marks), due.len(), chunk, |first, _, (out, marks)| {
            renewal::collide(inputs, &due[first..], out.0, out.1, marks);
        });
        let commit_one = |at: usize| match self.marks[at] & CROWDED {
            0 => commit(space, contacts, due[at], &manifolds[at], &self.updates[at]),
            _ => commit_crowded(space, contacts, parameters, due[at]),
        };
        (0..due.len()).map(commit_one).sum()
    }
}

/// Gives a pair these contacts for one tick. Returns how many found no room.
pub(super) fn replace_contacts(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    pair: usize,
    found: &[Manifold],
) -> u64 {
    let (update, contact) = (PairUpdate::spent(space, &contacts.pairs[pair]), contacts.pairs[pair].contact);
    commit(space, contacts, Due { pair: pair as u32, contact }, found, &update)
}

/// The few pairs that touch in more directions than are staged are collided again, alone.
#[inline(never)]
fn commit_crowded(space: &mut Space<'_>, contacts: &mut Contacts<'_>, parameters: &Parameters, due: Due) -> u64 {
    let mut manifolds = [Manifold::EMPTY; MOST_CLUSTERS];
    let update =
        renewal::collide_alone(&Inputs { space, contacts, parameters, forecasts: Forecasts(&[]) }, due, &mut manifolds);
    commit(space, contacts, due, &manifolds, &update)
}
