//! WAV files. The decoder trusts every length and reads every tag, so it is given only the format and the samples.

use std::borrow::Cow;

use super::decode::{Decoded, decode};
use crate::error::{Warnings, check_limit};

const MOST_CHANNELS: u64 = 32;
/// A program that writes to a pipe cannot go back for the length, and states this or more.
const UNKNOWN_LENGTH: usize = 0x7FFF_0000;
const CHUNK_HEADER_BYTES: usize = 8;

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const EXTENSIBLE: u16 = 0xFFFE;

pub(super) fn read(file: &[u8], warnings: &mut Warnings) -> Result<Decoded, String> {
    let (format, data) = find_chunks(file, warnings)?;
    let (format, data) = without_padding(plain_format(format)?, data);
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let all = length(b"WAVE".len() + 2 * CHUNK_HEADER_BYTES + format.len() + data.len());
    decode(
        &[b"RIFF", &all[..], b"WAVEfmt ", &length(format.len()), &format, b"data", &length(data.len()), &data].concat(),
    )
}

/// The bodies of `fmt ` and `data`.
fn find_chunks<'a>(file: &'a [u8], warnings: &mut Warnings) -> Result<(&'a [u8], &'a [u8]), String> {
    let (_, riff_length, body) = split_chunk(file).ok_or("the file is cut off in its header")?;
    let mut rest = body.strip_prefix(b"WAVE").ok_or("the file is cut off, or is RIFF but not WAV")?;
    let (mut format, mut data, mut long_length) = (None, None, None);
    while let Some((name, mut length, body)) = split_chunk(rest) {
        let field = |at: usize| body.get(at..at + 4).map_or(0, bytemuck::pod_read_unaligned::<u32>) as usize;
        match name {
            b"data" if data.is_none() => {
                length = data_length(long_length.unwrap_or(length), body, [riff_length, file.len()], warnings)?;
                data = Some(&body[..length]);
            }
            b"fmt " if format.is_none() => format = body.get(..length),
            // RF64 states its lengths here.
            b"ds64" => long_length = Some(field(8)),
            b"smpl" if field(28) > 0 => warnings.add("its loop points are left out"),
            _ => {}
        }
        rest = body.get(length..).unwrap_or_default();
        // A chunk of odd length is padded, but not by every writer.
        if length % 2 == 1 && !starts_with_chunk(rest) {
            rest = rest.get(1..).unwrap_or_default();
        }
        // Others align chunks further, or leave the empty tail of `fmt ` out of its length.
        rest = &rest[rest.iter().take_while(|&&byte| byte == 0).count()..];
    }
    if riff_length != body.len() && riff_length < UNKNOWN_LENGTH {
        warnings.add(format!("its RIFF size is {riff_length} bytes, but {} follow", body.len()));
    }
    let lacks = |what: &str| format!("the file is cut off or corrupt: it has no whole `{what}` chunk");
    Ok((format.ok_or_else(|| lacks("fmt "))?, data.ok_or_else(|| lacks("data"))?))
}

/// How much of `rest`, which runs to the end of the file, is samples.
fn data_length(stated: usize, rest: &[u8], [riff, file]: [usize; 2], warnings: &mut Warnings) -> Result<usize, String> {
    let is_file_length = |length: usize| length == file || length + CHUNK_HEADER_BYTES == file;
    // A recorder that is stopped never fills the length in, and some writers put that of the whole file there.
    let is_unfinished = stated == 0 && !rest.is_empty() && !starts_with_chunk(rest);
    if is_unfinished || (is_file_length(stated) && is_file_length(riff)) {
        warnings.add(format!("its data size is {stated} bytes, so the {} that follow are read", rest.len()));
        return Ok(rest.len());
    }
    match stated {
        _ if stated <= rest.len() => Ok(stated),
        UNKNOWN_LENGTH.. => Ok(rest.len()),
        _ => Err(format!("the file is cut off: it has only {} of its {stated} bytes of samples", rest.len())),
    }
}

/// The name, the stated length, and all that follows.
fn split_chunk(bytes: &[u8]) -> Option<(&[u8; 4], usize, &[u8])> {
    let (name, rest) = bytes.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    Some((name, u32::from_le_bytes(*length) as usize, rest))
}

fn starts_with_chunk(bytes: &[u8]) -> bool {
    split_chunk(bytes).is_some_and(|(name, length, rest)| {
        name[0].is_ascii_alphabetic()
            && name.iter().all(|it| (b' '..=b'~').contains(it))
            && (length <= rest.len() || name == b"data")
    })
}

/// A `fmt ` chunk in its shortest form. Writers differ on what follows the first 16 bytes, and only ADPCM needs that.
fn plain_format(format: &[u8]) -> Result<Vec<u8>, String> {
    let field = |at: usize| format.get(at..at + 2).map(bytemuck::pod_read_unaligned::<u16>);
    let short = "the file is corrupt: its `fmt ` chunk is too short";
    let [tag, channels, bits] = [0, 2, 14].map(|at| field(at).ok_or(short));
    let (tag, bits) = (if tag? == EXTENSIBLE { field(24).ok_or(short)? } else { tag? }, bits?);
    check_limit("channels", channels?.into(), MOST_CHANNELS)?;
    check_limit("bits in a sample", bits.into(), 64)?;
    // Samples of 12 or 20 bits lie in the high bits of whole bytes.
    let plain = [&tag.to_le_bytes(), &format[2..14], &bits.next_multiple_of(8).to_le_bytes(), &[0; 2]].concat();
    Ok(if matches!(tag, PCM | FLOAT | A_LAW | MU_LAW) { plain } else { format.to_vec() })
}

/// Packs samples of 24 bits that each take four bytes, which the decoder would read as noise.
fn without_padding(mut format: Vec<u8>, data: &[u8]) -> (Vec<u8>, Cow<'_, [u8]>) {
    let [tag, channels, frame_bytes, bits] =
        [0, 2, 12, 14].map(|at| bytemuck::pod_read_unaligned::<u16>(&format[at..at + 2]));
    if (tag, bits, frame_bytes) != (PCM, 24, 4 * channels) {
        return (format, data.into());
    }
    format[12..14].copy_from_slice(&(3 * channels).to_le_bytes());
    // The format puts them in the high bytes. ALSA's recorder uses the low ones, under a zero or the sign.
    let samples = data.as_chunks::<4>().0;
    let is_high = samples.iter().all(|it| it[0] == 0) || samples.iter().any(|it| !matches!(it[3], 0 | u8::MAX));
    (format, samples.iter().flat_map(|it| &it[usize::from(is_high)..][..3]).copied().collect())
}
