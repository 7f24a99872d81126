//! Packs up to 32 words into the fewest bits that hold them all, as in Lemire and Boytsov's binary packing.
//!
//! A byte gives the width and two choices: whether each word is sent as its difference from the one before, and whether a mask
//! leaves the zeroes out. Words are zigzagged, so that small negative ones are narrow too.

use super::bytes::{Reader, Writer, malformed};
use crate::ExportFault;

pub const MOST_WORDS: usize = 32;
const CHAINED: u8 = 1 << 6;
const SPARSE: u8 = 1 << 7;
/// With room to touch eight bytes at the last word.
const MOST_BYTES: usize = 4 * MOST_WORDS + 8;

fn zigzag(word: u32) -> u32 {
    word << 1 ^ (word as i32 >> 31) as u32
}

fn unzigzag(code: u32) -> u32 {
    code >> 1 ^ (code & 1).wrapping_neg()
}

/// The bytes that some codes take, and the header that says how.
fn cost(codes: &[u32]) -> (usize, u8) {
    let (all, set) = codes.iter().fold((0, 0_u32), |(all, set), &code| (all | code, set + u32::from(code != 0)));
    let width = (u32::BITS - all.leading_zeros()) as usize;
    let sparse = codes.len().div_ceil(8) + (set as usize * width).div_ceil(8);
    ((codes.len() * width).div_ceil(8), width as u8).min((sparse, width as u8 | SPARSE))
}

/// `last` is the word before these, and becomes the last of them.
pub fn pack(words: &[u32], last: &mut u32, out: &mut Writer<'_>) {
    let ([mut plain, mut chained], count) = ([[0; MOST_WORDS]; 2], words.len());
    plain.iter_mut().zip(words).for_each(|(code, &word)| *code = zigzag(word));
    chained[0] = zigzag(words[0].wrapping_sub(core::mem::replace(last, words[count - 1])));
    let steps = words[1..].iter().zip(words).map(|(word, before)| word.wrapping_sub(*before));
    chained[1..].iter_mut().zip(steps).for_each(|(code, step)| *code = zigzag(step));

    let (of_plain, of_chained) = (cost(&plain[..count]), cost(&chained[..count]));
    let (mut codes, header) = match of_chained.0 < of_plain.0 {
        true => (&mut chained[..count], of_chained.1 | CHAINED),
        false => (&mut plain[..count], of_plain.1),
    };
    out.put(&[header]);
    if header & SPARSE != 0 {
        let (mut mask, mut kept) = (0_u32, 0);
        for index in 0..count {
            let code = codes[index];
            (codes[kept], mask, kept) = (code, mask | u32::from(code != 0) << index, kept + usize::from(code != 0));
        }
        out.put(&mask.to_le_bytes()[..count.div_ceil(8)]);
        codes = &mut codes[..kept];
    }
    let width = usize::from(header % CHAINED);
    if width > 0 {
        let (mut bytes, mut held, mut bit) = ([0; MOST_BYTES], 0_u64, 0);
        for &code in &*codes {
            held |= u64::from(code) << (bit % 8);
            bytes[bit / 8..][..8].copy_from_slice(&held.to_le_bytes());
            (held, bit) = (held >> ((bit % 8 + width) & !7), bit + width);
        }
        out.put(&bytes[..bit.div_ceil(8)]);
    }
}

/// The reverse, for as many as `words` holds.
pub fn unpack(input: &mut Reader<'_>, last: &mut u32, words: &mut [u32]) -> Result<(), ExportFault> {
    let (header, count) = (input.byte()?, words.len());
    let (width, mut mask) = (usize::from(header % CHAINED), u32::MAX >> (MOST_WORDS - count));
    if width > 32 {
        return Err(malformed("a word is wider than 32 bits"));
    }
    if header & SPARSE != 0 {
        mask &= input.take(count.div_ceil(8))?.iter().rev().fold(0, |all, &byte| all << 8 | u32::from(byte));
    }
    words.fill(0);
    if width > 0 {
        let (packed, mut bytes) = (input.take((mask.count_ones() as usize * width).div_ceil(8))?, [0; MOST_BYTES]);
        bytes[..packed.len()].copy_from_slice(packed);
        let mut bit = 0;
        for (index, word) in words.iter_mut().enumerate() {
            let (held, is_sent) = (bytemuck::pod_read_unaligned::<u64>(&bytes[bit / 8..][..8]), mask >> index & 1);
            *word = unzigzag((held >> (bit % 8)) as u32 & u32::MAX >> (32 - width)) * is_sent;
            bit += width * is_sent as usize;
        }
    }
    if header & CHAINED != 0 {
        for word in words.iter_mut() {
            (*word, *last) = (word.wrapping_add(*last), word.wrapping_add(*last));
        }
    }
    *last = words[count - 1];
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn any_words_come_back_and_take_at_most_a_byte_more() {
        let mut random = Random::new(5);
        for _ in 0..20_000 {
            let (count, shift, holes) = (1 + random.below(32) as usize, random.below(33), random.below(4));
            let first = [0, random.bits() as u32][random.below(2) as usize];
            let noise = |_| if random.below(3) < holes { 0 } else { (random.bits() >> 32 >> shift) as u32 };
            let words = core::array::from_fn::<_, MOST_WORDS, _>(noise).map(|it| it.wrapping_add(first));
            let (mut buffer, mut read) = ([0; 1 + 4 * MOST_WORDS], [1; MOST_WORDS]);
            let mut out = Writer { buffer: &mut buffer, len: 0 };
            pack(&words[..count], &mut { first }, &mut out);
            assert!(out.len <= 1 + 4 * count);
            let input = &mut Reader(&out.buffer[..out.len]);
            unpack(input, &mut { first }, &mut read[..count]).unwrap();
            assert_eq!((&read[..count], input.0.len()), (&words[..count], 0));
        }
    }
}
