//! Sorts the awake contacts into blocks of sixteen: by colour, then by district, then by their number of points.
//!
//! A district is a run of rows, whose bodies are near each other. So in every colour a thread meets much the same
//! bodies. It is a counting sort, for which each segment of the pairs is counted and placed apart.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::constraint::{Constraints, Members, READ_ONLY};
use crate::Capacities;
use crate::lanes::BLOCK_LANES;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::Physics;
use crate::physics::broad_phase::DISTRICT_ROWS;
use crate::physics::contacts::{COLOURS, OVERFLOW, Pair};
use crate::threads::shared::Shared;
use crate::threads::stages::Cuts;
use crate::threads::team::ThreadTeam;

/// Beyond this, neighbouring districts count as one.
const MAX_DISTRICTS: usize = 16;
const MAX_SEGMENTS: usize = 8;
const LEAST_SEGMENT_PAIRS: usize = 2048;

/// One contact, or with [`NONE`] a lane that is not in use.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    pub contact: u32,
    rows: [u32; 2],
    bucket: u16,
    points: u8,
    marks: u8,
}

const BOUNCY: u8 = 1;
const EXTRA: u8 = 2;
/// Its pair has further contacts.
const FOLLOWED: u8 = 4;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let (contacts, bodies) = (capacities.contacts as u64, capacities.bodies as usize);
    // Each colour may end in a block that is nearly empty.
    let blocks = contacts / BLOCK_LANES as u64 + if contacts <= COLOURS as u64 { contacts } else { COLOURS as u64 + 1 };
    bytes_of::<Entry>(capacities.pairs as u64)
        + bytes_of::<u32>((segments(capacities.pairs as usize) * tally_len(bodies)) as u64)
        + bytes_of::<u32>((COLOURS * bodies.div_ceil(32)) as u64)
        + bytes_of::<[Entry; BLOCK_LANES]>(blocks)
        + bytes_of::<Constraints>(blocks)
        + bytes_of::<u32>(Cuts::room(COLOURS) as u64)
}

const fn segments(pairs: usize) -> usize {
    if pairs / LEAST_SEGMENT_PAIRS < MAX_SEGMENTS { pairs / LEAST_SEGMENT_PAIRS + 1 } else { MAX_SEGMENTS }
}

const fn buckets_per_colour(awake: usize) -> usize {
    4 * if awake / DISTRICT_ROWS < MAX_DISTRICTS { awake / DISTRICT_ROWS + 1 } else { MAX_DISTRICTS }
}

const fn tally_len(awake: usize) -> usize {
    (COLOURS + 1) * buckets_per_colour(awake)
}

pub(super) struct Schedule<'a> {
    pub entries: &'a [[Entry; BLOCK_LANES]],
    /// Still to be prepared, each from its entries.
    pub blocks: &'a mut [Constraints],
    pub colours: [Range<usize>; COLOURS + 1],
    /// Of the colours, among the threads. Every step follows them, so that a block stays in one thread's cache.
    pub cuts: Cuts<'a>,
    pub contacts: u32,
    pub bouncy: bool,
}

