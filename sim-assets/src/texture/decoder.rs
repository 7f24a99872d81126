//! Tells an image's format from its first bytes, and decodes it within the limits.

use std::io::Cursor;

use image::{ImageFormat, ImageReader, RgbaImage};

use super::import::Ktx2;
use super::{MOST_SIDE, Texture, TextureFormat, webp};
use crate::error::check_limit;
use crate::expansion::{Budget, contain, needs_feature};

/// Over all of one asset's images.
const MOST_TEXELS: u64 = 1 << 29;

/// What a material takes a texture for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    /// The only one that is sRGB.
    Colour,
    Normals,
    Numbers,
}

/// Decodes one asset's images.
#[derive(Default)]
pub(crate) struct Decoder {
    texels: u64,
    /// For the images that are not a model's.
    budget: Budget,
}

impl Decoder {
    /// An image that is a file of its own, and not KTX2.
    pub fn decode(&mut self, file: &[u8]) -> Result<RgbaImage, String> {
        let mut budget = std::mem::take(&mut self.budget);
        budget.credit(file);
        let image = self.image(file, &mut budget);
        self.budget = budget;
        image
    }

    /// One of a model's images, which shares a budget with its meshes.
    pub fn texture(&mut self, bytes: &[u8], usage: Usage, budget: &mut Budget) -> Result<Texture, String> {
        if !bytes.starts_with(&ktx2::MAGIC) {
            return Ok(Texture::from_image(&self.image(bytes, budget)?, usage == Usage::Colour));
        }
        let ktx2 = Ktx2::open(bytes)?;
        self.count(ktx2.size)?;
        budget.spend(rgba_bytes(ktx2.size))?;
        ktx2.decode(Some(usage))
    }

    pub(super) fn lone_texture(mut self, file: &[u8], is_srgb: bool) -> Result<Texture, String> {
        if !file.starts_with(&ktx2::MAGIC) {
            return Ok(Texture::from_image(&self.decode(file)?, is_srgb));
        }
        let ktx2 = Ktx2::open(file)?;
        if ktx2.is_basis() {
            Budget::of(file).spend(rgba_bytes(ktx2.size))?;
        }
        ktx2.decode(None)
    }

    fn image(&mut self, bytes: &[u8], budget: &mut Budget) -> Result<RgbaImage, String> {
        let format = match image::guess_format(bytes) {
            Ok(ImageFormat::WebP) if !cfg!(feature = "webp") => return Err(needs_feature("WebP", "webp")),
            Ok(format) if format.reading_enabled() => format,
            _ => return Err("it is not a PNG, JPEG, WebP, BMP or GIF image".to_owned()),
        };
        let corrupt = |cause: image::ImageError| format!("the image is cut off or corrupt: {cause}");
        let mut readers = [(); 2].map(|()| ImageReader::with_format(Cursor::new(bytes), format));
        readers.iter_mut().for_each(ImageReader::no_limits);
        let [header, whole] = readers;
        let size: [u32; 2] = contain(|| header.into_dimensions().map_err(corrupt))?.into();
        self.count(size)?;
        // The JPEG decoder would fill in what is missing.
        let scan = || bytes.windows(2).rposition(|it| it == [0xFF, 0xDA]).unwrap_or(0);
        if size.contains(&0)
            || (format == ImageFormat::Jpeg && !bytes[scan()..].windows(2).any(|it| it == [0xFF, 0xD9]))
        {
            return Err("the image is cut off or empty".to_owned());
        }
        if format == ImageFormat::WebP {
            webp::check(bytes, size)?;
            budget.spend(rgba_bytes(size))?;
        }
        Ok(contain(|| whole.decode().map_err(corrupt))?.into_rgba8())
    }

    fn count(&mut self, [width, height]: [u32; 2]) -> Result<(), String> {
        check_limit("texels along a side", width.max(height).into(), MOST_SIDE.into())?;
        self.texels += u64::from(width) * u64::from(height);
        check_limit("texels over all images", self.texels, MOST_TEXELS)
    }
}

fn rgba_bytes(size: [u32; 2]) -> u64 {
    TextureFormat::Rgba8.bytes(size) as u64
}
