//! Places in a large world.
//!
//! A position is the nearest [`Vec3`] and what that lost in rounding. All other arithmetic is in single precision, from an
//! [`Origin`] close by. Near the world's own origin the remainder is zero and that origin serves, so nothing changes there.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use crate::invariant::{HUGE, is_within};
use crate::lanes::{Lanes, Vec3s};
use crate::{Error, check};

/// Within this of the world's origin along each axis, an `f32` alone resolves 0.015 mm.
const NEAR_METRES: f32 = 256.0;

/// 10,000 km, and room there for the largest shape.
pub(crate) const FURTHEST_METRES: f32 = 1.01e7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Position {
    pub rounded: Vec3,
    pub remainder: Vec3,
}

/// A point that others are measured from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Origin(pub Vec3);

#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn is_far<L: Lanes>(rounded: Vec3s<L>) -> L::Mask {
    let Vec3s { x, y, z } = rounded.abs();
    x.max(y).max(z).ge(L::splat(NEAR_METRES))
}

/// The sum, and exactly what it lost in rounding (Knuth's two-sum).
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) fn two_sum<L: Lanes>(a: Vec3s<L>, b: Vec3s<L>) -> [Vec3s<L>; 2] {
    let sum = a + b;
    let of_b = sum - a;
    [sum, (a - (sum - of_b)) + (b - of_b)]
}

impl Position {
    /// From a definition. A remainder that rounding cannot have left is from an earlier position, and is dropped.
    pub fn given(rounded: Vec3, remainder: Vec3) -> Self {
        let is_its_own = remainder.abs().cmple(rounded.abs() * f32::EPSILON);
        Self::kept_if_far(rounded, Vec3::select(is_its_own, remainder, Vec3::ZERO))
    }

    pub fn of(precise: DVec3) -> Self {
        Self::kept_if_far(precise.as_vec3(), (precise - precise.as_vec3().as_dvec3()).as_vec3())
    }

    fn kept_if_far(rounded: Vec3, remainder: Vec3) -> Self {
        Self { rounded, remainder: if is_far::<f32>(Vec3s::splat(rounded)) { remainder } else { Vec3::ZERO } }
    }

    /// Whether a world can reach it, and its remainder is its own.
    pub fn is_sound(self) -> bool {
        is_within(self.rounded, HUGE) && Self::given(self.rounded, self.remainder).remainder == self.remainder
    }

    pub fn checked(self, what: &'static str) -> Result<Self, Error> {
        check::vector_within(what, self.rounded, FURTHEST_METRES).map(|_| self)
    }

    pub fn precise(self) -> DVec3 {
        self.rounded.as_dvec3() + self.remainder.as_dvec3()
    }

    pub fn shifted(self, shift: Vec3) -> Self {
        Self::of(self.precise() + shift.as_dvec3())
    }

    /// For the arithmetic around it.
    #[inline(always)]
    pub fn origin(self) -> Origin {
        Origin::near(self.rounded)
    }

    #[inline(always)]
    pub fn seen_from(self, origin: Origin) -> Vec3 {
        (self.rounded - origin.0) + self.remainder
    }
}

impl Origin {
    pub const WORLD: Self = Self(Vec3::ZERO);

    #[inline(always)]
    pub fn near(rounded: Vec3) -> Self {
        if is_far::<f32>(Vec3s::splat(rounded)) { Self(rounded) } else { Self::WORLD }
    }

    #[inline(always)]
    pub fn is_world(self) -> bool {
        bytemuck::cast::<_, [u32; 3]>(self) == [0; 3]
    }

    /// Of a point that is measured from here.
    #[inline]
    pub fn position(self, point: Vec3) -> Position {
        if self.is_world() {
            return Position { rounded: point, remainder: Vec3::ZERO };
        }
        Position::of(self.0.as_dvec3() + point.as_dvec3())
    }
}

/// Gives a definition with a `position` and a `remainder` the means to set and read them together.
macro_rules! precise_position {
    () => {
        /// Sets [`position`](Self#structfield.position).
        pub const fn at(mut self, position: glam::Vec3) -> Self {
            (self.position, self.remainder) = (position, glam::Vec3::ZERO);
            self
        }

        /// Sets the position in double precision, for a large world.
        pub fn at_precise(mut self, position: glam::DVec3) -> Self {
            let position = $crate::position::Position::of(position);
            (self.position, self.remainder) = (position.rounded, position.remainder);
            self
        }

        /// The position in double precision.
        pub fn precise_position(&self) -> glam::DVec3 {
            self.place().precise()
        }

        pub(crate) fn place(&self) -> $crate::position::Position {
            $crate::position::Position::given(self.position, self.remainder)
        }
    };
}
pub(crate) use precise_position;
