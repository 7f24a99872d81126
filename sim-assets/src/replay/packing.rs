//! Most streams do not change in a tick, so a stored record has a bit for each, and only the hashes that changed.

use super::HASH_BYTES;

/// Stands on one record, to pack or unpack the next. Before the first, every hash is zero.
pub struct Packer {
    record: Vec<u8>,
    input_bytes: usize,
    mask_bytes: usize,
}

impl Packer {
    pub fn new(input_bytes: usize, record_bytes: usize) -> Self {
        let mask_bytes = ((record_bytes - input_bytes) / HASH_BYTES).div_ceil(8);
        Self { record: vec![0; record_bytes], input_bytes, mask_bytes }
    }

    pub fn most_bytes(&self) -> usize {
        self.record.len() + self.mask_bytes
    }

    pub fn pack(&mut self, record: &[u8], packed: &mut Vec<u8>) {
        packed.extend_from_slice(&record[..self.input_bytes]);
        let mask = packed.len();
        packed.resize(mask + self.mask_bytes, 0);
        let [new, old] = [record, &self.record].map(|record| record[self.input_bytes..].chunks(HASH_BYTES));
        for (stream, (new, _)) in new.zip(old).enumerate().filter(|(_, (new, old))| new != old) {
            packed[mask + stream / 8] |= 1 << (stream % 8);
            packed.extend_from_slice(new);
        }
        self.record.copy_from_slice(record);
    }

    /// Takes a record from the start of `packed`, unless it is cut off.
    pub fn unpack(&mut self, packed: &mut &[u8]) -> Option<&[u8]> {
        let (input, hashes) = self.record.split_at_mut(self.input_bytes);
        input.copy_from_slice(packed.split_off(..self.input_bytes)?);
        let mask = packed.split_off(..self.mask_bytes)?;
        for (stream, hash) in hashes.chunks_mut(HASH_BYTES).enumerate() {
            if mask[stream / 8] & 1 << (stream % 8) != 0 {
                hash.copy_from_slice(packed.split_off(..HASH_BYTES)?);
            }
        }
        Some(&self.record)
    }
}
