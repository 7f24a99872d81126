//! What an output is, and so which files it may replace.

use std::io::Read;
use std::path::Path;

use super::{File, size};
use crate::Error;

/// A kind of output. One replaces only an empty file or another of its kind.
#[derive(Clone, Copy, Debug)]
pub struct FileKind {
    pub(super) noun: &'static str,
    signature: &'static [u8],
    check: fn(&Path) -> Result<(), Error>,
}

impl FileKind {
    /// What [`Asset::cook`](crate::Asset::cook) writes.
    pub const COOKED: Self = Self::starting_with("cooked file", crate::cooked::MAGIC);
    /// What a [`Recorder`](crate::replay::Recorder) writes.
    pub const REPLAY: Self = Self::starting_with("replay", crate::replay::MAGIC);
    /// A screenshot.
    pub const PNG: Self = Self::starting_with("PNG image", b"\x89PNG\r\n\x1a\n");

    /// One that is told by its first bytes. `noun` names it in errors.
    pub const fn starting_with(noun: &'static str, signature: &'static [u8]) -> Self {
        Self { noun, signature, check: |_| Ok(()) }
    }

    /// One that is told by reading it. `check` says why a file is not of the kind.
    pub const fn checked_by(noun: &'static str, check: fn(&Path) -> Result<(), Error>) -> Self {
        Self { noun, signature: b"", check }
    }

    /// One that is told by its name alone, such as a cache at a name that the program chose.
    pub const fn any(noun: &'static str) -> Self {
        Self::starting_with(noun, b"")
    }

    /// Refuses a file that holds something else, which may be all that someone has of it.
    pub fn check_replaceable(self, path: &Path) -> Result<(), Error> {
        if size(path).is_none_or(|bytes| bytes == 0) {
            return Ok(());
        }
        self.recognise(path).map_err(|mut fault| {
            fault.cause += &format!("; the {} would overwrite it, so move it away or write elsewhere", self.noun);
            fault
        })
    }

    pub(crate) fn recognise(self, path: &Path) -> Result<(), Error> {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| (&file).take(self.signature.len() as u64).read_to_end(&mut start));
        read.map_err(|cause| super::cannot_read(path, "file", &cause))?;
        if start != self.signature {
            return Err(Error::new(path, format!("it is not a {}", self.noun)));
        }
        (self.check)(path)
    }
}
