//! Reads a KTX2 file from another tool, which may be in more forms than the ones that we hold.

use std::io::Read;

use ktx2::{Format, Header, LevelIndex, SupercompressionScheme};

use super::{MOST_SIDE, Texture, TextureFormat, compress, level_size};
use crate::error::check_limit;

const CUT_OFF: &str = "the KTX2 file is cut off";

#[derive(Clone, Copy)]
enum Layout {
    Bc7,
    /// For each byte of a texel, its place among red, green, blue and alpha.
    Channels(&'static [usize]),
}

/// Each linear format, its sRGB twin, and their layout.
const FORMATS: [([Format; 2], Layout); 7] = [
    ([Format::BC7_UNORM_BLOCK, Format::BC7_SRGB_BLOCK], Layout::Bc7),
    ([Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB], Layout::Channels(&[0, 1, 2, 3])),
    ([Format::B8G8R8A8_UNORM, Format::B8G8R8A8_SRGB], Layout::Channels(&[2, 1, 0, 3])),
    ([Format::R8G8B8_UNORM, Format::R8G8B8_SRGB], Layout::Channels(&[0, 1, 2])),
    ([Format::B8G8R8_UNORM, Format::B8G8R8_SRGB], Layout::Channels(&[2, 1, 0])),
    ([Format::R8G8_UNORM, Format::R8G8_SRGB], Layout::Channels(&[0, 1])),
    ([Format::R8_UNORM, Format::R8_SRGB], Layout::Channels(&[0])),
];

pub(super) fn from_ktx2(file: &[u8]) -> Result<Texture, String> {
    let (header, index) = file.split_first_chunk().ok_or(CUT_OFF)?;
    let header = Header::from_bytes(header).map_err(|cause| format!("not a valid KTX2 file: {cause}"))?;
    let code = header.format.ok_or("the KTX2 file is in Basis Universal, and only BC7 and 8-bit channels are read")?;
    let known = FORMATS.into_iter().find(|known| known.0.contains(&code));
    let ([_, srgb], layout) =
        known.ok_or_else(|| format!("the KTX2 file is in {code:?}, and only BC7 and 8-bit channels are read"))?;
    if header.pixel_depth.max(header.layer_count).max(header.face_count) > 1 {
        return Err("the KTX2 file is a cube map, an array or a volume, and not one picture".to_owned());
    }
    // A height of 0 means one row. A level count of 0 means one level, from which a loader may make the others.
    let size = [header.pixel_width, header.pixel_height.max(1)];
    check_limit("texels along a side", size[0].max(size[1]).into(), MOST_SIDE.into())?;
    let count = header.level_count.clamp(1, size[0].max(size[1]).ilog2() + 1);
    // GPUs want a first level of whole blocks.
    let stays_bc7 = matches!(layout, Layout::Bc7) && size.iter().all(|side| side.is_multiple_of(4));

    let entries = index.as_chunks().0.get(..count as usize).ok_or(CUT_OFF)?.iter().map(LevelIndex::from_bytes);
    let levels = entries.enumerate().map(|(level, entry)| {
        let size = level_size(size, level);
        let bytes = read_level(file, entry, header.supercompression_scheme, layout.bytes(size))?;
        Ok(if stays_bc7 { bytes } else { layout.to_rgba8(&bytes, size) })
    });
    let format = if stays_bc7 { TextureFormat::Bc7 } else { TextureFormat::Rgba8 };
    Ok(Texture::from_levels(size, format, code == srgb, &levels.collect::<Result<Vec<_>, String>>()?))
}

/// Exactly `length` bytes, since some writers count a level's padding in.
pub(crate) fn read_level(
    file: &[u8],
    entry: LevelIndex,
    scheme: Option<SupercompressionScheme>,
    length: usize,
) -> Result<Vec<u8>, String> {
    let corrupt = |cause: &dyn std::fmt::Display| format!("{CUT_OFF} or corrupt: {cause}");
    let stored = usize::try_from(entry.byte_offset).ok().and_then(|start| file.get(start..)).ok_or(CUT_OFF)?;
    let stored = stored.take(entry.byte_length);
    let reader: Box<dyn Read> = match scheme {
        None => Box::new(stored),
        Some(SupercompressionScheme::ZLIB) => Box::new(flate2::read::ZlibDecoder::new(stored)),
        Some(SupercompressionScheme::Zstandard) => {
            Box::new(ruzstd::decoding::StreamingDecoder::new(stored).map_err(|cause| corrupt(&cause))?)
        }
        Some(other) => return Err(format!("the KTX2 file's supercompression, {other:?}, is not supported")),
    };
    let mut bytes = Vec::new();
    reader.take(length as u64).read_to_end(&mut bytes).map_err(|cause| corrupt(&cause))?;
    if bytes.len() < length {
        Err(format!("{CUT_OFF}: a level has {} of its {length} bytes", bytes.len()))
    } else {
        Ok(bytes)
    }
}

impl Layout {
    fn bytes(self, size: [u32; 2]) -> usize {
        match self {
            Self::Bc7 => TextureFormat::Bc7.bytes(size),
            Self::Channels(places) => size[0] as usize * size[1] as usize * places.len(),
        }
    }

    /// A channel that is absent reads as it does on a GPU.
    fn to_rgba8(self, bytes: &[u8], size: [u32; 2]) -> Vec<u8> {
        let Self::Channels(places) = self else { return compress::expand(bytes, size) };
        let widen = |texel: &[u8]| {
            let mut wide = [0, 0, 0, u8::MAX];
            places.iter().zip(texel).for_each(|(&place, &byte)| wide[place] = byte);
            wide
        };
        Vec::from_iter(bytes.chunks(places.len()).map(widen)).into_flattened()
    }
}
