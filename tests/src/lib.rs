//! What the tests share: worlds to try things in, the benchmark scenes, a game that churns the physics, and
//! one that uses everything else.

mod adapter;
mod checks;
mod churn;
mod compressed;
mod content;
#[cfg(target_arch = "x86_64")]
pub mod float_mode;
mod memory_cap;
mod puppet;
mod rigs;
mod scenes;
#[cfg(target_os = "linux")]
pub mod screen;
mod shapes;
mod tilemaps;
mod town;
mod worlds;

pub use adapter::gpu;
pub use checks::{export, import, says, snapshot};
pub use churn::Churn;
pub use compressed::{Glb, compressed_fixture};
pub use content::{write_map, write_model, write_wav};
pub use memory_cap::under_memory_cap;
pub use puppet::{PUPPET_BYTES, puppet};
pub use rigs::{Chain, any_tick_rate, log_range, roomy_world, run_seconds};
pub use scenes::{benchmark_scene, benchmark_text, data_files, data_folder, play, repository, skip};
pub use shapes::{any_compound, any_stone, box_mesh, corners, height_field};
pub use simulator::{any_point, any_primitive, any_rotation, ground};
pub use tilemaps::{DOOR, FLOOR, WALL, editor_marks, sketched_map};
pub use town::{Town, TownSize};
pub use worlds::{GRAVITY, grid_mesh, run, samples, turn, world, world_with};
