//! What a level looks like, described without a GPU.

use std::collections::BTreeMap;
use std::path::PathBuf;

use sim_assets::{Geometry, TriangleMesh};
use sim_core::Transform;
use sim_core::glam::{Vec3, vec3};
use sim_core::render::{Fog, Sky, Sun};

pub struct Scenery {
    pub mood: Mood,
    /// Each model, and where its copies are.
    pub models: BTreeMap<Source, Vec<Transform>>,
    /// Gives the models surfaces in place of their own materials, by the names of those.
    pub surface_of: Option<fn(&str) -> Surface>,
    pub shapes: BTreeMap<Surface, Geometry>,
    /// Where flames burn.
    pub torches: Vec<Vec3>,
    /// The tops of the poles that they fly from.
    pub banners: Vec<Vec3>,
    /// The least and the greatest corner of the water in each.
    pub pools: Vec<[Vec3; 2]>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Pack(String),
    File(PathBuf),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Surface {
    Flagstone,
    Brick,
    Marble,
    Rock,
    Glow,
    Sand,
    Cliff,
    Paving,
    Sandstone,
    Concrete,
    Timber,
    RedPaint,
    OchrePaint,
    BluePaint,
    /// Plain and two-sided.
    Clay,
}

#[derive(Clone, Copy)]
pub struct Mood {
    pub sky: Sky,
    pub ambient: f32,
    pub sun: Sun,
    pub fog: Fog,
    /// The strength of the orbiting lights, which would only bleach a level in full sun.
    pub lamps: f32,
}

impl Mood {
    pub const DUSK: Self = Self {
        sky: Sky::new(vec3(0.05, 0.09, 0.3), vec3(0.85, 0.42, 0.32), vec3(0.13, 0.1, 0.24)),
        ambient: 1.0,
        sun: Sun::new(vec3(0.75, -0.5, 0.45), vec3(3.3, 2.15, 1.25)),
        fog: Fog::new(vec3(0.5, 0.3, 0.36), 0.003).with_falloff(0.14),
        lamps: 18.0,
    };
    pub const NIGHT: Self = Self {
        sky: Sky::new(vec3(0.015, 0.025, 0.075), vec3(0.07, 0.085, 0.17), vec3(0.015, 0.015, 0.03)),
        ambient: 2.6,
        sun: Sun::new(vec3(-0.4, -0.8, 0.35), vec3(0.4, 0.52, 0.9)),
        fog: Fog::new(vec3(0.05, 0.075, 0.15), 0.035).with_falloff(0.3),
        lamps: 18.0,
    };
    pub const AFTERNOON: Self = Self {
        sky: Sky::new(vec3(0.22, 0.32, 0.55), vec3(0.62, 0.55, 0.52), vec3(0.16, 0.14, 0.14)),
        ambient: 1.3,
        sun: Sun::new(vec3(0.35, -0.85, 0.3), vec3(2.6, 2.2, 1.7)),
        // A level from a file may be at any height, so it has none.
        fog: Fog::new(Vec3::ZERO, 0.0),
        lamps: 10.0,
    };
    pub const DESERT: Self = Self {
        sky: Sky::new(vec3(0.1, 0.24, 0.6), vec3(0.8, 0.66, 0.54), vec3(0.34, 0.25, 0.17)),
        ambient: 0.95,
        sun: Sun::new(vec3(0.4, -0.62, 0.62), vec3(3.4, 2.7, 1.85)),
        fog: Fog::new(vec3(0.74, 0.62, 0.52), 0.0035).with_falloff(0.05),
        lamps: 5.0,
    };
}

impl Scenery {
    pub fn new(mood: Mood) -> Self {
        Self {
            mood,
            models: BTreeMap::new(),
            surface_of: None,
            shapes: BTreeMap::new(),
            torches: Vec::new(),
            banners: Vec::new(),
            pools: Vec::new(),
        }
    }

    pub fn of_triangles(mesh: &TriangleMesh) -> Self {
        let (mut scenery, mut shape) = (Self::new(Mood::AFTERNOON), Geometry::default());
        mesh.triangles.iter().for_each(|corners| shape.add_triangle(corners.map(|at| mesh.vertices[at as usize])));
        scenery.shapes.insert(Surface::Clay, shape);
        scenery
    }

    pub fn with_model(mut self, source: Source, transform: Transform) -> Self {
        self.models.insert(source, vec![transform]);
        self
    }
}

/// Adds triangles that share no vertex.
pub fn add_triangle(mesh: &mut TriangleMesh, corners: [Vec3; 3]) {
    let first = mesh.vertices.len() as u32;
    mesh.vertices.extend(corners);
    mesh.triangles.push([first, first + 1, first + 2]);
}

/// A box's top and its four sides, each anticlockwise from outside.
pub fn faces_of_box(least: Vec3, most: Vec3) -> [[Vec3; 4]; 5] {
    let top = [vec3(least.x, most.y, least.z), vec3(least.x, most.y, most.z), most, vec3(most.x, most.y, least.z)];
    faces_under(top, least.y)
}

/// A top that may slope, and the sides down from it to one height.
pub fn faces_under(top: [Vec3; 4], bottom: f32) -> [[Vec3; 4]; 5] {
    let side = |at: usize| [top[at], top[at].with_y(bottom), top[(at + 1) % 4].with_y(bottom), top[(at + 1) % 4]];
    [top, side(0), side(1), side(2), side(3)]
}

/// Those of a face's two that have any area.
pub fn triangles_of([a, b, c, d]: [Vec3; 4]) -> impl Iterator<Item = [Vec3; 3]> {
    [[a, b, c], [a, c, d]].into_iter().filter(|&[a, b, c]| (b - a).cross(c - a) != Vec3::ZERO)
}
