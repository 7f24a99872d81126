//! The player's folder: `settings.txt`, `input.txt` and the save slots.

pub mod controls;
mod settings;

use std::path::{Path, PathBuf};

use directories::ProjectDirs;
use frontend_desktop::InputMap;
use render_wgpu::Quality;
use sim_assets::Error;

pub use self::settings::{Setting, Settings};
use crate::warn;

pub const SLOTS: usize = 3;

pub struct Config {
    pub settings: Settings,
    pub controls: InputMap,
    folder: PathBuf,
}

pub(crate) fn folders() -> Option<ProjectDirs> {
    ProjectDirs::from("", "", "evenframe-sample-game")
}

fn own_folder(given: Option<&Path>) -> PathBuf {
    given.map_or_else(|| folders().map_or("config".into(), |it| it.config_dir().to_owned()), Path::to_owned)
}

/// A name that is free for the replay of a desync: in the player's folder if that can be made.
pub(crate) fn desync_file(folder: Option<&Path>, seat: usize) -> PathBuf {
    let folder = own_folder(folder);
    let folder = std::fs::create_dir_all(&folder).map_or_else(|_| std::env::temp_dir(), |()| folder);
    let mut names = (1_u32..).map(|number| folder.join(format!("desync-{number}-player-{seat}.replay")));
    names.find(|path| !path.exists()).expect("the numbers do not run out")
}

impl Config {
    /// What cannot be used is a warning, and takes its default. `quality` is the default for this machine.
    pub fn load(folder: Option<&Path>, quality: Quality) -> Self {
        let folder = own_folder(folder);
        let mut config = Self { settings: Settings::new(quality), controls: controls::defaults(), folder };
        let [settings, controls] = config.files();
        let results = [
            settings.exists().then(|| config.settings.load(&settings)),
            controls.exists().then(|| config.controls.load(&controls)),
        ];
        for result in results.into_iter().flatten() {
            match result {
                Ok(warnings) => warnings.iter().for_each(warn),
                Err(fault) => warn(format_args!("{fault}; the defaults are used, and the file is left as it is")),
            }
        }
        config
    }

    /// So that a player who looks in the folder finds all that there is to set.
    pub fn write_missing(&self) -> Result<(), Error> {
        let [has_settings, has_controls] = self.files().map(|file| file.exists());
        (!has_settings).then(|| self.write_settings()).transpose()?;
        (!has_controls).then(|| self.write_controls()).transpose().map(drop)
    }

    pub fn write_settings(&self) -> Result<(), Error> {
        self.make_folder().and_then(|()| self.settings.save(&self.files()[0]))
    }

    pub fn write_controls(&self) -> Result<(), Error> {
        self.make_folder().and_then(|()| self.controls.save(&self.files()[1]))
    }

    pub fn slot(&self, slot: usize) -> PathBuf {
        self.folder.join(format!("save-{}.toml", slot + 1))
    }

    pub fn make_folder(&self) -> Result<(), Error> {
        let made = std::fs::create_dir_all(&self.folder);
        made.map_err(|cause| Error::new(&self.folder, format!("cannot make the folder: {cause}")))
    }

    fn files(&self) -> [PathBuf; 2] {
        ["settings.txt", "input.txt"].map(|name| self.folder.join(name))
    }
}
