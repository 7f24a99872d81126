//! Saving, restoring and hashing the live state.
//!
//! A snapshot is the manifest, the hashes of the stored shapes in use, and then each stream's length and live bytes.

use twox_hash::XxHash3_64;

use crate::memory::state::{Raw, State, StreamName};
use crate::world::Manifest;
use crate::{Capacities, Capacity, Error, SnapshotFault, World};

const LENGTH_BYTES: usize = size_of::<u32>();
const HASH_BYTES: usize = size_of::<u64>();

impl World<'_> {
    pub(crate) const fn max_snapshot_bytes(capacities: &Capacities) -> u64 {
        // Most streams have room for their length in the region too; this covers the rest.
        const SPARE_BYTES: u64 = 256;
        let preamble = size_of::<Manifest>() as u64 + capacities.shapes as u64 * HASH_BYTES as u64;
        preamble + Self::state_bytes(capacities) + SPARE_BYTES
    }

    /// The size that a snapshot would have now. It follows what is in use, not the capacities.
    pub fn snapshot_bytes(&self) -> usize {
        let mut bytes = size_of::<Manifest>() + LENGTH_BYTES + self.physics.shapes_in_use().len() * HASH_BYTES;
        self.visit(StreamName::ROOT, &mut |stream| bytes += LENGTH_BYTES + stream.extent.live_bytes(stream.len));
        bytes
    }

    /// Copies the state to the start of `buffer`, which need not be aligned, and returns the bytes written.
    ///
    /// Stored shapes and cosmetic particles are left out. A snapshot is no file format: another release may refuse it.
    pub fn save(&self, buffer: &mut [u8]) -> Result<usize, Error> {
        let (bytes, needed) = (buffer.len(), self.snapshot_bytes());
        let mut rest = buffer.get_mut(..needed).ok_or(Error::BufferTooSmall { bytes, needed })?;
        let mut write = |bytes: &[u8]| rest.split_off_mut(..bytes.len()).expect("measured").copy_from_slice(bytes);
        write(bytemuck::bytes_of(self.manifest));
        write(&(self.physics.shapes_in_use().len() as u32).to_ne_bytes());
        self.physics.shapes_in_use().for_each(|hash| write(&hash.to_ne_bytes()));
        self.visit(StreamName::ROOT, &mut |stream| {
            write(&stream.len.to_ne_bytes());
            stream.extent.live(stream.len).for_each(|column| write(&stream.bytes[column]));
        });
        Ok(needed)
    }

    /// Returns to the snapshot at the start of `snapshot`, from this world or one with the same capacities and shapes.
    ///
    /// Its framing is checked, but its contents are trusted: with altered contents, later calls may panic.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        let mut rest = self.check_preamble(snapshot)?;
        self.check_streams(rest)?;
        self.visit_mut(&mut |stream| {
            let len = take_length(&mut rest).expect("checked");
            stream.len.into_iter().for_each(|live| *live = len);
            for column in stream.extent.live(len) {
                let saved = rest.split_off(..column.len()).expect("checked");
                stream.bytes[column].copy_from_slice(saved);
            }
        });
        Ok(())
    }

    /// Returns what follows the preamble.
    fn check_preamble<'a>(&self, snapshot: &'a [u8]) -> Result<&'a [u8], SnapshotFault> {
        let manifest = Manifest::read(snapshot).ok_or(SnapshotFault::Malformed)?;
        for &capacity in Capacity::ALL {
            let (saved, here) = (manifest.capacities.get(capacity), self.capacities().get(capacity));
            if saved != here {
                return Err(SnapshotFault::OtherCapacities { capacity, saved, here });
            }
        }
        let mut rest = &snapshot[size_of::<Manifest>()..];
        for slot in 0..take_length(&mut rest).ok_or(SnapshotFault::Malformed)? {
            let hash: u64 = bytemuck::pod_read_unaligned(rest.split_off(..HASH_BYTES).ok_or(SnapshotFault::Malformed)?);
            if hash != 0 && hash != self.physics.shape_hash(slot) {
                return Err(SnapshotFault::OtherContent { slot });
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
        whole.then_some(()).ok_or(SnapshotFault::Malformed)
    }

    /// A hash of all live state. It does not depend on capacities, back end, threads or address.
    pub fn hash(&self) -> u64 {
        let mut all = 0;
        self.hash_streams(|_, hash| all = XxHash3_64::oneshot_with_seed(all, &hash.to_le_bytes()));
        all
    }

    /// Calls `each` with every stream's name and hash, always in the same order, to show where two worlds differ.
    pub fn hash_streams(&self, mut each: impl FnMut(StreamName, u64)) {
        self.visit(StreamName::ROOT, &mut |stream| each(stream.name, hash_of(&stream)));
    }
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
