//! What a convex shape must say of itself. Contacts, queries, sweeps and seams need no more.

use glam::Vec3;

use super::feature::Feature;
use super::mass::MassProperties;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::constants::SIZE_METRES;
use crate::physics::geometry::{Aabb, Line, Pose, RayHit};
use crate::{Error, check};

/// A convex core, grown by a radius. All is in its own frame.
pub trait Convex {
    /// The point of the core that is furthest along `direction`.
    fn support(&self, direction: Vec3) -> Vec3;

    /// How far the core reaches along a direction in each lane.
    fn extent<L: Lanes>(&self, direction: Vec3s<L>) -> L;

    /// The face, edge or corner of the core that is turned most toward `direction`.
    fn feature(&self, direction: Vec3) -> Feature<'_>;

    /// Calls `visit` with the outward normal and the offset of each flat face.
    fn planes(&self, _visit: &mut dyn FnMut(Vec3, f32)) {}

    fn cast_ray(&self, line: &Line) -> RayHit;

    fn bounds(&self, pose: Pose<f32>) -> Aabb;

    fn radius(&self) -> f32 {
        0.0
    }

    /// A point well inside it.
    fn middle(&self) -> Vec3 {
        Vec3::ZERO
    }

    /// From the middle to the nearest surface.
    fn thickness(&self) -> f32;

    /// The radius that it rolls on, if it is round about y, and else zero.
    fn rolling_radius(&self) -> f32 {
        self.radius()
    }

    /// Whether its core curves, which it does about y.
    fn is_curved(&self) -> bool {
        self.rolling_radius() > self.radius()
    }
}

/// A convex shape that a few numbers describe.
pub trait Primitive: Convex {
    /// Which wide kernels serve it, if any do.
    const CORE: Option<Core> = None;

    fn validate(&self) -> Result<(), Error>;

    /// The half extents of its core's bounds, which are about its origin.
    fn half_extents(&self) -> Vec3;

    /// The reverse, with its [`radius`](Convex::radius).
    fn from_extents(half: Vec3, radius: f32) -> Self;

    fn mass_properties(&self) -> MassProperties;
}

/// The cores that the wide kernels know: each is the whole of its bounds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Core {
    Box,
    /// Along y.
    Segment,
    Point,
}

pub fn check_size(what: &'static str, metres: f32) -> Result<(), Error> {
    check::range(what, metres, SIZE_METRES.0, SIZE_METRES.1).map(drop)
}
