//! Finds a glTF file's binary data: inside it, in a data URI or in a file beside it, and plain or compressed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gltf::buffer::{Source, View};
use gltf::{Accessor, Document};

use super::accessor::Decoded;
use crate::error::nth;
use crate::expansion::Budget;
use crate::files;

/// Loads each buffer when it is first needed, so a level may lack one that holds only images or animation.
pub(super) struct Buffers<'a> {
    pub document: &'a Document,
    path: &'a Path,
    embedded: Option<Vec<u8>>,
    loaded: Vec<Option<Vec<u8>>>,
    /// The compressed buffer views that have been needed.
    #[cfg(feature = "meshopt")]
    pub expanded: HashMap<usize, Vec<u8>>,
    /// The accessors of the primitive that is being read, if it is compressed as a whole.
    pub decoded: HashMap<usize, Decoded>,
    pub budget: Budget,
    pub numbers_read: u64,
    pub files: Vec<PathBuf>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, embedded: Option<Vec<u8>>, path: &'a Path) -> Self {
        let loaded = vec![None; document.buffers().len()];
        Self {
            document,
            path,
            budget: embedded.as_deref().map(Budget::of).unwrap_or_default(),
            embedded,
            loaded,
            #[cfg(feature = "meshopt")]
            expanded: HashMap::new(),
            decoded: HashMap::new(),
            numbers_read: 0,
            files: Vec::new(),
        }
    }

    pub fn accessor(&self, index: usize) -> Result<Accessor<'a>, String> {
        nth(&self.document.as_json().accessors, index, "accessor")?;
        Ok(self.document.accessors().nth(index).expect("checked"))
    }

    pub fn view_at(&mut self, index: usize) -> Result<&[u8], String> {
        nth(&self.document.as_json().buffer_views, index, "buffer view")?;
        self.view(&self.document.views().nth(index).expect("checked"))
    }

    pub fn view(&mut self, view: &View<'_>) -> Result<&[u8], String> {
        #[cfg(feature = "meshopt")]
        if self.expand_meshopt(view.index())? {
            return Ok(&self.expanded[&view.index()]);
        }
        self.part(view.index(), view.buffer().index(), view.offset(), view.length())
    }

    /// The bytes that a buffer view names in buffer `index`.
    pub fn part(&mut self, view: usize, index: usize, offset: usize, length: usize) -> Result<&[u8], String> {
        nth(&self.loaded, index, "buffer")?;
        let source = self.document.buffers().nth(index).expect("checked").source();
        let bytes = match self.loaded[index].take() {
            Some(bytes) => bytes,
            None => self.load(source).map_err(|cause| format!("buffer {index}: {cause}"))?,
        };
        let bytes = self.loaded[index].insert(bytes);
        let part = bytes.get(offset..).and_then(|rest| rest.get(..length));
        part.ok_or_else(|| format!("buffer {index} is cut off: buffer view {view} reaches past its end"))
    }

    fn load(&mut self, source: Source<'_>) -> Result<Vec<u8>, String> {
        match source {
            Source::Uri(uri) => self.fetch(uri),
            Source::Bin => Ok(self.embedded.take().ok_or("the file has no binary chunk")?),
        }
    }

    pub fn fetch(&mut self, uri: &str) -> Result<Vec<u8>, String> {
        let bytes = match data_url::DataUrl::process(uri) {
            Ok(data) => data.decode_to_vec().map_err(|cause| format!("bad base64: {cause}"))?.0,
            Err(_) => {
                let path = files::beside(self.path, uri)?;
                files::read_part(&path).inspect(|_| self.files.push(path))?
            }
        };
        self.budget.credit(&bytes);
        Ok(bytes)
    }
}
