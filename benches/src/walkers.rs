//! The characters that walk about `level`. The peers include this file, so that every contender has the same ones.

use sim_core::Random;
use sim_core::glam::{Vec3, vec3};

/// How long they walk for.
pub const TICKS: u32 = 300;

/// A thousand: where the feet of each start, in the air, and the velocity that it walks at.
pub fn all() -> Vec<[Vec3; 2]> {
    let mut random = Random::new(1);
    let walker = |index: u32| {
        let feet = vec3(1.45 * (index % 20) as f32 - 14.25, 8.0, 1.1 * (index / 20) as f32 - 27.0);
        [feet, vec3(random.range(-2.0, 2.0), 0.0, random.range(-2.0, 2.0))]
    };
    (0..1000).map(walker).collect()
}
