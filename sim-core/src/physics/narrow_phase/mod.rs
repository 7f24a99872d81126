//! Finds where pairs touch.
//!
//! A pair is looked at only once its bodies have used up its slack. Those pairs are bucketed by routine and collided a
//! vector at a time, into a staging area. One thread then commits the results in order, so that contacts, colours and
//! drops do not depend on threads.

mod clusters;
mod convex;
mod mesh;
pub(super) mod rules;
mod seams;
mod slack;
mod stored;

use super::Physics;
use super::contacts::{Manifold, Palette, Routine};
use crate::Capacities;
use crate::lanes::{BLOCK_LANES, dispatch};
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::threads::crew::Crew;

/// Small enough to stay in cache until it is committed.
const MAX_STAGED_MANIFOLDS: u64 = 2048;

const CONVEX_PAIRS_PER_CHUNK: usize = 4 * BLOCK_LANES;
const STORED_PAIRS_PER_CHUNK: usize = 24;

const fn staged_manifolds(pairs: u64) -> u64 {
    let wanted = (pairs * clusters::MAX_CLUSTERS as u64).next_multiple_of(BLOCK_LANES as u64);
    if wanted < MAX_STAGED_MANIFOLDS { wanted } else { MAX_STAGED_MANIFOLDS }
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let (pairs, staged) = (capacities.pairs as u64, staged_manifolds(capacities.pairs as u64));
    2 * bytes_of::<u32>(pairs) + bytes_of::<Manifold>(staged) + bytes_of::<f32>(staged)
}

/// Returns how many contacts found no room.
pub(super) fn update_contacts(physics: &mut Physics<'_>, scratch: &Arena<'_>, crew: &Crew<'_>) -> u64 {
    slack::spend(physics, crew);
    let buckets = due_pairs(physics, scratch);
    let staged = staged_manifolds(physics.contacts.pairs.len() as u64) as usize;
    let (manifolds, slacks) = (scratch.scratch::<Manifold>(staged), scratch.scratch::<f32>(staged));
    let (simd, mut dropped) = (crew.simd, 0);
    for (routine, bucket) in Routine::ALL.into_iter().zip(buckets).filter(|(_, bucket)| !bucket.is_empty()) {
        let stride = if routine == Routine::Stored { clusters::MAX_CLUSTERS } else { 1 };
        for due in bucket.chunks(staged / stride) {
            let world = &*physics;
            if routine == Routine::Stored {
                let out = (manifolds.as_chunks_mut().0, &mut *slacks);
                crew.for_each(out, due.len(), STORED_PAIRS_PER_CHUNK, |first, (manifolds, slacks)| {
                    stored::collide(world, &due[first..], manifolds, slacks);
                });
            } else {
                let (out, rows) = ((&mut *manifolds, &mut *slacks), due.len().next_multiple_of(BLOCK_LANES));
                crew.for_each(out, rows, CONVEX_PAIRS_PER_CHUNK, |first, (manifolds, slacks)| {
                    dispatch!(simd, convex::collide(world, routine, &due[first..], manifolds, slacks));
                });
            }
            for ((&pair, found), &slack) in due.iter().zip(manifolds.chunks(stride)).zip(&*slacks) {
                let touching = found.iter().take_while(|manifold| manifold.points() > 0).count();
                dropped += commit(physics, pair as usize, &found[..touching], slack);
            }
        }
    }
    dropped
}

/// The indices of the pairs with no slack left, for each routine.
fn due_pairs<'a>(physics: &Physics<'_>, scratch: &'a Arena<'_>) -> [&'a [u32]; Routine::ALL.len()] {
    let pairs = &*physics.contacts.pairs;
    let (due, mut count) = (scratch.scratch::<u32>(pairs.len()), 0);
    for (index, pair) in (0..).zip(pairs) {
        due[count] = index;
        count += usize::from(pair.slack_metres <= 0.0);
    }
    let routine_of = |index: u32| pairs[index as usize].routine as usize;
    let mut sizes = [0; Routine::ALL.len()];
    due[..count].iter().for_each(|&index| sizes[routine_of(index)] += 1);
    let mut unclaimed = scratch.scratch::<u32>(count);
    let mut buckets = sizes.map(|size| (unclaimed.split_off_mut(..size).expect("the sizes add up"), 0));
    for &index in &due[..count] {
        let (bucket, len) = &mut buckets[routine_of(index)];
        bucket[*len] = index;
        *len += 1;
    }
    buckets.map(|(bucket, _)| &*bucket)
}

/// Gives a pair the contacts that were found for it, and returns how many there was no room for.
#[inline]
fn commit(physics: &mut Physics<'_>, index: usize, found: &[Manifold], slack: f32) -> u64 {
    let (contacts, bodies) = (&mut physics.contacts, &mut physics.bodies);
    contacts.pairs[index].slack_metres = slack;
    let pair = contacts.pairs[index];

    if found.is_empty() && pair.contact == NONE {
        return 0;
    }
    let rows = [physics.slots.row(pair.a), physics.slots.row(pair.b)];
    let rotations = [bodies.rotation.get(rows[0]), bodies.rotation.get(rows[1])];

    // Old contacts are reused in order, with their colours.
    let (mut last, mut next, mut kept) = (NONE, pair.contact, 0);
    while next != NONE && kept < found.len() {
        contacts.fill(next, &found[kept], rotations);
        (last, next, kept) = (next, contacts.links[next as usize].next, kept + 1);
    }
    if next == NONE && kept == found.len() {
        return 0;
    }

    let palette = &mut Palette::new(bodies, rows.map(Some));
    contacts.release_chain(next, palette);
    *contacts.link_after(index, last) = NONE;
    for manifold in &found[kept..] {
        let Some(contact) = contacts.allocate(&pair, palette) else {
            contacts.pairs[index].slack_metres = slack::SPENT;
            break;
        };
        contacts.fill(contact, manifold, rotations);
        *contacts.link_after(index, last) = contact;
        (last, kept) = (contact, kept + 1);
    }
    if let Some(sleeper) = palette.rows.into_iter().flatten().find(|&row| kept > 0 && row >= physics.awake()) {
        physics.wake_row(sleeper);
    }
    (found.len() - kept) as u64
}
