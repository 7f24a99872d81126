//! Reads a KTX2 file from another tool, which may be in more forms than the ones that we hold.

use std::io::Read;

use ktx2::{Format, Header, LevelIndex, SupercompressionScheme};

use super::{MOST_SIDE, Texture, TextureFormat, Usage, compress, level_size};
use crate::error::check_limit;

pub(super) const CUT_OFF: &str = "the KTX2 file is cut off";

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

/// A file of one picture, before any level is read.
pub(super) struct Ktx2<'a> {
    pub file: &'a [u8],
    pub header: Header,
    pub size: [u32; 2],
    pub levels: Vec<LevelIndex>,
}

impl<'a> Ktx2<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self, String> {
        let (header, index) = file.split_first_chunk().ok_or(CUT_OFF)?;
        let header = Header::from_bytes(header).map_err(|cause| format!("not a valid KTX2 file: {cause}"))?;
        if header.pixel_depth.max(header.layer_count).max(header.face_count) > 1 {
            return Err("the KTX2 file is a cube map, an array or a volume, and not one picture".to_owned());
        }
        // A height of 0 means one row. A level count of 0 means one level, from which a loader may make the others.
        let size = [header.pixel_width, header.pixel_height.max(1)];
        check_limit("texels along a side", size[0].max(size[1]).into(), MOST_SIDE.into())?;
        let count = header.level_count.clamp(1, size[0].max(size[1]).ilog2() + 1);
        let levels = index.as_chunks().0.get(..count as usize).ok_or(CUT_OFF)?.iter().map(LevelIndex::from_bytes);
        Ok(Self { file, header, size, levels: levels.collect() })
    }

    pub fn is_basis(&self) -> bool {
        self.header.format.is_none()
    }

    /// Whether it can stay in BC7. GPUs want a first level of whole blocks, and a model's textures need all their
    /// mipmaps, which only texels can give.
    pub fn stays_in_blocks(&self, usage: Option<Usage>) -> bool {
        let has_all_mipmaps = self.levels.len() as u32 > self.size[0].max(self.size[1]).ilog2();
        self.size.iter().all(|side| side.is_multiple_of(4)) && (has_all_mipmaps || usage.is_none())
    }

    /// With no `usage` from a material, the file says whether it is sRGB.
    pub fn decode(&self, usage: Option<Usage>) -> Result<Texture, String> {
        let Some(code) = self.header.format else {
            #[cfg(feature = "basis")]
            return super::basis::transcode(self, usage);
            #[cfg(not(feature = "basis"))]
            return Err(crate::expansion::needs_feature("Basis Universal", "basis"));
        };
        let known = FORMATS.into_iter().find(|known| known.0.contains(&code));
        let ([_, srgb], layout) = known.ok_or_else(|| {
            format!("the KTX2 file is in {code:?}, and only Basis Universal, BC7 and 8-bit channels are read")
        })?;
        let stays_bc7 = matches!(layout, Layout::Bc7) && self.stays_in_blocks(usage);
        let levels = (0..self.levels.len()).map(|level| {
            let size = level_size(self.size, level);
            let bytes = self.read_level(level, layout.bytes(size))?;
            Ok(if stays_bc7 { bytes } else { layout.to_rgba8(&bytes, size) })
        });
        let format = if stays_bc7 { TextureFormat::Bc7 } else { TextureFormat::Rgba8 };
        let is_srgb = usage.map_or(code == srgb, |usage| usage == Usage::Colour);
        Ok(Texture::from_levels(self.size, format, is_srgb, &levels.collect::<Result<Vec<_>, String>>()?))
    }

    pub fn read_level(&self, level: usize, length: usize) -> Result<Vec<u8>, String> {
        read_level(self.file, self.levels[level], self.header.supercompression_scheme, length)
    }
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
