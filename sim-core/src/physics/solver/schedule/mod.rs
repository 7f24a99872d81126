//! Sorts a batch's contacts and joints into blocks of sixteen, by colour.
//!
//! Within a colour, joints are sorted by kind and partition, and contacts by partition and number of points. A partition is
//! a run of rows, whose bodies are near each other, so in every colour a thread meets much the same bodies.

mod passes;
mod sorting;

use core::ops::Range;

pub(super) use self::passes::Blocks;
use self::sorting::Sorted;
use super::contacts::ContactBlock;
use super::entry::{DIRECT, Entry, READ_ONLY};
use super::joints::JointBlock;
use crate::Capacities;
use crate::lanes::BLOCK_LANES;
use crate::memory::Arena;
use crate::memory::layout::bytes_of;
use crate::physics::contacts::COLOURS;
use crate::physics::joints::KINDS;
use crate::threads::stages::Cuts;
use crate::threads::team::ThreadTeam;

const ALL_COLOURS: usize = DIRECT as usize + 1;

/// Fewer constraints are checked on one thread.
const LEAST_SHARED_CHECK: usize = 2048;

pub(super) const fn scratch_bytes(capacities: &Capacities) -> u64 {
    // Each colour of contacts, and each kind of joint in it, may end in a block that is nearly empty.
    const fn blocks(constraints: u32, ends: usize) -> u64 {
        let constraints = constraints as u64;
        constraints / BLOCK_LANES as u64 + if constraints < ends as u64 { constraints } else { ends as u64 }
    }
    let (contacts, joints) =
        (blocks(capacities.contacts, ALL_COLOURS), blocks(capacities.joints, ALL_COLOURS * KINDS.len()));
    sorting::scratch_bytes(capacities)
        + bytes_of::<[Entry; BLOCK_LANES]>(contacts + joints)
        + bytes_of::<ContactBlock>(contacts)
        + bytes_of::<JointBlock>(joints)
        + bytes_of::<u32>(COLOURS as u64 * capacities.moving_bodies().div_ceil(32) as u64)
        + bytes_of::<u32>(Cuts::room(COLOURS) as u64)
}

/// The blocks of one colour.
#[derive(Clone, Default)]
struct Colour {
    contacts: Range<usize>,
    joints: Range<usize>,
}

pub(super) struct Schedule<'a> {
    sorted: Sorted<'a>,
    /// Still to be prepared, each from its entries.
    pub contacts: &'a mut [ContactBlock],
    pub joints: &'a mut [JointBlock],
    /// Of the colours, among the threads. Every pass follows them, so that a block stays in one thread's cache.
    cuts: Cuts<'a>,
}

/// Where the next of the direct solver's constraints is, as a block's index times sixteen and a lane.
#[derive(Clone, Copy)]
pub(super) struct DirectPlaces {
    contact: u32,
    joints: [u32; KINDS.len()],
}

impl DirectPlaces {
    /// For the entries of that colour, in the order in which the schedule was given them.
    pub fn take(&mut self, entry: &Entry) -> u32 {
        let next = if entry.is_joint() { &mut self.joints[usize::from(entry.form)] } else { &mut self.contact };
        core::mem::replace(next, *next + 1)
    }
}

impl<'a> Schedule<'a> {
    /// The batch has `rows` bodies, and after their padding one row that stands for all that are at rest.
    pub fn new(entries: &[Entry], rows: usize, scratch: &'a Arena<'_>, team: &ThreadTeam<'_>) -> Self {
        let mut cuts = Cuts::new(scratch.scratch(Cuts::room(COLOURS)), team.threads());
        let sorted = Sorted::new(entries, rows, &mut cuts, scratch, team);
        check_colours(&sorted, rows, scratch, team);
        Self {
            contacts: scratch.scratch(sorted.contacts.len()),
            joints: scratch.scratch(sorted.joints.len()),
            sorted,
            cuts,
        }
    }

    /// Whether any constraint has one of these marks.
    pub fn has(&self, marks: u8) -> bool {
        self.sorted.marks & marks != 0
    }

    pub fn direct_places(&self) -> DirectPlaces {
        self.sorted.direct_places
    }

    pub fn direct_contacts(&mut self) -> &mut [ContactBlock] {
        &mut self.contacts[self.sorted.colours[usize::from(DIRECT)].contacts.clone()]
    }

    /// All but the direct solver's.
    pub fn iterated_contacts(&mut self) -> &mut [ContactBlock] {
        &mut self.contacts[..self.sorted.colours[usize::from(DIRECT)].contacts.start]
    }

    /// Whether the passes have anything to apply.
    pub fn iterates(&self) -> bool {
        let direct = &self.sorted.colours[usize::from(DIRECT)];
        direct.contacts.start + direct.joints.start > 0
    }
}

/// No two constraints of a colour may move one body. The threads' safety rests on this, so it is checked in every build.
fn check_colours(sorted: &Sorted<'_>, rows: usize, scratch: &Arena<'_>, team: &ThreadTeam<'_>) {
    let words = rows.div_ceil(32);
    let (mut taken, mut in_use) = (scratch.scratch::<u32>(COLOURS * words), [const { None }; COLOURS]);
    let colours = sorted.colours[..COLOURS].iter().filter(|it| it.contacts.len() + it.joints.len() > 0);
    let colours = colours.map(|colour| Some((colour, taken.split_off_mut(..words)?)));
    let count = in_use.iter_mut().zip(colours).map(|(place, colour)| *place = colour).count();
    let chunk =
        if (sorted.contacts.len() + sorted.joints.len()) * BLOCK_LANES > LEAST_SHARED_CHECK { 1 } else { COLOURS };
    team.for_each(&mut in_use[..], count, chunk, |_, colours| {
        for (colour, taken) in colours.iter_mut().flatten() {
            taken.fill(0);
            for blocks in [&sorted.contacts[colour.contacts.clone()], &sorted.joints[colour.joints.clone()]] {
                for row in blocks.as_flattened().iter().flat_map(|entry| entry.rows).filter(|row| row & READ_ONLY == 0)
                {
                    let word = &mut taken[row as usize / 32];
                    assert!(
                        *word >> (row % 32) & 1 == 0,
                        "two constraints of one colour share a body: the state is corrupt"
                    );
                    *word |= 1 << (row % 32);
                }
            }
        }
    });
}
