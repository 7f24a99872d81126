//! Finding, reading and replacing files.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use tempfile::TempPath;

use crate::Error;
use crate::error::check_limit;

const MOST_BYTES: u64 = 4 << 30;

/// Reads a whole file. `what` says what it should be.
pub(crate) fn read(path: &Path, what: &str) -> Result<Vec<u8>, Error> {
    check_size(path).map_err(|cause| Error::new(path, cause))?;
    std::fs::read(path).map_err(|cause| cannot_read(path, what, &cause))
}

/// Reads a text file in UTF-8, or in the UTF-16 that Windows tools write. `what` says what it should be.
pub fn read_text(path: &Path, what: &str) -> Result<String, Error> {
    decode_text(read(path, what)?).ok_or_else(|| Error::new(path, format!("the {what} is not text in UTF-8")))
}

/// Writes a file, which takes its name only once it is whole. If that fails, any old one is left as it was.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let written = Replacement::create(path).and_then(|mut new| new.file.write_all(bytes).and_then(|()| new.finish()));
    written.map_err(|cause| Error::new(path, format!("cannot write the file: {cause}")))
}

pub(crate) fn decode_text(bytes: Vec<u8>) -> Option<String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).ok()
    };
    match &bytes[..] {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    }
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

/// The same for every name of one file.
pub(crate) fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or(path.to_owned())
}

/// Data that one file holds as text.
pub(crate) fn base64(text: &str) -> Result<Vec<u8>, String> {
    BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('=')).map_err(|cause| format!("bad base64: {cause}"))
}

/// A file with no name, on the disk that `path` will be written to. Making it shows that `path` can be written.
pub(crate) fn scratch_beside(path: &Path) -> io::Result<File> {
    let scratch = match path {
        _ if path.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        _ if path.exists() && !path.is_file() => tempfile::tempfile(),
        _ => tempfile::tempfile_in(folder_of(&identity(path))),
    };
    scratch.map_err(|cause| cause.kind().into())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file that is written under another name, and takes its own only when it is whole. Writing does not allocate.
pub(crate) struct Replacement {
    pub file: BufWriter<File>,
    /// Its name for now, which is removed on a drop, and the one to take. Absent for a device or a pipe.
    names: Option<(TempPath, PathBuf)>,
}

impl Replacement {
    pub fn create(path: &Path) -> io::Result<Self> {
        let buffered = |file| BufWriter::with_capacity(1 << 16, file);
        if path.exists() && !path.is_file() {
            return Ok(Self { file: buffered(File::create(path)?), names: None });
        }
        // Through a link, to the file that it leads to.
        let path = identity(path);
        let folder = folder_of(&path);
        folder.metadata()?;
        let partial = tempfile::Builder::new().suffix(".partial").make_in(folder, |name| File::create_new(name));
        // The error would name the temporary file.
        let (file, partial) = partial.map_err(|cause| io::Error::from(cause.kind()))?.into_parts();
        Ok(Self { file: buffered(file), names: Some((partial, path)) })
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.file.flush()?;
        let Some((partial, path)) = self.names else { return Ok(()) };
        self.file.get_ref().sync_all()?;
        partial.persist(path).map_err(|refusal| refusal.error)
    }
}
