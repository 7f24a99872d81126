//! Keeps the decoders of compressed meshes and images from taking the program down with them.

use std::collections::HashSet;

use twox_hash::XxHash3_64;

/// Regular content compresses without bound, so even the smallest file may have three flat textures of 4,096 a side.
const FREE_BYTES: u64 = 192 << 20;
/// Beyond those. Real meshes and textures stay well under it.
const BYTES_PER_STORED_BYTE: u64 = 512;

/// The memory that one asset's compressed data may expand to, which grows with the size of its files.
#[derive(Default)]
pub(crate) struct Budget {
    files: HashSet<u64>,
    stored_bytes: u64,
    spent_bytes: u64,
}

impl Budget {
    pub fn of(file: &[u8]) -> Self {
        let mut budget = Self::default();
        budget.credit(file);
        budget
    }

    /// A file counts once, however often and by whatever names it is read.
    pub fn credit(&mut self, file: &[u8]) {
        if self.files.insert(XxHash3_64::oneshot(file)) {
            self.stored_bytes += file.len() as u64;
        }
    }

    pub fn left_bytes(&self) -> u64 {
        self.limit_bytes() - self.spent_bytes
    }

    /// Call it before the memory is taken.
    pub fn spend(&mut self, bytes: u64) -> Result<(), String> {
        if bytes > self.left_bytes() {
            let (total, limit, stored) =
                (self.spent_bytes.saturating_add(bytes), self.limit_bytes(), self.stored_bytes);
            return Err(format!(
                "it expands too far: {total} bytes in all is beyond the limit of {limit} for {stored} stored bytes"
            ));
        }
        self.spent_bytes += bytes;
        Ok(())
    }

    fn limit_bytes(&self) -> u64 {
        FREE_BYTES + BYTES_PER_STORED_BYTE * self.stored_bytes
    }
}

/// Runs another crate's decoder. What is known to make one panic is refused before this, which is for the unknown.
pub(crate) fn contain<T>(decode: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err("it is corrupt, and its decoder panicked".to_owned()))
}

/// Why a format cannot be read in this build.
pub(crate) fn needs_feature(what: &str, feature: &str) -> String {
    format!("{what} needs the Cargo feature `{feature}` of sim-assets; switch that on, or cook the file")
}
