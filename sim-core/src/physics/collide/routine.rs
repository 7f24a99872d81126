//! The one table that says how each pair of shapes is collided.

use crate::physics::shapes::{Core, PackedShape, ShapeKind, Shapes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    BoxBox,
    BoxCapsule,
    BoxSphere,
    CapsuleCapsule,
    /// A sphere against a capsule or another sphere.
    RoundSphere,
    /// A box, a capsule or a sphere against a small hull.
    CoreHull,
    HullHull,
    /// Piece by piece, through support functions. The others are wide.
    General,
}

impl Routine {
    pub const ALL: [Self; 8] = [
        Self::BoxBox,
        Self::BoxCapsule,
        Self::BoxSphere,
        Self::CapsuleCapsule,
        Self::RoundSphere,
        Self::CoreHull,
        Self::HullHull,
        Self::General,
    ];

    /// For shapes whose kinds are in order.
    #[inline(always)]
    pub fn of(shapes: &Shapes<'_>, a: &PackedShape, b: &PackedShape) -> Self {
        let is_small_hull = |it: &PackedShape| it.kind() == ShapeKind::Hull && shapes.hull(it.slot()).is_small();
        match (a.kind().core(), b.kind().core()) {
            (Some(a), Some(b)) => Self::of_cores(a, b),
            (Some(_), None) if is_small_hull(b) => Self::CoreHull,
            _ if is_small_hull(a) && is_small_hull(b) => Self::HullHull,
            _ => Self::General,
        }
    }

    #[inline]
    pub fn of_cores(a: Core, b: Core) -> Self {
        match (a, b) {
            (Core::Box, Core::Box) => Self::BoxBox,
            (Core::Box, Core::Segment) => Self::BoxCapsule,
            (Core::Box, Core::Point) => Self::BoxSphere,
            (Core::Segment, Core::Segment) => Self::CapsuleCapsule,
            (Core::Segment | Core::Point, Core::Point) => Self::RoundSphere,
            (Core::Segment | Core::Point, Core::Box) | (Core::Point, Core::Segment) => Self::General,
        }
    }

    #[inline(always)]
    pub fn has_hull(self) -> bool {
        matches!(self, Self::CoreHull | Self::HullHull)
    }
}
