//! Records that stay in their slots, behind generational handles.

use bytemuck::Pod;

use super::layout::Carver;
use super::slots::{Handle, Slots};
use super::state::{Raw, RawMut, State, StreamName};
use super::stream::Stream;
use crate::invariant::{Checked, is_zeroed, require};
use crate::{Capacity, Error};

pub(crate) struct SlotMap<'r, T> {
    pub(super) slots: Slots<'r>,
    /// By slot. A free slot's is all zeroes.
    pub records: Stream<'r, T>,
}

impl<'r, T: Pod> SlotMap<'r, T> {
    pub const fn bytes(capacity: u32) -> u64 {
        Slots::bytes(capacity) + Stream::<T>::bytes(capacity)
    }

    pub fn carve(carver: &mut Carver<'r>, capacity: u32) -> Self {
        Self { slots: Slots::carve(carver, capacity), records: Stream::carve(carver, capacity) }
    }

    pub fn insert(&mut self, record: T, capacity: Capacity) -> Result<Handle, Error> {
        if self.slots.in_use() == self.records.len() {
            self.records.check_room(capacity)?;
        }
        let handle = self.slots.insert(0, &record);
        self.records.put(handle.slot, record);
        Ok(handle)
    }

    pub fn remove(&mut self, handle: Handle, what: &'static str) -> Result<T, Error> {
        let record = core::mem::replace(self.get_mut(handle, what)?, T::zeroed());
        self.slots.remove(handle.slot);
        Ok(record)
    }

    pub fn get(&self, handle: Handle, what: &'static str) -> Result<&T, Error> {
        self.slots.find(handle).map(|_| &self.records[handle.slot as usize]).ok_or(Error::StaleHandle { what })
    }

    pub fn get_mut(&mut self, handle: Handle, what: &'static str) -> Result<&mut T, Error> {
        self.slots.find(handle).map(|_| &mut self.records[handle.slot as usize]).ok_or(Error::StaleHandle { what })
    }

    pub fn handle(&self, slot: u32) -> Handle {
        self.slots.handle(slot)
    }

    pub fn handles(&self) -> impl Iterator<Item = Handle> {
        (0..self.records.len()).filter(|&slot| self.slots.is_in_use(slot)).map(|slot| self.slots.handle(slot as u32))
    }

    /// The records that are in use.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.handles().map(|it| &self.records[it.slot as usize])
    }

    /// That its slots are sound, and each record by `check`.
    pub fn check(&self, mut check: impl FnMut(&T) -> Checked) -> Checked {
        require(self.records.len() == self.slots.table().len(), "a handle has no record")?;
        self.slots.check(self.handles().count(), |slot, _| Some(slot))?;
        self.records.iter().enumerate().try_for_each(|(slot, record)| match self.slots.is_in_use(slot) {
            true => check(record),
            false => require(is_zeroed(record), "a free record is not blank"),
        })
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        let slots = &self.slots;
        self.records.iter_mut().enumerate().filter(|it| slots.is_in_use(it.0)).map(|it| it.1)
    }
}

impl<T: Pod> State for SlotMap<'_, T> {
    fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
        self.slots.visit(name.child("slots"), visitor);
        self.records.visit(name.child("records"), visitor);
    }

    fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
        self.slots.visit_mut(visitor);
        self.records.visit_mut(visitor);
    }

    fn copy_from(&mut self, other: &Self) {
        self.slots.copy_from(&other.slots);
        self.records.copy_from(&other.records);
    }
}
