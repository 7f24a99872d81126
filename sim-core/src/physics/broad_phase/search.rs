//! Finds the pairs that moved colliders have newly made, in an order that does not depend on threads.

use bytemuck::{Pod, Zeroable};

use crate::Capacities;
use crate::lanes::{BLOCK_LANES, Lanes, dispatch, set_lanes};
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::colliders::{self, Key};
use crate::physics::contacts::{Contacts, Pair};
use crate::physics::space::Space;
use crate::threads::team::ThreadTeam;

const COLLIDERS_PER_CHUNK: usize = 32;

/// A chunk that finds more pairs than this searches again, alone, straight into the full list.
const PAIRS_PER_CHUNK: usize = 511;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Chunk {
    count: u64,
    keys: [[Key; 2]; PAIRS_PER_CHUNK],
}

/// Which pairs to look for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    All,
    /// With a static or a kinematic body.
    Grounded,
    Loose,
}

impl Wanted {
    #[inline(always)]
    pub fn includes(self, is_one_dynamic: bool, is_other_dynamic: bool) -> bool {
        if is_one_dynamic & is_other_dynamic {
            self != Self::Grounded
        } else {
            (is_one_dynamic | is_other_dynamic) & (self != Self::Loose)
        }
    }
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let (colliders, pairs) = (colliders::most_moving(capacities) as u64, capacities.pairs as u64);
    bytes_of::<u32>(KnownPairs::table_len(pairs))
        + bytes_of::<Chunk>(colliders.div_ceil(COLLIDERS_PER_CHUNK as u64))
        + bytes_of::<[Key; 2]>(pairs)
}

/// Returns the new pairs that there is room for, and the number that there is not. `known` are the indices
/// of the pairs that the `moved` colliders already have, beyond those that their `searched` bounds imply.
pub(super) fn find_new_pairs<'a>(
    space: &Space<'_>,
    contacts: &Contacts<'_>,
    moved: &[Key],
    (known, wanted): (&[u32], Wanted),
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> (&'a [[Key; 2]], u64) {
    let search = &Search { space, wanted, known: KnownPairs::new(&contacts.pairs, known, scratch) };

    let (simd, count) = (team.simd, moved.len().div_ceil(COLLIDERS_PER_CHUNK));
    let keys_of =
        |chunk: usize| &moved[chunk * COLLIDERS_PER_CHUNK..moved.len().min((chunk + 1) * COLLIDERS_PER_CHUNK)];
    let chunks = scratch.scratch::<Chunk>(count);
    team.for_each(&mut *chunks, count, 1, |index, chunk| {
        chunk[0].count = search.run(simd, keys_of(index), &mut chunk[0].keys) as u64;
    });

    let (all, mut total) = (
        scratch.scratch(if wanted == Wanted::Grounded { contacts.pairs.capacity() } else { contacts.room_for_pairs() }),
        0,
    );
    for (index, chunk) in chunks.iter().enumerate() {
        let room = all.get_mut(total..).unwrap_or_default();
        match chunk.keys.get(..chunk.count as usize) {
            Some(found) => room.iter_mut().zip(found).for_each(|(place, pair)| *place = *pair),
            None => _ = search.run(simd, keys_of(index), room),
        }
        total += chunk.count as usize;
    }
    (&all[..total.min(all.len())], total.saturating_sub(all.len()) as u64)
}

struct Search<'a, 'r> {
    space: &'a Space<'r>,
    wanted: Wanted,
    known: KnownPairs<'a>,
}

impl Search<'_, '_> {
    /// Writes as many new pairs of `keys` as fit in `found`, and returns how many there are.
    fn run(&self, simd: crate::lanes::Simd, keys: &[Key], found: &mut [[Key; 2]]) -> usize {
        dispatch!(simd, Self::run_with(self, keys, found))
    }

    #[inline(always)]
    fn run_with<L: Lanes>(&self, keys: &[Key], found: &mut [[Key; 2]]) -> usize {
        let (space, tree, all) =
            (self.space, self.space.movers.tree(), self.space.colliders.bounds(&self.space.bodies));
        let (mut count, mut fresh) = (0, [Key(0); 2 * BLOCK_LANES]);
        for &key in keys {
            let (own, mut waiting) = (all.of(key), 0);
            let mut overlaps = tree.overlapping::<L>(*own.bounds);
            // With no branch for each, since most are paired already and no CPU could predict which.
            while let Some((first, lanes)) = overlaps.next_node::<L>() {
                for lane in set_lanes(lanes) {
                    let other_key = Key(space.movers.item(first + lane));
                    // When both have moved, the earlier row reports the pair.
                    let other = all.of(other_key);
                    fresh[waiting % fresh.len()] = other_key;
                    waiting += usize::from(
                        ((other.row > own.row) | !other.has_moved) & !own.searched.overlaps(other.searched),
                    );
                }
                if waiting >= BLOCK_LANES {
                    self.add(key, &fresh[..core::mem::take(&mut waiting)], found, &mut count);
                }
            }
            if waiting > 0 {
                self.add(key, &fresh[..waiting], found, &mut count);
            }
            for tree in [&space.statics, &space.sleepers] {
                for other in
                    tree.overlapping(*own.bounds).map(Key).filter(|&it| !own.searched.overlaps(all.of(it).searched))
                {
                    self.add(key, &[other], found, &mut count);
                }
            }
        }
        count
    }

    /// Pairs a collider with those of some others that it may meet.
    #[inline(never)]
    fn add(&self, key: Key, others: &[Key], found: &mut [[Key; 2]], count: &mut usize) {
        let own = self.space.collider(key);
        for other in others.iter().map(|&other| self.space.collider(other)) {
            if self.wanted.includes(own.is_dynamic(), other.is_dynamic())
                && !self.known.contains(key, other.key)
                && self.space.may_collide(own, other)
            {
                found.get_mut(*count).into_iter().for_each(|place| *place = [key, other.key]);
                *count += 1;
            }
        }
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
    fn contains(&self, a: Key, b: Key) -> bool {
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
    fn home(a: Key, b: Key, len: usize) -> usize {
        let key = u64::from(a.min(b).0) << 32 | u64::from(a.max(b).0);
        let mixed = key.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        ((((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32) * len as u64) >> 32) as usize
    }
}
