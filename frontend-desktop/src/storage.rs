//! A game's own files, such as its saves, in a form that a web page has too. There `std::fs` only fails.
//!
//! ```
//! use frontend_desktop::storage;
//!
//! # let folder = tempfile::tempdir()?;
//! let path = folder.path().join("saves/best.txt");
//! assert!(!storage::exists(&path));
//! storage::write(&path, b"120")?;
//! assert_eq!(storage::read(&path)?, b"120");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::path::Path;

use sim_assets::Error;
use sim_assets::files::{self, FileKind, Output};

/// Whether there is anything of that name.
pub fn exists(path: &Path) -> bool {
    files::exists(path)
}

/// The whole file.
pub fn read(path: &Path) -> Result<Vec<u8>, Error> {
    files::read(path, "file")
}

/// Replaces the file, whole or not at all, and makes its folder if need be. A page keeps it for its next visit.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let made = path.parent().map_or(Ok(()), files::make_folder);
    made.map_err(|cause| Error::new(path, format!("cannot make its folder: {cause}")))?;
    Output::new(path, FileKind::any("file"))?.write(bytes)
}
