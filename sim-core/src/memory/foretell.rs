//! Arranges a free list so that it hands out the handles of another world, as when a scene dump is loaded.

use bytemuck::{Pod, Zeroable};

use super::slot_map::SlotMap;
use super::slots::{FreeList, Slot, Slots, mix};
use super::state::Table;
use crate::{Error, check};

/// Each handle is an index and a generation. One that repeats an index is passed over.
impl Slot {
    /// How many slots the handles span.
    pub fn count_for(handles: &[[u32; 2]], capacity: usize) -> Result<usize, Error> {
        let last = handles.iter().map(|&[slot, _]| slot as usize).max();
        last.map_or(Ok(0), |last| check::index("a handle's index", last, capacity).map(|()| last + 1))
    }

    /// Frees all of `slots`. They come back as `handles`, in order, and then the rest do.
    pub fn foretell(slots: &mut [Self], handles: &[[u32; 2]]) -> FreeList {
        let (mut free, salt) = (FreeList::zeroed(), handles.iter().fold(0, mix));
        slots.iter_mut().zip(0_u32..).for_each(|(slot, index)| *slot = Self::salted(mix(salt, &index)));
        handles.iter().for_each(|&[slot, generation]| slots[slot as usize].generation = generation | 1);
        for (index, slot) in slots.iter_mut().enumerate().rev().filter(|it| it.1.generation % 2 == 0) {
            slot.target = free.push(index as u32);
        }
        for &[index, _] in handles.iter().rev() {
            let slot = &mut slots[index as usize];
            if slot.generation % 2 == 1 {
                *slot = Self { generation: slot.generation - 1, target: free.push(index) };
            }
        }
        free
    }
}

impl Slots<'_> {
    /// With no handles, it does nothing.
    pub fn foretell(&mut self, handles: &[[u32; 2]]) -> Result<(), Error> {
        let count = Slot::count_for(handles, self.table.capacity())?;
        if count > 0 {
            if !self.table.is_empty() {
                return Err(Error::Unsupported { reason: "handles can be chosen only in a new world" });
            }
            self.table.set_len(count);
            *self.free = Slot::foretell(&mut self.table, handles);
        }
        Ok(())
    }
}

impl<T: Pod> SlotMap<'_, T> {
    pub fn foretell(&mut self, handles: &[[u32; 2]]) -> Result<(), Error> {
        self.slots.foretell(handles)?;
        self.slots.table.len().checked_sub(1).into_iter().for_each(|last| _ = self.records.reach(last));
        Ok(())
    }
}
