use sim_assets::{Audio, Error};
use tests::says;

use super::{fixture, warns};

fn import(bytes: &[u8]) -> Result<Audio, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Audio::load(file.path())
}

fn chunk(name: &[u8; 4], length: usize, body: &[u8]) -> Vec<u8> {
    [name, &(length as u32).to_le_bytes(), body].concat()
}

fn riff(chunks: &[&[u8]]) -> Vec<u8> {
    let body = [b"WAVE", &chunks.concat()[..]].concat();
    chunk(b"RIFF", body.len(), &body)
}

#[test]
fn a_wav_opens_whatever_its_writer_made_of_its_lengths_and_tags() {
    let audio = Audio::load(&fixture("riff_size_too_small.wav")).unwrap();
    assert_eq!(audio.sound().frames(), 999);
    warns(audio.warnings(), "RIFF size");

    let samples = [0_i16, 256, -16_384, 32_512, -32_768, 8192];
    let bytes: &[u8] = bytemuck::cast_slice(&samples);
    let format = |fields: &[u16]| chunk(b"fmt ", fields.len() * 2, bytemuck::cast_slice(fields));
    let (plain, data) = (format(&[1, 1, 22_050, 0, 44_100, 0, 2, 16]), chunk(b"data", 12, bytes));
    let extensible = format(&[0xFFFE, 1, 22_050, 0, 44_100, 0, 2, 16, 22, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0]);
    let (tidy, odd) = (riff(&[&plain, &data]), chunk(b"note", 3, b"abc"));
    let rf64 = riff(&[
        &chunk(b"ds64", 16, bytemuck::cast_slice(&[0_u64, 12])),
        &plain,
        &chunk(b"data", u32::MAX as usize, bytes),
        &odd,
    ]);
    let in_four_bytes = |shift: u32| {
        let data =
            chunk(b"data", 24, bytemuck::cast_slice(&samples.map(|it| i32::from(it) << shift | 1 << (shift - 8))));
        riff(&[&format(&[1, 1, 22_050, 0, 0, 0, 4, 24]), &data])
    };
    for (file, words) in [
        (in_four_bytes(16), ""),
        (in_four_bytes(8), ""),
        (riff(&[&plain, &[0; 2], &data]), ""),
        (chunk(b"RIFF", 0, &tidy[8..]), "RIFF size"),
        (chunk(b"RIFF", tidy.len(), &tidy[8..]), "RIFF size"),
        ([&tidy, &b"TAG and so on"[..]].concat(), "RIFF size"),
        ([b"ID3\x03\0\0\0\0\0\x02ab", &tidy[..]].concat(), ""),
        (riff(&[&plain, &chunk(b"data", 0, bytes)]), "data size"),
        (riff(&[&plain, &chunk(b"data", tidy.len(), bytes)]), "data size"),
        (riff(&[&data, &plain]), ""),
        (riff(&[&odd, &plain, &odd, &[0], &data]), ""),
        (riff(&[&plain, &chunk(b"LIST", 12, b"INFOINAM\xFF\0\0\0"), &chunk(b"fact", 8, &[9; 8]), &data]), ""),
        (riff(&[&format(&[1, 1, 22_050, 0, 0, 0, 0, 12, 2, 0]), &data]), ""),
        (riff(&[&extensible, &data]), ""),
        (chunk(b"RF64", u32::MAX as usize, &rf64[8..]), ""),
    ] {
        let audio = import(&file).unwrap_or_else(|fault| panic!("{fault}: {}", file.escape_ascii()));
        assert_eq!((audio.samples(), audio.sound().rate()), (&samples[..], 22_050));
        warns(audio.warnings(), words);
    }
    says(import(&riff(&[&plain, &chunk(b"data", 14, bytes)])), "cut off");
    says(import(&riff(&[&plain, &chunk(b"data", 0, &[]), &odd])), "no samples");
}

type Pages = Vec<Vec<u8>>;

