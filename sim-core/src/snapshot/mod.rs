//! Saving, restoring and hashing the live state.
//!
//! A snapshot is the manifest, the hashes of the content in use, each stream's length and live bytes, and the tables.

mod difference;
mod ring;

use twox_hash::XxHash3_64;

pub use self::difference::Difference;
pub use self::ring::SnapshotRing;
use crate::capacities::saturate_usize;
use crate::memory::library::Holdings;
use crate::memory::state::{Raw, State, StreamName};
use crate::world::{Manifest, Sizes};
use crate::{Capacities, Capacity, Error, SnapshotFault, World};

const LENGTH_BYTES: usize = size_of::<u32>();
const HASH_BYTES: usize = size_of::<u64>();

impl Capacities {
    /// The size of a buffer that holds any snapshot. [`World::snapshot_bytes`] gives the size of the present one.
    pub const fn max_snapshot_bytes(&self) -> usize {
        // Most streams have room for their length in the region too; this covers the rest.
        const SPARE_BYTES: u64 = 256;
        let preamble = size_of::<Manifest>() as u64 + Sizes::of(self).content_items * HASH_BYTES as u64;
        saturate_usize(preamble + World::state_bytes(self) + SPARE_BYTES)
    }
}

impl World<'_> {
    /// The size that a snapshot would have now. It follows what is in use, not the capacities.
    pub fn snapshot_bytes(&self) -> usize {
        let mut total = 0;
        self.write_snapshot(&mut |bytes| total += bytes.len());
        total
    }

    /// Copies the state to the start of `buffer`, which need not be aligned, and returns the bytes written.
    ///
    /// Content and cosmetic particles are left out. A snapshot is no file format: another release may refuse it.
    pub fn save(&self, buffer: &mut [u8]) -> Result<usize, Error> {
        let (bytes, needed) = (buffer.len(), self.snapshot_bytes());
        let mut rest = buffer.get_mut(..needed).ok_or(Error::BufferTooSmall { bytes, needed })?;
        self.write_snapshot(&mut |bytes| rest.split_off_mut(..bytes.len()).expect("measured").copy_from_slice(bytes));
        Ok(needed)
    }

    fn write_snapshot(&self, write: &mut dyn FnMut(&[u8])) {
        write(bytemuck::bytes_of(self.manifest));
        for Holdings { uses, .. } in self.holdings() {
            write(&(uses.len() as u32).to_ne_bytes());
            uses.iter().for_each(|it| write(&it.hash.to_ne_bytes()));
        }
        self.visit(StreamName::ROOT, &mut |stream| {
            write(&stream.len.to_ne_bytes());
            stream.extent.live(stream.len).for_each(|column| write(&stream.bytes[column]));
        });
        self.tables.save(write);
    }

    pub(crate) fn holdings(&self) -> impl Iterator<Item = Holdings<'_>> {
        self.subsystems().into_iter().filter_map(|(_, it)| it.holdings())
    }

    /// Returns to the snapshot at the start of `snapshot`, from this world or one with the same capacities and content.
    /// Those that a tick fills may be smaller there, or larger if this is an owned world that may grow to match.
    ///
    /// Its framing is checked, but its contents are trusted: with altered contents, later calls may give wrong results
    /// or panic. They are never unsound.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        #[cfg(feature = "std")]
        if let Some(manifest) = Manifest::read(snapshot) {
            self.grow_to_match(&manifest.capacities);
        }
        let rest = self.check_preamble(snapshot)?;
        self.check_streams(rest)?;
        self.copy_streams(rest);
        self.note_restore();
        Ok(())
    }

    /// Returns to a snapshot that this world has just saved, with no trace of what came between.
    pub(crate) fn put_back(&mut self, snapshot: &[u8]) {
        self.copy_streams(self.check_preamble(snapshot).expect("it is this world's own"));
    }

    fn copy_streams(&mut self, mut rest: &[u8]) {
        self.visit_mut(&mut |stream| {
            let len = take_length(&mut rest).expect("checked");
            stream.len.into_iter().for_each(|live| *live = len);
            for column in stream.extent.live(len) {
                let saved = rest.split_off(..column.len()).expect("checked");
                stream.bytes[column].copy_from_slice(saved);
            }
        });
        self.tables.restore(rest);
    }

    pub(crate) fn note_restore(&mut self) {
        self.subsystems_mut().into_iter().for_each(|it| it.note_restore());
    }

    /// Call it after going back for good, as to a checkpoint. Until then the ticks that follow a
    /// [`restore`](Self::restore) count as a rollback: they repeat no sound, and cosmetic particles wait for them.
    pub fn forget_future(&mut self) {
        self.subsystems_mut().into_iter().for_each(|it| it.forget_future());
    }

    /// Returns what follows the preamble.
    fn check_preamble<'a>(&self, snapshot: &'a [u8]) -> Result<&'a [u8], SnapshotFault> {
        let manifest = Manifest::read(snapshot).ok_or(SnapshotFault::Malformed)?;
        for &capacity in Capacity::ALL {
            let (saved, here) = (manifest.capacities.get(capacity), self.capacities().get(capacity));
            if saved != here && !(saved < here && Capacity::OF_A_TICK.contains(&capacity)) {
                return Err(SnapshotFault::OtherCapacities { capacity, saved, here });
            }
        }
        let mut rest = &snapshot[size_of::<Manifest>()..];
        for Holdings { kind, heap, .. } in self.holdings() {
            for slot in 0..take_length(&mut rest).ok_or(SnapshotFault::Malformed)? {
                let hash = rest.split_off(..HASH_BYTES).map(bytemuck::pod_read_unaligned::<u64>);
                if ![0, heap.hash(slot)].contains(&hash.ok_or(SnapshotFault::Malformed)?) {
                    return Err(SnapshotFault::OtherContent { what: kind.name, slot });
                }
            }
        }
        Ok(rest)
    }

    fn check_streams(&self, mut rest: &[u8]) -> Result<(), SnapshotFault> {
        let mut whole = true;
        self.visit(StreamName::ROOT, &mut |stream| {
            let len = take_length(&mut rest).filter(|&len| stream.extent.lengths().contains(&len));
            whole &= len.and_then(|len| rest.split_off(..stream.extent.live_bytes(len))).is_some();
        });
        (whole && self.tables.can_restore(rest)).then_some(()).ok_or(SnapshotFault::Malformed)
    }

    /// A hash of all live state. It does not depend on capacities, back end, threads, address or Cargo features.
    pub fn hash(&self) -> u64 {
        let mut all = self.hash_of_tables();
        self.visit(StreamName::ROOT, &mut |stream| {
            // A subsystem that is not used then hashes like one that is not built. Names keep the rest apart.
            if stream.extent.hashed && !stream.is_blank() {
                let named = stream.name.parts().iter().fold(all, |all, part| fold(all, part.as_bytes()));
                all = fold(named, &hash_of(&stream).to_le_bytes());
            }
        });
        all
    }

    /// Calls `each` with every stream's name and hash, always in the same order, to show where two worlds differ.
    /// The tables count as one stream; [`Tables::hashes`](crate::tables::Tables::hashes) tells them apart.
    pub fn hash_streams(&self, mut each: impl FnMut(StreamName, u64)) {
        self.visit(StreamName::ROOT, &mut |stream| {
            if stream.extent.hashed {
                each(stream.name, hash_of(&stream));
            }
        });
        each(StreamName::ROOT.child("tables"), self.hash_of_tables());
    }

    fn hash_of_tables(&self) -> u64 {
        self.tables.hashes().fold(0, |all, (_, hash)| fold(all, &hash.to_le_bytes()))
    }
}

fn fold(hash: u64, bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot_with_seed(hash, bytes)
}

fn hash_of(stream: &Raw<'_>) -> u64 {
    stream.extent.live(stream.len).fold(stream.len.into(), |hash, column| {
        let both = [hash, XxHash3_64::oneshot(&stream.bytes[column])];
        XxHash3_64::oneshot(bytemuck::bytes_of(&both))
    })
}

fn take_length(bytes: &mut &[u8]) -> Option<u32> {
    bytes.split_off(..LENGTH_BYTES).map(bytemuck::pod_read_unaligned)
}
