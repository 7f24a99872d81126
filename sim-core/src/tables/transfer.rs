//! The tables in an export. Each is its header and its columns, as streams, and takes the room that it has where it arrives.

use bytemuck::Zeroable;

use super::storage::{HEADER_BYTES, Header};
use super::store::Tables;
use crate::capacities::saturate_u32;
use crate::invariant::{Checked, require};
use crate::memory::slots::Slot;
use crate::memory::state::{Extent, Raw, RawMut, StreamName, Table};
use crate::{Capacity, ExportFault};

/// For a header and the most columns.
const TAGS_PER_TABLE: u32 = 64;

/// Overwrites the stream with a tag, and returns its length.
type Fill<'a> = &'a mut dyn FnMut(u32, RawMut<'_>) -> Result<u32, ExportFault>;

fn extent_of(width: usize, bytes: usize) -> Extent {
    Extent { element_bytes: width, column_bytes: bytes, ..Extent::of::<u8>(bytes / width) }
}

/// The headers of the tables in a snapshot.
fn headers_of(saved: &[u8]) -> impl Iterator<Item = Header> {
    let mut rest = &saved[size_of::<u32>()..];
    core::iter::from_fn(move || {
        let header: Header = bytemuck::pod_read_unaligned(rest.split_off(..HEADER_BYTES)?);
        rest.split_off(..header.live().map(|column| column.len()).sum::<usize>()).map(|_| header)
    })
}

impl Tables<'_> {
    pub(crate) fn count(&self) -> u32 {
        self.each().count() as u32
    }

    /// What they would take with no room for more rows.
    pub(crate) fn least_bytes(&self) -> u32 {
        self.each().map(|(header, _)| header.with_capacity(header.slots).bytes() as u32).sum()
    }

    pub(crate) fn saved_bytes(&self) -> usize {
        let mut total = 0;
        self.save(&mut |bytes| total += bytes.len());
        total
    }

    pub(crate) fn visit(&self, visitor: &mut dyn FnMut(u32, Raw<'_>)) {
        let name = StreamName::ROOT.child("tables");
        for (first, (header, table)) in (0..).step_by(TAGS_PER_TABLE as usize).zip(self.each()) {
            visitor(first, Raw { name, extent: Extent::single::<Header>(true), len: 1, bytes: &table[..HEADER_BYTES] });
            for ((tag, width), live) in (first + 1..).zip(header.widths()).zip(header.live()) {
                let extent = extent_of(width, live.len());
                visitor(tag, Raw { name, extent, len: extent.capacity as u32, bytes: &table[live] });
            }
        }
    }

    /// Replaces them all with `count` others. `saved` has them as they are now.
    ///
    /// A table that is here already keeps its room and its origin. `rename` is told its key, and both origins if they differ.
    pub(crate) fn import(
        &mut self,
        count: u32,
        saved: &[u8],
        fill: Fill<'_>,
        rename: &mut dyn FnMut(u32, u32, u32),
    ) -> Result<(), ExportFault> {
        let (malformed, mut unreserved) =
            (ExportFault::Invalid { reason: "a table is malformed" }, self.bytes.room() as u64);
        self.bytes.set_len(0);
        for index in 0..count {
            let (mut header, first) = (Header::zeroed(), index * TAGS_PER_TABLE);
            fill(
                first,
                RawMut {
                    extent: Extent::single::<Header>(true),
                    len: None,
                    bytes: bytemuck::bytes_of_mut(&mut header),
                },
            )?;
            if !header.is_well_formed() {
                return Err(malformed);
            }
            let alike = (0..).zip(headers_of(saved)).filter(|(_, it)| it.has_fields_of(&header));
            let own = alike.min_by_key(|(place, it)| (it.origin != header.origin, *place != index)).map(|it| it.1);
            if own.is_none() && headers_of(saved).any(|it| it.name() == header.name()) {
                return Err(ExportFault::OtherTable { table: index });
            }
            if let Some(own) = own.filter(|it| it.origin != header.origin) {
                rename(header.key, core::mem::replace(&mut header.origin, own.origin), own.origin);
            }

            // It has the sender's room too, unless that would take another table's.
            let (own_rows, own_bytes) = own.map_or((0, 0), |it| (it.capacity, it.bytes()));
            let ample = header.with_capacity(header.capacity.max(own_rows));
            let header = if ample.bytes() - own_bytes <= unreserved {
                ample
            } else {
                header.with_capacity(header.slots.max(own_rows))
            };
            unreserved = unreserved.saturating_sub(header.bytes() - own_bytes);
            let (start, here) = (self.bytes.len(), self.bytes.capacity() as u32);
            let needed = saturate_u32(start as u64 + header.bytes());
            if needed > here {
                return Err(ExportFault::NoRoom { capacity: Capacity::TableBytes, needed, here });
            }
            self.bytes.set_len(needed as usize);
            let table = &mut self.bytes[start..];
            table[..HEADER_BYTES].copy_from_slice(bytemuck::bytes_of(&header));
            for ((tag, width), live) in (first + 1..).zip(header.widths()).zip(header.live()) {
                let extent = extent_of(width, live.len());
                if fill(tag, RawMut { extent, len: None, bytes: &mut table[live] })? as usize != extent.capacity {
                    return Err(malformed);
                }
            }
        }
        Ok(())
    }

    /// That each handle and its row lead to each other. The fields are the game's own.
    pub(crate) fn check(&self) -> Checked {
        self.each().try_for_each(|(header, table)| {
            require(header.is_well_formed(), "a table is malformed")?;
            let mut columns = header.live().map(|column| &table[column]);
            let slots: &[Slot] = bytemuck::cast_slice(columns.next().unwrap_or_default());
            let slot_of_row: &[u32] = bytemuck::cast_slice(columns.next().unwrap_or_default());
            header.free.check_slots(slots, slot_of_row.len(), |_, row| slot_of_row.get(row).copied())
        })
    }
}
