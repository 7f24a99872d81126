//! Finding and reading files.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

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
    let bytes = read(path, what)?;
    let text = decode_text(&bytes).map_err(|cause| Error::new(path, format!("the {what} is {cause}")))?;
    Ok(text.into_owned())
}

/// The one place where bytes become text. A byte-order mark picks the encoding, and is left out.
pub(crate) fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, String> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text);
    }
    let line = 1 + text.chars().take_while(|&it| it != char::REPLACEMENT_CHARACTER).filter(|&it| it == '\n').count();
    Err(format!("not {} text, at line {line}: save it as UTF-8", encoding.name()))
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

/// Data that one file holds as text.
pub(crate) fn base64(text: &str) -> Result<Vec<u8>, String> {
    BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('=')).map_err(|cause| format!("bad base64: {cause}"))
}
