//! The way from a body back to the row, or the tiles, that it stands for.

use bytemuck::{Pod, Zeroable};

use super::Bodies;
use crate::invariant::{Checked, require};
use crate::memory::state::{Unhashed, state};
use crate::memory::stream::Stream;

/// All zeroes for a body that has none.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Owner {
    /// A table's key, which is odd, or an even number for a tilemap.
    pub kind: u32,
    pub which: [u32; 2],
}

state! {
    /// By slot, as far as the last body that was given one.
    pub(crate) struct Owners<'r>(bodies: u32) {
        list: Stream<'r, Owner> = bodies,
        /// Which declaration of a table the owner is a row of.
        origins: Unhashed<'r, u32> = bodies,
    }
}

impl Owners<'_> {
    pub fn set(&mut self, slot: usize, owner: Owner, origin: u32) {
        (*self.list.reach(slot), *self.origins.0.reach(slot)) = (owner, origin);
    }

    /// With its origin.
    pub fn get(&self, slot: usize) -> Option<(Owner, u32)> {
        self.list.get(slot).copied().zip(self.origins.0.get(slot).copied())
    }

    pub fn clear(&mut self, slot: usize) {
        self.list.get_mut(slot).into_iter().for_each(|owner| *owner = Owner::zeroed());
    }

    /// Those of one table take another origin.
    pub fn rename(&mut self, kind: u32, from: u32, to: u32) {
        let of_table = self.list.iter().zip(self.origins.0.iter_mut()).filter(|it| (it.0.kind, *it.1) == (kind, from));
        of_table.for_each(|(_, origin)| *origin = to);
    }

    pub(in crate::physics) fn check(&self, bodies: &Bodies<'_>) -> Checked {
        let has_body = |(slot, owner): (u32, &Owner)| owner.kind == 0 || bodies.try_row(slot).is_some();
        let is_whole = self.list.len() == self.origins.0.len() && self.list.len() <= bodies.slots.table().len();
        require(is_whole && (0..).zip(self.iter()).all(has_body), "an owner has outlived its body")
    }

    pub fn iter(&self) -> core::slice::Iter<'_, Owner> {
        self.list.iter()
    }
}
