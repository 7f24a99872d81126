//! The renderer and the shell. These need an adapter, which may be Mesa's software one; some need a virtual display.

mod atmosphere;
#[cfg(target_os = "linux")]
mod audit;
mod cloth;
mod custom;
#[cfg(target_os = "linux")]
mod custom_examples;
mod embedding;
mod environment_files;
mod examples;
mod gallery;
mod golden;
mod input_map;
mod lighting;
#[cfg(target_os = "linux")]
mod openings;
#[cfg(target_os = "linux")]
mod playing;
#[cfg(target_os = "linux")]
mod probe;
mod shadows;
mod shell;
mod sprites;
mod studio;
mod tiles;
#[cfg(target_os = "linux")]
mod window;
