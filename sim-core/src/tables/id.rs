//! The handle of a row.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use super::{Plain, Row};
use crate::memory::slots::Handle;

/// Names one row of the table of `R`, wherever the row moves, until it is removed.
///
/// It is plain data, so it can be a field of any row, and is checked on every use. The default names nothing.
#[repr(transparent)]
pub struct Id<R>(Handle, PhantomData<fn() -> R>);

// SAFETY: it is a `Handle`, which is `Pod`, and a marker of no size. A derive would ask the same of `R`.
#[expect(unsafe_code)]
unsafe impl<R> Zeroable for Id<R> {}
// SAFETY: as above.
#[expect(unsafe_code)]
unsafe impl<R: 'static> Pod for Id<R> {}

impl<R: 'static> Plain for Id<R> {}

impl<R> Id<R> {
    /// Names nothing.
    pub const NONE: Self = Self::new(Handle { slot: 0, generation: 0 });

    pub(crate) const fn new(handle: Handle) -> Self {
        Self(handle, PhantomData)
    }

    pub(crate) fn handle(self) -> Handle {
        self.0
    }
}

impl<R> Clone for Id<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Id<R> {}

impl<R> Default for Id<R> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<R> PartialEq for Id<R> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<R> Eq for Id<R> {}

impl<R> PartialOrd for Id<R> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<R> Ord for Id<R> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<R> Hash for Id<R> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl<R: Row> fmt::Debug for Id<R> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}#{}v{}", R::NAME, self.0.slot, self.0.generation)
    }
}
