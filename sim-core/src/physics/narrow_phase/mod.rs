//! Finds where pairs touch.
//!
//! A pair is looked at only once its bodies have used up its slack. Those pairs are bucketed by routine and collided a
//! vector at a time, into a staging area, and committed from there.

mod clusters;
mod commit;
mod convex;
mod due;
mod mesh;
pub(super) mod rules;
mod seams;
mod slack;
mod stored;

use self::commit::{Note, commit, renew};
use self::due::Due;
use super::Physics;
use super::contacts::{Manifold, Routine};
use crate::Capacities;
use crate::lanes::{BLOCK_LANES, dispatch};
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::threads::team::ThreadTeam;

/// Small enough to stay in cache until it is committed.
const MAX_STAGED_MANIFOLDS: u64 = 2048;

const CONVEX_PAIRS_PER_CHUNK: usize = 2 * BLOCK_LANES;
const STORED_PAIRS_PER_CHUNK: usize = 8;

const fn staged_manifolds(pairs: u64) -> u64 {
    let wanted = (pairs * clusters::MAX_CLUSTERS as u64).next_multiple_of(BLOCK_LANES as u64);
    if wanted < MAX_STAGED_MANIFOLDS { wanted } else { MAX_STAGED_MANIFOLDS }
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let staged = staged_manifolds(capacities.pairs as u64);
    due::scratch_bytes(capacities)
        + bytes_of::<Manifold>(staged)
        + bytes_of::<Note>(staged)
        + bytes_of::<u8>(staged)
        + bytes_of::<u32>(capacities.contacts.div_ceil(32) as u64)
}

/// Returns how many contacts found no room.
pub(super) fn update_contacts(physics: &mut Physics<'_>, scratch: &Arena<'_>, team: &ThreadTeam<'_>) -> u64 {
    let buckets = due::list(physics, scratch, team);
    let staged = staged_manifolds(physics.contacts.pairs.len() as u64) as usize;
    let mut stage = Stage {
        manifolds: scratch.scratch(staged),
        notes: scratch.scratch(staged),
        changed: scratch.scratch(staged),
        contact_marks: scratch.scratch(physics.contacts.links.capacity().div_ceil(32)),
    };
    let mut dropped = 0;
    for (routine, bucket) in Routine::ALL.into_iter().zip(buckets).filter(|(_, bucket)| !bucket.is_empty()) {
        dropped += match routine {
            Routine::Stored => {
                bucket.chunks(staged / clusters::MAX_CLUSTERS).map(|due| stage.stored(physics, due, team)).sum::<u64>()
            }
            _ => bucket.chunks(staged).map(|due| stage.convex(physics, routine, due, team)).sum(),
        };
    }
    dropped
}

struct Stage<'a> {
    manifolds: &'a mut [Manifold],
    notes: &'a mut [Note],
    changed: &'a mut [u8],
    contact_marks: &'a mut [u32],
}

impl Stage<'_> {
    fn convex(&mut self, physics: &mut Physics<'_>, routine: Routine, due: &[Due], team: &ThreadTeam<'_>) -> u64 {
        let (world, simd, rows) = (&*physics, team.simd, due.len().next_multiple_of(BLOCK_LANES));
        let out = (&mut *self.manifolds, &mut *self.notes);
        team.for_runs(out, rows, CONVEX_PAIRS_PER_CHUNK, |first, _, (manifolds, notes)| {
            dispatch!(simd, convex::collide(world, routine, &due[first..], manifolds, notes));
        });
        renew(&mut physics.contacts, due, self, team);
        let changed = (0..due.len()).filter(|&at| self.changed[at] != 0);
        changed.map(|at| commit(physics, due[at], &self.manifolds[at..=at], &self.notes[at])).sum()
    }

    fn stored(&mut self, physics: &mut Physics<'_>, due: &[Due], team: &ThreadTeam<'_>) -> u64 {
        let (world, manifolds) = (&*physics, self.manifolds.as_chunks_mut().0);
        team.for_runs(
            (&mut *manifolds, &mut *self.notes),
            due.len(),
            STORED_PAIRS_PER_CHUNK,
            |first, _, (manifolds, notes)| {
                stored::collide(world, &due[first..], manifolds, notes);
            },
        );
        due.iter()
            .zip(&*manifolds)
            .zip(&*self.notes)
            .map(|((&due, found), note)| commit(physics, due, found, note))
            .sum()
    }
}
