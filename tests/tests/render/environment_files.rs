//! Environment maps from files, against their formats' specifications.

use ktx2::{Format, Header, Index, LevelIndex};
use sim_assets::EnvironmentMap;
use sim_core::glam::{Vec3, vec3};
use tests::*;

fn load(bytes: &[u8]) -> Result<EnvironmentMap, sim_assets::Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sky"), bytes).unwrap();
    EnvironmentMap::load(&folder.path().join("sky"))
}

fn ktx2(format: Format, [pixel_width, pixel_height, face_count]: [u32; 3], texels: &[u8]) -> Vec<u8> {
    let header = Header {
        format: Some(format),
        type_size: 1,
        pixel_width,
        pixel_height,
        pixel_depth: 0,
        layer_count: 0,
        face_count,
        level_count: 1,
        supercompression_scheme: None,
        index: Index {
            dfd_byte_offset: 0,
            dfd_byte_length: 0,
            kvd_byte_offset: 0,
            kvd_byte_length: 0,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    let (byte_offset, byte_length) = ((Header::LENGTH + LevelIndex::LENGTH) as u64, texels.len() as u64);
    let level = LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length };
    [&header.as_bytes()[..], &level.as_bytes(), texels].concat()
}

/// Eight pixels of 1, 0.5 and 4, as one run in each channel.
const RADIANCE: &[u8] =
    b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\x02\x02\x00\x08\x88\x20\x88\x10\x88\x80\x88\x83";

#[test]
fn each_format_gives_the_light_that_it_encodes() {
    let light = [1.0_f32, 0.5, 4.0];
    assert_eq!(load(RADIANCE).unwrap().pixels(), [light; 8]);
    for (format, texel) in [
        (Format::R32G32B32_SFLOAT, bytemuck::bytes_of(&light)),
        (Format::R16G16B16A16_SFLOAT, bytemuck::bytes_of(&[0x3C00_u16, 0x3800, 0x4400, 0])),
        (Format::B10G11R11_UFLOAT_PACK32, &(15_u32 << 6 | 14 << 17 | 17 << 27).to_le_bytes()),
        (Format::E5B9G9R9_UFLOAT_PACK32, &(64_u32 | 32 << 9 | 256 << 18 | 18 << 27).to_le_bytes()),
    ] {
        assert_eq!(load(&ktx2(format, [2, 1, 1], &texel.repeat(2))).unwrap().pixels(), [light; 2], "{format:?}");
    }
}

#[test]
fn a_cube_maps_faces_land_where_vulkan_puts_them() {
    let compass = |toward: Vec3| 1.0 + toward.normalize();
    let texels = (0..6 * 256).map(|at| {
        let [s, t] = [at % 16, at / 16 % 16].map(|it| (it as f32 + 0.5) / 8.0 - 1.0);
        let faces = [(1.0, -t, -s), (-1.0, -t, s), (s, 1.0, t), (s, -1.0, -t), (s, -t, 1.0), (-s, -t, -1.0)];
        compass(faces[at / 256].into()).to_array()
    });
    let cube = load(&ktx2(Format::R32G32B32_SFLOAT, [16, 16, 6], bytemuck::cast_slice(&Vec::from_iter(texels))));
    let (cube, panorama) = (cube.unwrap(), EnvironmentMap::from_fn(32, compass).unwrap());
    assert_eq!(cube.size(), panorama.size());
    assert!(cube.pixels().iter().zip(panorama.pixels()).all(|(&a, &b)| Vec3::from(a).distance(b.into()) < 0.05));
    // A quarter of a turn to the right of the middle.
    assert!(Vec3::from(cube.pixels()[16 * 64 + 48]).distance(vec3(2.0, 1.0, 1.0)) < 0.1);
}

#[test]
fn a_bad_map_is_refused_with_its_cause() {
    let cube = ktx2(Format::R8G8B8A8_SRGB, [2, 2, 6], &[9; 96]);
    for file in [RADIANCE, &cube] {
        assert!(load(file).is_ok() && (0..file.len()).all(|length| load(&file[..length]).is_err()));
    }
    says(load(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8000 +X 16000\n"), "cut off");
    says(load(b"GIF89a"), "neither a Radiance .hdr file nor a KTX2 file");
    says(load(&ktx2(Format::BC6H_UFLOAT_BLOCK, [4, 4, 1], &[0; 16])), "BC6H");
    says(load(&ktx2(Format::R32G32B32_SFLOAT, [1 << 20, 1 << 20, 6], &[])), "too many texels");
    says(EnvironmentMap::new([2, 1], vec![[0.0; 3], [f32::NAN; 3]]), "pixel at 1, 0 is not finite");
    says(EnvironmentMap::new([2, 2], vec![]), "2 × 2 has 0 pixels");
}
