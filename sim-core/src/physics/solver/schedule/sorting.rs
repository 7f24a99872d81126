//! A counting sort of the entries, for which each segment of them is counted and placed apart.

use bytemuck::Zeroable;

use super::{ALL_COLOURS, Colour, DirectPlaces};
use crate::Capacities;
use crate::lanes::BLOCK_LANES;
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::broad_phase::PARTITION_ROWS;
use crate::physics::contacts::COLOURS;
use crate::physics::joints::KINDS;
use crate::physics::solver::entry::Entry;
use crate::physics::solver::entry::{DIRECT, READ_ONLY};
use crate::threads::shared::Shared;
use crate::threads::split::Chunks;
use crate::threads::stages::Cuts;
use crate::threads::team::ThreadTeam;

/// Beyond this, neighbouring partitions count as one.
const MAX_PARTITIONS: usize = 16;
const MAX_SEGMENTS: usize = 8;
const LEAST_SEGMENT_ENTRIES: usize = 2048;

pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let segments = segments((capacities.contacts as usize).saturating_add(capacities.joints as usize));
    bytes_of::<u32>((segments * Buckets::new(capacities.moving_bodies() as usize).tally_len()) as u64)
}

const fn segments(entries: usize) -> usize {
    if entries / LEAST_SEGMENT_ENTRIES < MAX_SEGMENTS { entries / LEAST_SEGMENT_ENTRIES + 1 } else { MAX_SEGMENTS }
}

/// First the contacts of each colour, by partition and points, and then the joints of each colour, by kind and partition.
#[derive(Clone, Copy)]
struct Buckets {
    partitions: usize,
    /// From a row to its partition.
    shift: u32,
}

impl Buckets {
    const fn new(rows: usize) -> Self {
        let span = rows.div_ceil(MAX_PARTITIONS).next_power_of_two();
        let partitions =
            if rows / PARTITION_ROWS < MAX_PARTITIONS { rows / PARTITION_ROWS + 1 } else { MAX_PARTITIONS };
        Self { partitions, shift: if span > PARTITION_ROWS { span.ilog2() } else { PARTITION_ROWS.ilog2() } }
    }

    const fn of_contacts(self, colour: usize) -> usize {
        colour * self.partitions * 4
    }

    const fn of_joints(self, colour: usize, kind: usize) -> usize {
        self.of_contacts(ALL_COLOURS) + (colour * KINDS.len() + kind) * self.partitions
    }

    /// One more than the buckets, for the entries' marks.
    const fn tally_len(self) -> usize {
        self.of_joints(ALL_COLOURS, 0) + 1
    }

    #[inline(always)]
    fn of(self, entry: &Entry) -> usize {
        let (colour, form) = (usize::from(entry.colour), usize::from(entry.form));
        let partition = if entry.colour == DIRECT { 0 } else { entry.dynamic_row() >> self.shift };
        if entry.is_joint() {
            return self.of_joints(colour, form) + partition;
        }
        // Up in one partition and down in the next, so that few blocks have unlike contacts.
        let fewer = form.wrapping_neg() % 4;
        self.of_contacts(colour)
            + if entry.colour == DIRECT { 0 } else { partition * 4 + (fewer ^ (partition % 2 * 3)) }
    }
}

pub struct Sorted<'a> {
    pub contacts: &'a [[Entry; BLOCK_LANES]],
    pub joints: &'a [[Entry; BLOCK_LANES]],
    pub colours: [Colour; ALL_COLOURS],
    pub direct_places: DirectPlaces,
    /// Of all the entries.
    pub marks: u8,
}

