//! The seeded values and the ground that the simulator shares with the other tests.

use sim_core::Random;
use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::lanes::Quats;
use sim_core::physics::{BodyDef, Shape};

/// A point in the cube from `-half` to `half`.
pub fn any_point(random: &mut Random, half: f32) -> Vec3 {
    vec3(random.range(-half, half), random.range(-half, half), random.range(-half, half))
}

/// A sphere, a capsule, a box, a cylinder or a cone, whose sizes are from `least` to `most`.
pub fn any_primitive(random: &mut Random, least: f32, most: f32) -> Shape {
    let [x, y, z] = [(); 3].map(|()| random.range(least, most));
    [Shape::sphere(x), Shape::capsule(x, y), Shape::cuboid(x, y, z), Shape::cylinder(x, y), Shape::cone(x, y)]
        [random.below(5) as usize]
}

/// A rotation of any angle about any axis.
pub fn any_rotation(random: &mut Random) -> Quat {
    Quats::from_row(random.direction().extend(random.range(-1.5, 1.5)).to_array()).normalized().into()
}

/// A wide static box whose top is at y = 0.
pub fn ground() -> BodyDef {
    BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)).at(vec3(0.0, -1.0, 0.0))
}
