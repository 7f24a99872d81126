//! The bodies' velocities, as the threads of one pass read and write them.
#![allow(unsafe_code)]

use super::members::{Members, indices};
use crate::lanes::Lanes;
use crate::physics::solver::motion::{Response, Twist, Twists};
use crate::threads::shared::Shared;

pub struct SharedBodies<'a> {
    velocities: Shared<'a, Twist>,
    pub displacements: &'a [Twist],
    pub responses: &'a [Response],
}

impl<'a> SharedBodies<'a> {
    /// # Safety
    ///
    /// Of the [`Members`] that different threads use at one time, none may name a row that another writes.
    pub(super) unsafe fn new(
        velocities: &'a mut [Twist],
        displacements: &'a [Twist],
        responses: &'a [Response],
    ) -> Self {
        Self { velocities: Shared::new(velocities), displacements, responses }
    }

    /// Of A and B in a vector of a block's lanes.
    #[inline(always)]
    pub fn velocities_of<L: Lanes>(&self, members: &Members, lane: usize) -> [Twists<L>; 2] {
        members.twists(
            lane,
            // SAFETY: by the contract of `new`.
            #[inline(always)]
            |row| unsafe { self.velocities.read(row) },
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
