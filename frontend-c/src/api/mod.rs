//! All that the header declares, with the header's comments. `tests/header.rs` makes it from these files.

mod bodies;
mod characters;
mod colliders;
mod events;
mod ids;
mod joints;
mod math;
mod queries;
mod results;
mod shapes;
mod snapshots;
mod transforms;
mod vehicles;
mod worlds;
