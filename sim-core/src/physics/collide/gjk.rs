//! The distance between any two convex cores, by Gilbert, Johnson and Keerthi.
//!
//! It works on the set of all differences between a point of B and a point of A. Resting shapes are next to no distance
//! apart, so it needs double precision, which is as repeatable as single.

use glam::{DMat3, DVec3};

use super::epa;
use super::simplex::{Foot, Simplex, Vertex};
use crate::lanes::Mat3s;
use crate::physics::geometry::Pose;
use crate::physics::shapes::{Convex, Geometry};

const MAX_STEPS: usize = 64;
/// The plane between cores that are far apart gives at least this share of their distance.
const ROUGH_SHARE: f64 = 0.5;
/// Cores that are closer than this touch.
pub(super) const TOUCHING_METRES: f64 = 1e-9;

/// Two cores, with B's pose in A's frame.
pub(super) struct Cores<'a> {
    a: &'a Geometry<'a>,
    b: &'a Geometry<'a>,
    axes: DMat3,
    position: DVec3,
}

/// How two cores lie, in A's frame.
pub(super) struct Nearest {
    /// From A to B.
    pub normal: DVec3,
    /// Negative for overlap.
    pub distance: f64,
    pub on_a: DVec3,
}

impl<'a> Cores<'a> {
    pub fn new(a: &'a Geometry<'a>, b: &'a Geometry<'a>, pose: Pose<f32>) -> Self {
        let Mat3s { x, y, z } = Mat3s::from_rotation(pose.rotation);
        let axes = glam::Mat3::from_cols(x.into(), y.into(), z.into()).as_dmat3();
        Self { a, b, axes, position: pose.origin().as_dvec3() }
    }

    /// The vertex that is furthest along `direction`.
    #[inline(always)]
    pub fn support(&self, direction: DVec3) -> Vertex {
        let on_a = self.a.support(-direction.as_vec3()).as_dvec3();
        let on_b = self.axes * self.b.support((self.axes.transpose() * direction).as_vec3()).as_dvec3();
        Vertex { difference: on_b + self.position - on_a, on_a }
    }

    /// Cores that are more than `far` apart get only a plane that parts them, whose distance may fall short.
    pub fn nearest(&self, far: f64) -> Nearest {
        let apart = self.axes * self.b.middle().as_dvec3() + self.position - self.a.middle().as_dvec3();
        let first = self.support(if apart == DVec3::ZERO { DVec3::NEG_Y } else { -apart });
        let (mut simplex, mut foot) = (Simplex { vertices: [first; 4], count: 1 }, Foot::at_first(first));
        for _ in 0..MAX_STEPS {
            if foot.squared <= TOUCHING_METRES * TOUCHING_METRES {
                return epa::overlap(self, simplex.face_of(&foot), simplex.on_a(&foot));
            }
            let vertex = self.support(-foot.at);
            // The distance of the plane that parts them, times that of the foot.
            let parted = foot.at.dot(vertex.difference);
            if parted > ROUGH_SHARE * foot.squared && parted * parted > far * far * foot.squared {
                let scale = 1.0 / foot.at.length();
                return Nearest { normal: foot.at * scale, distance: parted * scale, on_a: vertex.on_a };
            }
            if foot.squared - parted <= 1e-9 * foot.squared {
                break;
            }
            let Some(nearer) = simplex.extend(&foot, vertex).filter(|nearer| nearer.squared < foot.squared) else {
                break;
            };
            foot = nearer;
        }
        let distance = foot.at.length();
        Nearest { normal: foot.at.normalize_or(DVec3::Y), distance, on_a: simplex.on_a(&foot) }
    }
}
