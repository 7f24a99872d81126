//! What the tests share: worlds to try things in, the benchmark scenes, and a game that churns.

mod churn;
mod scenes;
mod shapes;
mod worlds;

pub use churn::Churn;
pub use scenes::{benchmark_scene, data_folder, play, skip};
pub use shapes::{any_compound, any_point, any_primitive, any_stone, box_mesh, corners, height_field};
pub use worlds::{GRAVITY, any_rotation, grid_mesh, ground, run, samples, turn, world, world_with};
