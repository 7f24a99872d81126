//! ETC1S: codebooks that all levels share, and for each level one or two slices of indices into them.

use basisu::basislz::decoder::BitwiseDecoder;
use basisu::basislz::etc1s::Etc1sTranscoder;
use basisu::basislz::huffman::{FAST_LOOKUP_BITS, HuffmanDecodingTable};

use super::{CORRUPT, part};
use crate::texture::import::{CUT_OFF, Ktx2};
use crate::texture::{TextureFormat, level_size};

pub(super) struct Etc1s<'a> {
    ktx2: &'a Ktx2<'a>,
    codebooks: Etc1sTranscoder,
    /// For each level: its flags, then the offset and the length of each of its slices.
    images: &'a [[u8; 20]],
    has_second_slice: bool,
}

impl<'a> Etc1s<'a> {
    pub fn open(ktx2: &'a Ktx2<'a>, has_second_slice: bool) -> Result<Self, String> {
        let index = ktx2.header.index;
        let global = part(ktx2.file, index.sgd_byte_offset, index.sgd_byte_length)?;
        let (header, rest) = global.split_first_chunk().ok_or(CUT_OFF)?;
        let [counts, endpoint_bytes, selector_bytes, table_bytes, _] = words(header);
        let images = part(rest, 0, u64::from(ktx2.header.level_count.max(1)) * 20)?;
        let mut start = images.len() as u64;
        let mut next = |length: u64| part(rest, start, length).inspect(|_| start += length);
        let (endpoints, selectors, tables) = (next(endpoint_bytes)?, next(selector_bytes)?, next(table_bytes)?);

        let mut selector_bits = BitwiseDecoder::new(selectors);
        // Its three flags are for global, hybrid and raw selectors, none of which has a table.
        let selector_tables = usize::from(selector_bits.get_bits(3) == 0);
        let mut codebooks = Etc1sTranscoder::new();
        let is_sound = are_sound(BitwiseDecoder::new(endpoints), 4)
            && are_sound(selector_bits, selector_tables)
            && are_sound(BitwiseDecoder::new(tables), 4)
            && codebooks.decode_palettes(counts as u32 & 0xFFFF, endpoints, counts as u32 >> 16, selectors)
            && codebooks.decode_tables(tables);
        if !is_sound {
            return Err(format!("{CORRUPT}, in its codebooks"));
        }
        Ok(Self { ktx2, codebooks, images: images.as_chunks().0, has_second_slice })
    }

    pub fn transcode(&self, level: usize, format: TextureFormat) -> Result<Vec<u8>, String> {
        let (entry, [_, start, length, second_start, second_length]) =
            (self.ktx2.levels[level], words(&self.images[level]));
        let stored = part(self.ktx2.file, entry.byte_offset, entry.byte_length)?;
        let colour = part(stored, start, length)?;
        let alpha = self.has_second_slice.then(|| part(stored, second_start, second_length)).transpose()?;
        let size @ [width, height] = level_size(self.ktx2.size, level);
        let ([across, down], mut bytes) = (size.map(|side| side.div_ceil(4)), vec![0; format.bytes(size)]);
        let (books, out) = (&self.codebooks, &mut bytes[..]);
        // Chroma is not filtered, so that BC7 shows what the texels would.
        let done = match (format, alpha) {
            (TextureFormat::Bc7, None) => books.transcode_slice_bc7(colour, across, down, false, None, out),
            (TextureFormat::Bc7, Some(alpha)) => {
                books.transcode_image_bc7_rgba(colour, alpha, across, down, false, None, out)
            }
            (TextureFormat::Rgba8, None) => {
                books.transcode_slice_rgba32(colour, across, down, width, height, None, out)
            }
            (TextureFormat::Rgba8, Some(alpha)) => {
                books.transcode_image_rgba32(colour, alpha, across, down, width, height, None, out)
            }
        };
        done.map(|()| bytes).ok_or_else(|| format!("{CORRUPT}, in level {level}"))
    }
}

/// Reads some Huffman tables. The crate lets a lone symbol have a long code, and then walks off the half-built tree.
fn are_sound(mut bits: BitwiseDecoder<'_>, tables: usize) -> bool {
    let mut table = HuffmanDecodingTable::new();
    (0..tables).all(|_| {
        bits.read_huffman_table(&mut table) && {
            let mut used = table.code_sizes.iter().filter(|&&size| size > 0);
            !matches!((used.next(), used.next()), (Some(&size), None) if u32::from(size) > FAST_LOOKUP_BITS)
        }
    })
}

fn words(bytes: &[u8; 20]) -> [u64; 5] {
    std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]).into())
}
