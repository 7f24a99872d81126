//! One constraint, as it is listed for the solver.

use bytemuck::{Pod, Zeroable};

use super::demand::Demand;
use crate::physics::contacts::OVERFLOW;

/// Marks the row of a body that constraints do not move. It puts the row out of range, so writes to it are skipped.
pub const READ_ONLY: u32 = 1 << 31;

/// The colour of constraints that the direct solver has. No pass applies them.
pub(super) const DIRECT: u8 = OVERFLOW + 1;

/// One contact or joint, or with `NONE` a lane that is not in use.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    /// Its index among the contacts or the joints.
    pub constraint: u32,
    /// Of body A and body B, in the solver.
    pub rows: [u32; 2],
    pub colour: u8,
    /// A contact's number of points, or a joint's kind.
    pub form: u8,
    pub marks: u8,
    pub demand: Demand,
}

/// The bits of [`Entry::marks`].
pub(super) mod marks {
    pub const BOUNCY: u8 = 1;
    /// One of its bodies is kinematic or has [an extra](crate::physics::bodies::traits::CONTACT_EXTRA), or it [`RESISTS`].
    pub const EXTRA: u8 = 2;
    /// Its pair has further contacts.
    pub const FOLLOWED: u8 = 4;
    pub const JOINT: u8 = 8;
    /// Its bodies may have been put into each other. See [`push_out`](super::super::contacts::push_out).
    pub const DEEP: u8 = 16;
    /// It resists rolling or spinning.
    pub const RESISTS: u8 = 32;
    /// Its impulse is wanted for an impact.
    pub const MEASURED: u8 = 64;
    /// It is a joint that locks every row.
    pub const WELD: u8 = 128;
}

impl Entry {
    #[inline(always)]
    pub fn is_joint(&self) -> bool {
        self.marks & marks::JOINT != 0
    }

    /// A body that it moves. It has at least one.
    #[inline(always)]
    pub fn dynamic_row(&self) -> usize {
        self.rows[0].min(self.rows[1]) as usize
    }

    /// Both of its bodies, if it moves both.
    #[inline(always)]
    pub fn dynamic_rows(&self) -> Option<[usize; 2]> {
        ((self.rows[0] | self.rows[1]) & READ_ONLY == 0).then_some([self.rows[0] as usize, self.rows[1] as usize])
    }
}

/// The row that one of [`Entry::rows`] names.
#[inline(always)]
pub fn readable(row: u32) -> usize {
    (row & !READ_ONLY) as usize
}
