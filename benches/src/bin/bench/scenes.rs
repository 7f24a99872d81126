//! The standard scenes, as files.

use std::fs;
use std::path::{Path, PathBuf};

use benches::data::repository;

use crate::Failure;
use crate::programs::work_folder;

const LEVEL: &str = "game/level-resoforge-arena/arena.glb";

/// With no `level` if its glTF file has not been downloaded.
pub fn standard() -> Result<Vec<PathBuf>, Failure> {
    let mut scenes = ["pile", "pyramid", "mixed"].map(named).to_vec();
    match benches::data::folder(LEVEL) {
        Some(data) => {
            let (copy, data) = (work_folder()?.join("level.toml"), data.to_string_lossy().replace('\\', "/"));
            fs::write(&copy, fs::read_to_string(named("level"))?.replace("../data", &data))?;
            scenes.push(copy);
        }
        None => eprintln!("SKIPPED level: data/{LEVEL} is missing; docs/benchmarks.md says where to get it"),
    }
    scenes.extend(["rubble", "junk"].map(named));
    // With sleep, the contender that stops first would win, however slow its joints.
    scenes.push(written("ragdolls", &format!("sleep = false\n{}", benches::ragdolls::scene([10, 1, 10], 0)))?);
    Ok(scenes)
}

/// Those of other engines' benchmarks.
pub fn suite() -> Result<Vec<PathBuf>, Failure> {
    benches::suite::scenes().iter().map(|(name, text)| written(name, text)).collect()
}

pub fn written(name: &str, text: &str) -> Result<PathBuf, Failure> {
    let path = work_folder()?.join(name).with_extension("toml");
    fs::write(&path, text)?;
    Ok(path)
}

pub fn named(name: &str) -> PathBuf {
    repository().join(format!("scenes/{name}.toml"))
}

pub fn name_of(scene: &Path) -> String {
    scene.file_stem().unwrap_or_default().display().to_string()
}
