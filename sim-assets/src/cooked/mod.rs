//! The container of a cooked file: a header, a table of contents, and sections that are used where they lie.
//!
//! `docs/formats.md` gives the layout.

mod blob;

use std::io::{self, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

pub(crate) use self::blob::{Blob, BlobWriter, Run};
use crate::files::File;

/// The version of the cooked format that this release writes.
pub const VERSION: u32 = 2;

pub(crate) const MAGIC: &[u8; 8] = b"EVFCOOKD";
/// The magic, the version, the length of the contents, the file's length, and the checksum of all that follows.
const HEADER_BYTES: usize = 32;
const ALIGNMENT: usize = 64;

const _: () = assert!(cfg!(target_endian = "little"), "sections are little-endian, and are used as they lie");

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Kind {
    Model,
    Map,
    Audio,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    kind: Kind,
    warnings: Vec<String>,
    section_bytes: Vec<u64>,
}

/// A section that holds a value, encoded with postcard.
pub(crate) fn encode(value: &impl Serialize) -> Blob {
    Blob::new(postcard::to_allocvec(value).expect("plain data can be encoded"))
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    postcard::from_bytes(bytes).map_err(|cause| format!("its description cannot be read: {cause}"))
}

pub(crate) fn write(file: &mut dyn Write, kind: Kind, warnings: &[String], sections: &[Blob]) -> io::Result<()> {
    let section_bytes = sections.iter().map(|section| section.len() as u64).collect();
    let contents = encode(&Contents { kind, warnings: warnings.to_vec(), section_bytes });
    let (mut pieces, mut length): (Vec<&[u8]>, _) = (vec![&contents], HEADER_BYTES + contents.len());
    for section in sections {
        pieces.extend([&[0; ALIGNMENT][..length.wrapping_neg() % ALIGNMENT], section]);
        length = length.next_multiple_of(ALIGNMENT) + section.len();
    }
    let mut checksum = XxHash3_64::with_seed(contents.len() as u64);
    pieces.iter().for_each(|piece| std::hash::Hasher::write(&mut checksum, piece));
    let small = [VERSION, contents.len() as u32].map(u32::to_le_bytes);
    let large = [length as u64, std::hash::Hasher::finish(&checksum)].map(u64::to_le_bytes);
    [MAGIC, small.as_flattened(), large.as_flattened()].into_iter().chain(pieces).try_for_each(|it| file.write_all(it))
}

/// The version, the kind, the source's warnings and the sections of a file that is whole.
pub(crate) fn read(file: &File) -> Result<(u32, Kind, Vec<String>, Vec<Blob>), String> {
    let all = Blob::read(file).map_err(|cause| format!("cannot read the cooked file: {cause}"))?;
    let (header, body) = all.split_first_chunk::<HEADER_BYTES>().ok_or("the cooked file is cut off in its header")?;
    let [_, _, version, contents_bytes, ..] = bytemuck::pod_read_unaligned::<[u32; 8]>(header);
    let [_, _, length, checksum] = bytemuck::pod_read_unaligned::<[u64; 4]>(header);
    if !(1..=VERSION).contains(&version) {
        return Err(format!("unknown cooked version {version}: this release reads versions 1 to {VERSION}"));
    }
    if length != all.len() as u64 {
        let fault = if length > all.len() as u64 { "cut off" } else { "corrupt" };
        return Err(format!("the cooked file is {fault}: it has {} bytes, and should have {length}", all.len()));
    }
    if XxHash3_64::oneshot_with_seed(contents_bytes.into(), body) != checksum {
        return Err("the cooked file is corrupt: its checksum does not match".to_owned());
    }
    let overrun = || "the cooked file is corrupt: a section reaches past its end".to_owned();
    let contents = decode::<Contents>(body.get(..contents_bytes as usize).ok_or_else(overrun)?);
    let Contents { kind, warnings, section_bytes } =
        contents.map_err(|cause| format!("the cooked file is corrupt: {cause}"))?;
    let mut end = HEADER_BYTES + contents_bytes as usize;
    let sections = section_bytes.into_iter().map(|bytes| {
        let start = end.next_multiple_of(ALIGNMENT);
        end = usize::try_from(bytes).ok().and_then(|bytes| start.checked_add(bytes))?;
        all.part(start..end)
    });
    Ok((version, kind, warnings, sections.collect::<Option<_>>().ok_or_else(overrun)?))
}
