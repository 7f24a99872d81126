//! Feeds damaged files to our readers and the decoders behind them, and uses whatever they accept. Nothing may panic.
//!
//! Checksums are mended, so that the damage reaches what lies behind them. `EVENFRAME_FUZZ_SECONDS` sets how long each
//! test runs, and `EVENFRAME_ROUND` which seeds it takes.

mod compressed;
mod cooked;
mod replays;

use std::path::Path;
use std::time::{Duration, Instant};

use sim_core::Random;

const DEFAULT_CASES: u64 = 5000;

/// `mend` sets a file's checksum. `read` returns whether the file was accepted.
fn fuzz(seeds: &[Vec<u8>], mend: fn(&mut Vec<u8>), read: impl Fn(&Path) -> bool) {
    fuzz_cases(DEFAULT_CASES, seeds, mend, read);
}

fn fuzz_cases(count: u64, seeds: &[Vec<u8>], mend: fn(&mut Vec<u8>), read: impl Fn(&Path) -> bool) {
    let number = |name: &str| std::env::var(name).ok().map(|it| it.parse::<u64>().expect("a whole number"));
    let end = number("EVENFRAME_FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Random::new(number("EVENFRAME_ROUND").unwrap_or(0)));
    let (path, mut accepted, mut cases, mut survivors) = (folder.path().join("case"), 0, 0, seeds.to_vec());
    while end.map_or(cases < count, |end| Instant::now() < end) {
        // Half the cases add to damage that was accepted, to reach states that no single change does.
        let (kind, from) =
            (random.below(seeds.len() as u32) as usize, if random.below(2) == 0 { seeds } else { &survivors });
        let mut bytes = from[kind].clone();
        (0..=random.below(3)).for_each(|_| damage(&mut bytes, &mut random));
        mend(&mut bytes);
        std::fs::write(&path, &bytes).unwrap();
        let Ok(was_accepted) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(&path))) else {
            panic!("case {cases} panicked; it is kept in {}", folder.keep().display());
        };
        if was_accepted {
            survivors[kind] = if random.below(50) == 0 { seeds[kind].clone() } else { bytes };
        }
        (accepted, cases) = (accepted + u64::from(was_accepted), cases + 1);
    }
    println!("{cases} cases, of which {accepted} were accepted");
    assert!(accepted > cases / 50 && accepted < cases, "the damage must reach both sides of the checks");
}

fn damage(bytes: &mut Vec<u8>, random: &mut Random) {
    const WORDS: [u32; 8] = [0, 1, 255, 1 << 16, 1 << 24, i32::MAX as u32, 1 << 31, u32::MAX];
    const FLOATS: [f32; 8] = [f32::NAN, f32::INFINITY, -1.0, 1e-40, 0.5, 9e7, -9e8, 3e38];
    let length = bytes.len();
    let [at, other] = [(); 2].map(|()| random.below(length as u32 - 4) as usize);
    let (word, pick) = (at & !3..(at & !3) + 4, random.below(8) as usize);
    match random.below(16) {
        0..3 => bytes[at] ^= 1 << pick,
        3..5 => bytes[at] = bytes[at].wrapping_add(pick as u8).wrapping_sub(4),
        5 => bytes[at] = random.bits() as u8,
        6 => bytes[at] = b"09-.e[\"\n"[pick],
        7..10 => bytes[word].copy_from_slice(&WORDS[pick].to_le_bytes()),
        10..12 => bytes[word].copy_from_slice(&FLOATS[pick].to_le_bytes()),
        12 => bytes.copy_within(other..(other + 4 * pick).min(other + length - at).min(length), at),
        // A large number in postcard's encoding.
        13 => bytes[at..].iter_mut().take(pick + 2).for_each(|byte| *byte = 0xFF),
        14 => bytes.insert(at, random.bits() as u8),
        _ => bytes.truncate(at.max(40)),
    }
}
