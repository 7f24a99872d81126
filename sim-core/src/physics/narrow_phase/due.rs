//! Lists the pairs that have no slack left, by routine.

use bytemuck::{Pod, Zeroable};

use super::slack::SlackMeter;
use crate::Capacities;
use crate::lanes::{Lanes, dispatch};
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::collide::Routine;
use crate::physics::contacts::{Contacts, Pair};
use crate::physics::space::{Forecasts, Space};
use crate::threads::split::Chunks;
use crate::threads::team::ThreadTeam;

const PAIRS_PER_CHUNK: usize = 512;

/// For each routine, the pairs that are apart and then those that touch. A vector of the former is seldom worked out in full.
const BUCKETS: usize = 2 * Routine::ALL.len();

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Due {
    pub pair: u32,
    /// The pair's first, if it has any.
    pub contact: u32,
}

impl Due {
    pub const PAIR: usize = 0;
    pub const CONTACT: usize = 1;
}

/// The due pairs of one chunk, one bucket after another.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Listing {
    starts: [u32; BUCKETS + 1],
    due: [Due; PAIRS_PER_CHUNK],
}

pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
    bytes_of::<Listing>(capacities.pairs.div_ceil(PAIRS_PER_CHUNK as u32) as u64)
        + bytes_of::<Due>(capacities.pairs as u64)
}

/// Spends the slack of every pair first.
pub fn list<'a>(
    space: &Space<'_>,
    contacts: &mut Contacts<'_>,
    (forecasts, tick_seconds): (Forecasts<'_>, f32),
    scratch: &'a Arena<'_>,
    team: &ThreadTeam<'_>,
) -> [&'a [Due]; BUCKETS] {
    let (meter, pairs) = SlackMeter::new(space, contacts, forecasts, tick_seconds);
    let (count, simd) = (pairs.len().div_ceil(PAIRS_PER_CHUNK), team.simd);
    let listings = scratch.scratch::<Listing>(count);
    team.for_each((Chunks(pairs, PAIRS_PER_CHUNK), &mut *listings), count, 1, |chunk, (Chunks(pairs, _), listing)| {
        dispatch!(simd, Listing::fill(&mut listing[0], &meter, pairs, chunk * PAIRS_PER_CHUNK));
    });

    let mut room = scratch.scratch::<Due>(listings.iter().map(|it| it.starts[BUCKETS] as usize).sum());
    core::array::from_fn(|bucket| {
        let parts = listings.iter().map(|listing| listing.of(bucket));
        let bucket = room.split_off_mut(..parts.clone().map(<[Due]>::len).sum()).expect("the sizes add up");
        parts.fold(0, |end, part| {
            bucket[end..end + part.len()].copy_from_slice(part);
            end + part.len()
        });
        &*bucket
    })
}

impl Listing {
    #[inline(always)]
    fn fill<L: Lanes>(&mut self, meter: &SlackMeter<'_, '_>, pairs: &mut [Pair], first: usize) {
        let (mut lists, mut counts) = ([[0_u16; PAIRS_PER_CHUNK]; BUCKETS], [0; BUCKETS]);
        meter.spend::<L>(
            pairs,
            #[inline(always)]
            |index, pair| {
                let bucket = (2 * usize::from(pair.routine) + usize::from(pair.contact != NONE)) % BUCKETS;
                lists[bucket][counts[bucket] % PAIRS_PER_CHUNK] = index as u16;
                counts[bucket] += 1;
            },
        );
        self.starts[0] = 0;
        for (bucket, (list, count)) in lists.iter().zip(counts).enumerate() {
            for (due, &index) in self.due[self.starts[bucket] as usize..].iter_mut().zip(&list[..count]) {
                *due = Due { pair: first as u32 + u32::from(index), contact: pairs[usize::from(index)].contact };
            }
            self.starts[bucket + 1] = self.starts[bucket] + count as u32;
        }
    }

    fn of(&self, bucket: usize) -> &[Due] {
        &self.due[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}
