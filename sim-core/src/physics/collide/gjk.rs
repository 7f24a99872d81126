//! The distance between any two convex cores, by Gilbert, Johnson and Keerthi.
//!
//! It works on the set of all differences between a point of B and a point of A. Resting shapes are next to no distance
//! apart, so it needs double precision, which is as repeatable as single.

use glam::{DMat3, DVec3};

use super::epa;
use crate::lanes::Mat3s;
use crate::physics::geometry::Pose;
use crate::physics::shapes::Geometry;

const MAX_STEPS: usize = 64;
/// Cores that are closer than this touch.
pub(super) const TOUCHING_METRES: f64 = 1e-9;

/// Two cores, with B's pose in A's frame.
pub(super) struct Cores<'a> {
    a: &'a Geometry<'a>,
    b: &'a Geometry<'a>,
    axes: DMat3,
    position: DVec3,
}

/// A point of the difference, and the point of A that it came from.
#[derive(Clone, Copy, Default)]
pub(super) struct Vertex {
    pub difference: DVec3,
    pub on_a: DVec3,
}

/// How two cores lie, in A's frame.
pub(super) struct Nearest {
    /// From A to B.
    pub normal: DVec3,
    /// Negative for overlap.
    pub distance: f64,
    pub on_a: DVec3,
}

/// Up to four vertices.
#[derive(Clone, Copy, Default)]
pub(super) struct Simplex {
    pub vertices: [Vertex; 4],
    pub count: usize,
}

impl<'a> Cores<'a> {
    pub fn new(a: &'a Geometry<'a>, b: &'a Geometry<'a>, pose: Pose<f32>) -> Self {
        let Mat3s { x, y, z } = Mat3s::from_rotation(pose.rotation);
        let axes = glam::Mat3::from_cols(x.into(), y.into(), z.into()).as_dmat3();
        Self { a, b, axes, position: pose.origin().as_dvec3() }
    }

    /// The vertex that is furthest along a unit vector.
    pub fn support(&self, direction: DVec3) -> Vertex {
        let on_a = self.a.support(-direction.as_vec3()).as_dvec3();
        let on_b = self.axes * self.b.support((self.axes.transpose() * direction).as_vec3()).as_dvec3();
        Vertex { difference: on_b + self.position - on_a, on_a }
    }

    pub fn nearest(&self) -> Nearest {
        let apart = self.axes * self.b.middle().as_dvec3() + self.position - self.a.middle().as_dvec3();
        let mut nearest = self.support(-apart.normalize_or(DVec3::Y));
        let mut simplex = Simplex { vertices: [nearest; 4], count: 1 };
        for _ in 0..MAX_STEPS {
            let distance = nearest.difference.length();
            if distance <= TOUCHING_METRES || simplex.count == 4 {
                return epa::overlap(self, simplex, nearest);
            }
            let direction = nearest.difference / distance;
            let vertex = self.support(-direction);
            if distance - direction.dot(vertex.difference) <= 1e-9 * distance {
                break;
            }
            simplex.vertices[simplex.count] = vertex;
            let (kept, nearer) = Simplex { count: simplex.count + 1, ..simplex }.nearest(1 << simplex.count);
            if nearer.difference.length_squared() >= nearest.difference.length_squared() {
                break;
            }
            (simplex, nearest) = (kept, nearer);
        }
        let distance = nearest.difference.length();
        Nearest { normal: nearest.difference.normalize_or(DVec3::Y), distance, on_a: nearest.on_a }
    }
}

impl Simplex {
    /// Its point that is nearest to the origin, and the face that holds it, among those with the vertices of `needed`.
    pub fn nearest(&self, needed: usize) -> (Self, Vertex) {
        let mut best = (*self, Vertex { difference: DVec3::INFINITY, ..Vertex::default() });
        for members in (1..1 << self.count).filter(|members| members & needed == needed) {
            let mut face = Self::default();
            for index in (0..self.count).filter(|index| members >> index & 1 == 1) {
                face.vertices[face.count] = self.vertices[index];
                face.count += 1;
            }
            let is_nearer = |point: &Vertex| point.difference.length_squared() < best.1.difference.length_squared();
            best = face.foot().filter(is_nearer).map_or(best, |point| (face, point));
        }
        best
    }

    /// The foot of the perpendicular from the origin, if that falls inside.
    fn foot(&self) -> Option<Vertex> {
        let [a, b, c, d] = self.vertices.map(|vertex| vertex.difference);
        let (weights, difference) = match self.count {
            1 => return Some(self.vertices[0]),
            2 => ([b.dot(b - a), a.dot(a - b), 0.0, 0.0], (b - a).cross(a.cross(b - a)) / a.distance_squared(b)),
            3 => {
                let normal = (b - a).cross(c - a);
                let weights = [normal.dot(b.cross(c)), normal.dot(c.cross(a)), normal.dot(a.cross(b)), 0.0];
                (weights, normal * (normal.dot(a) / normal.length_squared()))
            }
            _ => ([b.dot(c.cross(d)), -a.dot(c.cross(d)), a.dot(b.cross(d)), -a.dot(b.cross(c))], DVec3::ZERO),
        };
        let total = weights[0] + weights[1] + weights[2] + weights[3];
        // A face that is flat, to within rounding, has no inside.
        let size = a.length_squared() + b.length_squared() + c.length_squared() + d.length_squared();
        let least = [0.0, 1e-24 * size * size, 1e-13 * size * libm::sqrt(size)][self.count - 2];
        if total.abs() <= least || weights.iter().any(|weight| weight * total < 0.0) {
            return None;
        }
        let on_a = self.vertices.iter().zip(weights).map(|(vertex, weight)| vertex.on_a * (weight / total)).sum();
        Some(Vertex { difference, on_a })
    }
}