impl<'a> Sorted<'a> {
    /// Adds a stage to `cuts` for each colour, whose items are its blocks of contacts and then of joints.
    pub fn new(
        entries: &[Entry],
        rows: usize,
        cuts: &mut Cuts<'_>,
        scratch: &'a Arena<'_>,
        team: &ThreadTeam<'_>,
    ) -> Self {
        let (buckets, count) = (Buckets::new(rows), segments(entries.len()));
        let (len, tally_len) = (entries.len().div_ceil(count), buckets.tally_len());
        let segment = |index: usize| &entries[(index * len).min(entries.len())..((index + 1) * len).min(entries.len())];
        let tallies = scratch.scratch::<u32>(count * tally_len);
        team.for_each(Chunks(tallies, tally_len), count, 1, |index, Chunks(tally, _)| {
            tally.fill(0);
            segment(index).iter().for_each(|entry| tally[buckets.of(entry)] += 1);
            tally[tally_len - 1] = segment(index).iter().fold(0, |all, entry| all | entry.marks).into();
        });
        let marks = tallies.chunks(tally_len).fold(0, |all, tally| all | tally[tally_len - 1] as u8);

        let mut layout =
            Layout { tallies, tally_len, end: 0, spare: [[0; 2]; ALL_COLOURS * (1 + KINDS.len())], runs: 0 };
        let mut colours: [Colour; ALL_COLOURS] = core::array::from_fn(|colour| Colour {
            contacts: layout.add_run(buckets.of_contacts(colour)..buckets.of_contacts(colour + 1)),
            joints: 0..0,
        });
        let contact_blocks = layout.end / BLOCK_LANES;
        for (colour, blocks) in colours.iter_mut().enumerate() {
            blocks.joints.start = layout.end / BLOCK_LANES - contact_blocks;
            (0..KINDS.len()).for_each(|kind| {
                _ = layout.add_run(buckets.of_joints(colour, kind)..buckets.of_joints(colour, kind + 1))
            });
            blocks.joints.end = layout.end / BLOCK_LANES - contact_blocks;
        }
        let Layout { tallies, end, spare, runs, .. } = layout;
        add_stages(cuts, &colours, buckets, tallies);
        let direct_places = DirectPlaces {
            contact: tallies[buckets.of_contacts(DIRECT.into())],
            joints: core::array::from_fn(|kind| {
                tallies[buckets.of_joints(DIRECT.into(), kind)] - (contact_blocks * BLOCK_LANES) as u32
            }),
        };

        let sorted = scratch.scratch::<Entry>(end);
        let unused = Entry { constraint: NONE, rows: [padded(rows) as u32 | READ_ONLY; 2], ..Entry::zeroed() };
        spare[..runs].iter().for_each(|&[from, to]| sorted[from as usize..to as usize].fill(unused));
        let shared = &Shared::new(sorted);
        team.for_each(Chunks(tallies, tally_len), count, 1, |index, Chunks(places, _)| {
            for entry in segment(index) {
                let place = &mut places[buckets.of(entry)];
                #[expect(unsafe_code)]
                // SAFETY: the segments' places do not overlap, since they were summed from these same entries.
                unsafe {
                    shared.write(*place, *entry);
                }
                *place += 1;
            }
        });
        let (contacts, joints) = sorted.as_chunks().0.split_at(contact_blocks);
        Self { contacts, joints, colours, direct_places, marks }
    }
}

/// Turns each segment's counts into its first places.
struct Layout<'a> {
    tallies: &'a mut [u32],
    tally_len: usize,
    end: usize,
    /// The lanes that are left over after each run.
    spare: [[u32; 2]; ALL_COLOURS * (1 + KINDS.len())],
    runs: usize,
}

impl Layout<'_> {
    /// Lays out some buckets one after another, to the end of a block. Returns their blocks.
    fn add_run(&mut self, buckets: core::ops::Range<usize>) -> core::ops::Range<usize> {
        let start = self.end;
        for bucket in buckets {
            for index in (bucket..self.tallies.len()).step_by(self.tally_len) {
                self.end += core::mem::replace(&mut self.tallies[index], self.end as u32) as usize;
            }
        }
        self.spare[self.runs] = [self.end as u32, padded(self.end) as u32];
        self.runs += usize::from(self.end != padded(self.end));
        self.end = padded(self.end);
        start / BLOCK_LANES..self.end / BLOCK_LANES
    }
}

/// Threads' shares part between partitions where they can.
fn add_stages(cuts: &mut Cuts<'_>, colours: &[Colour], buckets: Buckets, places: &[u32]) {
    for (index, colour) in
        colours[..COLOURS].iter().enumerate().filter(|(_, it)| it.contacts.len() + it.joints.len() > 0)
    {
        let (mut seams, partitions) = ([0; MAX_PARTITIONS], places[buckets.of_contacts(index)..].iter().step_by(4));
        for (seam, place) in seams[..buckets.partitions].iter_mut().zip(partitions) {
            *seam = (place + BLOCK_LANES as u32 / 2) / BLOCK_LANES as u32 + colour.joints.start as u32;
        }
        cuts.add_stage((colour.contacts.end + colour.joints.end) as u32, &seams[..buckets.partitions]);
    }
}
