//! Downloaded content. A folder has each pack's files as their authors made them, and the same again under `cooked`.
//!
//! A page fetches none. It has those that it was built with.

#[cfg(not(target_arch = "wasm32"))]
mod cook;
#[cfg(not(target_arch = "wasm32"))]
mod fetch;
#[cfg(not(target_arch = "wasm32"))]
mod pins;

use std::path::{Path, PathBuf};

use frontend_desktop::IS_IN_PAGE;
use sim_assets::files::exists;

#[cfg(not(target_arch = "wasm32"))]
pub use self::fetch::{Supply, fetch, fetch_assets};
#[cfg(not(target_arch = "wasm32"))]
pub use self::pins::{Pack, Pin, pinned};
use crate::level::LevelName;
use crate::{Error, warn};

pub struct Packs {
    folder: PathBuf,
    is_default: bool,
}

impl Packs {
    /// The folder need not exist.
    pub fn new(folder: Option<&Path>) -> Self {
        Self { is_default: folder.is_none(), folder: folder.map_or_else(crate::folders::packs, Path::to_owned) }
    }

    pub fn has(&self, file: &str) -> bool {
        exists(&self.cooked(file)) || exists(&self.folder.join(file))
    }

    /// An error that says how to get a level's pack, unless this file of it is there.
    pub fn require(&self, file: &str, level: &str) -> Result<(), Error> {
        let (pack, folder) = (file.split('/').next().unwrap_or(file), self.folder.display().to_string());
        let quoted = if folder.contains(char::is_whitespace) { format!("\"{folder}\"") } else { folder };
        let flag = if self.is_default { String::new() } else { format!(" --assets {quoted}") };
        // Under `cargo run`, the program is not on the path.
        let or = std::env::var_os("CARGO")
            .map_or(String::new(), |_| format!(", or `cargo run --release -- fetch-assets{flag}`"));
        let missing = || match IS_IN_PAGE {
            true => format!("the level `{level}` needs the pack `{pack}`, which this page was built without"),
            false => {
                format!("the level `{level}` needs the pack `{pack}`: get it with `sample-game fetch-assets{flag}`{or}")
            }
        };
        self.has(file).then_some(()).ok_or_else(|| missing().into())
    }

    /// Reads the cooked file, or else its source.
    pub fn load<T>(&self, file: &str, read: impl Fn(&Path) -> Result<T, sim_assets::Error>) -> Result<T, Error> {
        let (cooked, source) = (self.cooked(file), self.folder.join(file));
        match exists(&cooked).then(|| read(&cooked)) {
            Some(Err(fault)) if exists(&source) => {
                warn(format_args!("{fault}; its source is used, until `sample-game fetch-assets` cooks it again"));
            }
            Some(result) => return Ok(result?),
            None => {}
        }
        Ok(read(&source)?)
    }

    /// The same, for a file that the game has a generated stand-in for.
    pub fn optional<T>(&self, file: &str, read: impl Fn(&Path) -> Result<T, sim_assets::Error>) -> Option<T> {
        let stands_in = |fault: &Error| warn(format_args!("{fault}; the game's own content stands in for it"));
        self.has(file).then(|| self.load(file, read).inspect_err(stands_in).ok()).flatten()
    }

    /// Where a level's cooked survey is, if it may have one.
    pub fn survey_file(&self, level: &LevelName) -> Option<PathBuf> {
        let is_from_a_pack = matches!(level, LevelName::Dungeon | LevelName::Outpost);
        is_from_a_pack.then(|| self.folder.join(format!("cooked/{level}.survey")))
    }

    fn cooked(&self, file: &str) -> PathBuf {
        self.folder.join(format!("cooked/{file}.cooked"))
    }
}
