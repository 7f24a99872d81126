//! Colours the awake joints afresh in each tick, and sorts them into blocks by colour and kind.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::block::JointBlock;
use crate::Capacities;
use crate::lanes::BLOCK_LANES;
use crate::memory::layout::bytes_of;
use crate::memory::{Arena, NONE};
use crate::physics::Physics;
use crate::physics::contacts::{COLOURS, OVERFLOW};
use crate::physics::joints::KINDS;
use crate::physics::solver::constraint::READ_ONLY;
use crate::physics::solver::schedule::solver_row;

const BUCKETS: usize = (COLOURS + 1) * KINDS.len();

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    joint: u32,
    rows: [u32; 2],
    bucket: u32,
}

pub const fn scratch_bytes(capacities: &Capacities) -> u64 {
    let joints = capacities.joints as u64;
    // Each bucket may end in a block that is nearly empty.
    let partial = if joints < BUCKETS as u64 { joints } else { BUCKETS as u64 };
    // A mask of colours and a least inertia.
    let per_body = if joints == 0 { 0 } else { 2 * bytes_of::<u32>(capacities.bodies as u64) };
    bytes_of::<Entry>(joints) + per_body + bytes_of::<JointBlock>(joints / BLOCK_LANES as u64 + partial)
}

pub struct JointSchedule<'a> {
    pub(super) blocks: &'a mut [JointBlock],
    colours: [Range<usize>; COLOURS + 1],
}

impl<'a> JointSchedule<'a> {
    pub fn new(physics: &Physics<'_>, resting_row: u32, scratch: &'a Arena<'_>) -> Self {
        let entries = list_joints(physics, resting_row, scratch);
        let (mut places, mut end) = ([0_usize; BUCKETS], 0);
        entries.iter().for_each(|entry| places[entry.bucket as usize] += 1);
        let colours = core::array::from_fn(|colour| {
            let first_block = end / BLOCK_LANES;
            for place in &mut places[colour * KINDS.len()..][..KINDS.len()] {
                end += core::mem::replace(place, end).next_multiple_of(BLOCK_LANES);
            }
            first_block..end / BLOCK_LANES
        });
        let blocks = scratch.scratch::<JointBlock>(end / BLOCK_LANES);
        for members in blocks.iter_mut().map(|block| &mut block.members) {
            (members.constraints, members.rows) = ([NONE; BLOCK_LANES], [[resting_row | READ_ONLY; BLOCK_LANES]; 2]);
            members.count = 0;
        }
        for entry in entries {
            let place = &mut places[entry.bucket as usize];
            let (members, lane) = (&mut blocks[*place / BLOCK_LANES].members, *place % BLOCK_LANES);
            *place += 1;
            (members.constraints[lane], members.count) = (entry.joint, members.count + 1);
            [members.rows[0][lane], members.rows[1][lane]] = entry.rows;
        }
        Self { blocks, colours }
    }

    pub(super) fn colour(&mut self, colour: u8) -> &mut [JointBlock] {
        &mut self.blocks[self.colours[usize::from(colour)].clone()]
    }
}

/// No two joints of one colour share a body that they write to. The threads' safety rests on that.
fn list_joints<'a>(physics: &Physics<'_>, resting_row: u32, scratch: &'a Arena<'_>) -> &'a [Entry] {
    if physics.joints.list.is_empty() {
        return &[];
    }
    let (entries, mut count) = (scratch.scratch::<Entry>(physics.joints.list.len()), 0);
    let taken = scratch.scratch::<u32>(physics.awake());
    taken.fill(0);
    for (joint, record) in (0..).zip(physics.joints.list.iter()) {
        let rows = record.bodies.map(|slot| solver_row(physics, slot, resting_row));
        if rows[0] & rows[1] & READ_ONLY != 0 {
            continue;
        }
        let used = rows.iter().filter_map(|&row| taken.get(row as usize)).fold(0, |all, colours| all | colours);
        let colour = used.trailing_ones();
        for row in rows.into_iter().filter(|&row| row & READ_ONLY == 0 && colour != u32::from(OVERFLOW)) {
            taken[row as usize] |= 1 << colour;
        }
        entries[count] = Entry { joint, rows, bucket: colour * KINDS.len() as u32 + u32::from(record.kind) };
        count += 1;
    }
    &entries[..count]
}
