//! One table's bytes. A header describes them, so a table can be saved, flushed and moved without its row's type.
//!
//! The columns are the handles' slots, each row's slot, each row's mark for removal, and then the fields'.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{Row, origin_of};
use crate::memory::slots::{FreeList, Slot};

pub(super) const HEADER_BYTES: usize = size_of::<Header>();
const OWN_WIDTHS: [usize; 3] = [size_of::<Slot>(), size_of::<u32>(), size_of::<u8>()];
pub(super) const OWN_COLUMNS: usize = OWN_WIDTHS.len();
const MAX_COLUMNS: usize = 60 + OWN_WIDTHS.len();

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    name: [u8; 30],
    /// The bytes of one element of each column, and then zeroes.
    widths: [u16; MAX_COLUMNS],
    pub key: u32,
    pub len: u32,
    /// Rows that wait to be created. They follow the living ones.
    pub pending: u32,
    pub has_marks: u32,
    pub slots: u32,
    pub free: FreeList,
    /// This and the capacity come last, because they must not reach the hash.
    pub origin: u32,
    pub capacity: u32,
}

/// An odd multiple of 64 rows: every column is then aligned, and those of one row fall in different cache sets.
const fn stride(capacity: u32) -> u64 {
    ((capacity as u64).div_ceil(64) | 1) * 64
}

/// The room that a table of `R` takes.
pub(super) const fn bytes_for<R: Row>(capacity: u32) -> u64 {
    let (mut width, mut columns, mut field) = (OWN_WIDTHS[0] + OWN_WIDTHS[1] + OWN_WIDTHS[2], OWN_WIDTHS.len(), 0);
    while field < R::FIELDS.len() {
        let (size, parts) = R::FIELDS[field];
        assert!(size > 0 && size <= u16::MAX as usize, "a table's field takes from 1 to 65,535 bytes");
        (width, columns, field) = (width + size, columns + parts, field + 1);
    }
    assert!(columns <= MAX_COLUMNS, "a table has at most 60 columns: put rare fields into one struct");
    assert!(align_of::<R>() <= 64, "a table's columns are aligned to only 64 bytes");
    HEADER_BYTES as u64 + width as u64 * stride(capacity)
}

impl Header {
    pub fn new<R: Row>(capacity: u32) -> Self {
        const { bytes_for::<R>(0) };
        let mut header = Self { key: R::KEY, origin: origin_of::<R>(), capacity, ..Self::zeroed() };
        let name = &R::NAME[..R::NAME.floor_char_boundary(header.name.len())];
        header.name[..name.len()].copy_from_slice(name.as_bytes());
        let fields = R::FIELDS.iter().flat_map(|&(size, parts)| core::iter::repeat_n(size / parts, parts));
        header.widths.iter_mut().zip(OWN_WIDTHS.into_iter().chain(fields)).for_each(|(to, width)| *to = width as u16);
        header
    }

    pub fn of(table: &[u8]) -> &Self {
        bytemuck::from_bytes(&table[..HEADER_BYTES])
    }

    pub fn is_of<R: Row>(&self) -> bool {
        self.key == R::KEY && self.origin == origin_of::<R>()
    }

    pub fn name(&self) -> &str {
        str::from_utf8(&self.name).unwrap_or_default().trim_end_matches('\0')
    }

    pub fn hashed(&self) -> &[u8] {
        &bytemuck::bytes_of(self)[..core::mem::offset_of!(Self, origin)]
    }

    pub fn stride(&self) -> usize {
        stride(self.capacity) as usize
    }

    pub fn rows(&self) -> usize {
        self.len as usize + self.pending as usize
    }

    pub fn fits_its_capacity(&self) -> bool {
        u64::from(self.len) + u64::from(self.pending) <= self.slots.into() && self.slots <= self.capacity
    }

    pub fn is_well_formed(&self) -> bool {
        self.fits_its_capacity() && self.widths().take(OWN_COLUMNS).eq(OWN_WIDTHS)
    }

    pub fn has_fields_of(&self, other: &Self) -> bool {
        self.key == other.key && self.widths().eq(other.widths())
    }

    pub fn with_capacity(self, capacity: u32) -> Self {
        Self { capacity, ..self }
    }

