use sim_assets::Audio;
use tests::*;

#[test]
fn a_wav_of_any_depth_gives_the_same_samples() {
    let (folder, expected) = (tempfile::tempdir().unwrap(), [0_i16, 256, -16_384, 32_512, -32_768, 8192]);
    type Encoder = fn(i16) -> Vec<u8>;
    let depths: [([u16; 2], Encoder); 4] = [
        ([1, 8], |it| vec![((it >> 8) + 128) as u8]),
        ([1, 16], |it| it.to_le_bytes().to_vec()),
        ([1, 24], |it| [&[0], &it.to_le_bytes()[..]].concat()),
        ([3, 32], |it| (f32::from(it) / 32_768.0).to_le_bytes().to_vec()),
    ];
    for ([format, bits], encode) in depths {
        let load = |channels| {
            Audio::load(&write_wav(folder.path(), [format, channels, bits], &expected.map(encode).concat())).unwrap()
        };
        let (stereo, surround) = (load(2), load(3));
        assert_eq!((stereo.samples(), stereo.sound().frames(), stereo.sound().rate()), (&expected[..], 3, 22_050));
        assert_eq!((surround.samples(), surround.warnings().len()), (&[-5376, 2645][..], 1));
    }
    let path = write_wav(folder.path(), [1, 1, 16], &[0; 50_000]);
    let bytes = std::fs::read(&path).unwrap();
    let with = |at: usize, patch: [u8; 4]| {
        (std::fs::write(&path, [&bytes[..at], &patch, &bytes[at + 4..]].concat()).unwrap(), Audio::load(&path)).1
    };
    assert_eq!(with(40, [0xFF; 4]).unwrap().samples().len(), 25_000, "a length that was left unknown");
    says(with(20, [1, 0, 1, 0xFE]), "too many channels");
    for cut in [4, 30, 44, 30_000, 50_040] {
        std::fs::write(&path, &bytes[..cut]).unwrap();
        says(Audio::load(&path), "sound.wav: the file is ");
    }
}

#[test]
fn each_real_ogg_is_exactly_as_long_as_it_says_and_damage_is_found() {
    let (Some(files), folder) = (data_files(&["ogg"]), tempfile::tempdir().unwrap()) else { return };
    for path in &files {
        let (audio, bytes) = (Audio::load(path).unwrap(), std::fs::read(path).unwrap());
        let last_page = bytes.windows(4).rposition(|it| it == b"OggS").unwrap();
        assert_eq!(
            audio.sound().frames() as u64,
            bytemuck::pod_read_unaligned::<u64>(&bytes[last_page + 6..][..8]),
            "{path:?}"
        );
        assert!(audio.samples().iter().any(|sample| sample.unsigned_abs() > 1000));
        let flipped = |at: usize| [&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat();
        for damaged in [
            bytes[..last_page].to_vec(),
            bytes[..bytes.len() - 1].to_vec(),
            flipped(last_page - 9),
            flipped(bytes.len() - 1),
        ] {
            std::fs::write(folder.path().join("damaged.ogg"), damaged).unwrap();
            says(Audio::load(&folder.path().join("damaged.ogg")), "corrupt");
        }
    }
}
