//! The rows of one body of each constraint in a vector. Their bounds are checked once for all the lanes.
#![allow(unsafe_code)]

use super::entry::{READ_ONLY, readable};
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
        move |lane| unsafe { all.read(readable(self.0[lane])) }
    }

    #[inline(always)]
    fn check(self, len: usize) {
        // Signed, and with no early exit, so that it is a few wide instructions.
        let (last, mut is_beyond) = (len.min(READ_ONLY as usize - 1) as i32 - 1, false);
        for row in self.0 {
            is_beyond |= (row & !READ_ONLY) as i32 > last;
        }
        assert!(!is_beyond, "a constraint's body is out of range: the state is corrupt");
    }
}