impl<'a> Schedule<'a> {
    /// Bodies that are not awake all have `resting_row`.
    pub fn new(physics: &Physics<'_>, resting_row: u32, scratch: &'a Arena<'_>, team: &ThreadTeam<'_>) -> Self {
        let (pairs, sorter) = (&*physics.contacts.pairs, &Sorter::new(physics, resting_row));
        let (count, tally_len) = (segments(pairs.len()), tally_len(physics.awake()));
        let (listed, tallies) = (scratch.scratch::<Entry>(pairs.len()), scratch.scratch::<u32>(count * tally_len));
        let length = pairs.len().div_ceil(count).max(1);
        let mut parts = pairs.chunks(length).zip(listed.chunks_mut(length)).zip(tallies.chunks_mut(tally_len));
        let mut all: [_; MAX_SEGMENTS] = core::array::from_fn(|_| Segment::default());
        let count = all
            .iter_mut()
            .zip(&mut parts)
            .map(|(it, ((pairs, listed), tally))| *it = Segment { pairs, listed, tally, marks: 0 })
            .count();
        let segments = &mut all[..count];
        team.for_each(&mut *segments, count, 1, |_, segment| segment[0].count(sorter));

        let (mut end, mut ends) = (0, [0; COLOURS + 1]);
        let colours: [_; COLOURS + 1] = core::array::from_fn(|colour| {
            let first_block = end / BLOCK_LANES;
            for bucket in colour * sorter.buckets_per_colour..(colour + 1) * sorter.buckets_per_colour {
                segments
                    .iter_mut()
                    .for_each(|it| end += core::mem::replace(&mut it.tally[bucket], end as u32) as usize);
            }
            (ends[colour], end) = (end, end.next_multiple_of(BLOCK_LANES));
            first_block..end / BLOCK_LANES
        });
        let mut cuts = Cuts::new(scratch.scratch(Cuts::room(COLOURS)), team.threads());
        for (colour, blocks) in colours[..COLOURS].iter().enumerate().filter(|(_, blocks)| !blocks.is_empty()) {
            let districts =
                segments[0].tally[colour * sorter.buckets_per_colour..][..sorter.buckets_per_colour].chunks(4);
            let mut seams = [0; MAX_DISTRICTS];
            seams
                .iter_mut()
                .zip(districts)
                .for_each(|(seam, places)| *seam = (places[0] + BLOCK_LANES as u32 / 2) / BLOCK_LANES as u32);
            cuts.add_stage(blocks.end as u32, &seams[..sorter.buckets_per_colour / 4]);
        }
        let (entries, mut contacts) = (scratch.scratch::<Entry>(end), 0);
        for (blocks, end) in colours.iter().zip(ends) {
            let spare = Entry { contact: NONE, rows: [resting_row | READ_ONLY; 2], ..Entry::zeroed() };
            entries[end..blocks.end * BLOCK_LANES].fill(spare);
            contacts += (end - blocks.start * BLOCK_LANES) as u32;
        }
        let sorted = &Shared::new(entries);
        team.for_each(&mut *segments, count, 1, |_, segment| segment[0].place(sorter, sorted));

        let (entries, bouncy) = (entries.as_chunks().0, segments.iter().any(|it| it.marks & BOUNCY != 0));
        let schedule = Self { entries, blocks: scratch.scratch(entries.len()), colours, cuts, contacts, bouncy };
        schedule.check_colours(physics.awake(), scratch, team);
        schedule
    }

    pub fn overflow(&mut self) -> &mut [Constraints] {
        &mut self.blocks[self.colours[usize::from(OVERFLOW)].clone()]
    }

    /// The threads' safety rests on this, so it is checked in every build.
    fn check_colours(&self, awake: usize, scratch: &Arena<'_>, team: &ThreadTeam<'_>) {
        let words = awake.div_ceil(32);
        let (mut taken, mut in_use) = (scratch.scratch::<u32>(COLOURS * words), [const { None }; COLOURS]);
        let ranges = self.colours[..usize::from(OVERFLOW)].iter().filter(|range| !range.is_empty());
        let colours = ranges.map(|range| Some((&self.entries[range.clone()], taken.split_off_mut(..words)?)));
        let count = in_use.iter_mut().zip(colours).map(|(place, colour)| *place = colour).count();
        let chunk = if self.contacts as usize > LEAST_SEGMENT_PAIRS { 1 } else { COLOURS };
        team.for_each(&mut in_use[..], count, chunk, |_, colours| {
            for (entries, taken) in colours.iter_mut().flatten() {
                taken.fill(0);
                for row in entries.as_flattened().iter().flat_map(|entry| entry.rows) {
                    if let Some(word) = taken.get_mut(row as usize / 32) {
                        assert!(
                            *word >> (row % 32) & 1 == 0,
                            "two contacts of one colour share a body: the state is corrupt"
                        );
                        *word |= 1 << (row % 32);
                    }
                }
            }
        });
    }
}

impl Entry {
    #[inline(always)]
    pub fn members(entries: &[Self; BLOCK_LANES]) -> Members {
        let (mut members, mut marks) = (Members::zeroed(), 0);
        for (lane, entry) in entries.iter().enumerate() {
            members.constraints[lane] = entry.contact;
            [members.rows[0][lane], members.rows[1][lane]] = entry.rows;
            members.count += u32::from(entry.contact != NONE);
            members.points = members.points.max(entry.points.into());
            marks |= entry.marks;
        }
        Members { bouncy: (marks & BOUNCY).into(), extra: (marks & EXTRA).into(), ..members }
    }
}

