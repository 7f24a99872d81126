//! Content, and the state's note of which of it is in use.

use bytemuck::{Pod, Zeroable};

use super::arena::Arena;
use super::heap::{ContentId, Heap, Kind};
use super::state::state;
use super::stream::Stream;
use crate::invariant::{Checked, require};
use crate::{Capacities, Error};

/// All zeroes while nothing has the slot's item.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Use {
    pub hash: u64,
    users: u64,
}

/// One for each slot of a heap.
pub(crate) type Uses<'r> = Stream<'r, Use>;

impl Uses<'_> {
    pub fn hold(&mut self, slot: u32, heap: &Heap<'_>) {
        let uses = self.reach(slot as usize);
        *uses = Use { hash: heap.hash(slot), users: uses.users + 1 };
    }

    pub fn release(&mut self, slot: u32) {
        let uses = &mut self[slot as usize];
        *uses = if uses.users == 1 { Use::zeroed() } else { Use { users: uses.users - 1, ..*uses } };
    }

    /// That they count these users, each of which is the slot of its item. The slots are then safe to open.
    pub fn check(&self, users: impl Iterator<Item = u32>, heap: &Heap<'_>, scratch: &Arena<'_>) -> Checked {
        scratch.scoped(|scratch| {
            let counts = scratch.scratch::<u32>(self.len());
            counts.fill(0);
            for slot in users {
                *counts.get_mut(slot as usize).filter(|_| heap.hash(slot) != 0).ok_or("some content is gone")? += 1;
            }
            let is_right = |(slot, (it, &count)): (u32, (&Use, &u32))| {
                it.users == count.into() && it.hash == if count == 0 { 0 } else { heap.hash(slot) }
            };
            require((0..).zip(self.iter().zip(&*counts)).all(is_right), "the users of some content are miscounted")
        })
    }

    pub fn is_held(&self, slot: u32) -> bool {
        self.get(slot as usize).is_some_and(|uses| uses.users > 0)
    }
}

/// What a snapshot is checked against.
pub(crate) struct Holdings<'a> {
    pub kind: Kind,
    pub uses: &'a Uses<'a>,
    pub heap: &'a Heap<'a>,
}

state! {
    pub(crate) struct Library<'r>(room: (&Capacities, Kind)) {
        uses: Uses<'r> = room.0.get(room.1.count),
    }
    outside {
        pub heap: Heap<'r> = room,
    }
}

impl Library<'_> {
    pub fn hold(&mut self, slot: u32) {
        self.uses.hold(slot, &self.heap);
    }

    pub fn release(&mut self, slot: u32) {
        self.uses.release(slot);
    }

    /// Frees an item, or refuses with `cure` if it is in use.
    pub fn remove(&mut self, id: ContentId, kind: Kind, cure: &'static str) -> Result<(), Error> {
        let slot = self.heap.find(id, kind)?;
        if self.uses.is_held(slot) {
            return Err(Error::InUse { what: kind.name, cure });
        }
        self.heap.remove(slot);
        Ok(())
    }

    pub fn check(&self, users: impl Iterator<Item = u32>, scratch: &Arena<'_>) -> Checked {
        self.uses.check(users, &self.heap, scratch)
    }

    /// Sets the capacity that counts its kind.
    pub fn needs(&self, kind: Kind, needs: &mut Capacities) {
        needs.set(kind.count, self.uses.len() as u32);
    }

    pub fn holdings(&self, kind: Kind) -> Holdings<'_> {
        Holdings { kind, uses: &self.uses, heap: &self.heap }
    }
}
