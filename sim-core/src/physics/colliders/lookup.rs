//! Tables that long loops over keys hold, so that they need not be looked up again after each write.

use super::{Attachment, ColliderRows, Colliders, Key, flags};
use crate::memory::slots::Slot;
use crate::physics::bodies::Bodies;
use crate::physics::geometry::Aabb;

/// Finds the rows of colliders' bodies.
#[derive(Clone, Copy)]
pub struct KeyRows<'a> {
    slots: &'a [Slot],
    attachments: &'a [Attachment],
}

impl KeyRows<'_> {
    #[inline(always)]
    pub fn row(self, key: Key) -> usize {
        // An attached key is beyond every slot.
        let attached = || &self.slots[self.attachments[(key.0 ^ Key::ATTACHED) as usize].body as usize];
        self.slots.get(key.0 as usize).unwrap_or_else(attached).target as usize
    }
}

/// What the broad phase reads of every collider.
#[derive(Clone, Copy)]
pub struct KeyBounds<'a> {
    rows: KeyRows<'a>,
    /// The flags, the bounds and the searched bounds: of bodies' own rows, and of attached colliders.
    tables: [(&'a [u8], &'a [Aabb], &'a [Aabb]); 2],
}

pub struct Bounded<'a> {
    /// Of its body.
    pub row: usize,
    pub has_moved: bool,
    pub bounds: &'a Aabb,
    pub searched: &'a Aabb,
}

impl<'a> KeyBounds<'a> {
    #[inline(always)]
    pub fn of(&self, key: Key) -> Bounded<'a> {
        let row = self.rows.row(key);
        let ((flags, bounds, searched), index) =
            key.attached().map_or((self.tables[0], row), |index| (self.tables[1], index));
        Bounded { row, has_moved: flags[index] & flags::MOVED != 0, bounds: &bounds[index], searched: &searched[index] }
    }
}

impl<'r> Colliders<'r> {
    #[inline(always)]
    pub fn rows<'a>(&'a self, bodies: &'a Bodies<'_>) -> KeyRows<'a> {
        KeyRows { slots: bodies.slots.table(), attachments: &self.attachments }
    }

    #[inline(always)]
    pub fn bounds<'a>(&'a self, bodies: &'a Bodies<'_>) -> KeyBounds<'a> {
        // All of one length, so that each index is checked once.
        let tables =
            |it: &'a ColliderRows<'r>| (&*it.flags, &it.bounds[..it.flags.len()], &it.searched[..it.flags.len()]);
        KeyBounds { rows: self.rows(bodies), tables: [tables(&self.own), tables(&self.attached)] }
    }
}
