//! The scenes in `scenes/`, and the downloaded data that one of them needs.

use std::io::Write;
use std::path::{Path, PathBuf};

use sim_assets::scene::{Scene, Stage};
use sim_core::OwnedWorld;

/// The root of the repository.
pub fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// Says loudly that a test is skipped for want of `what`, or fails it in CI.
pub fn skip(what: &str) {
    assert!(std::env::var_os("CI").is_none(), "{what} is missing, and CI may not skip a test");
    // Past the harness's capture, so that it shows in a passing run.
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    _ = writeln!(std::io::stderr(), "\nSKIPPED {test}: {what} is missing");
}

/// The folder of other people's content, if it holds `needed`. If not, the test is [skipped](skip).
pub fn data_folder(needed: &str) -> Option<PathBuf> {
    let folders = ["data", "../shared/data"].map(|folder| repository().join(folder));
    folders.into_iter().find(|folder| folder.join(needed).exists()).or_else(|| {
        skip(&format!("data/{needed}"));
        None
    })
}

/// Every file in the data folder that has one of these extensions, in order. With none, the test is skipped.
pub fn data_files(extensions: &[&str]) -> Option<Vec<PathBuf>> {
    let (mut folders, mut files) = (vec![data_folder("gltf-samples")?], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() { folders.push(path) } else { files.push(path) }
        }
    }
    files.retain(|path| path.extension().is_some_and(|found| extensions.iter().any(|&it| found == it)));
    files.sort();
    files.is_empty().then(|| skip(&format!("a file in data with one of the extensions {extensions:?}")));
    Some(files).filter(|files| !files.is_empty())
}

/// One of `scenes/`, unless it needs data that is missing.
pub fn benchmark_scene(name: &str) -> Option<Scene> {
    Some(Scene::parse(&benchmark_text(name)?, &repository().join(format!("scenes/{name}.toml"))).unwrap())
}

/// Its text.
pub fn benchmark_text(name: &str) -> Option<String> {
    let path = repository().join(format!("scenes/{name}.toml"));
    let mut text = std::fs::read_to_string(&path).unwrap();
    if name == "level" {
        text =
            text.replace("../data", &data_folder("game/level-resoforge-arena")?.to_str().unwrap().replace('\\', "/"));
    }
    Some(text)
}

/// Realises a scene in a region that lasts for the rest of the process.
pub fn play(scene: &Scene) -> (OwnedWorld, Stage) {
    scene.realise_owned().unwrap()
}
