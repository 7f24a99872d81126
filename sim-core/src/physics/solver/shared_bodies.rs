//! The bodies' velocities, as the threads of one pass read and write them.
#![allow(unsafe_code)]

use super::members::Members;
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
        // SAFETY: by the contract of `new`.
        let [a, b] = unsafe {
            [
                members.side::<L>(0, lane).of_shared(&self.velocities),
                members.side::<L>(1, lane).of_shared(&self.velocities),
            ]
        };
        [Twists::gather(a), Twists::gather(b)]
    }

    #[inline(always)]
    pub fn set_velocities<L: Lanes>(&self, members: &Members, lane: usize, [a, b]: [Twists<L>; 2]) {
        // SAFETY: by the contract of `new`.
        unsafe {
            members.side::<L>(0, lane).scatter(a, &self.velocities);
            members.side::<L>(1, lane).scatter(b, &self.velocities);
        }
    }
}
