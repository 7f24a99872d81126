//! The rows of one body of each constraint in a vector. Their bounds are checked once for all the lanes.
#![allow(unsafe_code)]

use super::entry::{READ_ONLY, readable};
use super::motion::{Twist, Twists};
use crate::lanes::Lanes;
use crate::threads::shared::Shared;

#[derive(Clone, Copy)]
pub struct BodyRows<'a>(&'a [u32]);

impl<'a> BodyRows<'a> {
    #[inline(always)]
    pub fn new(rows: &'a [u32]) -> Self {
        Self(rows)
    }

    /// Each lane's element of `all`. Panics if any is out of range.
    #[inline(always)]
    pub fn of<'t, T>(self, all: &'t [T]) -> impl Fn(usize) -> &'t T + Copy {
        self.check(all.len());
        // SAFETY: every row has been checked.
        move |lane| unsafe { all.get_unchecked(readable(self.0[lane])) }
    }

    /// The same for elements that threads share.
    ///
    /// # Safety
    ///
    /// No other thread may write these rows while the result is in use.
    #[inline(always)]
    pub unsafe fn of_shared<T: bytemuck::Pod>(self, all: &Shared<'_, T>) -> impl Fn(usize) -> T {
        self.check(all.len());
        // SAFETY: every row has been checked, and the caller rules out a race.
        move |lane| unsafe { all.read_unchecked(readable(self.0[lane])) }
    }

    /// Writes the rows that are not [`READ_ONLY`].
    ///
    /// # Safety
    ///
    /// No other thread may be using those.
    #[inline(always)]
    pub unsafe fn scatter<L: Lanes>(self, twists: Twists<L>, all: &Shared<'_, Twist>) {
        let (last, mut is_any_left_out, mut is_any_written) = (last_of(all.len()), false, false);
        for &row in self.0 {
            is_any_left_out |= (row as i32).is_negative() | (row as i32 > last);
        }
        if !is_any_left_out {
            // SAFETY: all are in range, and the caller rules out a race.
            return twists.scatter(
                #[inline(always)]
                |lane, twist| unsafe { all.write_unchecked(self.0[lane] as usize, twist) },
            );
        }
        for &row in self.0 {
            is_any_written |= row & READ_ONLY == 0;
        }
        if is_any_written {
            // SAFETY: the caller rules out a race.
            twists.scatter(
                #[inline(always)]
                |lane, twist| unsafe { all.write(self.0[lane], twist) },
            );
        }
    }

    #[inline(always)]
    fn check(self, len: usize) {
        let (last, mut is_beyond) = (last_of(len), false);
        for row in self.0 {
            is_beyond |= (row & !READ_ONLY) as i32 > last;
        }
        assert!(!is_beyond, "a constraint's body is out of range: the state is corrupt");
    }
}

/// Signed, so that a loop that compares with it and has no early exit is a few wide instructions.
#[inline(always)]
fn last_of(len: usize) -> i32 {
    len.min(i32::MAX as usize) as i32 - 1
}
