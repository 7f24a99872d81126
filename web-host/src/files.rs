//! The page's files: those that came with it, those that were dropped on it, and those that the browser keeps for it.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use wasm_bindgen::prelude::wasm_bindgen;

mod script {
    use super::wasm_bindgen;

    // A file that is not there has the size and the handle -1.
    #[wasm_bindgen(raw_module = "./files.js")]
    extern "C" {
        pub fn size(path: &str) -> f64;
        #[wasm_bindgen(js_name = modifiedMilliseconds)]
        pub fn modified_milliseconds(path: &str) -> f64;
        pub fn store(path: &str, bytes: &[u8]) -> Option<String>;
        pub fn open(path: &str) -> i32;
        #[wasm_bindgen(js_name = openScratch)]
        pub fn open_scratch() -> i32;
        #[wasm_bindgen(js_name = lengthOf)]
        pub fn length_of(handle: i32) -> u32;
        #[wasm_bindgen(js_name = readAt)]
        pub fn read_at(handle: i32, at: u32, bytes: &mut [u8]) -> u32;
        #[wasm_bindgen(js_name = writeAt)]
        pub fn write_at(handle: i32, at: u32, bytes: &[u8]);
        pub fn close(handle: i32);
    }

    #[wasm_bindgen(raw_module = "./drops.js")]
    extern "C" {
        #[wasm_bindgen(js_name = nextDropped)]
        pub fn next_dropped() -> Option<String>;
    }
}

/// In bytes, if there is such a file.
pub fn size(path: &Path) -> Option<u64> {
    Some(script::size(&path.to_string_lossy())).filter(|&bytes| bytes >= 0.0).map(|bytes| bytes as u64)
}

/// When it was last [stored](store). Any other file dates from the epoch.
pub fn modified(path: &Path) -> Option<SystemTime> {
    let milliseconds = size(path).map(|_| script::modified_milliseconds(&path.to_string_lossy()))?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(milliseconds as u64))
}

/// Writes a whole file, or leaves the old one as it was.
pub fn store(path: &Path, bytes: &[u8]) -> io::Result<()> {
    script::store(&path.to_string_lossy(), bytes).map_or(Ok(()), |refusal| Err(io::Error::other(refusal)))
}

/// Each file that is dropped on the page, once.
pub fn next_dropped() -> Option<PathBuf> {
    script::next_dropped().map(PathBuf::from)
}

/// An open file. Its bytes are the page's, so writing to one takes nothing from the program's heap.
#[derive(Debug)]
pub struct File {
    handle: i32,
    position: AtomicU32,
}

impl File {
    /// To read it as it is now.
    pub fn open(path: &Path) -> io::Result<Self> {
        match script::open(&path.to_string_lossy()) {
            ..0 => Err(io::Error::new(ErrorKind::NotFound, "the page has no such file")),
            handle => Ok(Self { handle, position: 0.into() }),
        }
    }

    /// An empty one with no name.
    pub fn scratch() -> Self {
        Self { handle: script::open_scratch(), position: 0.into() }
    }
}

impl Drop for File {
    fn drop(&mut self) {
        script::close(self.handle);
    }
}

impl Read for &File {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = script::read_at(self.handle, self.position.load(Relaxed), bytes);
        self.position.fetch_add(count, Relaxed);
        Ok(count as usize)
    }
}

impl Seek for &File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => u64::from(script::length_of(self.handle)).checked_add_signed(offset),
            SeekFrom::Current(offset) => u64::from(self.position.load(Relaxed)).checked_add_signed(offset),
        };
        let position = position.and_then(|it| u32::try_from(it).ok()).ok_or(ErrorKind::InvalidInput)?;
        self.position.store(position, Relaxed);
        Ok(position.into())
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        (&*self).seek(to)
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let position = self.position.get_mut();
        let end = position.checked_add(bytes.len() as u32).ok_or(ErrorKind::FileTooLarge)?;
        script::write_at(self.handle, std::mem::replace(position, end), bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
