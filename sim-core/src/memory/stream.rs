//! A growable array of fixed capacity, whose length lives in the region too.

use core::ops::{Deref, DerefMut};

use bytemuck::Pod;

use super::columns::padded;
use super::layout::{Carver, bytes_of};
use super::state::{Extent, Raw, RawMut, State, StreamName, Table};
use crate::lanes::BLOCK_LANES;
use crate::{Capacity, Error};

/// Dereferences to its live elements. What lies beyond them is never read, so it may hold anything.
pub(crate) struct Stream<'r, T> {
    len: &'r mut u32,
    capacity: usize,
    /// Padded to whole blocks.
    items: &'r mut [T],
}

impl<'r, T: Pod> Stream<'r, T> {
    pub const fn bytes(capacity: u32) -> u64 {
        bytes_of::<u32>(1) + bytes_of::<T>((capacity as u64).next_multiple_of(BLOCK_LANES as u64))
    }

    pub fn carve(carver: &mut Carver<'r>, capacity: u32) -> Self {
        Self { len: carver.value(), capacity: capacity as usize, items: carver.slice(padded(capacity as usize)) }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The first `rows` elements, which may reach into the padding. That holds anything.
    pub fn padded(&self, rows: usize) -> &[T] {
        &self.items[..rows]
    }

    /// See [`padded`](Self::padded).
    pub fn padded_mut(&mut self, rows: usize) -> &mut [T] {
        &mut self.items[..rows]
    }

    pub fn room(&self) -> usize {
        self.capacity() - *self.len as usize
    }

    /// Appends `item` and returns its index. The caller has checked that there is room.
    #[inline]
    pub fn push(&mut self, item: T) -> u32 {
        let index = *self.len;
        self.items[..self.capacity][index as usize] = item;
        *self.len += 1;
        index
    }

    /// Puts `item` at `index`, and moves the later elements up. The caller has checked that there is room.
    pub fn insert(&mut self, index: usize, item: T) {
        self.push(item);
        self[index..].rotate_right(1);
    }

    /// Takes out the element at `index`, and moves the later ones down.
    pub fn remove(&mut self, index: usize) {
        self.remove_run(index, 1);
    }

    /// Takes out a run of elements, and moves the later ones down.
    pub fn remove_run(&mut self, first: usize, count: usize) {
        self.copy_within(first + count.., first);
        *self.len -= count as u32;
    }

    /// Keeps the elements for which `keep` returns true, in order.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let mut kept = 0;
        for index in 0..self.len() {
            self.items[kept] = self.items[index];
            kept += usize::from(keep(&self.items[kept]));
        }
        *self.len = kept as u32;
    }

    /// The element at `index`, after zeroes have been appended to reach it.
    pub fn reach(&mut self, index: usize) -> &mut T {
        while self.len() <= index {
            self.push(T::zeroed());
        }
        &mut self[index]
    }

    /// An error that names `capacity`, unless there is room for one more element.
    pub fn check_room(&self, capacity: Capacity) -> Result<(), Error> {
        if self.room() > 0 { Ok(()) } else { Err(Error::Full { capacity, limit: self.capacity as u64 }) }
    }

    /// Overwrites the element at `index`, or appends it if `index` is the length.
    #[inline]
    pub fn put(&mut self, index: u32, item: T) {
        debug_assert!(index <= *self.len);
        self.items[..self.capacity][index as usize] = item;
        *self.len = (*self.len).max(index + 1);
    }
}

impl<T: Pod + Ord> Stream<'_, T> {
    /// Puts `item` into a sorted stream, or takes it out.
    pub fn set_member(&mut self, item: T, is_member: bool) {
        match (self.binary_search(&item), is_member) {
            (Err(place), true) => self.insert(place, item),
            (Ok(place), false) => self.remove(place),
            _ => {}
        }
    }
}

impl<T> Deref for Stream<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..*self.len as usize]
    }
}

impl<T> DerefMut for Stream<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..*self.len as usize]
    }
}

impl<T: Pod> Table for Stream<'_, T> {
    fn swap_rows(&mut self, a: usize, b: usize) {
        self.items.swap(a, b);
    }

    #[inline]
    fn copy_row(&mut self, from: usize, to: usize) {
        self.items[to] = self.items[from];
    }

    fn set_len(&mut self, len: usize) {
        assert!(len <= self.capacity);
        *self.len = len as u32;
    }

    fn has_len(&self, len: usize) -> bool {
        self.len() == len
    }
}

impl<T: Pod> State for Stream<'_, T> {
    fn visit(&self, name: StreamName, visitor: &mut dyn FnMut(Raw<'_>)) {
        let extent = Extent::of::<T>(self.capacity);
        visitor(Raw { name, extent, len: *self.len, bytes: bytemuck::cast_slice(self.items) });
    }

    fn visit_mut(&mut self, visitor: &mut dyn FnMut(RawMut<'_>)) {
        let extent = Extent::of::<T>(self.capacity);
        visitor(RawMut { extent, len: Some(self.len), bytes: bytemuck::cast_slice_mut(self.items) });
    }

    fn copy_from(&mut self, other: &Self) {
        self.set_len(other.len());
        self.copy_from_slice(other);
    }
}
