//! The rays that are cast into `level`. The peers include this file, so that every contender casts the same ones.

use sim_core::Random;
use sim_core::glam::vec3;
use sim_core::physics::Ray;

/// A hundred thousand, in every direction, from all over the space inside the level's walls.
pub fn into_level() -> Vec<Ray> {
    let mut random = Random::new(1);
    let ray = |_| {
        let origin = vec3(random.range(-16.5, 16.5), random.range(0.5, 15.0), random.range(-32.0, 32.0));
        Ray::new(origin, random.direction(), 100.0)
    };
    (0..100_000).map(ray).collect()
}
