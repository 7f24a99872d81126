//! The files of a web page, which has no disk and no folders.

use std::io::{self, Read, Write};
use std::path::Path;

pub use web_host::files::{File, modified, size};

/// Whether there is such a file.
pub fn exists(path: &Path) -> bool {
    size(path).is_some()
}

/// A path needs none here.
pub fn make_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

pub fn read_all(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size(path).unwrap_or(0) as usize)?;
    (&File::open(path)?).read_to_end(&mut bytes).map(|_| bytes)
}

pub fn scratch_for(_: &Path) -> io::Result<File> {
    Ok(File::scratch())
}

pub fn is_stream(_: &Path) -> bool {
    false
}

pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut bytes = Vec::new();
    fill(&mut bytes).and_then(|()| web_host::files::store(path, &bytes))
}

/// Room for at least this many bytes, aligned for any of our types.
pub fn zeroed(bytes: usize) -> io::Result<impl AsRef<[u8]> + AsMut<[u8]> + Send + Sync + 'static> {
    let words = bytemuck::try_zeroed_vec(bytes.div_ceil(size_of::<u128>()));
    words.map(Words).map_err(|()| io::ErrorKind::OutOfMemory.into())
}

struct Words(Vec<u128>);

impl AsRef<[u8]> for Words {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl AsMut<[u8]> for Words {
    fn as_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
