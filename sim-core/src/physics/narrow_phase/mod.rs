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

use self::clusters::{MOST_CLUSTERS, USUAL_CLUSTERS};
use self::commit::{PairUpdate, commit, renew};
use self::due::Due;
use super::collide::Routine;
use super::contacts::{Contacts, Manifold};
use super::parameters::Parameters;
use super::space::Space;
use crate::Capacities;
use crate::lanes::{BLOCK_LANES, dispatch};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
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
    dropped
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

/// The few pairs that touch in more directions than are staged are collided again, alone.
#[inline(never)]
fn commit_crowded(space: &mut Space<'_>, contacts: &mut Contacts<'_>, parameters: &Parameters, due: Due) -> u64 {
    let mut manifolds = [Manifold::EMPTY; MOST_CLUSTERS];
    let update = general::collide_crowded(&Inputs { space, contacts, parameters }, due, &mut manifolds);
    commit(space, contacts, due, &manifolds, &update)
}
