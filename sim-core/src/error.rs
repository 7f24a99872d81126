//! Why a call was refused.

use core::fmt;

use crate::{Capacities, Capacity};

/// Why a call was refused. A call that returns one has changed nothing.
///
/// `Debug` shows the same sentence as `Display`, so `main` may return it.
#[derive(Clone, Copy, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Error {
    /// There is no room until `capacity` is raised from `limit`.
    Full { capacity: Capacity, limit: u64 },
    /// The table of the type called `table` has all the `rows` that were reserved.
    TableFull { table: &'static str, rows: u32 },
    /// No table of the type called `table` has been reserved.
    NoTable { table: &'static str },
    /// `requested` is more than `capacity` may ever be.
    BeyondLimit { capacity: Capacity, requested: u64 },
    /// A world cannot move to where `capacity` is `requested`, which is less than it has `now`.
    Shrinking { capacity: Capacity, now: u32, requested: u32 },
    /// The argument `what` is or holds `value`, which is not from `least` to `most`.
    OutOfRange { what: &'static str, value: f32, least: f32, most: f32 },
    /// The quaternion or direction `what` has no length.
    ZeroLength { what: &'static str },
    /// The `what` that a handle named is gone, or never existed.
    StaleHandle { what: &'static str },
    /// There is no `what` number `index`, since there are only `count`.
    IndexOutOfRange { what: &'static str, index: usize, count: usize },
    /// The bytes are no valid `what`, for `reason`.
    Malformed { what: &'static str, reason: &'static str },
    /// Triangle number `triangle` names vertex `index`, but there are only `vertices`.
    TriangleIndex { triangle: usize, index: u32, vertices: usize },
    /// There are `found` of `what`, where there must be `needed`.
    WrongCount { what: &'static str, found: usize, needed: usize },
    /// Triangle number `triangle` names material `index`, but there are only `materials`.
    MaterialIndex { triangle: usize, index: u8, materials: usize },
    /// The lower end of the limits `what` is above the upper.
    ReversedLimits { what: &'static str, lower: f32, upper: f32 },
    /// A query found `found` results, and the buffer has `room` for fewer. It holds the first of them.
    TooManyResults { found: usize, room: usize },
    /// The call makes no sense, for `reason`.
    Unsupported { reason: &'static str },
    /// The region has `bytes`, and the capacities need `needed`.
    RegionTooSmall { bytes: usize, needed: usize },
    /// The region starts `offset` bytes past a multiple of 64.
    RegionMisaligned { offset: usize },
    /// The capacities need `bytes`, which is more than [`Capacities::MAX_REGION_BYTES`].
    RegionTooLarge { bytes: u64 },
    /// The system would not lend a region of `bytes`.
    OutOfMemory { bytes: usize },
    /// The buffer has `bytes`, and the snapshot needs `needed`.
    BufferTooSmall { bytes: usize, needed: usize },
    /// A snapshot does not fit this world.
    Snapshot(SnapshotFault),
    /// This CPU, or this build, does not have the back end called `name`.
    SimdUnavailable { name: &'static str },
}

/// Why a snapshot cannot be restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum SnapshotFault {
    /// The bytes are not a snapshot from this revision, or are cut off.
    Malformed,
    /// It was saved with `capacity` at `saved`, and this world has `here`.
    OtherCapacities { capacity: Capacity, saved: u32, here: u32 },
    /// It uses the shape, rig, tilemap or walk graph in `slot`, as `what` says, where this world has another or none.
    OtherContent { what: &'static str, slot: u32 },
    /// A [ring](crate::SnapshotRing) has none that was saved after `ticks` ticks.
    NotKept { ticks: u64 },
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Full { capacity, limit } => {
                write!(out, "no room left: raise Capacities::{capacity} (now {})", Grouped(limit))
            }
            Self::TableFull { table, rows } => {
                write!(out, "no room for another {table}: reserve more rows (now {})", Grouped(rows.into()))
            }
            Self::NoTable { table } => {
                write!(out, "there is no table of {table}: call Tables::reserve::<{table}> first")
            }
            Self::IndexOutOfRange { what, index, count } => {
                write!(out, "{what} {index} is out of range: there are {}", Grouped(count as u64))
            }
            Self::Malformed { what, reason } => write!(out, "not a valid {what}: {reason}"),
            Self::BeyondLimit { capacity, requested } => {
                let limit = Grouped(capacity.limit().into());
                write!(out, "too many {capacity}: {} is beyond the limit of {limit}", Grouped(requested))
            }
            Self::OutOfRange { what, value, .. } if !value.is_finite() => {
                write!(out, "{what} must be finite, not {value}")
            }
            Self::OutOfRange { what, value, least, most } => {
                let negative = if value < 0.0 && least >= 0.0 { " negative" } else { "" };
                write!(out, "{what} must be from {} to {}, not{negative} ", Short(least), Short(most))?;
                if negative.is_empty() { write!(out, "{}", Short(value)) } else { write!(out, "({})", Short(value)) }
            }
            Self::ZeroLength { what } => write!(out, "{what} has zero length, so it cannot be normalised"),
            Self::StaleHandle { what } => write!(out, "stale handle: this {what} was removed, or never existed here"),
            Self::TriangleIndex { triangle, index, vertices } => {
                write!(out, "triangle {triangle} has index {index} out of range: the mesh has {vertices} vertices")
            }
            Self::Shrinking { capacity, now, requested } => {
                let (now, requested) = (Grouped(now.into()), Grouped(requested.into()));
                write!(out, "a world cannot shrink: Capacities::{capacity} is {now} now, and would be {requested}")
            }
            Self::WrongCount { what, found, needed } => {
                write!(out, "there must be {} {what}, not {}", Grouped(needed as u64), Grouped(found as u64))
            }
            Self::MaterialIndex { triangle, index, materials } => {
                write!(out, "triangle {triangle} has material {index} out of range: there are {materials} materials")
            }
            Self::ReversedLimits { what, lower, upper } => {
                write!(out, "{what} are reversed: the lower, {}, is above the upper, {}", Short(lower), Short(upper))
            }
            Self::TooManyResults { found, room } => {
                let (found, room) = (Grouped(found as u64), Grouped(room as u64));
                write!(out, "the result buffer is too small: it has room for {room}, and there are {found}")
            }
            Self::Unsupported { reason } => out.write_str(reason),
            Self::RegionTooSmall { bytes, needed } => {
                let (bytes, needed) = (Grouped(bytes as u64), Grouped(needed as u64));
                write!(out, "the region is too small: it has {bytes} bytes, and these capacities need {needed}")
            }
            Self::RegionMisaligned { offset } => {
                write!(out, "the region is misaligned: it starts {offset} bytes past a multiple of 64")
            }
            Self::RegionTooLarge { bytes } => {
                let (bytes, limit) = (Grouped(bytes), Grouped(Capacities::MAX_REGION_BYTES));
                write!(out, "these capacities need a region of {bytes} bytes, beyond the limit of {limit}")
            }
            Self::OutOfMemory { bytes } => write!(out, "out of memory for a region of {} bytes", Grouped(bytes as u64)),
            Self::BufferTooSmall { bytes, needed } => {
                let (bytes, needed) = (Grouped(bytes as u64), Grouped(needed as u64));
                write!(out, "the buffer is too small: it has {bytes} bytes, and the snapshot needs {needed}")
            }
            Self::Snapshot(fault) => fault.fmt(out),
            Self::SimdUnavailable { name } => {
                write!(out, "this CPU does not support the {name} back end, or its feature is off")
            }
        }
    }
}

impl fmt::Display for SnapshotFault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Malformed => out.write_str("the bytes are not a whole snapshot from this simulation revision"),
            Self::OtherCapacities { capacity, saved, here } => {
                let (saved, here) = (Grouped(saved.into()), Grouped(here.into()));
                write!(out, "the snapshot has other capacities: Capacities::{capacity} was {saved} and is {here} here")
            }
            Self::OtherContent { what, slot } => {
                write!(out, "the snapshot has other content: {what} {slot} is missing or different here")
            }
            Self::NotKept { ticks } => write!(out, "the ring has no snapshot from tick {ticks}"),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl core::error::Error for Error {}

impl From<SnapshotFault> for Error {
    fn from(fault: SnapshotFault) -> Self {
        Self::Snapshot(fault)
    }
}

/// A count with commas between its thousands.
struct Grouped(u64);

impl fmt::Display for Grouped {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut scale = 1000_u64.pow(self.0.max(1).ilog10() / 3);
        write!(out, "{}", self.0 / scale)?;
        while scale > 1 {
            scale /= 1000;
            write!(out, ",{:03}", self.0 / scale % 1000)?;
        }
        Ok(())
    }
}

/// A number with an exponent where it would otherwise be long.
struct Short(f32);

impl fmt::Display for Short {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = self.0 == 0.0 || (1e-3..1e6).contains(&self.0.abs());
        if plain { write!(out, "{}", self.0) } else { write!(out, "{:e}", self.0) }
    }
}
