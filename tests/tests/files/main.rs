//! Scenes, replays, and content from its sources and cooked.

mod compressed;
mod cooked;
mod decomposition;
mod features;
mod fixtures;
mod levels;
mod manual;
mod maps;
mod models;
mod replays;
mod scene_colliders;
mod scene_features;
mod scenes;
mod snippets;
mod sounds;
mod untidy;
