//! Finds where pairs touch.
//!
//! A pair is looked at only once its bodies have used up its slack. Those pairs are bucketed by routine and collided a
//! vector at a time, into a staging area, and committed from there.

mod clusters;
mod commit;
mod due;
mod general;
mod mesh;
mod rules;
mod seams;
mod slack;
mod wide;

use bytemuck::Zeroable;

use self::clusters::MOST_CLUSTERS;
pub(super) use self::clusters::USUAL_CLUSTERS;
use self::commit::{PairUpdate, commit, renew};
use self::due::Due;
use super::collide::Routine;
use super::contacts::{Contacts, Manifold, Pair};
use super::parameters::Parameters;
use super::space::Space;
use crate::Capacities;
use crate::lanes::{BLOCK_LANES, dispatch};
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::threads::team::ThreadTeam;

/// Small enough to stay in cache until it is committed.
const MAX_STAGED_MANIFOLDS: u64 = 2048;

const WIDE_PAIRS_PER_CHUNK: usize = 2 * BLOCK_LANES;
const GENERAL_PAIRS_PER_CHUNK: usize = 8;

const fn staged_manifolds(pairs: u64) -> u64 {
    let wanted = (pairs * USUAL_CLUSTERS as u64).next_multiple_of(BLOCK_LANES as u64);
    if wanted < MAX_STAGED_MANIFOLDS { wanted } else { MAX_STAGED_MANIFOLDS }
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let staged = staged_manifolds(capacities.pairs as u64);
    due::scratch_bytes(capacities)
        + bytes_of::<Manifold>(staged)
        + bytes_of::<PairUpdate>(staged)
        + bytes_of::<u8>(staged)
        + bytes_of::<u32>(capacities.contacts.div_ceil(32) as u64)
}

/// Returns how many contacts found no room.
pub(super) fn update_contacts(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    parameters: &Parameters,
    scratch: &Arena<'_>,
    team: &ThreadTeam<'_>,
) -> u64 {
    let buckets = due::list(space, contacts, parameters.tick_seconds, scratch, team);
    let staged = staged_manifolds(contacts.pairs.len() as u64) as usize;
    let mut staging = Staging {
        parameters: *parameters,
        manifolds: scratch.scratch(staged),
        updates: scratch.scratch(staged),
        changed: scratch.scratch(staged),
        contact_marks: scratch.scratch(contacts.links.capacity().div_ceil(32)),
    };
    let mut dropped = 0;
    for (routine, bucket) in Routine::ALL.into_iter().zip(buckets).filter(|(_, bucket)| !bucket.is_empty()) {
        dropped += match routine {
            Routine::General => bucket
                .chunks(staged / USUAL_CLUSTERS)
                .map(|due| staging.general(space, contacts, due, team))
                .sum::<u64>(),
            _ => bucket.chunks(staged).map(|due| staging.wide(space, contacts, routine, due, team)).sum(),
        };
    }
    if dropped > 0 {
        make_room_on_the_ground(space, contacts, parameters);
    }
    dropped
}

/// Contacts with static and kinematic bodies take the places of those between dynamic ones, so that nothing leaves the level.
#[cold]
fn make_room_on_the_ground(space: &mut Space<'_>, contacts: &mut Contacts<'_>, parameters: &Parameters) {
    let is_loose =
        |space: &Space<'_>, pair: &Pair| [pair.a, pair.b].iter().all(|&key| space.collider(key).is_dynamic());
    let mut victims = 0..contacts.pairs.len();
    for index in victims.clone() {
        if contacts.pairs[index].slack_metres != slack::SPENT || is_loose(space, &contacts.pairs[index]) {
            continue;
        }
        let found = collide_pair(space, contacts, parameters, index);
        while replace_contacts(space, contacts, index, &found) > 0 {
            let can_give = |&at: &usize| contacts.pairs[at].contact != NONE && is_loose(space, &contacts.pairs[at]);
            let Some(victim) = victims.find(can_give) else { return };
            replace_contacts(space, contacts, victim, &[]);
        }
    }
}

/// What colliding a pair reads.
struct Inputs<'a> {
    space: &'a Space<'a>,
    contacts: &'a Contacts<'a>,
    parameters: &'a Parameters,
}

struct Staging<'a> {
    parameters: Parameters,
    manifolds: &'a mut [Manifold],
    updates: &'a mut [PairUpdate],
    changed: &'a mut [u8],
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
        let (inputs, simd) = (&Inputs { space, contacts, parameters: &self.parameters }, team.simd);
        let (out, rows) = ((&mut *self.manifolds, &mut *self.updates), due.len().next_multiple_of(BLOCK_LANES));
        team.for_runs(out, rows, WIDE_PAIRS_PER_CHUNK, |first, _, (manifolds, updates)| {
            dispatch!(simd, wide::collide(inputs, routine, &due[first..], manifolds, updates));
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
        let (inputs, manifolds) =
            (&Inputs { space, contacts, parameters: &self.parameters }, self.manifolds.as_chunks_mut().0);
        let out = ((&mut *manifolds, &mut *self.updates), &mut *self.changed);
        team.for_runs(out, due.len(), GENERAL_PAIRS_PER_CHUNK, |first, _, ((manifolds, updates), crowded)| {
            general::collide(inputs, &due[first..], manifolds, updates, crowded);
        });
        let commit_one = |at: usize| match self.changed[at] {
            0 => commit(space, contacts, due[at], &manifolds[at], &self.updates[at]),
            _ => commit_crowded(space, contacts, &self.parameters, due[at]),
        };
        (0..due.len()).map(commit_one).sum()
    }
}

/// One pair's manifolds, with its bodies where they are now. They end at the first that has no points.
pub(super) fn collide_pair(
    space: &Space<'_>,
    contacts: &Contacts<'_>,
    parameters: &Parameters,
    pair: usize,
) -> [Manifold; USUAL_CLUSTERS] {
    let (due, mut found) = (Due { pair: pair as u32, contact: NONE }, [[Manifold::EMPTY; USUAL_CLUSTERS]]);
    general::collide(
        &Inputs { space, contacts, parameters },
        &[due],
        &mut found,
        &mut [PairUpdate::zeroed()],
        &mut [0],
    );
    found[0]
}

/// Gives a pair these contacts for one tick. Returns how many found no room.
pub(super) fn replace_contacts(
    space: &mut Space<'_>,
    contacts: &mut Contacts<'_>,
    pair: usize,
    found: &[Manifold],
) -> u64 {
    let Pair { a, b, contact, .. } = contacts.pairs[pair];
    let rotations = [a, b].map(|key| space.bodies.rotation.get(space.row(key)));
    let update = PairUpdate { rotations, slack_metres: slack::SPENT };
    commit(space, contacts, Due { pair: pair as u32, contact }, found, &update)
}

/// The few pairs that touch in more directions than are staged are collided again, alone.
#[inline(never)]
fn commit_crowded(space: &mut Space<'_>, contacts: &mut Contacts<'_>, parameters: &Parameters, due: Due) -> u64 {
    let mut manifolds = [Manifold::EMPTY; MOST_CLUSTERS];
    let update = general::collide_crowded(&Inputs { space, contacts, parameters }, due, &mut manifolds);
    commit(space, contacts, due, &manifolds, &update)
}
