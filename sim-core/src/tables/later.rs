//! Creating and removing rows from within a loop over them.

use super::storage::Bookkeeping;
use super::table::id_in;
use super::{Id, Row};
use crate::Error;
use crate::memory::slots::Slot;

/// Creates and removes rows without moving any, so a loop is not disturbed. It all takes effect at the next
/// [`flush`](super::Table::flush), or as the next tick starts. What waits is state too.
pub struct Later<'a, R: Row> {
    pub(super) bookkeeping: Bookkeeping<'a>,
    /// The rows past the living ones.
    pub(super) spare: R::ColumnsMut<'a>,
}

impl<R: Row> Later<'_, R> {
    /// Adds a row, which loops and columns do not see yet. It takes its room now, and its handle is good at once.
    pub fn create(&mut self, row: R) -> Result<Id<R>, Error> {
        let Bookkeeping { header, slots, slot_of_row, marks } = &mut self.bookkeeping;
        let place = header.rows();
        if place == header.capacity as usize {
            return Err(Error::TableFull { table: R::NAME, rows: header.capacity });
        }
        let slot = header.free.pop(|slot| slots[slot].target).unwrap_or_else(|| {
            let salt = slots[..header.slots as usize].last().map_or(0, |last| last.generation);
            slots[header.slots as usize] = Slot::salted(row.mixed_into(salt));
            header.slots += 1;
            header.slots - 1
        });
        slots[slot as usize].turn_over(place as u32);
        (slot_of_row[place], marks[place]) = (slot, 0);
        row.write(&mut self.spare, header.pending as usize);
        header.pending += 1;
        Ok(id_in(slots, slot))
    }

    /// Marks a row to be removed. Marking it twice, or marking one that is gone, does nothing.
    pub fn remove(&mut self, id: Id<R>) {
        let Bookkeeping { header, slots, marks, .. } = &mut self.bookkeeping;
        if let Some(row) = Slot::find(&slots[..header.slots as usize], id.handle()) {
            (marks[row], header.has_marks) = (1, 1);
        }
    }

    /// The handle of the living row at `index` of the columns. Panics if there is none.
    #[inline]
    pub fn id_at(&self, index: usize) -> Id<R> {
        id_in(self.bookkeeping.slots, self.bookkeeping.slot_of_row[..self.bookkeeping.header.len as usize][index])
    }
}
