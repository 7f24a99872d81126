//! The light from every direction, as a panorama.

mod ktx;

use std::f32::consts::{PI, TAU};
use std::io::Cursor;
use std::path::Path;

use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder};
use sim_core::glam::{Vec3, vec3};

use crate::error::check_limit;
use crate::{Error, Invalid, files};

/// A panorama of 16,384 × 8,192.
const MOST_TEXELS: u64 = 1 << 27;

/// The linear light from every direction, as an equirectangular panorama. Its top row is straight up, its middle is
/// toward -z, and +x is to the right of that.
///
/// ```
/// use sim_core::glam::{Vec3, vec3};
///
/// let dusk = |toward: Vec3| vec3(1.0, 0.5, 0.2).lerp(vec3(0.1, 0.2, 0.5), toward.y.abs());
/// assert_eq!(sim_assets::EnvironmentMap::from_fn(64, dusk)?.size(), [128, 64]);
/// # Ok::<(), sim_assets::Invalid>(())
/// ```
#[derive(Clone)]
pub struct EnvironmentMap {
    size: [u32; 2],
    pixels: Vec<[f32; 3]>,
}

impl EnvironmentMap {
    /// From a panorama's pixels, row by row from the top. Negative light counts as none, and it must all be finite.
    pub fn new(size: [u32; 2], mut pixels: Vec<[f32; 3]>) -> Result<Self, Invalid> {
        let [width, height] = size;
        if check_size(size).map_err(Invalid)? != pixels.len() {
            return Err(Invalid(format!("an environment map of {width} × {height} has {} pixels", pixels.len())));
        }
        if let Some(at) = pixels.iter().position(|pixel| !Vec3::from(*pixel).is_finite()) {
            let (x, y) = (at as u32 % width, at as u32 / width);
            return Err(Invalid(format!("the environment map's pixel at {x}, {y} is not finite")));
        }
        pixels.as_flattened_mut().iter_mut().filter(|light| **light < 0.0).for_each(|light| *light = 0.0);
        Ok(Self { size, pixels })
    }

    /// With the light that is seen when looking along each unit vector. It is twice as wide as it is high.
    pub fn from_fn(height: u32, mut light: impl FnMut(Vec3) -> Vec3) -> Result<Self, Invalid> {
        let width = height.saturating_mul(2);
        let mut pixels = Vec::with_capacity(check_size([width, height]).map_err(Invalid)?);
        for y in 0..height {
            let (level, up) = libm::sincosf((y as f32 + 0.5) / height as f32 * PI);
            pixels.extend((0..width).map(|x| {
                let (right, ahead) = libm::sincosf(((x as f32 + 0.5) / width as f32 - 0.5) * TAU);
                light(vec3(right * level, up, -ahead * level)).to_array()
            }));
        }
        Self::new([width, height], pixels)
    }

    /// Reads a Radiance `.hdr` panorama, or a KTX2 panorama or cube map in floats or RGBA8.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let bytes = files::read(path, "environment map")?;
        let map = if bytes.starts_with(&ktx2::MAGIC) { ktx::decode(&bytes) } else { from_radiance(&bytes) };
        map.map_err(|cause| Error::new(path, cause))
    }

    /// Its width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Red, green and blue, row by row from the top.
    pub fn pixels(&self) -> &[[f32; 3]] {
        &self.pixels
    }
}

/// Returns the number of texels.
fn check_size([width, height]: [u32; 2]) -> Result<usize, String> {
    let texels = u64::from(width) * u64::from(height);
    check_limit("texels in the environment map", texels, MOST_TEXELS)?;
    if texels == 0 { Err("the environment map is empty".to_owned()) } else { Ok(texels as usize) }
}

fn from_radiance(file: &[u8]) -> Result<EnvironmentMap, String> {
    if !file.starts_with(b"#?") {
        return Err("it is neither a Radiance .hdr file nor a KTX2 file".to_owned());
    }
    let corrupt = |cause: image::ImageError| format!("the .hdr file is cut off or corrupt: {cause}");
    // The strict decoder refuses the signature `#?RGBE`, which some tools write.
    let decoder = HdrDecoder::new_nonstrict(Cursor::new(file)).map_err(corrupt)?;
    let size = decoder.dimensions().into();
    // A run of 127 texels takes 8 bytes, so a header that claims more than this takes no memory.
    if check_size(size)? / 16 > file.len() {
        return Err("the .hdr file is cut off".to_owned());
    }
    let floats = DynamicImage::from_decoder(decoder).map_err(corrupt)?.into_rgb32f().into_raw();
    EnvironmentMap::new(size, floats.as_chunks().0.to_vec()).map_err(|cause| cause.0)
}
