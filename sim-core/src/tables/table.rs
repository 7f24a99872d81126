//! One table, opened: its rows by handle, and its columns.

use core::marker::PhantomData;
use core::ops::Deref;

use super::field::Cursor;
use super::storage::{Bookkeeping, HEADER_BYTES, Header, Storage};
use super::{Id, Later, Row};
use crate::Error;
use crate::lanes::Simd;
use crate::memory::slots::{Handle, Slot};
use crate::threads::split::Split;

/// The rows of one type, from [`Tables::open`](super::Tables::open).
///
/// Rows are dense. Removing one moves the last into its place, so keep an [`Id`], not an index.
pub struct Table<'a, R, Bytes = &'a mut [u8]> {
    pub(super) bytes: Bytes,
    pub(super) simd: Simd,
    row: PhantomData<&'a R>,
}

/// A table that can only be read, from [`Tables::view`](super::Tables::view).
pub type TableView<'a, R> = Table<'a, R, &'a [u8]>;

impl<R: Row, Bytes: Deref<Target = [u8]>> Table<'_, R, Bytes> {
    pub(super) fn new(bytes: Bytes, simd: Simd) -> Self {
        Self { bytes, simd, row: PhantomData }
    }

    /// How many rows live.
    pub fn len(&self) -> usize {
        Header::of(&self.bytes).len as usize
    }

    /// Whether none does.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many rows there is room for.
    pub fn capacity(&self) -> usize {
        Header::of(&self.bytes).capacity as usize
    }

    /// The most rows that there have been at once.
    pub fn high_water_mark(&self) -> usize {
        Header::of(&self.bytes).slots as usize
    }

    /// Whether the handle names a living row.
    pub fn contains(&self, id: Id<R>) -> bool {
        self.index_of(id).is_ok()
    }

    /// Where a living row is in the columns, until a row is removed.
    pub fn index_of(&self, id: Id<R>) -> Result<usize, Error> {
        self.find(id).ok().filter(|&row| row < self.len()).ok_or(Error::StaleHandle { what: R::NAME })
    }

    /// The handle of the row at a place in the columns, if there is one. It lets a loop let go of the table between
    /// rows, to use the whole world.
    pub fn id_at(&self, index: usize) -> Option<Id<R>> {
        let (slots, slot_of_row, _) = self.parts(self.len());
        slot_of_row.get(index).map(|&slot| id_in(slots, slot))
    }

    /// A copy of a row, which may be one that waits to be created.
    pub fn get(&self, id: Id<R>) -> Result<R, Error> {
        let row = self.find(id)?;
        Ok(R::read(&self.parts(row + 1).2, row))
    }

    /// Each field of the living rows as a slice, or as one slice for each component.
    pub fn columns(&self) -> R::Columns<'_> {
        self.parts(self.len()).2
    }

    /// The living rows' handles, in the order of the columns.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = Id<R>> {
        let (slots, slot_of_row, _) = self.parts(self.len());
        slot_of_row.iter().map(move |&slot| id_in(slots, slot))
    }

    /// A copy of each living row, with its handle.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Id<R>, R)> {
        let columns = self.columns();
        self.ids().enumerate().map(move |(row, id)| (id, R::read(&columns, row)))
    }

    fn find(&self, id: Id<R>) -> Result<usize, Error> {
        Slot::find(self.parts(0).0, id.handle()).ok_or(Error::StaleHandle { what: R::NAME })
    }

    #[inline(always)]
    fn parts(&self, rows: usize) -> (&[Slot], &[u32], R::Columns<'_>) {
        let header = Header::of(&self.bytes);
        let bytes = &self.bytes[HEADER_BYTES..];
        let mut cursor = Cursor { bytes, stride: header.stride(), rows: header.slots as usize };
        let slots = cursor.next();
        cursor.rows = rows;
        let (slot_of_row, _marks) = (cursor.next(), cursor.next::<u8>());
        (slots, slot_of_row, R::columns(&mut cursor))
    }
}

#[inline(always)]
pub(super) fn id_in<R>(slots: &[Slot], slot: u32) -> Id<R> {
    Id::new(Handle { slot, generation: slots[slot as usize].generation })
}

impl<R: Row> Table<'_, R> {
    /// Adds a row.
    pub fn create(&mut self, row: R) -> Result<Id<R>, Error> {
        let id = self.later().create(row)?;
        let header = Storage(self.bytes).open().0.header;
        let (place, last) = (header.len as usize, header.rows() - 1);
        (header.len, header.pending) = (header.len + 1, header.pending - 1);
        Storage(self.bytes).swap_rows(place, last);
        Ok(id)
    }

    /// Removes a row, and returns it.
    pub fn remove(&mut self, id: Id<R>) -> Result<R, Error> {
        let (value, row) = (self.get(id)?, self.find(id)?);
        Storage(self.bytes).remove_row(row);
        Ok(value)
    }

    /// Removes every row. Their handles go stale.
    pub fn clear(&mut self) {
        (0..Header::of(self.bytes).rows()).rev().for_each(|row| Storage(self.bytes).remove_row(row));
    }

    /// Changes one row, and returns what `change` does.
    pub fn update<T>(&mut self, id: Id<R>, change: impl FnOnce(&mut R) -> T) -> Result<T, Error> {
        let row = self.find(id)?;
        Ok(edit(&mut self.parts_mut(row + 1).1, row, change))
    }

    /// [`columns`](Self::columns), to write.
    pub fn columns_mut(&mut self) -> R::ColumnsMut<'_> {
        self.parts_mut(self.len()).1
    }

    /// The means to create and remove rows at the next flush.
    pub fn later(&mut self) -> Later<'_, R> {
        self.split().1
    }

    /// Both [`columns_mut`](Self::columns_mut) and [`later`](Self::later), for a loop that needs them at once.
    pub fn split(&mut self) -> (R::ColumnsMut<'_>, Later<'_, R>) {
        let (bookkeeping, mut spare) = self.parts_mut(self.capacity());
        (spare.take_front(bookkeeping.header.len as usize), Later { bookkeeping, spare })
    }

    /// Creates and removes the rows that were left for [`Later`]. Each tick of the world starts with this.
    pub fn flush(&mut self) {
        Storage(self.bytes).flush();
    }

    #[inline(always)]
    pub(super) fn parts_mut(&mut self, rows: usize) -> (Bookkeeping<'_>, R::ColumnsMut<'_>) {
        let (bookkeeping, bytes) = Storage(self.bytes).open();
        let columns = R::columns_mut(&mut Cursor { bytes, stride: bookkeeping.header.stride(), rows });
        (bookkeeping, columns)
    }
}

/// Reads a row, changes it and writes it back. The compiler drops the fields that `change` leaves alone.
#[inline(always)]
pub(super) fn edit<R: Row, T>(columns: &mut R::ColumnsMut<'_>, row: usize, change: impl FnOnce(&mut R) -> T) -> T {
    let mut value = R::read(&R::shared(columns), row);
    let result = change(&mut value);
    value.write(columns, row);
    result
}
