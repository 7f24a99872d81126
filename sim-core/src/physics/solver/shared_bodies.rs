//! The bodies' velocities, as the threads of one pass read and write them.
#![allow(unsafe_code)]

use super::constraint::{Members, READ_ONLY, indices};
use super::twist::{Twist, Twists};
use crate::lanes::Lanes;
use crate::threads::shared::Shared;

pub(super) struct Bodies<'a> {
    velocities: Shared<'a, Twist>,
    displacements: &'a [Twist],
}

impl<'a> Bodies<'a> {
    /// # Safety
    ///
    /// Of the [`Members`] that different threads use at one time, none may name a row that another writes.
    pub unsafe fn new(velocities: &'a mut [Twist], displacements: &'a [Twist]) -> Self {
        Self { velocities: Shared::new(velocities), displacements }
    }

    /// Of A and B in a vector of a block's lanes.
    #[inline(always)]
    pub fn velocities_of<L: Lanes>(&self, members: &Members, lane: usize) -> [Twists<L>; 2] {
        gather(
            members,
            lane,
            // SAFETY: by the contract of `new`.
            #[inline(always)]
            |row| unsafe { self.velocities.read(row) },
        )
    }

    #[inline(always)]
    pub fn displacements_of<L: Lanes>(&self, members: &Members, lane: usize) -> [Twists<L>; 2] {
        gather(
            members,
            lane,
            #[inline(always)]
            |row| self.displacements[row as usize],
        )
    }

    #[inline(always)]
    pub fn set_velocities<L: Lanes>(&self, members: &Members, lane: usize, [a, b]: [Twists<L>; 2]) {
        let (a_rows, b_rows) = (indices::<L>(&members.rows[0], lane), indices::<L>(&members.rows[1], lane));
        a.scatter(
            #[inline(always)]
            |lane, twist| self.write(a_rows[lane], twist),
        );
        b.scatter(
            #[inline(always)]
            |lane, twist| self.write(b_rows[lane], twist),
        );
    }

    #[inline(always)]
    fn write(&self, row: u32, twist: Twist) {
        // SAFETY: by the contract of `new`.
        unsafe { self.velocities.write(row, twist) };
    }
}

#[inline(always)]
fn gather<L: Lanes>(members: &Members, lane: usize, read: impl Fn(u32) -> Twist) -> [Twists<L>; 2] {
    let (a_rows, b_rows) = (indices::<L>(&members.rows[0], lane), indices::<L>(&members.rows[1], lane));
    let a = Twists::<L>::gather(
        #[inline(always)]
        |lane| read(a_rows[lane] & !READ_ONLY),
    );
    let b = Twists::<L>::gather(
        #[inline(always)]
        |lane| read(b_rows[lane] & !READ_ONLY),
    );
    [a, b]
}
