//! The changes that are made to an export.

use sim_core::{Random, World, internals};

const WORDS: [u32; 12] = [0, 1, 2, 3, 16, 32, 255, 1 << 16, i32::MAX as u32, 1 << 31, u32::MAX - 1, u32::MAX];
const FLOATS: [f32; 16] =
    [f32::NAN, f32::INFINITY, 3e38, 9e23, 9e14, 9e11, 9e7, 1e6, 1e3, 1.0, 0.5, 1e-3, 1e-9, 1e-20, 1e-38, 1e-44];

fn any<T: Copy>(options: &[T], random: &mut Random) -> T {
    options[random.below(options.len() as u32) as usize]
}

pub fn in_bytes(bytes: &mut Vec<u8>, random: &mut Random) {
    for _ in 0..=random.below(2) {
        let [at, other] = [(); 2].map(|()| random.below(bytes.len() as u32) as usize);
        match random.below(12) {
            0..5 => bytes[at] ^= 1 << random.below(8),
            5..8 => bytes[at] = bytes[at].wrapping_add(any(&[1, 2, 254, 255], random)),
            8 => bytes[at] = any(&[0, 32, 0x7F, 0xFF], random),
            9 => bytes[at] = bytes[other],
            10 => bytes.insert(at, random.bits() as u8),
            _ => bytes.truncate(at.max(1)),
        }
    }
}

pub fn in_state(world: &mut World<'_>, random: &mut Random) {
    // Each value is as likely as the next, so a stream of wide rows is chosen more often than one of flags.
    let mut changes = 1 + random.below(4) / 3;
    while changes > 0 {
        internals::alter_stream(world, random.bits() as u32, &mut |bytes, width| {
            if random.below(128) < 4 + width as u32 {
                in_stream(bytes, width, random);
                changes -= 1;
            }
        });
    }
}

fn in_stream(bytes: &mut [u8], width: usize, random: &mut Random) {
    let [row, other] = [(); 2].map(|()| width * random.below((bytes.len() / width) as u32) as usize);
    let within = random.below(width as u32) as usize;
    let Some(old) = bytes[row..][within & !3..width].first_chunk().map(|&word| u32::from_le_bytes(word)) else {
        return bytes[row + within] ^= 1 << random.below(8);
    };
    let sign = any(&[1.0, 1.0, -1.0], random);
    let new = match random.below(16) {
        0 => return bytes.copy_within(other..other + width, row),
        1 => return bytes.copy_within(other + (within & !3)..other + (within & !3) + 4, row + (within & !3)),
        2 | 3 => old ^ 1 << random.below(32),
        4 => old.wrapping_add(any(&[1, 2, u32::MAX, u32::MAX - 1], random) << any(&[0, 0, 8, 16, 24], random)),
        5..8 => any(&WORDS, random),
        8..13 => (any(&FLOATS, random) * sign).to_bits(),
        _ => (f32::from_bits(old) * any(&[1e-6, 0.01, 0.9, 1.0, 1.1, 100.0, 1e6], random) * sign).to_bits(),
    };
    bytes[row + (within & !3)..][..4].copy_from_slice(&new.to_le_bytes());
}
