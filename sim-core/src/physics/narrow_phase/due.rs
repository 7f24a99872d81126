//! Lists the pairs that have no slack left, by routine.

use bytemuck::{Pod, Zeroable};

use super::slack::Spender;
use crate::Capacities;
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::Physics;
use crate::physics::contacts::{Pair, Routine};
use crate::threads::crew::Crew;
use crate::threads::split::Chunks;

const PAIRS_PER_CHUNK: usize = 512;

/// No two in a tick have the same pair or the same contact.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Due {
    pub pair: u32,
    /// The pair's first, if it has any.
    pub contact: u32,
}

/// The due pairs of one chunk, one routine after another.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Listing {
    starts: [u32; 16],
    due: [Due; PAIRS_PER_CHUNK],
}

pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Listing>(capacities.pairs.div_ceil(PAIRS_PER_CHUNK as u32) as u64)
        + bytes_of::<Due>(capacities.pairs as u64)
        + bytes_of::<u32>(capacities.contacts.div_ceil(32) as u64)
}

/// Spends the slack of every pair first.
pub fn list<'a>(physics: &mut Physics<'_>, scratch: &'a Arena<'_>, crew: &Crew<'_>) -> [&'a [Due]; Routine::ALL.len()] {
    let (spender, pairs) = Spender::new(physics);
    let count = pairs.len().div_ceil(PAIRS_PER_CHUNK);
    let listings = scratch.scratch::<Listing>(count);
    crew.for_each((Chunks(pairs, PAIRS_PER_CHUNK), &mut *listings), count, 1, |chunk, (Chunks(pairs, _), listing)| {
        spender.spend(pairs);
        listing[0].fill(pairs, chunk * PAIRS_PER_CHUNK);
    });

    let mut room = scratch.scratch::<Due>(listings.iter().map(|it| it.starts[Routine::ALL.len()] as usize).sum());
    let buckets = Routine::ALL.map(|routine| {
        let parts = listings.iter().map(|listing| listing.of(routine));
        let bucket = room.split_off_mut(..parts.clone().map(<[Due]>::len).sum()).expect("the sizes add up");
        parts.fold(0, |end, part| {
            bucket[end..end + part.len()].copy_from_slice(part);
            end + part.len()
        });
        &*bucket
    });
    if crew.threads() > 1 {
        check_contacts(&buckets, scratch.scratch(physics.contacts.links.len().div_ceil(32)));
    }
    buckets
}

/// The threads' safety rests on this, so it is checked in every build.
fn check_contacts(buckets: &[&[Due]], taken: &mut [u32]) {
    taken.fill(0);
    for due in buckets.iter().copied().flatten() {
        let mut none = 0;
        let word = taken.get_mut(due.contact as usize / 32).unwrap_or(&mut none);
        assert!(*word >> (due.contact % 32) & 1 == 0, "two pairs share a contact: the state is corrupt");
        *word |= 1 << (due.contact % 32);
    }
}

impl Listing {
    fn fill(&mut self, pairs: &[Pair], first: usize) {
        let (mut lists, mut counts) = ([[0_u16; PAIRS_PER_CHUNK]; Routine::ALL.len()], [0; Routine::ALL.len()]);
        for (index, pair) in (0..).zip(pairs) {
            let routine = pair.routine as usize;
            lists[routine][counts[routine] % PAIRS_PER_CHUNK] = index;
            counts[routine] += usize::from(pair.slack_metres <= 0.0);
        }
        self.starts[0] = 0;
        for (routine, (list, count)) in lists.iter().zip(counts).enumerate() {
            for (due, &index) in self.due[self.starts[routine] as usize..].iter_mut().zip(&list[..count]) {
                *due = Due { pair: first as u32 + u32::from(index), contact: pairs[usize::from(index)].contact };
            }
            self.starts[routine + 1] = self.starts[routine] + count as u32;
        }
    }

    fn of(&self, routine: Routine) -> &[Due] {
        &self.due[self.starts[routine as usize] as usize..self.starts[routine as usize + 1] as usize]
    }
}
