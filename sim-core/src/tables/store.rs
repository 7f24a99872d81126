//! A world's tables, one after another in one run of bytes.

use core::ops::Range;

use twox_hash::XxHash3_64;

use super::storage::{HEADER_BYTES, Header, OWN_COLUMNS, Storage, bytes_for};
use super::{Row, Table, TableView};
use crate::lanes::Simd;
use crate::memory::layout::Carver;
use crate::memory::state::{State, Table as _};
use crate::memory::stream::Stream;
use crate::{Capacities, Capacity, Error};

/// The game's tables, at most one for each [`Row`] type.
///
/// ```
/// use sim_core::glam::Vec3;
/// use sim_core::{Capacities, Settings, World, memory::FixedRegion};
///
/// sim_core::table! {
///     struct Ship {
///         position: Vec3,
///         velocity: Vec3,
///         hull: i32,
///     }
/// }
///
/// sim_core::kernel! {
///     /// Runs on as many ships at once as the CPU has lanes.
///     fn drift(Ship { mut position, velocity }, seconds: f32) {
///         position += velocity * seconds;
///     }
/// }
///
/// const CAPACITIES: Capacities = Capacities::new().with_table::<Ship>(100);
/// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
///
/// let mut ships = world.tables.reserve::<Ship>(100)?;
/// let scout = ships.create(Ship { position: Vec3::ZERO, velocity: Vec3::X, hull: 3 })?;
/// ships.run(drift(2.0));
/// ships.update(scout, |ship| ship.hull -= 1)?;
/// assert_eq!(ships.get(scout)?.position.x, 2.0);
/// assert_eq!(ships.columns().hull, [2]);
/// # Ok::<(), sim_core::Error>(())
/// ```
pub struct Tables<'r> {
    pub(super) bytes: Stream<'r, u8>,
    pub(crate) simd: Simd,
}

/// A tuple of two to six different [`Row`] types, for [`Tables::open_many`].
pub trait RowSet {
    /// A tuple of their tables.
    type Tables<'a>;

    #[doc(hidden)]
    fn open<'a>(tables: &'a mut Tables<'_>) -> Result<Self::Tables<'a>, Error>;
}

macro_rules! row_sets {
    ($(($($row:ident $bytes:ident),*))*) => {$(
        impl<$($row: Row),*> RowSet for ($($row,)*) {
            type Tables<'a> = ($(Table<'a, $row>,)*);

            fn open<'a>(tables: &'a mut Tables<'_>) -> Result<Self::Tables<'a>, Error> {
                let (places, simd) = ([$(tables.place_of::<$row>()?),*], tables.simd);
                let [$($bytes),*] = tables.bytes.get_disjoint_mut(places).or(Err(Error::TableOpenTwice))?;
                Ok(($(Table::new($bytes, simd),)*))
            }
        }
    )*};
}
row_sets!((A a, B b) (A a, B b, C c) (A a, B b, C c, D d) (A a, B b, C c, D d, E e) (A a, B b, C c, D d, E e, F f));

impl Capacities {
    /// Adds the room for a table of `rows` rows to [`table_bytes`](Self::table_bytes).
    #[must_use]
    pub const fn with_table<R: Row>(self, rows: u32) -> Self {
        self.with_table_bytes(crate::capacities::saturate_u32(self.table_bytes as u64 + bytes_for::<R>(rows)))
    }
}

