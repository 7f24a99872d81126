//! What went wrong, and in which file.

use std::fmt;
use std::path::{Path, PathBuf};

/// A fault in a file, shown as `file:line: cause`. `Debug` shows the same, so `main` may return it.
#[derive(Clone, PartialEq, Eq)]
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
    /// About a whole file.
    pub fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.to_string() }
    }

    /// Blames one line, counted from 1.
    #[must_use]
    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.path.display())?;
        self.line.map_or(Ok(()), |line| write!(out, ":{line}"))?;
        write!(out, ": {}", self.cause)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}

/// What is wrong with data that comes from no file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid(pub(crate) String);

impl fmt::Display for Invalid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl std::error::Error for Invalid {}

/// What an importer left out, each said once.
#[derive(Default)]
pub(crate) struct Warnings(pub Vec<String>);

impl Warnings {
    /// A file may have no more than this many, so that a long list cannot make an import slow.
    const MOST: usize = 200;

    pub fn add(&mut self, warning: impl Into<String>) {
        let warning =
            if self.0.len() < Self::MOST { warning.into() } else { "more warnings are not listed".to_owned() };
        if !self.0.contains(&warning) {
            self.0.push(warning);
        }
    }
}

/// Refuses a count before memory or time is taken for it.
pub(crate) fn check_limit(what: &str, count: u64, limit: u64) -> Result<(), String> {
    if count > limit { Err(format!("too many {what}: {count} is beyond the limit of {limit}")) } else { Ok(()) }
}

/// An element of one of a file's lists.
pub(crate) fn nth<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T, String> {
    list.get(index).ok_or_else(|| format!("{what} {index} is out of range: there are {}", list.len()))
}