/// Two seconds at 44.1 kHz, from zero: two pages of headers and five of audio.
fn pages() -> Pages {
    let (file, mut pages) = (std::fs::read(fixture("starts_at_ten_seconds.ogg")).unwrap(), Pages::new());
    let mut rest = &file[..];
    while let Some(&segments) = rest.get(26) {
        let body: usize = rest[27..][..segments.into()].iter().map(|&it| usize::from(it)).sum();
        pages.push(rest.split_off(..27 + usize::from(segments) + body).unwrap().to_vec());
    }
    shift(&mut pages[2..], -441_000);
    pages
}

fn shift(pages: &mut [Vec<u8>], frames: i64) {
    for page in pages {
        let granule = bytemuck::pod_read_unaligned::<i64>(&page[6..14]) + frames;
        page[6..14].copy_from_slice(&granule.to_le_bytes());
    }
}

/// The file, after `change` and with its checksums mended.
fn ogg(change: impl FnOnce(&mut Pages)) -> Vec<u8> {
    let mut pages = pages();
    change(&mut pages);
    for page in &mut pages {
        page[22..26].fill(0);
        let step = |crc: u32, _| crc << 1 ^ if crc >> 31 == 1 { 0x04C1_1DB7 } else { 0 };
        let crc = page.iter().fold(0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte) << 24, step));
        page[22..26].copy_from_slice(&crc.to_le_bytes());
    }
    pages.concat()
}

#[test]
fn an_ogg_has_the_same_samples_whatever_its_muxer_made_of_its_pages() {
    let (tidy, read) = (import(&ogg(|_| ())).unwrap(), |name| std::fs::read(fixture(name)).unwrap());
    assert_eq!(tidy.sound().frames(), 88_200);
    let cases = [
        (read("starts_at_ten_seconds.ogg"), ""),
        (read("pages_without_granule.ogg"), "no granule position"),
        (ogg(|pages| pages[2..6].iter_mut().for_each(|page| page[6..14].fill(0xFF))), "no granule position"),
        (ogg(|pages| pages[3][6..14].fill(0)), "no granule position"),
        (ogg(|pages| shift(&mut pages[2..3], -100)), ""),
        (ogg(|pages| shift(&mut pages[5..6], 100)), ""),
        (ogg(|pages| shift(&mut pages[2..], 1 << 40)), ""),
        (ogg(|pages| pages[6][5] = 0), "not marked as the last"),
        ([&ogg(|_| ()), &b"TAG and so on"[..]].concat(), ""),
        ([&ogg(|pages| pages.truncate(4)), &b"stray"[..], &ogg(|pages| _ = pages.drain(..4))].concat(), ""),
    ];
    for (number, (file, words)) in cases.into_iter().enumerate() {
        let audio = import(&file).unwrap_or_else(|fault| panic!("case {number}: {fault}"));
        assert!(audio.samples() == tidy.samples(), "case {number}: {} frames", audio.sound().frames());
        warns(audio.warnings(), words);
    }
    assert!(import(&ogg(|pages| shift(&mut pages[2..], -100))).unwrap().samples() == &tidy.samples()[100..]);
    assert!(import(&ogg(|_| ()).repeat(2)).unwrap().samples() == tidy.samples().repeat(2));
    let unknown = import(&ogg(|pages| pages[6][6..14].fill(0xFF))).unwrap();
    assert!(unknown.samples().starts_with(tidy.samples()));
}

#[test]
fn an_ogg_that_lacks_a_page_is_refused_wherever_it_starts() {
    for (start, page) in [0, 441_000].into_iter().flat_map(|start| (2..7).map(move |page| (start, page))) {
        let file = ogg(|pages| {
            shift(&mut pages[2..], start);
            pages.remove(page);
        });
        says(import(&file), "damaged or missing");
    }
    (0..7)
        .for_each(|page| says(import(&[ogg(|_| ()), ogg(|pages| pages[page][0] = 0)].concat()), "damaged or missing"));
    let twice = ogg(|_| ()).repeat(2);
    [10, 3000, twice.len() / 2 - 10].into_iter().for_each(|cut| says(import(&twice[..twice.len() - cut]), "cut off"));
}
