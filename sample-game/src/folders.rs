//! Where the player's files and the packs are, unless the command line says. A page has no folders of the system's.

use std::path::PathBuf;

pub fn config() -> PathBuf {
    of_the_system().map_or("config".into(), |[config, _]| config)
}

pub fn packs() -> PathBuf {
    of_the_system().map_or("assets".into(), |[_, data]| data.join("assets"))
}

#[cfg(not(target_arch = "wasm32"))]
fn of_the_system() -> Option<[PathBuf; 2]> {
    let folders = directories::ProjectDirs::from("", "", "evenframe-sample-game")?;
    Some([folders.config_dir(), folders.data_local_dir()].map(PathBuf::from))
}

#[cfg(target_arch = "wasm32")]
fn of_the_system() -> Option<[PathBuf; 2]> {
    None
}
