//! What there is to download, from `packs.toml`.

use serde::Deserialize;
use sha2::{Digest, Sha256};

#[derive(Clone, Default, Deserialize)]
pub struct Pack {
    /// Of its folder.
    pub name: String,
    pub title: String,
    pub author: String,
    pub licence: String,
    pub source: String,
    pub base: String,
    pub files: Vec<Pin>,
}

#[derive(Clone, Deserialize)]
pub struct Pin {
    pub name: String,
    pub bytes: u64,
    pub sha256: String,
    pub url: Option<String>,
}

pub fn pinned() -> Vec<Pack> {
    #[derive(Deserialize)]
    struct List {
        pack: Vec<Pack>,
    }
    toml::from_str::<List>(include_str!("../../packs.toml")).expect("a test reads packs.toml").pack
}

impl Pack {
    /// Of one of its files, within the folder of all packs.
    pub fn path(&self, pin: &Pin) -> String {
        format!("{}/{}", self.name, pin.name)
    }

    pub fn url(&self, pin: &Pin) -> String {
        pin.url.clone().unwrap_or_else(|| format!("{}{}", self.base, pin.name))
    }
}

impl Pin {
    pub fn check(&self, content: &[u8]) -> Result<(), String> {
        let found = String::from_iter(Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")));
        let size = match content.len() as u64 {
            _ if found == self.sha256 => return Ok(()),
            bytes if bytes < self.bytes => format!(", and it has only {bytes} of its {} bytes", self.bytes),
            bytes if bytes > self.bytes => format!(", and it has more than its {} bytes", self.bytes),
            _ => String::new(),
        };
        Err(format!("its SHA-256 hash is {found}, not the pinned {}{size}", self.sha256))
    }
}

pub const HEADING: &str = "# Attribution\n\nThe files under `cooked` are the same works in another format.\n";

pub fn attribution(packs: &[&Pack]) -> String {
    let credit = |pack: &&Pack| {
        let Pack { name, title, author, licence, source, .. } = pack;
        format!("\n## {name}\n\n\"{title}\", by {author}.\nLicence: {licence}.\nFrom <{source}>.\n")
    };
    HEADING.to_owned() + &String::from_iter(packs.iter().map(credit))
}
