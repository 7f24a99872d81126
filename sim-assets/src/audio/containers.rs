//! Checks on Ogg's pages and WAV's chunks, for what the decoder would pass over or trip on.

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use crate::error::check_limit;

const MOST_CHANNELS: u64 = 32;
/// A program that writes to a pipe cannot go back for the length, and states this or more.
const UNKNOWN_LENGTH: u32 = 0x7FFF_0000;

/// The decoder would skip a page whose checksum is wrong, and stop quietly where the file does.
pub(super) fn check_ogg(mut bytes: &[u8]) -> Result<(), String> {
    const END_OF_STREAM: u8 = 4;
    let mut next_page = || {
        let header = bytes.split_off(..27).filter(|header| header.starts_with(b"OggS"))?;
        let lengths = bytes.split_off(..usize::from(header[26]))?;
        let (body, mut checksum) = (bytes.split_off(..lengths.iter().map(|&it| usize::from(it)).sum())?, Crc32::new(0));
        [&header[..22], &[0; 4], &header[26..], lengths, body]
            .into_iter()
            .for_each(|it| checksum.process_buf_bytes(it));
        (header[22..26] == checksum.crc().to_le_bytes()).then_some(header[5])
    };
    if !std::iter::from_fn(&mut next_page).any(|flags| flags & END_OF_STREAM != 0) {
        return Err("the file is cut off or corrupt: one of its Ogg pages is damaged or missing".to_owned());
    }
    if bytes.starts_with(b"OggS") { Err("the file has several streams: export it as one".to_owned()) } else { Ok(()) }
}

/// Fills in lengths that were left unknown.
pub(super) fn mend_wav(bytes: &mut [u8], warnings: &mut Vec<String>) -> Result<(), String> {
    let mut at = 0;
    while let Some((header, body)) = bytes.get_mut(at..).and_then(<[u8]>::split_first_chunk_mut::<8>) {
        let (name, length) = header.split_at_mut(4);
        let mut stated = u32::from_le_bytes(length.try_into().expect("four bytes"));
        let field = |at: usize| body.get(at..at + 2).map_or(1, |it| u16::from_le_bytes([it[0], it[1]]));
        match &*name {
            b"RIFF" | b"data" if stated >= UNKNOWN_LENGTH => stated = body.len() as u32,
            b"fmt " => {
                check_limit("channels", field(2).into(), MOST_CHANNELS)?;
                check_limit("bits in a sample", field(14).into(), 64)?;
            }
            b"smpl" if field(28) > 0 => warnings.push("its loop points are left out".to_owned()),
            _ => {}
        }
        length.copy_from_slice(&stated.to_le_bytes());
        // The first chunk holds all the others, after the word `WAVE`.
        at = if at == 0 { 12 } else { at.saturating_add(8).saturating_add((stated as usize).next_multiple_of(2)) };
    }
    Ok(())
}
