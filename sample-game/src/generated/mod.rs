//! Content that is made at start-up, so that the game is whole with nothing downloaded.

pub mod figure;
pub mod icons;
mod motions;
pub mod music;
#[cfg(test)]
mod ragdoll_tests;
pub mod shapes;
pub mod sky;
pub mod sounds;
pub mod spark;
pub mod textures;
