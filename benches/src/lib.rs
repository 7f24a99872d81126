//! The workloads that the divan benchmarks, `bench` and the tests share.

pub mod arena;
pub mod bodies;
pub mod cases;
pub mod data;
pub mod evenframe;
pub mod particles;
pub mod piles;
pub mod poses;
pub mod ragdolls;
pub mod rays;
pub mod sheet;
pub mod steering;
pub mod suite;
pub mod traffic;
pub mod walkers;

use sim_core::glam::Vec3;

/// The counts that integration is measured at: one that fits in a core's cache, and one that does not.
pub const COUNTS: [u32; 2] = [4096, 1 << 20];

const TICK_SECONDS: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
