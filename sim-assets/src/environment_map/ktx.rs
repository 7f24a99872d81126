//! Reads the first level of a KTX2 panorama or cube map.

use ktx2::{Format, Header, LevelIndex};
use sim_core::glam::{Vec2, Vec3, vec2};

use super::{EnvironmentMap, check_size};
use crate::texture::read_level;

const CUT_OFF: &str = "the KTX2 file is cut off";

/// From a texel's bytes to its light.
type Decode = fn(&[u8]) -> [f32; 3];

pub(super) fn decode(file: &[u8]) -> Result<EnvironmentMap, String> {
    let (header, index) = file.split_first_chunk().ok_or(CUT_OFF)?;
    let header = Header::from_bytes(header).map_err(|cause| format!("not a valid KTX2 file: {cause}"))?;
    let (texel_bytes, decode) = header.format.and_then(layout).ok_or_else(|| {
        let name = header.format.map_or("Basis Universal".to_owned(), |format| format!("{format:?}"));
        format!("the KTX2 file is in {name}, and an environment map must be in uncompressed floats or RGBA8")
    })?;
    let (size, faces) = ([header.pixel_width, header.pixel_height], header.face_count);
    if header.pixel_depth.max(header.layer_count) > 1 || !(faces == 1 || (faces == 6 && size[0] == size[1])) {
        return Err("the KTX2 file is neither one panorama nor one cube map".to_owned());
    }
    let texels = check_size([size[0], size[1].saturating_mul(faces)])?;
    let entry = LevelIndex::from_bytes(index.first_chunk().ok_or(CUT_OFF)?);
    let bytes = read_level(file, entry, header.supercompression_scheme, texels * texel_bytes)?;
    let pixels = Vec::from_iter(bytes.chunks(texel_bytes).map(decode));
    let map = match faces {
        1 => EnvironmentMap::new(size, pixels),
        _ => EnvironmentMap::from_fn(2 * size[0], |toward| sample_cube(&pixels, size[0] as usize, toward)),
    };
    map.map_err(|cause| cause.0)
}

fn layout(format: Format) -> Option<(usize, Decode)> {
    let singles: Decode = |bytes| [0, 4, 8].map(|at| f32::from_bits(word(&bytes[at..at + 4])));
    let halves: Decode = |bytes| {
        let halves = [0, 2, 4].map(|at| word(&bytes[at..at + 2]));
        halves.map(|bits| if bits >> 15 == 0 { small_float(bits, 10) } else { 0.0 })
    };
    Some(match format {
        Format::R32G32B32A32_SFLOAT => (16, singles),
        Format::R32G32B32_SFLOAT => (12, singles),
        Format::R16G16B16A16_SFLOAT => (8, halves),
        Format::R16G16B16_SFLOAT => (6, halves),
        Format::B10G11R11_UFLOAT_PACK32 => {
            (4, |bytes| [(0, 6), (11, 6), (22, 5)].map(|(shift, digits)| small_float(word(bytes) >> shift, digits)))
        }
        Format::E5B9G9R9_UFLOAT_PACK32 => (4, |bytes| {
            [0, 9, 18].map(|shift| libm::ldexpf((word(bytes) >> shift & 511) as f32, (word(bytes) >> 27) as i32 - 24))
        }),
        Format::R8G8B8A8_UNORM => (4, |bytes| [0, 1, 2].map(|at| f32::from(bytes[at]) / 255.0)),
        Format::R8G8B8A8_SRGB => (4, |bytes| {
            let light = |it: f32| if it <= 0.04045 { it / 12.92 } else { libm::powf((it + 0.055) / 1.055, 2.4) };
            [0, 1, 2].map(|at| light(f32::from(bytes[at]) / 255.0))
        }),
        _ => return None,
    })
}

/// Little-endian.
fn word(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
}

/// With no sign, and five bits of exponent above `digits` of mantissa. A sun that overflowed to infinity is only bright.
fn small_float(bits: u32, digits: i32) -> f32 {
    let (exponent, mantissa) = ((bits >> digits & 31) as i32, bits & ((1 << digits) - 1));
    libm::ldexpf((mantissa + (u32::from(exponent > 0) << digits)) as f32, exponent.max(1) - 15 - digits)
}

/// Bilinear, within the face that Vulkan's table gives for the direction.
fn sample_cube(faces: &[[f32; 3]], side: usize, toward: Vec3) -> Vec3 {
    let (Vec3 { x, y, z }, axis) = (toward, toward.abs().max_position());
    let face = 2 * axis + usize::from(toward[axis] < 0.0);
    let across = [vec2(-z, -y), vec2(z, -y), vec2(x, z), vec2(x, -z), vec2(x, -y), vec2(-x, -y)][face];
    let at = ((across / toward[axis].abs() + 1.0) / 2.0 * side as f32 - 0.5).max(Vec2::ZERO);
    let texel = |right: usize, down: usize| {
        let [column, row] = [at.x as usize + right, at.y as usize + down].map(|it| it.min(side - 1));
        Vec3::from(faces[(face * side + row) * side + column])
    };
    let row = |down| texel(0, down).lerp(texel(1, down), at.x.fract());
    row(0).lerp(row(1), at.y.fract())
}
