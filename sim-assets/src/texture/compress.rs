//! Cooking a model's textures: a full chain of mipmaps, in BC7.

use std::sync::atomic::{AtomicU64, Ordering};

use block_compression::{BC7Settings, CompressionVariant};
use rayon::prelude::*;

use super::mipmaps::Picture;
use super::{Texture, TextureFormat, level_size};

/// Those that are compressed already are kept.
pub(crate) fn compress_all(textures: &[Texture], progress: &(dyn Fn(u64, u64) + Sync)) -> Vec<Texture> {
    let is_plain = |texture: &&Texture| texture.format == TextureFormat::Rgba8;
    let bytes =
        textures.iter().filter(is_plain).flat_map(|texture| sizes(texture).map(|size| TextureFormat::Bc7.bytes(size)));
    let (total, done) = (bytes.sum::<usize>() as u64, AtomicU64::new(0));
    let advance = |bytes: usize| progress(done.fetch_add(bytes as u64, Ordering::Relaxed) + bytes as u64, total);
    textures.iter().map(|it| if is_plain(&it) { compress(it, &advance) } else { it.clone() }).collect()
}

/// GPUs want a first level of whole blocks, so an odd size is stretched to that.
fn sizes(texture: &Texture) -> impl Iterator<Item = [u32; 2]> {
    let size = texture.size.map(|side| side.next_multiple_of(4));
    (0..=size[0].max(size[1]).ilog2() as usize).map(move |level| level_size(size, level))
}

fn compress(texture: &Texture, advance: &(dyn Fn(usize) + Sync)) -> Texture {
    let mut picture = Picture { size: texture.size, texels: bytemuck::cast_slice(&texture.to_rgba8(0)).to_vec() };
    let is_opaque = picture.texels.iter().all(|texel| texel[3] == u8::MAX);
    let variant = CompressionVariant::BC7(if is_opaque {
        BC7Settings::opaque_ultra_fast()
    } else {
        BC7Settings::alpha_very_fast()
    });
    let compress_level = |size: [u32; 2]| {
        if size != picture.size {
            picture = picture.resized(size, texture.is_srgb);
        }
        let ([width, height], padded) = (size.map(|side| side as usize), size[0].next_multiple_of(4));
        let mut blocks = vec![0; TextureFormat::Bc7.bytes(size)];
        blocks.par_chunks_mut(padded as usize * 4).enumerate().for_each(|(band, blocks)| {
            let texel = |x: usize, y: usize| picture.texels[(band * 4 + y).min(height - 1) * width + x.min(width - 1)];
            let texels: Vec<_> = (0..4).flat_map(|y| (0..padded as usize).map(move |x| texel(x, y))).collect();
            block_compression::encode::compress_rgba8(variant, texels.as_flattened(), blocks, padded, 4, padded * 4);
            advance(blocks.len());
        });
        blocks
    };
    let (size, levels): (_, Vec<_>) =
        (sizes(texture).next().expect("a first level"), sizes(texture).map(compress_level).collect());
    Texture::from_levels(size, TextureFormat::Bc7, texture.is_srgb, &levels)
}

pub(super) fn expand(blocks: &[u8], [width, height]: [u32; 2]) -> Vec<u8> {
    let [across, down] = [width, height].map(|side| side.next_multiple_of(4));
    let (variant, mut texels) =
        (CompressionVariant::BC7(BC7Settings::alpha_fast()), vec![0; across as usize * down as usize * 4]);
    block_compression::decode::decompress_blocks_as_rgba8(variant, across, down, blocks, &mut texels);
    texels
        .chunks(across as usize * 4)
        .take(height as usize)
        .flat_map(|row| &row[..width as usize * 4])
        .copied()
        .collect()
}
