//! Faceted shapes. They have few triangles, since there are many of each.

use std::f32::consts::TAU;

use sim_assets::Geometry;
use sim_core::Transform;
use sim_core::glam::{Quat, Vec2, Vec3, vec2, vec3};

/// An outline of radii and heights, from the bottom up, turned about y.
pub fn lathe(outline: &[Vec2], sides: u32) -> Geometry {
    let mut shape = Geometry::default();
    let point = |at: Vec2, side: u32| {
        let (sine, cosine) = libm::sincosf(TAU * side as f32 / sides as f32);
        vec3(at.x * sine, at.y, at.x * cosine)
    };
    for (&[low, high], side) in outline.array_windows().flat_map(|pair| (0..sides).map(move |side| (pair, side))) {
        if low.x > 0.0 {
            shape.add_triangle([point(low, side), point(low, side + 1), point(high, side + 1)]);
        }
        if high.x > 0.0 {
            shape.add_triangle([point(low, side), point(high, side + 1), point(high, side)]);
        }
    }
    shape
}

pub fn scaled(position: Vec3, scale: Vec3) -> Transform {
    Transform::new(position, Quat::IDENTITY, scale)
}

/// About the x, y or z axis.
pub fn turn(axis: Vec3, radians: f32) -> Quat {
    let (sine, cosine) = libm::sincosf(radians / 2.0);
    Quat::from_xyzw(axis.x * sine, axis.y * sine, axis.z * sine, cosine)
}

/// Two units tall.
pub fn gem() -> Geometry {
    lathe(&[vec2(0.0, -1.0), vec2(0.72, 0.1), vec2(0.5, 0.55), vec2(0.0, 1.0)], 6)
}

/// Of unit radius.
pub fn orb() -> Geometry {
    lathe(&[vec2(0.0, -1.0), vec2(0.6, -0.8), vec2(1.0, -0.25), vec2(1.0, 0.25), vec2(0.6, 0.8), vec2(0.0, 1.0)], 7)
}

/// A chaser's body and its eyes, which look along +z.
pub fn chaser(height: f32) -> [Geometry; 2] {
    let (mut body, mut eyes, middle) = (Geometry::default(), Geometry::default(), Vec3::Y * height);
    body.add(&orb(), scaled(middle, vec3(0.25, 0.22, 0.27)));
    let spike = lathe(&[vec2(0.08, 0.15), vec2(0.0, 0.45)], 4);
    for (axis, radians) in
        [(Vec3::X, -0.6), (Vec3::X, -1.4), (Vec3::Z, 0.6), (Vec3::Z, -0.6), (Vec3::Z, 1.6), (Vec3::Z, -1.6)]
    {
        body.add(&spike, Transform::new(middle, turn(axis, radians), Vec3::ONE));
    }
    let eye = lathe(&[vec2(0.0, -1.0), vec2(1.0, 0.0), vec2(0.0, 1.0)], 4);
    for side in [-1.0, 1.0] {
        let slant = turn(Vec3::Z, 0.45 * side);
        eyes.add(&eye, Transform::new(middle + vec3(0.1 * side, 0.04, 0.225), slant, vec3(0.09, 0.05, 0.06)));
    }
    // A ring, so that it shows from behind too.
    eyes.add(&lathe(&[vec2(0.22, -0.1), vec2(0.27, -0.08), vec2(0.24, -0.055)], 7), Transform::at(middle));
    [body, eyes]
}
