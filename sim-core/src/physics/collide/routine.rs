//! The one table that says how each pair of shapes is collided.

use crate::physics::shapes::{Core, ShapeKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    BoxBox,
    BoxCapsule,
    BoxSphere,
    CapsuleCapsule,
    /// A sphere against a capsule or another sphere.
    RoundSphere,
    /// Piece by piece, through support functions. The others are wide.
    General,
}

impl Routine {
    pub const ALL: [Self; 6] =
        [Self::BoxBox, Self::BoxCapsule, Self::BoxSphere, Self::CapsuleCapsule, Self::RoundSphere, Self::General];

    /// For kinds that are in order.
    #[inline]
    pub fn of(a: ShapeKind, b: ShapeKind) -> Self {
        a.core().zip(b.core()).map_or(Self::General, |(a, b)| Self::of_cores(a, b))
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
}
