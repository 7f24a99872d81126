//! Which bodies something constrains or twists. The others skip the sub-steps.

use super::body_view::BodyView;
use super::entry::{Entry, readable};
use crate::lanes::{BLOCK_LANES, Lanes};
use crate::memory::Arena;
use crate::memory::columns::padded;
use crate::memory::layout::bytes_of;

pub const BODIES_PER_CHUNK: usize = 16 * BLOCK_LANES;

pub const fn scratch_bytes(rows: u64) -> u64 {
    bytes_of::<u8>(rows) + bytes_of::<u8>(rows.div_ceil(BODIES_PER_CHUNK as u64))
}

/// Which awake bodies take the sub-steps. If it is empty, all do.
#[derive(Clone, Copy, Default)]
pub struct Constrained<'a> {
    rows: &'a [u8],
    /// Whether any of a chunk's do.
    chunks: &'a [u8],
}

impl<'a> Constrained<'a> {
    pub fn find(
        view: &BodyView<'_>,
        entries: &[Entry],
        ridden: impl Iterator<Item = u32>,
        scratch: &'a Arena<'_>,
    ) -> Self {
        let count = padded(view.awake);
        // The last is for the bodies at rest.
        let (rows, chunks) =
            (scratch.scratch::<u8>(count + 1), scratch.scratch::<u8>(count.div_ceil(BODIES_PER_CHUNK)));
        let [x, y, z] = view.bodies.torque.columns(view.awake);
        for (((row, x), y), z) in rows.iter_mut().zip(x).zip(y).zip(z) {
            *row = u8::from((*x != 0.0) | (*y != 0.0) | (*z != 0.0));
        }
        rows[view.awake..].fill(0);
        for &Entry { rows: [a, b], .. } in entries {
            (rows[readable(a)], rows[readable(b)]) = (1, 1);
        }
        ridden.for_each(|row| rows[row as usize] = 1);
        for (chunk, rows) in chunks.iter_mut().zip(rows[..count].chunks(BODIES_PER_CHUNK)) {
            *chunk = rows.iter().fold(0, |any, row| any | row);
        }
        Self { rows, chunks }
    }

    #[inline(always)]
    pub fn has(&self, row: usize) -> bool {
        self.rows[row] != 0
    }

    /// Of the chunk that holds a row.
    #[inline(always)]
    pub fn has_any_near(&self, row: usize) -> bool {
        self.chunks.get(row / BODIES_PER_CHUNK) != Some(&0)
    }

    #[inline(always)]
    pub fn lanes<L: Lanes>(&self, row: usize) -> L::Mask {
        let mut flags = [0.0; BLOCK_LANES];
        for (flag, row) in flags.iter_mut().zip(&self.rows[row..][..L::WIDTH]) {
            *flag = (*row).into();
        }
        L::load(&flags).gt(L::zero())
    }
}
