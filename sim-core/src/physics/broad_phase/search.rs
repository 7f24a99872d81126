//! Finds the pairs that moved bodies have newly made, in an order that does not depend on threads.

use bytemuck::{Pod, Zeroable};

use crate::Capacities;
use crate::lanes::{Lanes, dispatch};
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::Physics;
use crate::physics::bodies::MOVED;
use crate::physics::contacts::Pair;
use crate::threads::team::ThreadTeam;

const BODIES_PER_CHUNK: usize = 32;

/// A chunk that finds more pairs than this searches again, alone, straight into the full list.
const PAIRS_PER_CHUNK: usize = 511;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Chunk {
    count: u64,
    rows: [[u32; 2]; PAIRS_PER_CHUNK],
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let (bodies, pairs) = (capacities.bodies as u64, capacities.pairs as u64);
    bytes_of::<u32>(KnownPairs::table_len(pairs))
        + bytes_of::<Chunk>(bodies.div_ceil(BODIES_PER_CHUNK as u64))
        + bytes_of::<[u32; 2]>(pairs)
}

/// Returns the rows of the new pairs that there is room for, and the number that there is not. `known` are the indices
/// of the pairs that the `moved` rows already have, beyond those that their `searched` bounds imply.
pub(super) fn find_new_pairs<'a>(
    physics: &Physics<'_>,
    moved: &[u32],
    known: &[u32],
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> (&'a [[u32; 2]], u64) {
    let search = &Search { physics, known: KnownPairs::new(&physics.contacts.pairs, known, scratch) };

    let (simd, count) = (team.simd, moved.len().div_ceil(BODIES_PER_CHUNK));
    let rows_of = |chunk: usize| &moved[chunk * BODIES_PER_CHUNK..moved.len().min((chunk + 1) * BODIES_PER_CHUNK)];
    let chunks = scratch.scratch::<Chunk>(count);
    team.for_each(&mut *chunks, count, 1, |index, chunk| {
        chunk[0].count = search.run(simd, rows_of(index), &mut chunk[0].rows) as u64;
    });

    let (all, mut total) = (scratch.scratch(physics.contacts.room_for_pairs()), 0);
    for (index, chunk) in chunks.iter().enumerate() {
        let room = all.get_mut(total..).unwrap_or_default();
        match chunk.rows.get(..chunk.count as usize) {
            Some(found) => room.iter_mut().zip(found).for_each(|(place, pair)| *place = *pair),
            None => _ = search.run(simd, rows_of(index), room),
        }
        total += chunk.count as usize;
    }
    (&all[..total.min(all.len())], total.saturating_sub(all.len()) as u64)
}

struct Search<'a, 'r> {
    physics: &'a Physics<'r>,
    known: KnownPairs<'a>,
}

impl Search<'_, '_> {
    /// Writes as many new pairs of `rows` as fit in `found`, and returns how many there are.
    fn run(&self, simd: crate::lanes::Simd, rows: &[u32], found: &mut [[u32; 2]]) -> usize {
        dispatch!(simd, Self::run_with(self, rows, found))
    }

    #[inline(always)]
    fn run_with<L: Lanes>(&self, rows: &[u32], found: &mut [[u32; 2]]) -> usize {
        let (physics, bodies, tree, mut count) = (self.physics, &self.physics.bodies, self.physics.movers.tree(), 0);
        for row in rows.iter().map(|&row| row as usize) {
            let (bounds, slot, is_dynamic) = (bodies.bounds[row], bodies.slot[row], bodies.is_dynamic(row));
            let mut consider = |other_slot: u32, other: usize| {
                if !bodies.searched[row].overlaps(&bodies.searched[other])
                    && !self.known.contains(slot, other_slot)
                    && (is_dynamic || bodies.is_dynamic(other))
                    && physics.may_collide(row, other)
                {
                    found.get_mut(count).into_iter().for_each(|place| *place = [row as u32, other as u32]);
                    count += 1;
                }
            };
            let mut overlaps = tree.overlapping::<L>(bounds);
            while let Some(leaf) = overlaps.next::<L>() {
                // When both have moved, the earlier row reports the pair.
                let other_slot = physics.movers.item(leaf);
                let other = physics.slots.row(other_slot);
                if other > row || bodies.flags[other] & MOVED == 0 {
                    consider(other_slot, other);
                }
            }
            for tree in [&physics.statics, &physics.sleepers] {
                tree.overlapping(bounds).for_each(|other| consider(other, physics.slots.row(other)));
            }
        }
        count
    }
}

/// A hash set of pairs, open addressed and at most half full.
struct KnownPairs<'a> {
    pairs: &'a [Pair],
    table: &'a [u32],
}

impl<'a> KnownPairs<'a> {
    const fn table_len(count: u64) -> u64 {
        2 * count + 1
    }

    fn new(pairs: &'a [Pair], indices: &[u32], scratch: &'a Arena<'_>) -> Self {
        let table = scratch.scratch::<u32>(Self::table_len(indices.len() as u64) as usize);
        table.fill(NONE);
        for &index in indices {
            let Pair { a, b, .. } = pairs[index as usize];
            let mut place = Self::home(a, b, table.len());
            while table[place] != NONE {
                place = if place + 1 == table.len() { 0 } else { place + 1 };
            }
            table[place] = index;
        }
        Self { pairs, table }
    }

    #[inline(always)]
    fn contains(&self, a: u32, b: u32) -> bool {
        let mut place = Self::home(a, b, self.table.len());
        while let Some(pair) = self.pairs.get(self.table[place] as usize) {
            if (pair.a, pair.b) == (a, b) || (pair.a, pair.b) == (b, a) {
                return true;
            }
            place = if place + 1 == self.table.len() { 0 } else { place + 1 };
        }
        false
    }

    #[inline(always)]
    fn home(a: u32, b: u32, len: usize) -> usize {
        let key = u64::from(a.min(b)) << 21 | u64::from(a.max(b));
        let mixed = key.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32) * len as u64) >> 32) as usize
    }
}
