//! Files that are dropped on the window.

use std::path::PathBuf;

/// From the kinds that name other files to those that are named by them.
const KINDS: [&[&str]; 3] = [&["toml", "replay"], &["gltf", "glb", "tmx", "tmj", "cooked"], &["json", "ogg", "wav"]];

/// The one to show, of several that came together: a model, say, and not its textures.
pub fn choose(paths: Vec<PathBuf>) -> Option<PathBuf> {
    paths.into_iter().min_by_key(|path| {
        let is_its = |kind: &&str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(kind));
        (KINDS.iter().position(|kinds| kinds.iter().any(is_its)).unwrap_or(KINDS.len()), path.components().count())
    })
}
