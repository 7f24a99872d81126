//! Shapes of every kind, from seeds.

use sim_core::glam::{Vec2, Vec3};
use sim_core::physics::{HeightFieldDef, MeshDef, Physics, PlacedShape, Shape};
use sim_core::{Error, Random};

use crate::{any_point, any_primitive, any_rotation};

/// The eight corners of a box.
pub fn corners(half: Vec3) -> [Vec3; 8] {
    [0, 1, 2, 3, 4, 5, 6, 7]
        .map(|bits| half * Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })))
}

/// Points whose hull is a stone of about this radius.
pub fn any_stone<const N: usize>(random: &mut Random, radius: f32) -> [Vec3; N] {
    let stretch = Vec3::ONE + any_point(random, 0.3);
    let mut points = [(); N].map(|()| random.direction() * stretch * radius);
    // So that it is never flat.
    points.iter_mut().zip(corners(stretch * radius * 0.4)).for_each(|(point, corner)| *point = corner);
    points
}

/// Stores a compound of three primitives, away from its origin, with no allocation.
pub fn any_compound(physics: &mut Physics<'_>, random: &mut Random, size: f32) -> Result<Shape, Error> {
    let middle = any_point(random, size);
    let parts = [(); 3].map(|()| {
        let shape = any_primitive(random, 0.3 * size, 0.6 * size);
        PlacedShape::new(shape).at(middle + any_point(random, 0.6 * size)).with_rotation(any_rotation(random))
    });
    physics.add_compound(&parts).map(Shape::from)
}

/// Stores a square height field about the origin.
pub fn height_field(physics: &mut Physics<'_>, cells: usize, size: f32, height: impl Fn(f32, f32) -> f32) -> Shape {
    let along = |index: usize| (index as f32 - cells as f32 / 2.0) * size;
    let heights: Vec<_> =
        (0..(cells + 1).pow(2)).map(|index| height(along(index % (cells + 1)), along(index / (cells + 1)))).collect();
    physics.add_height_field(&HeightFieldDef::new(&heights, cells + 1, Vec2::splat(size))).unwrap().into()
}

/// Stores a closed box of triangles.
pub fn box_mesh(physics: &mut Physics<'_>, half: Vec3) -> Shape {
    let faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    let triangles = faces.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    physics.add_mesh(&MeshDef::new(&corners(half), triangles.as_flattened())).unwrap().into()
}