impl Tables<'_> {
    /// Makes the table of `R` with room for `rows` rows, or gives it that much room if it has less, and opens it.
    pub fn reserve<R: Row>(&mut self, rows: u32) -> Result<Table<'_, R>, Error> {
        let (used, limit) = (self.bytes.len(), self.bytes.capacity() as u64);
        let place = self.place_of::<R>().unwrap_or(used..used);
        if place.is_empty() || Header::of(&self.bytes[place.clone()]).capacity < rows {
            let added = bytes_for::<R>(rows) - place.len() as u64;
            if added > self.bytes.room() as u64 {
                return Err(Error::Full { capacity: Capacity::TableBytes, limit });
            }
            self.bytes.set_len(used + added as usize);
            self.bytes.copy_within(place.end..used, place.end + added as usize);
            if place.is_empty() {
                self.bytes[used..][..HEADER_BYTES].copy_from_slice(bytemuck::bytes_of(&Header::new::<R>(rows)));
            } else {
                Storage(&mut self.bytes[place.start..]).widen(rows);
            }
        }
        self.open()
    }

    /// The table of `R`, to change.
    pub fn open<R: Row>(&mut self) -> Result<Table<'_, R>, Error> {
        let place = self.place_of::<R>()?;
        Ok(Table::new(&mut self.bytes[place], self.simd))
    }

    /// Several tables at once: `let (ships, shots) = tables.open_many::<(Ship, Shot)>()?`.
    pub fn open_many<Rows: RowSet>(&mut self) -> Result<Rows::Tables<'_>, Error> {
        Rows::open(self)
    }

    /// The table of `R`, to read.
    pub fn view<R: Row>(&self) -> Result<TableView<'_, R>, Error> {
        Ok(Table::new(&self.bytes[self.place_of::<R>()?], self.simd))
    }

    /// Each table's name and hash, to show in which of them two worlds differ.
    pub fn hashes(&self) -> impl Iterator<Item = (&str, u64)> {
        self.each().map(|(header, table)| {
            let fold = |hash, column: Range<usize>| XxHash3_64::oneshot_with_seed(hash, &table[column]);
            (header.name(), header.live().fold(XxHash3_64::oneshot(header.hashed()), fold))
        })
    }

    /// Each table's name, and the width and live bytes of each column. The fields come first.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = (usize, &[u8])>)> {
        self.each().map(|(header, table)| {
            let all = move || header.widths().zip(header.live()).map(move |(width, live)| (width, &table[live]));
            let own = all().take(OWN_COLUMNS).chain([(header.hashed().len(), header.hashed())]);
            (header.name(), all().skip(OWN_COLUMNS).chain(own))
        })
    }

    pub(super) fn each(&self) -> impl Iterator<Item = (&Header, &[u8])> {
        let mut rest = &self.bytes[..];
        core::iter::from_fn(move || {
            let header = Header::of(rest.get(..HEADER_BYTES)?);
            Some((header, rest.split_off(..header.bytes() as usize)?))
        })
    }

    fn place_of<R: Row>(&self) -> Result<Range<usize>, Error> {
        let mut start = 0;
        for (header, table) in self.each() {
            // An import can give any key to any columns.
            if header.is_of::<R>() && table.len() as u64 == bytes_for::<R>(header.capacity) {
                return Ok(start..start + table.len());
            }
            start += table.len();
        }
        Err(Error::NoTable { table: R::NAME })
    }
}

/// Which streams there are is itself state here, so the tables are saved after the engine's streams, headers and all.
impl<'r> Tables<'r> {
    pub(crate) const fn bytes(capacities: &Capacities) -> u64 {
        Stream::<u8>::bytes(capacities.table_bytes)
    }

    pub(crate) fn carve(carver: &mut Carver<'r>, capacities: &Capacities) -> Self {
        Self { bytes: Stream::carve(carver, capacities.table_bytes), simd: Simd::SCALAR }
    }

    #[cfg(feature = "std")]
    pub(crate) fn address(&self) -> usize {
        self.bytes.as_ptr().addr()
    }

    pub(crate) fn used(&self) -> u32 {
        self.bytes.len() as u32
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.bytes.copy_from(&other.bytes);
    }

    pub(crate) fn flush(&mut self) {
        let mut rest = &mut self.bytes[..];
        while !rest.is_empty() {
            let bytes = Header::of(rest).bytes() as usize;
            Storage(rest.split_off_mut(..bytes).expect("each table is whole")).flush();
        }
    }

    pub(crate) fn save(&self, write: &mut dyn FnMut(&[u8])) {
        write(&self.used().to_ne_bytes());
        for (header, table) in self.each() {
            write(bytemuck::bytes_of(header));
            header.live().for_each(|column| write(&table[column]));
        }
    }

    /// Whether `saved` starts with whole tables that fit here.
    pub(crate) fn can_restore(&self, saved: &[u8]) -> bool {
        Self::unpack(saved, self.bytes.capacity(), &mut |_, _| ()).is_some()
    }

    pub(crate) fn restore(&mut self, saved: &[u8]) {
        let capacity = self.bytes.capacity();
        let room = self.bytes.padded_mut(capacity);
        let used = Self::unpack(saved, capacity, &mut |at, bytes| room[at..][..bytes.len()].copy_from_slice(bytes));
        self.bytes.set_len(used.expect("checked"));
    }

    /// Calls `put` with each saved run and its place, and returns the bytes that the tables take.
    fn unpack(mut saved: &[u8], capacity: usize, put: &mut dyn FnMut(usize, &[u8])) -> Option<usize> {
        let used = bytemuck::pod_read_unaligned::<u32>(saved.split_off(..size_of::<u32>())?) as usize;
        let mut start = 0;
        while start < used {
            let header: Header = bytemuck::pod_read_unaligned(saved.split_off(..HEADER_BYTES)?);
            if used > capacity || !header.fits_its_capacity() || header.bytes() > (used - start) as u64 {
                return None;
            }
            put(start, bytemuck::bytes_of(&header));
            for column in header.live() {
                put(start + column.start, saved.split_off(..column.len())?);
            }
            start += header.bytes() as usize;
        }
        Some(used)
    }

    #[cfg(feature = "internals")]
    pub(crate) fn scribble(&mut self, byte: u8) {
        let capacity = self.bytes.capacity();
        self.bytes.padded_mut(capacity).fill(byte);
    }
}
