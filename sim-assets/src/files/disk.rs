//! The system's own files.

pub use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::SystemTime;

use super::output::{folder_of, identity};

const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Whether there is anything of that name.
pub fn exists(path: &Path) -> bool {
    path.exists()
}

/// In bytes, if it is a plain file.
pub fn size(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len())
}

/// When it was last written.
pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|it| it.modified()).ok()
}

/// With those that it is in.
pub fn make_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub fn read_all(path: &Path) -> io::Result<Vec<u8>> {
    std::fs::read(path)
}

/// A file with no name, on the same disk.
pub fn scratch_for(path: &Path) -> io::Result<File> {
    let scratch =
        if is_stream(path) { tempfile::tempfile() } else { tempfile::tempfile_in(folder_of(&identity(path))) };
    scratch.map_err(without_temporary_name)
}

/// Whether there is no name to rename a file to: a device, a pipe, or `/dev/stdout` on a file that has been unlinked.
pub fn is_stream(path: &Path) -> bool {
    path.exists() && !path.is_dir() && !identity(path).is_file()
}

pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &File| {
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        fill(&mut buffered).and_then(|()| buffered.flush())
    };
    if is_stream(path) { File::create(path).and_then(|file| fill(&file)) } else { replace(&identity(path), fill) }
}

/// Room for at least this many bytes, aligned for any of our types.
pub fn zeroed(bytes: usize) -> io::Result<impl AsRef<[u8]> + AsMut<[u8]> + Send + Sync + 'static> {
    // Fresh pages cost more to fault in than to fill, so a large file asks for huge ones.
    let room = if bytes > HUGE_PAGE_BYTES / 2 { bytes.next_multiple_of(HUGE_PAGE_BYTES) } else { bytes };
    let pages = memmap2::MmapMut::map_anon(room)?;
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    Ok(pages)
}

fn replace(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let partial = tempfile::Builder::new().suffix(".partial").make_in(folder_of(path), |name| File::create_new(name));
    let partial = partial.map_err(without_temporary_name)?;
    if let Ok(old) = path.metadata() {
        // Not every file system has permissions.
        _ = partial.as_file().set_permissions(old.permissions());
    }
    fill(partial.as_file())?;
    partial.as_file().sync_all()?;
    partial.into_temp_path().persist(path).map_err(|refusal| refusal.error)
}

fn without_temporary_name(cause: io::Error) -> io::Error {
    match cause.kind() {
        kind @ io::ErrorKind::NotFound => io::Error::new(kind, "its folder does not exist"),
        kind => kind.into(),
    }
}
