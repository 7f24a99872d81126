//! Textures. Each is held as a KTX2 file, whether it was decoded from a source or is part of a cooked file.

#[cfg(feature = "basis")]
mod basis;
mod compress;
mod container;
mod decoder;
mod import;
mod mipmaps;
mod webp;

use std::ops::Range;
use std::path::Path;

use image::RgbaImage;

pub(crate) use self::compress::compress_all;
pub(crate) use self::decoder::{Decoder, Usage};
pub(crate) use self::import::read_level;
use self::mipmaps::Picture;
use crate::cooked::Blob;
use crate::{Error, files};

/// What every desktop GPU can take.
const MOST_SIDE: u32 = 16_384;

/// How texels are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextureFormat {
    /// Red, green, blue and alpha, a byte each.
    Rgba8,
    /// Sixteen bytes for each block of 4 × 4.
    Bc7,
}

impl TextureFormat {
    fn bytes(self, [width, height]: [u32; 2]) -> usize {
        match self {
            Self::Rgba8 => width as usize * height as usize * 4,
            Self::Bc7 => width.div_ceil(4) as usize * height.div_ceil(4) as usize * 16,
        }
    }
}

/// A picture with its mipmaps, row by row from the top. Its alpha is not multiplied in. A clone shares its bytes.
///
/// ```
/// let fade = sim_assets::Texture::from_fn([4, 4], true, |x, _| [x as u8 * 85, 0, 0, 255]);
/// assert_eq!(fade.with_mipmaps().levels().len(), 3);
/// ```
#[derive(Clone)]
pub struct Texture {
    file: Blob,
    size: [u32; 2],
    format: TextureFormat,
    is_srgb: bool,
    levels: Vec<Range<usize>>,
}

impl Texture {
    /// With the colour that `texel` gives for each x and y. Panics unless each side is from 1 to 16,384.
    pub fn from_fn([width, height]: [u32; 2], is_srgb: bool, mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        assert!(
            [width, height].iter().all(|side| (1..=MOST_SIDE).contains(side)),
            "a texture cannot be {width} × {height}"
        );
        Self::from_image(&RgbaImage::from_fn(width, height, |x, y| texel(x, y).into()), is_srgb)
    }

    /// Reads a PNG, JPEG, WebP, BMP or GIF image; or a KTX2 file in Basis Universal, BC7 or 8-bit channels, which says
    /// for itself whether it is sRGB.
    pub fn load(path: &Path, is_srgb: bool) -> Result<Self, Error> {
        let bytes = files::read(path, "image")?;
        Decoder::default().lone_texture(&bytes, is_srgb).map_err(|cause| Error::new(path, cause))
    }

    /// With a full chain of mipmaps, filtered in linear light. One that has some already is kept as it is.
    #[must_use]
    pub fn with_mipmaps(&self) -> Self {
        if self.levels.len() > 1 {
            return self.clone();
        }
        let first = Picture { size: self.size, texels: bytemuck::cast_slice(&self.to_rgba8(0)).to_vec() };
        let half = |it: &Picture| (it.size != [1, 1]).then(|| it.resized(level_size(it.size, 1), self.is_srgb));
        let levels: Vec<_> = std::iter::successors(Some(first), half).map(|it| it.texels.into_flattened()).collect();
        Self::from_levels(self.size, TextureFormat::Rgba8, self.is_srgb, &levels)
    }

    /// The width and height of its first level.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// How its texels are stored.
    pub fn format(&self) -> TextureFormat {
        self.format
    }

    /// Whether its colours are sRGB, and not plain numbers.
    pub fn is_srgb(&self) -> bool {
        self.is_srgb
    }

    /// The bytes of each level, each half the size of the one before. A model has mipmaps only if it was cooked, or
    /// its images came with them.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.levels.iter().map(|level| &self.file[level.clone()])
    }

    /// All of it, as a KTX2 file.
    pub fn ktx2(&self) -> &[u8] {
        &self.file
    }

    /// One level as [`Rgba8`](TextureFormat::Rgba8), for a GPU that lacks its format. Panics if there is no such level.
    pub fn to_rgba8(&self, level: usize) -> Vec<u8> {
        let bytes = &self.file[self.levels[level].clone()];
        match self.format {
            TextureFormat::Rgba8 => bytes.to_vec(),
            TextureFormat::Bc7 => compress::expand(bytes, level_size(self.size, level)),
        }
    }

    pub(crate) fn from_image(image: &RgbaImage, is_srgb: bool) -> Self {
        Self::from_levels(image.dimensions().into(), TextureFormat::Rgba8, is_srgb, &[image.as_raw()])
    }

    pub(crate) fn section(&self) -> Blob {
        self.file.clone()
    }
}

fn level_size(size: [u32; 2], level: usize) -> [u32; 2] {
    size.map(|side| (side >> level).max(1))
}
