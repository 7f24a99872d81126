//! The way from a body back to the row, or the tiles, that it stands for.

use bytemuck::{Pod, Zeroable};

use super::BodyId;
use crate::Error;
use crate::memory::slots::Handle;
use crate::physics::Physics;
use crate::tables::{Id, Row, origin_of};

/// All zeroes for a body that has none.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Owner {
    /// A table's key, which is odd, or an even number for a tilemap.
    pub kind: u32,
    pub which: [u32; 2],
}

impl Physics<'_> {
    /// Notes the row that a body belongs to, for hits and events to lead back to. It lasts until the body is removed.
    pub fn set_owner<R: Row>(&mut self, body: BodyId, row: Id<R>) -> Result<(), Error> {
        self.row_of(body)?;
        self.put_owner(body, Owner { kind: R::KEY, which: bytemuck::cast(row.handle()) });
        *self.owner_origins.0.reach(body.index()) = origin_of::<R>();
        Ok(())
    }

    /// The row that was [noted](Self::set_owner) for a body, if the body lives and that row was one of `R`.
    pub fn owner<R: Row>(&self, body: BodyId) -> Option<Id<R>> {
        let owner = self.owners.get(body.index()).filter(|owner| owner.kind == R::KEY && self.contains(body))?;
        let is_of_r = self.owner_origins.0.get(body.index()) == Some(&origin_of::<R>());
        is_of_r.then(|| Id::new(bytemuck::cast::<_, Handle>(owner.which)))
    }

    pub(crate) fn put_owner(&mut self, body: BodyId, owner: Owner) {
        *self.owners.reach(body.index()) = owner;
    }

    /// The bodies whose owners are wanted, from the slot `first` on.
    pub(crate) fn owned(&self, first: usize, wanted: impl Fn(&Owner) -> bool) -> impl Iterator<Item = BodyId> {
        let owners = self.owners.iter().enumerate().skip(first);
        owners.filter(move |it| wanted(it.1)).map(|(slot, _)| self.id_in(slot as u32))
    }

    /// An error unless `count` more bodies fit.
    pub(crate) fn check_room_for(&self, count: usize) -> Result<(), Error> {
        let full = Error::Full { capacity: crate::Capacity::Bodies, limit: self.bodies.slot.capacity() as u64 };
        (count <= self.bodies.slot.room()).then_some(()).ok_or(full)
    }

    pub(super) fn disown(&mut self, slot: u32) {
        self.owners.get_mut(slot as usize).into_iter().for_each(|owner| *owner = Owner::zeroed());
    }
}