/// The entry of [`Members::rows`] for a body.
#[inline(always)]
pub(super) fn solver_row(physics: &Physics<'_>, slot: u32, resting_row: u32) -> u32 {
    let row = physics.slots.row(slot);
    let if_awake = row as u32 | if physics.bodies.inverse_mass.get(row) == [0.0] { READ_ONLY } else { 0 };
    core::hint::select_unpredictable(row < physics.awake(), if_awake, resting_row | READ_ONLY)
}

#[derive(Default)]
struct Segment<'a> {
    pairs: &'a [Pair],
    /// The first contact of each pair that touches.
    listed: &'a mut [Entry],
    /// Counts at first, and then the next place for each bucket.
    tally: &'a mut [u32],
    marks: u8,
}

impl Segment<'_> {
    fn count(&mut self, sorter: &Sorter<'_, '_>) {
        let (mut touching, mut marks) = (0, 0);
        for pair in self.pairs {
            self.listed[touching] = Entry { contact: pair.contact, rows: [pair.a, pair.b], ..Entry::zeroed() };
            touching += usize::from(pair.contact != NONE);
        }
        self.listed = &mut core::mem::take(&mut self.listed)[..touching];
        self.tally.fill(0);
        for first in self.listed.iter_mut() {
            *first = sorter.entry(first.contact, first.rows);
            sorter.follow(*first, |entry| {
                self.tally[usize::from(entry.bucket)] += 1;
                marks |= entry.marks;
            });
        }
        self.marks = marks;
    }

    #[expect(unsafe_code)]
    fn place(&mut self, sorter: &Sorter<'_, '_>, sorted: &Shared<'_, Entry>) {
        for &first in self.listed.iter() {
            sorter.follow(first, |entry| {
                let place = &mut self.tally[usize::from(entry.bucket)];
                // SAFETY: the segments' places do not overlap, since they were summed from these same entries.
                unsafe { sorted.write(*place, entry) };
                *place += 1;
            });
        }
    }
}

struct Sorter<'a, 'r> {
    physics: &'a Physics<'r>,
    resting_row: u32,
    buckets_per_colour: usize,
    /// From a row to its district.
    shift: u32,
}

impl<'a, 'r> Sorter<'a, 'r> {
    fn new(physics: &'a Physics<'r>, resting_row: u32) -> Self {
        let rows = physics.awake().div_ceil(MAX_DISTRICTS).next_power_of_two().max(DISTRICT_ROWS);
        Self { physics, resting_row, buckets_per_colour: buckets_per_colour(physics.awake()), shift: rows.ilog2() }
    }

    #[inline(always)]
    fn entry(&self, contact: u32, slots @ [a, b]: [u32; 2]) -> Entry {
        let (physics, link) = (self.physics, &self.physics.contacts.links[contact as usize]);
        let rows = [solver_row(physics, a, self.resting_row), solver_row(physics, b, self.resting_row)];
        assert!(rows[0] & rows[1] & READ_ONLY == 0, "a contact has no awake dynamic body: the state is corrupt");
        assert!([link.a, link.b] == slots, "a contact is another pair's: the state is corrupt");
        let has_extra = |slot: u32| physics.bodies.extra[physics.slots.row(slot)] != NONE;
        let extra = !physics.extras.is_empty() && (has_extra(a) || has_extra(b));
        // Up in one district and down in the next, so that few blocks have unlike contacts.
        let (district, fewer) = ((rows[0].min(rows[1]) >> self.shift) as usize, usize::from(4 - link.points) % 4);
        let bucket = usize::from(link.colour) * self.buckets_per_colour + district * 4 + (fewer ^ (district % 2 * 3));
        let marks = (link.bouncy & BOUNCY) | (u8::from(extra) * EXTRA) | (u8::from(link.next != NONE) * FOLLOWED);
        Entry { contact, rows, bucket: bucket as u16, points: link.points, marks }
    }

    /// Visits a pair's first contact, and any others.
    #[inline(always)]
    fn follow(&self, mut entry: Entry, mut visit: impl FnMut(Entry)) {
        visit(entry);
        while entry.marks & FOLLOWED != 0 {
            let link = &self.physics.contacts.links[entry.contact as usize];
            entry = self.entry(link.next, [link.a, link.b]);
            visit(entry);
        }
    }
}
