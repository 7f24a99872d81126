//! The compressed models among the fixtures, taken apart so that a test can change them.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// The path of one, which may also be an image.
pub fn compressed_fixture(name: &str) -> PathBuf {
    crate::repository().join("tests/fixtures/compressed").join(name)
}

/// The two chunks of a `.glb`.
#[derive(Clone)]
pub struct Glb {
    /// Its document.
    pub json: Value,
    /// Its first buffer.
    pub binary: Vec<u8>,
}

impl Glb {
    /// The fixture of this name, less its extension.
    pub fn fixture(name: &str) -> Self {
        let file = std::fs::read(compressed_fixture(&format!("{name}.glb"))).unwrap();
        let (json, rest) = file[20..].split_at(u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize);
        Self { json: serde_json::from_slice(json).unwrap(), binary: rest[8..].to_vec() }
    }

    /// What a buffer view, or its meshopt extension, names.
    pub fn bytes(&self, view: &Value) -> &[u8] {
        let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0) as usize);
        &self.binary[start..][..length]
    }

    /// The bytes of an image.
    pub fn image(&self, index: usize) -> &[u8] {
        self.bytes(&self.json["bufferViews"][self.json["images"][index]["bufferView"].as_u64().unwrap() as usize])
    }

    /// Adds a buffer view, and returns its index.
    pub fn push_view(&mut self, bytes: &[u8]) -> usize {
        let views = self.json["bufferViews"].as_array_mut().unwrap();
        views.push(json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() }));
        self.binary.extend(bytes);
        views.len() - 1
    }

    /// Writes it as `model.gltf` and `model.bin`.
    pub fn write(&self, folder: &Path) -> PathBuf {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = json!("model.bin");
        std::fs::write(folder.join("model.bin"), &self.binary).unwrap();
        std::fs::write(folder.join("model.gltf"), json.to_string()).unwrap();
        folder.join("model.gltf")
    }
}
