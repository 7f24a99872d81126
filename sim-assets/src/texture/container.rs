//! Writing and opening the KTX2 file that holds a texture.

use ktx2::{Format, Header, Index, LevelIndex, dfd};

use super::{MOST_SIDE, Texture, TextureFormat, level_size};
use crate::cooked::Blob;

const FORMATS: [(Format, TextureFormat, bool); 4] = [
    (Format::R8G8B8A8_UNORM, TextureFormat::Rgba8, false),
    (Format::R8G8B8A8_SRGB, TextureFormat::Rgba8, true),
    (Format::BC7_UNORM_BLOCK, TextureFormat::Bc7, false),
    (Format::BC7_SRGB_BLOCK, TextureFormat::Bc7, true),
];

impl Texture {
    pub(super) fn from_levels(
        size: [u32; 2],
        format: TextureFormat,
        is_srgb: bool,
        levels: &[impl AsRef<[u8]>],
    ) -> Self {
        let code = FORMATS.into_iter().find(|it| (it.1, it.2) == (format, is_srgb)).expect("each has a code").0;
        let (description, type_size) = dfd::Basic::from_format(code).expect("each has a description");
        let description = dfd::Block::Basic(description).to_vec();
        let (dfd_byte_offset, dfd_byte_length) =
            (Header::LENGTH + levels.len() * LevelIndex::LENGTH, description.len() as u32 + 4);
        let index = Index {
            dfd_byte_offset: dfd_byte_offset as u32,
            dfd_byte_length,
            kvd_byte_offset: 0,
            kvd_byte_length: 0,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        };
        let header = Header {
            format: Some(code),
            type_size,
            pixel_width: size[0],
            pixel_height: size[1],
            pixel_depth: 0,
            layer_count: 0,
            face_count: 1,
            level_count: levels.len() as u32,
            supercompression_scheme: None,
            index,
        };
        let mut file = header.as_bytes().to_vec();
        file.resize(dfd_byte_offset, 0);
        file.extend(dfd_byte_length.to_le_bytes().into_iter().chain(description));
        // The format stores the smallest level first, each aligned to a block.
        for (number, level) in levels.iter().map(AsRef::as_ref).enumerate().rev() {
            file.resize(file.len().next_multiple_of(format.bytes([1, 1])), 0);
            let (byte_offset, byte_length) = (file.len() as u64, level.len() as u64);
            let entry = LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length }.as_bytes();
            file[Header::LENGTH + number * entry.len()..][..entry.len()].copy_from_slice(&entry);
            file.extend_from_slice(level);
        }
        Self::open(&Blob::new(file)).expect("it was just written")
    }

    pub(crate) fn open(file: &Blob) -> Result<Self, String> {
        let opened = || {
            let (header, rest) = file.split_first_chunk()?;
            let header = Header::from_bytes(header).ok()?;
            let (_, format, is_srgb) = FORMATS.into_iter().find(|it| Some(it.0) == header.format)?;
            let is_flat = header.pixel_depth.max(header.layer_count).max(header.face_count) <= 1;
            (is_flat && header.supercompression_scheme.is_none()).then_some(())?;
            let size = [header.pixel_width, header.pixel_height];
            let is_whole = |side: &u32| {
                (1..=MOST_SIDE).contains(side) && (format == TextureFormat::Rgba8 || side.is_multiple_of(4))
            };
            if !size.iter().all(is_whole) || !(1..=size[0].max(size[1]).ilog2() + 1).contains(&header.level_count) {
                return None;
            }
            let entries = rest.as_chunks().0.get(..header.level_count as usize)?.iter().map(LevelIndex::from_bytes);
            let levels = entries.enumerate().map(|(level, entry)| {
                let (start, bytes) = (usize::try_from(entry.byte_offset).ok()?, format.bytes(level_size(size, level)));
                (entry.byte_length == bytes as u64 && file.get(start..)?.len() >= bytes).then(|| start..start + bytes)
            });
            Some(Self { file: file.clone(), size, format, is_srgb, levels: levels.collect::<Option<_>>()? })
        };
        opened().ok_or_else(|| {
            "a texture is not a whole KTX2 file of one RGBA8 or BC7 picture, with no supercompression".to_owned()
        })
    }
}
