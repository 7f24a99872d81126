//! What a game is made of beside its physics.

mod animation;
mod audio;
mod input;
mod navigation;
mod ragdolls;
mod render;
mod steering;
mod tables;
mod telemetry;
mod tilemaps;
mod town;
