//! Transcodes a KTX2 file in Basis Universal.
//!
//! Only the `basisu` crate's codecs are used. Its reader of the container trusts offsets and lengths.

mod etc1s;

use basisu::dispatch::{target, transcode_uastc};
use ktx2::SupercompressionScheme;

use self::etc1s::Etc1s;
use super::import::{CUT_OFF, Ktx2};
use super::{Texture, TextureFormat, Usage, level_size};
use crate::expansion::contain;

const CORRUPT: &str = "the KTX2 file's Basis Universal data is corrupt";

// From the Khronos Data Format Specification.
const MODEL_ETC1S: u8 = 163;
const MODEL_UASTC: u8 = 166;
const TRANSFER_SRGB: u8 = 2;
const ETC1S_GGG: u8 = 4;
const UASTC_RRRG: u8 = 5;
const UASTC_RG: u8 = 6;

/// What the file's data format descriptor says.
struct Descriptor {
    is_etc1s: bool,
    is_srgb: bool,
    /// ETC1S keeps alpha, or a second channel, in a slice of its own.
    has_second_slice: bool,
    /// If it has just two channels: where in a decoded texel the second is.
    second_channel: Option<usize>,
}

/// With no `usage`, the file says whether it is sRGB.
pub(super) fn transcode(ktx2: &Ktx2<'_>, usage: Option<Usage>) -> Result<Texture, String> {
    let descriptor = Descriptor::read(ktx2)?;
    // Both codecs are made to become BC7 block by block.
    let stays_in_blocks = ktx2.stays_in_blocks(usage);
    let usage = usage.unwrap_or(if descriptor.is_srgb { Usage::Colour } else { Usage::Numbers });
    // In a colour, two channels are grey and alpha, which is how they decode.
    let second_channel = descriptor.second_channel.filter(|_| usage != Usage::Colour);
    let format = if stays_in_blocks && second_channel.is_none() { TextureFormat::Bc7 } else { TextureFormat::Rgba8 };
    let levels: Vec<_> = contain(|| {
        let etc1s = descriptor.is_etc1s.then(|| Etc1s::open(ktx2, descriptor.has_second_slice)).transpose()?;
        let transcode_level = |level| {
            let mut bytes = match &etc1s {
                Some(etc1s) => etc1s.transcode(level, format)?,
                None => uastc(ktx2, level, format)?,
            };
            second_channel.inspect(|&second| spread(&mut bytes, second, usage));
            Ok(bytes)
        };
        (0..ktx2.levels.len()).map(transcode_level).collect()
    })?;
    Ok(Texture::from_levels(ktx2.size, format, usage == Usage::Colour, &levels))
}

impl Descriptor {
    fn read(ktx2: &Ktx2<'_>) -> Result<Self, String> {
        let index = ktx2.header.index;
        let bytes = part(ktx2.file, index.dfd_byte_offset.into(), index.dfd_byte_length.into())?;
        let (fields, samples) = bytes.split_first_chunk::<28>().ok_or(CUT_OFF)?;
        let (model, is_srgb) = (fields[12], fields[14] == TRANSFER_SRGB);
        let channels: Vec<_> = samples.as_chunks::<16>().0.iter().take(3).map(|sample| sample[3] & 0xF).collect();
        let second_channel = match (model, &channels[..]) {
            (MODEL_ETC1S, [_, ETC1S_GGG]) | (MODEL_UASTC, [UASTC_RRRG]) => Some(3),
            (MODEL_UASTC, [UASTC_RG]) => Some(1),
            (MODEL_ETC1S, [_] | [_, _]) | (MODEL_UASTC, [_]) => None,
            (MODEL_ETC1S | MODEL_UASTC, _) => return Err(format!("{CORRUPT}: its list of channels is wrong")),
            _ => {
                return Err(format!("of Basis Universal, only ETC1S and UASTC LDR are read, not colour model {model}"));
            }
        };
        let is_etc1s = model == MODEL_ETC1S;
        if is_etc1s != (ktx2.header.supercompression_scheme == Some(SupercompressionScheme::BasisLZ)) {
            return Err(format!("{CORRUPT}: ETC1S, and nothing else, goes with BasisLZ"));
        }
        Ok(Self { is_etc1s, is_srgb, has_second_slice: channels.len() == 2, second_channel })
    }
}

fn uastc(ktx2: &Ktx2<'_>, level: usize, format: TextureFormat) -> Result<Vec<u8>, String> {
    let size @ [width, height] = level_size(ktx2.size, level);
    // Its blocks are as large as BC7's.
    let blocks = ktx2.read_level(level, TextureFormat::Bc7.bytes(size))?;
    let target = if format == TextureFormat::Bc7 { target::BC7_RGBA } else { target::RGBA32 };
    let ([across, down], mut bytes) = (size.map(|side| side.div_ceil(4)), vec![0; format.bytes(size)]);
    transcode_uastc(&blocks, true, across, down, width, height, target, 0, &mut bytes).ok_or(CORRUPT)?;
    Ok(bytes)
}

/// Puts two channels in red and green. A normal's z follows from its length.
fn spread(texels: &mut [u8], second_channel: usize, usage: Usage) {
    for texel in texels.as_chunks_mut::<4>().0 {
        let [red, green] = [texel[0], texel[second_channel]];
        let [x, y] = [red, green].map(|byte| f32::from(byte) / 127.5 - 1.0);
        let z = libm::sqrtf(libm::fmaxf(1.0 - x * x - y * y, 0.0));
        let blue = if usage == Usage::Normals { z * 127.5 + 128.0 } else { 0.0 };
        *texel = [red, green, blue as u8, u8::MAX];
    }
}

fn part(bytes: &[u8], start: u64, length: u64) -> Result<&[u8], &'static str> {
    let found = || bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?);
    found().ok_or(CUT_OFF)
}
