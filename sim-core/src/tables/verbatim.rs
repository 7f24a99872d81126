//! A table as a scene dump reads and restores it. No compatibility promise covers it.

use core::ops::Deref;

use super::field::Cursor;
use super::storage::{Bookkeeping, HEADER_BYTES, Header, Storage};
use super::table::id_in;
use super::{Id, Row, Table};
use crate::Error;
use crate::memory::slots::Slot;

#[doc(hidden)]
impl<R: Row, Bytes: Deref<Target = [u8]>> Table<'_, R, Bytes> {
    /// The rows that will live after the next flush.
    pub fn lasting_rows(&self) -> impl Iterator<Item = (Id<R>, R)> {
        let header = Header::of(&self.bytes);
        let mut cursor =
            Cursor { bytes: &self.bytes[HEADER_BYTES..], stride: header.stride(), rows: header.slots as usize };
        let slots = cursor.next::<Slot>();
        cursor.rows = header.rows();
        let (slot_of_row, marks, columns) = (cursor.next::<u32>(), cursor.next::<u8>(), R::columns(&mut cursor));
        let rows = (0..header.rows()).filter(|&row| marks[row] == 0);
        rows.map(move |row| (id_in(slots, slot_of_row[row]), R::read(&columns, row)))
    }
}

#[doc(hidden)]
impl<R: Row> Table<'_, R> {
    /// Removes every row, and chooses the index and generation of each that is about to be created.
    pub fn foretell_handles(&mut self, handles: &[[u32; 2]]) -> Result<(), Error> {
        let count = Slot::count_for(handles, self.capacity())?;
        self.clear();
        let Bookkeeping { header, slots, .. } = Storage(self.bytes).open().0;
        (header.free, header.slots) = (Slot::foretell(&mut slots[..count], handles), count as u32);
        Ok(())
    }
}
