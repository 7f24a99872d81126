use std::io::Write;

use ktx2::{Format, Header, LevelIndex, SupercompressionScheme};
use sim_assets::{Error, Texture};
use tests::says;

const TEXELS: [u8; 8] = [1, 2, 3, 255, 4, 5, 6, 255];

/// A picture of 2 × 1, with this level and its header after `change`.
fn import(level: &[u8], change: impl FnOnce(&mut Header)) -> Result<Texture, Error> {
    let tidy = Texture::from_fn([2, 1], true, |_, _| [0; 4]);
    let (mut bytes, file) = (tidy.ktx2().to_vec(), tempfile::NamedTempFile::new().unwrap());
    let mut header = Header::from_bytes(bytes.first_chunk().unwrap()).unwrap();
    change(&mut header);
    let entry =
        LevelIndex { byte_offset: bytes.len() as u64, byte_length: level.len() as u64, uncompressed_byte_length: 8 };
    bytes.splice(..Header::LENGTH + LevelIndex::LENGTH, header.as_bytes().into_iter().chain(entry.as_bytes()));
    std::fs::write(&file, [&bytes, level].concat()).unwrap();
    Texture::load(file.path(), false)
}

#[test]
fn a_ktx2_opens_in_each_form_that_its_tools_write() {
    let mut zlib = flate2::write::ZlibEncoder::new(vec![], flate2::Compression::best());
    zlib.write_all(&TEXELS).unwrap();
    let zstd = [&[0x28, 0xB5, 0x2F, 0xFD, 0x20, 8, 0x41, 0, 0], &TEXELS[..]].concat();
    for texture in [
        import(&TEXELS, |it| it.level_count = 0),
        import(&TEXELS, |it| it.pixel_height = 0),
        import(&[1, 2, 3, 4, 5, 6, 0, 0], |it| it.format = Some(Format::R8G8B8_SRGB)),
        import(&[3, 2, 1, 255, 6, 5, 4, 255], |it| it.format = Some(Format::B8G8R8A8_SRGB)),
        import(&zlib.finish().unwrap(), |it| it.supercompression_scheme = Some(SupercompressionScheme::ZLIB)),
        import(&zstd, |it| it.supercompression_scheme = Some(SupercompressionScheme::Zstandard)),
    ] {
        let texture = texture.unwrap();
        assert!(texture.size() == [2, 1] && texture.is_srgb() && texture.levels().eq([&TEXELS[..]]));
    }
    // Mode 6, with both ends of every channel at their greatest.
    let white = [&[0xC0][..], &[0xFF; 7], &[1, 0, 0, 0, 0, 0, 0, 0]].concat();
    assert_eq!(import(&white, |it| it.format = Some(Format::BC7_SRGB_BLOCK)).unwrap().to_rgba8(0), [255; 8]);
    says(import(&TEXELS[..7], |it| it.level_count = 0), "cut off");
    says(import(&TEXELS, |it| it.format = None), "Basis Universal");
    says(import(&TEXELS, |it| it.face_count = 6), "cube map");
}
