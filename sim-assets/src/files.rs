//! Finding, reading and replacing files.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::Error;
use crate::error::check_limit;

const MOST_BYTES: u64 = 4 << 30;

/// Reads a whole file. `what` says what it should be.
pub(crate) fn read(path: &Path, what: &str) -> Result<Vec<u8>, Error> {
    check_size(path).map_err(|cause| Error::new(path, cause))?;
    std::fs::read(path).map_err(|cause| cannot_read(path, what, &cause))
}

pub(crate) fn cannot_read(path: &Path, what: &str, cause: &io::Error) -> Error {
    Error::new(path, format!("cannot read the {what}: {cause}"))
}

/// Reads a file that another one names. A device or a pipe could have no end, so it must be a plain file.
pub(crate) fn read_part(path: &Path) -> Result<Vec<u8>, String> {
    if path.exists() && !path.is_file() {
        return Err(format!("{} is not a file", path.display()));
    }
    check_size(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    std::fs::read(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))
}

fn check_size(path: &Path) -> Result<(), String> {
    check_limit("bytes in the file", path.metadata().map_or(0, |it| it.len()), MOST_BYTES)
}

/// The file that `owner` calls `name`. Backslashes part folders. Percent escapes are decoded, unless only the name as
/// it stands exists, since exporters differ on whether they escape.
pub(crate) fn beside(owner: &Path, name: &str) -> Result<PathBuf, String> {
    if name
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.len() > 1 && scheme.chars().all(|it| it.is_ascii_alphabetic()))
    {
        return Err(format!("{name} is an address, and only files are read"));
    }
    let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    let [decoded, literal] = [&decoded, name].map(|it| owner.parent().unwrap_or(owner).join(it.replace('\\', "/")));
    Ok(if !decoded.exists() && literal.exists() { literal } else { decoded })
}

/// Writes a file under another name, and gives it this one only when it is whole.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    if path.exists() && !path.is_file() {
        return write(&mut File::create(path)?);
    }
    // Through a link, to the file that it leads to.
    let path = &path.canonicalize().unwrap_or(path.to_owned());
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    folder.metadata()?;
    let partial = tempfile::Builder::new().suffix(".partial").make_in(folder, |name| File::create_new(name));
    // The error would name the temporary file.
    let mut file = BufWriter::new(partial.map_err(|cause| io::Error::from(cause.kind()))?);
    write(&mut file)?;
    let file = file.into_inner().map_err(io::IntoInnerError::into_error)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|refusal| refusal.error)
}
