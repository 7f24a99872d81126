//! Sorts the awake contacts into blocks of sixteen: by colour, and within a colour by their number of points.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::constraint::{Constraints, Members, READ_ONLY};
use crate::Capacities;
use crate::lanes::BLOCK_LANES;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::Physics;
use crate::physics::contacts::{COLOURS, OVERFLOW};

const BUCKETS: usize = (COLOURS + 1) * 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    contact: u32,
    rows: [u32; 2],
    bucket: u16,
    bouncy: u8,
    extra: u8,
}

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let contacts = capacities.contacts as u64;
    // Each colour may end in a block that is nearly empty.
    let partial = if contacts <= COLOURS as u64 { contacts } else { COLOURS as u64 + 1 };
    bytes_of::<Entry>(contacts)
        + bytes_of::<u32>(capacities.bodies as u64)
        + bytes_of::<Constraints>(contacts / BLOCK_LANES as u64 + partial)
}

pub(super) struct Schedule<'a> {
    pub blocks: &'a mut [Constraints],
    pub contacts: u32,
    pub bouncy: bool,
    colours: [Range<usize>; COLOURS + 1],
}

impl<'a> Schedule<'a> {
    /// Fills in each block's members. Bodies that are not awake all have `resting_row`.
    pub fn new(physics: &Physics<'_>, resting_row: u32, scratch: &'a Arena<'_>) -> Self {
        let entries = list_contacts(physics, resting_row, scratch);
        let mut places = [0; BUCKETS];
        entries.iter().for_each(|entry| places[usize::from(entry.bucket)] += 1);
        let mut end = 0;
        let colours = core::array::from_fn(|colour| {
            let first_block = end / BLOCK_LANES;
            places[colour * 4..][..4].iter_mut().for_each(|place| end += core::mem::replace(place, end));
            end = end.next_multiple_of(BLOCK_LANES);
            first_block..end / BLOCK_LANES
        });

        let blocks = scratch.scratch::<Constraints>(end / BLOCK_LANES);
        let spare = Members {
            constraints: [NONE; BLOCK_LANES],
            rows: [[resting_row | READ_ONLY; BLOCK_LANES]; 2],
            ..Members::zeroed()
        };
        blocks.iter_mut().for_each(|block| block.members = spare);
        for entry in entries {
            let place = &mut places[usize::from(entry.bucket)];
            let (members, lane) = (&mut blocks[*place / BLOCK_LANES].members, *place % BLOCK_LANES);
            *place += 1;
            members.constraints[lane] = entry.contact;
            [members.rows[0][lane], members.rows[1][lane]] = entry.rows;
            members.count += 1;
            members.points = members.points.max(4 - u32::from(entry.bucket % 4));
            members.bouncy |= u32::from(entry.bouncy);
            members.extra |= u32::from(entry.extra);
        }
        Self { blocks, contacts: entries.len() as u32, bouncy: entries.iter().any(|entry| entry.bouncy != 0), colours }
    }

    pub fn colour(&mut self, colour: u8) -> &mut [Constraints] {
        &mut self.blocks[self.colours[usize::from(colour)].clone()]
    }
}

/// The entry of [`Members::rows`] for a body.
#[inline(always)]
pub(super) fn solver_row(physics: &Physics<'_>, slot: u32, resting_row: u32) -> u32 {
    match physics.slots.row(slot) {
        row if row >= physics.awake() => resting_row | READ_ONLY,
        row if physics.bodies.inverse_mass.get(row) == [0.0] => row as u32 | READ_ONLY,
        row => row as u32,
    }
}

fn list_contacts<'a>(physics: &Physics<'_>, resting_row: u32, scratch: &'a Arena<'_>) -> &'a [Entry] {
    let (contacts, awake) = (&physics.contacts, physics.awake());
    let (entries, mut count) = (scratch.scratch::<Entry>(contacts.contact_count()), 0);
    let taken = scratch.scratch::<u32>(awake);
    taken.fill(0);
    for pair in contacts.pairs.iter().filter(|pair| pair.contact != NONE) {
        let rows = [solver_row(physics, pair.a, resting_row), solver_row(physics, pair.b, resting_row)];
        let has_extra = |slot: u32| physics.bodies.extra[physics.slots.row(slot)] != NONE;
        let extra = !physics.extras.is_empty() && (has_extra(pair.a) || has_extra(pair.b));
        assert!(rows[0] & rows[1] & READ_ONLY == 0, "a contact has no awake dynamic body: the state is corrupt");
        for contact in contacts.chain(pair.contact) {
            let link = &contacts.links[contact as usize];
            let bit = if link.colour == OVERFLOW { 0 } else { 1 << link.colour };
            for row in rows {
                // The threads' safety rests on this, so it is checked in every build.
                if let Some(taken) = taken.get_mut(row as usize) {
                    assert!(*taken & bit == 0, "two contacts of one colour share a body: the state is corrupt");
                    *taken |= bit;
                }
            }
            let bucket = u16::from(link.colour) * 4 + (4 - u16::from(link.points));
            entries[count] = Entry { contact, rows, bucket, bouncy: link.bouncy, extra: extra.into() };
            count += 1;
        }
    }
    &entries[..count]
}
