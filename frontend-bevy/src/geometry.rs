//! What a collider is shaped like, before it is scaled and stored.

use core::f32::consts::{FRAC_PI_2, TAU};
use core::hash::{Hash, Hasher};
use std::hash::DefaultHasher;
use std::sync::Arc;

use sim_core::bytemuck::cast_slice;
use sim_core::glam::{Vec2, Vec3, vec3};
use sim_core::physics::Shape;

use crate::frame::Pose;

/// Sizes that differ by less than this share are the same, but for rounding in a hierarchy.
const SAME_SIZE_SHARE: f32 = 1e-4;
/// A round shape that is stretched becomes a hull with this many corners around it, and so is at most 1% too thin.
const CORNERS_AROUND: usize = 24;
const RINGS_TO_A_POLE: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Geometry {
    Primitive(Shape),
    Content(Content),
}

/// Data that is shared by clones. Equal data is one shape in the core, however often it is made.
#[derive(Clone, Debug)]
pub(crate) struct Content {
    pub data: Arc<Data>,
    hash: u64,
}

#[derive(Debug)]
pub(crate) enum Data {
    Hull(Vec<Vec3>),
    Mesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]> },
    HeightField { heights: Vec<f32>, columns: usize, spacing: Vec2 },
    Compound(Vec<(Pose, Geometry)>),
}

impl Data {
    /// Its kind and sizes, and its arrays as bits, so that a NaN equals itself.
    fn bits(&self) -> ([u32; 4], [&[u32]; 2]) {
        match self {
            Self::Hull(points) => ([0; 4], [cast_slice(points), &[]]),
            Self::Mesh { vertices, triangles } => ([1; 4], [cast_slice(vertices), cast_slice(triangles)]),
            Self::HeightField { heights, columns, spacing } => {
                ([2, *columns as u32, spacing.x.to_bits(), spacing.y.to_bits()], [cast_slice(heights), &[]])
            }
            Self::Compound(parts) => ([3, parts.len() as u32, 0, 0], [&[], &[]]),
        }
    }

    fn parts(&self) -> &[(Pose, Geometry)] {
        if let Self::Compound(parts) = self { parts } else { &[] }
    }
}

impl From<Data> for Content {
    fn from(data: Data) -> Self {
        let mut hasher = DefaultHasher::new();
        data.bits().hash(&mut hasher);
        for (pose, _) in data.parts() {
            pose.position.to_array().map(f32::to_bits).hash(&mut hasher);
        }
        Self { data: Arc::new(data), hash: hasher.finish() }
    }
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&self.data, &other.data);
        Arc::ptr_eq(a, b) || (self.hash == other.hash && a.bits() == b.bits() && a.parts() == b.parts())
    }
}

impl Eq for Content {}

impl Hash for Content {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// A primitive at a scale, unless it would be a primitive no more.
pub(crate) fn scaled_primitive(shape: Shape, scale: Vec3) -> Option<Shape> {
    let Vec3 { x, y, z } = scale.abs();
    let same = |a: f32, b: f32| (a - b).abs() <= SAME_SIZE_SHARE * a;
    match shape {
        Shape::Box { half_extents } => Some(Shape::Box { half_extents: half_extents * scale.abs() }),
        Shape::Sphere { radius } if same(x, y) && same(x, z) => Some(Shape::sphere(radius * x)),
        Shape::Capsule { radius, half_length } if same(x, y) && same(x, z) => {
            Some(Shape::capsule(radius * x, half_length * y))
        }
        Shape::Cylinder { radius, half_height } if same(x, z) => Some(Shape::cylinder(radius * x, half_height * y)),
        Shape::Cone { radius, half_height } if same(x, z) && scale.y > 0.0 => {
            Some(Shape::cone(radius * x, half_height * y))
        }
        _ => None,
    }
}

/// The hull that stands in for a round primitive.
pub(crate) fn hull_of(shape: Shape) -> Content {
    let rounded = |radius: f32, half_length: f32| {
        let ring = |number: usize| {
            let (sine, cosine) = libm::sincosf(number as f32 * FRAC_PI_2 / RINGS_TO_A_POLE as f32);
            let (across, up) = (if number == RINGS_TO_A_POLE { 0.0 } else { radius * cosine }, radius * sine);
            [(across, half_length + up), (across, -half_length - up)]
        };
        Vec::from_iter((0..=RINGS_TO_A_POLE).flat_map(ring))
    };
    let rings = match shape {
        Shape::Sphere { radius } => rounded(radius, 0.0),
        Shape::Capsule { radius, half_length } => rounded(radius, half_length),
        Shape::Cylinder { radius, half_height } => vec![(radius, half_height), (radius, -half_height)],
        Shape::Cone { radius, half_height } => vec![(0.0, half_height), (radius, -half_height)],
        _ => unreachable!("a box is a box at any scale, and a Collider has no other primitive"),
    };
    let around = |(radius, y): (f32, f32)| {
        (0..CORNERS_AROUND).map(move |corner| {
            let (sine, cosine) = libm::sincosf(corner as f32 * TAU / CORNERS_AROUND as f32);
            vec3(radius * cosine, y, radius * sine)
        })
    };
    Data::Hull(rings.into_iter().flat_map(around).collect()).into()
}
