//! Writing a file whole or not at all, and never over one of another kind.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{File, FileKind, system};
use crate::Error;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// A file that a program is going to write. Make it before the work, so that a refusal costs nothing.
///
/// ```
/// use sim_assets::files::{FileKind, Output};
///
/// const SCORES: FileKind = FileKind::starting_with("score table", b"# scores\n");
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("scores.txt");
/// Output::new(&path, SCORES)?.write(b"# scores\n12\n")?;
/// assert!(Output::new(&path, SCORES).is_ok() && Output::new(&path, FileKind::PNG).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    kind: FileKind,
}

/// Finds out whether each of a command's outputs can be written, and would destroy neither an input nor another output.
pub fn check_outputs<'a>(
    outputs: &[(Option<&Path>, FileKind)],
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Error> {
    let mut taken = Vec::from_iter(inputs.into_iter().map(|path| (identity(path), None)));
    for (path, kind) in outputs.iter().filter_map(|&(path, kind)| Some((path?, kind))) {
        let (own, noun) = (identity(path), kind.noun);
        match taken.iter().find(|other| other.0 == own).map(|other| other.1) {
            Some(None) => return Err(Error::new(path, format!("the {noun} would overwrite its own source"))),
            Some(Some(other)) => return Err(Error::new(path, format!("the {noun} and the {other} need a file each"))),
            None => taken.push((own, Some(noun))),
        }
        Output::new(path, kind)?;
    }
    Ok(())
}

impl Output {
    /// Fails if `path` cannot be written, or holds something other than a file of this kind. It changes nothing.
    pub fn new(path: &Path, kind: FileKind) -> Result<Self, Error> {
        let output = Self { path: path.to_owned(), kind };
        kind.check_replaceable(path)?;
        if !system::is_stream(path) {
            output.scratch()?;
        }
        Ok(output)
    }

    /// As it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A file with no name on the same disk, for what is gathered during the work. A crash leaves nothing of it.
    pub fn scratch(&self) -> Result<File, Error> {
        let scratch = match &self.path {
            path if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) => {
                Err(io::ErrorKind::IsADirectory.into())
            }
            path => system::scratch_for(path),
        };
        scratch.map_err(|cause| self.fault(&cause))
    }

    /// Writes the whole file.
    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        self.write_with(|file| file.write_all(bytes))
    }

    /// The file takes its name only once `fill` has succeeded. A device or a pipe is written to directly.
    pub fn write_with(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        // Again, since the work may have taken long.
        self.kind.check_replaceable(&self.path)?;
        system::write(&self.path, fill).map_err(|cause| self.fault(&cause))
    }

    /// The error for a failure to write it.
    pub fn fault(&self, cause: &io::Error) -> Error {
        Error::new(&self.path, format!("cannot write the {}: {cause}", self.kind.noun))
    }
}

/// The same for every name of one file, which need not exist yet.
pub(crate) fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
        let end = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default();
        let in_folder = || Some(folder_of(&end).canonicalize().ok()?.join(end.file_name()?));
        in_folder().unwrap_or(end)
    })
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
