//! Finding and reading files.

use std::io;
use std::path::{Path, PathBuf};

use super::system::{exists, read_all, size};
use crate::Error;
use crate::error::check_limit;

const MOST_BYTES: u64 = 4 << 30;

/// Reads a whole file. `what` says what it should be.
pub fn read(path: &Path, what: &str) -> Result<Vec<u8>, Error> {
    super::note(path);
    check_size(path).map_err(|cause| Error::new(path, cause))?;
    read_all(path).map_err(|cause| cannot_read(path, what, &cause))
}

pub(crate) fn cannot_read(path: &Path, what: &str, cause: &io::Error) -> Error {
    Error::new(path, format!("cannot read the {what}: {cause}"))
}

/// Reads a file that another one names. A device or a pipe could have no end, so it must be a plain file.
pub(crate) fn read_part(path: &Path) -> Result<Vec<u8>, String> {
    super::note(path);
    if path.exists() && !path.is_file() {
        return Err(format!("{} is not a file", path.display()));
    }
    check_size(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
    read_all(path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))
}

fn check_size(path: &Path) -> Result<(), String> {
    check_limit("bytes in the file", size(path).unwrap_or(0), MOST_BYTES)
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
    let folder = owner.parent().unwrap_or(owner);
    let names = [&decoded, name].map(|it| PathBuf::from(it.replace('\\', "/")));
    let exact = names.iter().map(|name| folder.join(name)).find(|path| exists(path));
    Ok(exact.or_else(|| names.iter().find_map(|name| in_any_case(folder, name))).unwrap_or(folder.join(&names[0])))
}

/// The one file that Windows and macOS, where content is mostly made, would open by this name.
fn in_any_case(folder: &Path, name: &Path) -> Option<PathBuf> {
    name.iter().try_fold(folder.to_owned(), |folder, part| {
        if folder.join(part).exists() {
            return Some(folder.join(part));
        }
        let names = folder.join(".").read_dir().ok()?.flatten().map(|entry| entry.file_name());
        let [only] = &Vec::from_iter(names.filter(|it| it.eq_ignore_ascii_case(part)))[..] else { return None };
        Some(folder.join(only))
    })
}