    /// With the header's own.
    pub fn bytes(&self) -> u64 {
        HEADER_BYTES as u64 + self.widths().sum::<usize>() as u64 * stride(self.capacity)
    }

    pub fn widths(&self) -> impl Iterator<Item = usize> {
        self.widths.iter().map(|&width| usize::from(width)).take_while(|&width| width > 0)
    }

    /// Where each column starts in the table, and its width.
    fn columns(&self) -> impl Iterator<Item = (usize, usize)> {
        self.widths()
            .scan(HEADER_BYTES, |next, width| Some((core::mem::replace(next, *next + width * self.stride()), width)))
    }

    /// The bytes of each column that are in use.
    pub fn live(&self) -> impl Iterator<Item = Range<usize>> {
        let count = |column: usize| if column == 0 { self.slots as usize } else { self.rows() };
        self.columns().enumerate().map(move |(column, (start, width))| start..start + count(column) * width)
    }
}

/// A table's bytes, from its header on.
pub(super) struct Storage<'a>(pub &'a mut [u8]);

/// All of a table but its fields, each to its full capacity.
pub(super) struct Bookkeeping<'a> {
    pub header: &'a mut Header,
    pub slots: &'a mut [Slot],
    pub slot_of_row: &'a mut [u32],
    pub marks: &'a mut [u8],
}

impl<'a> Storage<'a> {
    /// The ledger, and the bytes of the fields' columns.
    #[inline]
    pub fn open(self) -> (Bookkeeping<'a>, &'a mut [u8]) {
        let (header, bytes) = self.0.split_at_mut(HEADER_BYTES);
        let header: &mut Header = bytemuck::from_bytes_mut(header);
        let mut cursor = super::field::Cursor { bytes, stride: header.stride(), rows: header.capacity as usize };
        (Bookkeeping { header, slots: cursor.next(), slot_of_row: cursor.next(), marks: cursor.next() }, cursor.bytes)
    }

    fn bookkeeping(&mut self) -> Bookkeeping<'_> {
        Storage(self.0).open().0
    }

    pub fn swap_rows(&mut self, a: usize, b: usize) {
        if a == b {
            return;
        }
        let header = *Header::of(self.0);
        for (start, width) in header.columns().skip(1) {
            let (low, high) = self.0[start..].split_at_mut(a.max(b) * width);
            low[a.min(b) * width..][..width].swap_with_slice(&mut high[..width]);
        }
        let bookkeeping = self.bookkeeping();
        [a, b].into_iter().for_each(|row| bookkeeping.slots[bookkeeping.slot_of_row[row] as usize].target = row as u32);
    }

    /// Removes a row that lives or waits to. The last row of its kind takes its place.
    pub fn remove_row(&mut self, mut row: usize) {
        let (len, last) = (Header::of(self.0).len as usize, Header::of(self.0).rows() - 1);
        let is_living = row < len;
        if is_living {
            self.swap_rows(row, len - 1);
            row = len - 1;
        }
        self.swap_rows(row, last);
        let Bookkeeping { header, slots, slot_of_row, .. } = self.bookkeeping();
        slots[slot_of_row[last] as usize].turn_over(header.free.push(slot_of_row[last]));
        *(if is_living { &mut header.len } else { &mut header.pending }) -= 1;
    }

    /// Creates and removes the rows that wait for it.
    pub fn flush(&mut self) {
        let header = self.bookkeeping().header;
        header.len += core::mem::take(&mut header.pending);
        let mut unchecked = if core::mem::take(&mut header.has_marks) == 0 { 0 } else { header.len as usize };
        while let Some(row) = self.bookkeeping().marks[..unchecked].iter().rposition(|&mark| mark != 0) {
            self.remove_row(row);
            unchecked = row;
        }
    }

    /// Spreads the columns out for a larger capacity. There must be room for that after them.
    pub fn widen(&mut self, capacity: u32) {
        let old = *Header::of(self.0);
        let new = Header { capacity, ..old };
        for column in (0..old.columns().count()).rev() {
            let [from, to] = [&old, &new].map(|header| header.live().nth(column).expect("counted"));
            self.0.copy_within(from, to.start);
        }
        self.0[..HEADER_BYTES].copy_from_slice(bytemuck::bytes_of(&new));
    }
}
