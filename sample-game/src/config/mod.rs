//! The player's folder: `settings.txt`, `input.txt`, the save slots and the autosaves.

pub mod controls;
mod settings;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use frontend_desktop::InputMap;
use render_wgpu::Quality;
use sim_assets::{Error, files};

pub use self::settings::{Setting, Settings};
use crate::scene::Scene;
use crate::{folders, warn};

pub const SLOTS: usize = 3;
pub const AUTOSAVES: usize = 3;

pub struct Config {
    pub settings: Settings,
    pub controls: InputMap,
    /// The settings as they were last read or written. Another game may have changed the file since.
    stored: Settings,
    folder: PathBuf,
}

fn own_folder(given: Option<&Path>) -> PathBuf {
    given.map_or_else(folders::config, Path::to_owned)
}

/// A name that is free for the replay of a desync: in the player's folder if that can be made.
pub(crate) fn desync_file(folder: Option<&Path>, side: &str) -> PathBuf {
    let folder = own_folder(folder);
    let folder = std::fs::create_dir_all(&folder).map_or_else(|_| std::env::temp_dir(), |()| folder);
    let mut names = (1_u32..).map(|number| folder.join(format!("desync-{number}-{side}.replay")));
    names.find(|path| !path.exists()).expect("the numbers do not run out")
}

impl Config {
    /// What cannot be used is a warning, and takes its default. `quality` is the default for this machine.
    pub fn load(folder: Option<&Path>, quality: Quality) -> Self {
        let folder = own_folder(folder);
        let settings = Settings::new(quality);
        let mut config = Self { settings, stored: settings, controls: controls::defaults(), folder };
        let [settings, controls] = config.files();
        for result in [config.settings.load(&settings), config.controls.load(&controls)] {
            match result {
                Ok(warnings) => warnings.iter().for_each(warn),
                Err(fault) if !files::exists(&fault.path) => {}
                Err(fault) => warn(format_args!("{fault}; the defaults are used, and the file is left as it is")),
            }
        }
        Self { stored: config.settings, ..config }
    }

    /// So that a player who looks in the folder finds all that there is to set.
    pub fn write_missing(&self) -> Result<(), Error> {
        let [has_settings, has_controls] = self.files().map(|file| files::exists(&file));
        (!has_settings).then(|| self.write_changed_settings()).transpose()?;
        (!has_controls).then(|| self.write_controls()).transpose().map(drop)
    }

    /// Those that have changed, if any.
    pub fn write_settings(&mut self) -> Result<(), Error> {
        if self.settings != self.stored {
            self.write_changed_settings()?;
            self.stored = self.settings;
        }
        Ok(())
    }

    fn write_changed_settings(&self) -> Result<(), Error> {
        self.make_folder().and_then(|()| self.settings.save_changes(&self.stored, &self.files()[0]))
    }

    pub fn write_controls(&self) -> Result<(), Error> {
        self.make_folder().and_then(|()| self.controls.save(&self.files()[1]))
    }

    pub fn slot(&self, slot: usize) -> PathBuf {
        self.folder.join(format!("save-{}.toml", slot + 1))
    }

    /// All that can be loaded: the slots, and then the autosaves from the newest. Any may be missing.
    pub fn saves(&self) -> Vec<PathBuf> {
        (0..SLOTS).map(|slot| self.slot(slot)).chain(self.autosaves()).collect()
    }

    /// One that is free, or else the oldest that can be read as a save.
    pub fn next_autosave(&self) -> PathBuf {
        let all = self.autosaves();
        let free = all.iter().find(|path| !files::exists(path));
        free.or_else(|| all.iter().rfind(|path| Scene::load(path).is_ok())).unwrap_or(&all[0]).clone()
    }

    fn autosaves(&self) -> [PathBuf; AUTOSAVES] {
        let mut all = std::array::from_fn(|number| self.folder.join(format!("autosave-{}.toml", number + 1)));
        all.sort_by_cached_key(|path: &PathBuf| Reverse(files::modified(path)));
        all
    }

    pub fn make_folder(&self) -> Result<(), Error> {
        let made = files::make_folder(&self.folder);
        made.map_err(|cause| Error::new(&self.folder, format!("cannot make the folder: {cause}")))
    }

    fn files(&self) -> [PathBuf; 2] {
        ["settings.txt", "input.txt"].map(|name| self.folder.join(name))
    }
}
