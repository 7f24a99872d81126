//! What went wrong, and in which file.

use std::fmt;
use std::path::{Path, PathBuf};

/// A fault in a file, shown as `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// Counted from 1, where the file is text and one line is to blame.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

impl Error {
    pub(crate) fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.path.display())?;
        self.line.map_or(Ok(()), |line| write!(out, ":{line}"))?;
        write!(out, ": {}", self.cause)
    }
}

impl std::error::Error for Error {}

/// Reads a whole file. `what` says what it should be.
pub(crate) fn read(path: &Path, what: &str) -> Result<Vec<u8>, Error> {
    std::fs::read(path).map_err(|cause| Error::new(path, format!("cannot read the {what}: {cause}")))
}
