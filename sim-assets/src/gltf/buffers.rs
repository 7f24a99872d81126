//! Finds a glTF file's binary data: inside it, in a data URI or in a file beside it.

use std::path::Path;

use base64::Engine;
use gltf::Document;
use gltf::buffer::{Source, View};

/// Loads each buffer when it is first needed, so one that holds only images or animation may be missing.
pub(super) struct Buffers<'a> {
    folder: &'a Path,
    embedded: Option<Vec<u8>>,
    loaded: Vec<Option<Vec<u8>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &Document, embedded: Option<Vec<u8>>, path: &'a Path) -> Self {
        Self { folder: path.parent().unwrap_or(path), embedded, loaded: vec![None; document.buffers().len()] }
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
        let Source::Uri(uri) = source else { return Ok(self.embedded.take().ok_or("the file has no binary chunk")?) };
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, text) = data.split_once(";base64,").ok_or("its data URI is not base64")?;
            let text = text.trim_end_matches('=');
            return base64::prelude::BASE64_STANDARD_NO_PAD
                .decode(text)
                .map_err(|cause| format!("bad base64: {cause}"));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let path = self.folder.join(name);
        if path.exists() && !path.is_file() {
            return Err(format!("{} is not a file", path.display()));
        }
        std::fs::read(&path).map_err(|cause| format!("cannot read {}: {cause}", path.display()))
    }
}
