//! Shared bytes, and typed runs within them.

use std::io::{self, Read, Seek, SeekFrom};
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use crate::files::{self, File};

#[derive(Clone)]
pub(crate) struct Blob {
    owner: Arc<dyn AsRef<[u8]> + Send + Sync>,
    range: Range<usize>,
}

impl Blob {
    pub fn new(owner: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { range: 0..owner.as_ref().len(), owner: Arc::new(owner) }
    }

    /// A copy of a whole file. Mapping the file itself would let another program change or shorten it under us.
    pub fn read(mut file: &File) -> io::Result<Self> {
        let length = usize::try_from(file.seek(SeekFrom::End(0))?).map_err(|_| io::ErrorKind::OutOfMemory)?;
        let mut pages = files::zeroed(length)?;
        file.rewind().and_then(|()| file.read_exact(&mut pages.as_mut()[..length]))?;
        Ok(Self { owner: Arc::new(pages), range: 0..length })
    }

    pub fn part(&self, range: Range<usize>) -> Option<Self> {
        self.get(range.clone())?;
        Some(Self {
            owner: Arc::clone(&self.owner),
            range: self.range.start + range.start..self.range.start + range.end,
        })
    }

    pub fn try_run<T: Pod>(&self, run: Run<T>) -> Result<&[T], String> {
        let bytes = self
            .get(run.first_word as usize * 4..)
            .and_then(|rest| rest.get(..(run.count as usize).checked_mul(size_of::<T>())?));
        bytes
            .and_then(|it| bytemuck::try_cast_slice(it).ok())
            .ok_or_else(|| "an array reaches past its section".to_owned())
    }

    /// For a run that has been checked.
    pub fn run<T: Pod>(&self, run: Run<T>) -> &[T] {
        self.try_run(run).expect("checked at load")
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &(*self.owner).as_ref()[self.range.clone()]
    }
}

/// Where an array lies in a blob. The default is empty.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Run<T> {
    first_word: u32,
    count: u32,
    #[serde(skip)]
    element: PhantomData<T>,
}

impl<T> Run<T> {
    pub fn from_words([first_word, count]: [u32; 2]) -> Self {
        Self { first_word, count, element: PhantomData }
    }

    pub fn to_words(&self) -> [u32; 2] {
        [self.first_word, self.count]
    }
}

impl<T> Default for Run<T> {
    fn default() -> Self {
        Self::from_words([0; 2])
    }
}

/// Gathers arrays of types that are aligned to four bytes or fewer.
#[derive(Default)]
pub(crate) struct BlobWriter(Vec<u32>);

impl BlobWriter {
    pub fn push<T: Pod>(&mut self, items: &[T]) -> Run<T> {
        let (first, bytes) = (self.0.len(), bytemuck::cast_slice::<T, u8>(items));
        self.0.resize(first + bytes.len().div_ceil(4), 0);
        bytemuck::cast_slice_mut(&mut self.0[first..])[..bytes.len()].copy_from_slice(bytes);
        Run::from_words([first as u32, items.len() as u32])
    }

    pub fn words(&self) -> usize {
        self.0.len()
    }
}

impl AsRef<[u8]> for BlobWriter {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}
