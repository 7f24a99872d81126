//! Finds a glTF file's binary data: inside it, in a data URI or in a file beside it.

use std::path::{Path, PathBuf};

use gltf::buffer::{Source, View};
use gltf::{Accessor, Document};

use crate::error::nth;
use crate::files;

/// Loads each buffer when it is first needed, so a level may lack one that holds only images or animation.
pub(super) struct Buffers<'a> {
    document: &'a Document,
    path: &'a Path,
    embedded: Option<Vec<u8>>,
    loaded: Vec<Option<Vec<u8>>>,
    pub numbers_read: u64,
    pub files: Vec<PathBuf>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, embedded: Option<Vec<u8>>, path: &'a Path) -> Self {
        let loaded = vec![None; document.buffers().len()];
        Self { document, path, embedded, loaded, numbers_read: 0, files: Vec::new() }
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
        let index = view.buffer().index();
        let bytes = match self.loaded[index].take() {
            Some(bytes) => bytes,
            None => self.load(view.buffer().source()).map_err(|cause| format!("buffer {index}: {cause}"))?,
        };
        let bytes = self.loaded[index].insert(bytes);
        let part = bytes.get(view.offset()..).and_then(|rest| rest.get(..view.length()));
        part.ok_or_else(|| format!("buffer {index} is cut off: buffer view {} reaches past its end", view.index()))
    }

    fn load(&mut self, source: Source<'_>) -> Result<Vec<u8>, String> {
        match source {
            Source::Uri(uri) => self.fetch(uri),
            Source::Bin => Ok(self.embedded.take().ok_or("the file has no binary chunk")?),
        }
    }

    pub fn fetch(&mut self, uri: &str) -> Result<Vec<u8>, String> {
        if let Ok(data) = data_url::DataUrl::process(uri) {
            return data.decode_to_vec().map(|it| it.0).map_err(|cause| format!("bad base64: {cause}"));
        }
        let path = files::beside(self.path, uri)?;
        files::read_part(&path).inspect(|_| self.files.push(path))
    }
}
