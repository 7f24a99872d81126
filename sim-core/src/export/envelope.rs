//! The first bytes of an export: what it is, how long it is, and its checksum.

use bytemuck::{Pod, Zeroable};
use twox_hash::XxHash3_64;

use super::bytes::Writer;
use crate::{Error, ExportFault, SIMULATION_REVISION};

const MAGIC: [u8; 8] = *b"EVFEXPRT";
pub const HEADER_BYTES: usize = size_of::<Header>();

/// Every revision starts so, to be able to refuse the others by name.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Header {
    magic: [u8; 8],
    /// Of all that follows it. It is odd.
    checksum: u64,
    /// With this header's.
    bytes: u64,
    /// The checksum of the export that this is a delta against, or zero.
    base: u64,
    revision: u32,
}

/// An export or a delta that is whole, undamaged and of this revision.
#[derive(Clone, Copy)]
pub struct Envelope<'a> {
    pub checksum: u64,
    pub base: u64,
    pub body: &'a [u8],
}

impl<'a> Envelope<'a> {
    /// What a whole export is a delta against.
    pub const NOTHING: Self = Self { checksum: 0, base: 0, body: &[] };

    /// Of the one at the start of `bytes`.
    pub fn open(bytes: &'a [u8]) -> Result<Self, ExportFault> {
        let cut_off = |needed| ExportFault::CutOff { bytes: bytes.len(), needed };
        if bytes.is_empty() || !bytes.iter().zip(MAGIC).all(|(&found, wanted)| found == wanted) {
            return Err(ExportFault::NotAnExport);
        }
        let header: Header =
            bytemuck::pod_read_unaligned(bytes.get(..HEADER_BYTES).ok_or(cut_off(HEADER_BYTES as u64))?);
        let whole = usize::try_from(header.bytes).ok().and_then(|end| bytes.get(..end)).ok_or(cut_off(header.bytes))?;
        let body =
            whole.get(HEADER_BYTES..).filter(|_| checksum_of(whole) == header.checksum).ok_or(ExportFault::Damaged)?;
        match header.revision {
            SIMULATION_REVISION => Ok(Self { checksum: header.checksum, base: header.base, body }),
            revision => Err(ExportFault::OtherRevision { revision }),
        }
    }

    /// The same for one that must be no delta.
    pub fn open_whole(bytes: &'a [u8]) -> Result<Self, ExportFault> {
        Self::open(bytes).and_then(|it| if it.base == 0 { Ok(it) } else { Err(ExportFault::Delta) })
    }

    /// A base, and a delta that must be against it.
    pub fn open_delta(base: &'a [u8], delta: &'a [u8]) -> Result<[Self; 2], ExportFault> {
        let [base, delta] = [Self::open_whole(base)?, Self::open(delta)?];
        if delta.base == base.checksum { Ok([base, delta]) } else { Err(ExportFault::OtherBase) }
    }
}

/// For the body, after room for the header.
pub fn start(buffer: &mut [u8]) -> Writer<'_> {
    Writer { buffer, len: HEADER_BYTES }
}

/// Returns the length of the whole.
pub fn finish(Writer { buffer, len: needed }: Writer<'_>, base: u64) -> Result<usize, Error> {
    let bytes = buffer.len();
    seal(buffer.get_mut(..needed).ok_or(Error::BufferTooSmall { bytes, needed })?, base);
    Ok(needed)
}

/// Writes the header of an export whose body is in place.
pub fn seal(export: &mut [u8], base: u64) {
    let mut header =
        Header { magic: MAGIC, checksum: 0, bytes: export.len() as u64, base, revision: SIMULATION_REVISION };
    export[..HEADER_BYTES].copy_from_slice(bytemuck::bytes_of(&header));
    header.checksum = checksum_of(export);
    export[..HEADER_BYTES].copy_from_slice(bytemuck::bytes_of(&header));
}

fn checksum_of(export: &[u8]) -> u64 {
    XxHash3_64::oneshot(&export[core::mem::offset_of!(Header, bytes)..]) | 1
}
