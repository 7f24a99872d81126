//! One rotation in each lane. glam's own `Quat` arithmetic rounds differently on each instruction set.

use core::ops::Mul;

use glam::Quat;

use super::{Lanes, Vec3s};

/// One quaternion in each lane. `Quats<f32>` is the deterministic way to do arithmetic on a single [`Quat`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quats<L> {
    /// The vector part.
    pub xyz: Vec3s<L>,
    /// The scalar part.
    pub w: L,
}

impl<L: Lanes> Quats<L> {
    /// From x, y, z and w.
    #[inline(always)]
    pub fn from_row([x, y, z, w]: [L; 4]) -> Self {
        Self { xyz: Vec3s::new(x, y, z), w }
    }

    /// As x, y, z and w.
    #[inline(always)]
    pub fn to_row(self) -> [L; 4] {
        self.xyz.to_row(self.w)
    }

    /// `rotation` in every lane.
    #[inline(always)]
    pub fn splat(rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self::from_row([L::splat(x), L::splat(y), L::splat(z), L::splat(w)])
    }

    /// The turn about `angles` by its length in radians.
    ///
    /// The angle is right to one part in 100,000 up to 45°. Beyond that it falls short, and never passes a half turn.
    #[inline(always)]
    pub fn from_small_turn(angles: Vec3s<L>) -> Self {
        // The series of tan(x) / x, for x half the angle.
        let square = angles.length_squared() * 0.25;
        let tangent = ((square * (17.0 / 315.0) + 2.0 / 15.0) * square + 1.0 / 3.0) * square + 1.0;
        Self { xyz: angles * (tangent.min(L::splat(1e6)) * 0.5), w: L::splat(1.0) }.normalized()
    }

    /// The turn about `angles` by its length, which is accurate up to a half turn.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub(crate) fn from_turn(angles: Vec3s<L>) -> Self {
        Self::from_small_turn(angles * L::splat(0.25)).squared().squared()
    }

    #[inline(always)]
    fn squared(self) -> Self {
        Self { xyz: self.xyz * (self.w + self.w), w: self.w * self.w - self.xyz.length_squared() }
    }

    /// The inverse of a unit quaternion.
    #[inline(always)]
    pub fn conjugate(self) -> Self {
        Self { xyz: -self.xyz, w: self.w }
    }

    /// The four-dimensional dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        self.xyz.dot(other.xyz) + self.w * other.w
    }

    /// Scaled to unit length. It must not be zero.
    #[inline(always)]
    pub fn normalized(self) -> Self {
        let scale = L::splat(1.0) / self.dot(self).sqrt();
        Self { xyz: self.xyz * scale, w: self.w * scale }
    }

    /// Turns `vector`.
    #[inline(always)]
    pub fn rotate(self, vector: Vec3s<L>) -> Vec3s<L> {
        let twice = self.xyz.cross(vector) * L::splat(2.0);
        vector + twice * self.w + self.xyz.cross(twice)
    }

    /// The rotation `fraction` of the way to `end`, by the shorter arc, at a nearly steady rate.
    #[inline(always)]
    pub fn nlerp(self, end: Self, fraction: L) -> Self {
        self.weighted(-fraction + 1.0, end, fraction.flipped_by(self.dot(end))).normalized()
    }

    /// The rotation `fraction` of the way to `end`, by the shorter arc, at a steady rate. It is right to a millionth.
    #[inline(always)]
    pub fn slerp(self, end: Self, fraction: L) -> Self {
        // Halving the arc first leaves at most 45°, where a few terms of the series for sin(tθ) / sin θ are enough.
        let (cosine, half) = (self.dot(end), L::splat(0.5));
        let end = Self { xyz: end.xyz.flipped_by(cosine), w: end.w.flipped_by(cosine) };
        let half_cosine = ((cosine.abs() + 1.0) * 0.5).sqrt();
        let middle = self.weighted(half / half_cosine, end, half / half_cosine);
        let is_early = fraction.lt(half);
        let along = L::select(is_early, fraction, -fraction + 1.0) * 2.0;
        let (outer, inner) = (sine_ratio(-along + 1.0, half_cosine), sine_ratio(along, half_cosine));
        Self::select(is_early, self, end).weighted(outer, middle, inner)
    }

    /// The turn about y that takes +z toward `direction`, or no turn if that is along y.
    #[inline(always)]
    pub fn facing(direction: Vec3s<L>) -> Self {
        let Vec3s { x, z, .. } = direction;
        let (length, zero) = ((x * x + z * z).sqrt(), L::zero());
        // Two forms of the half angle's tangent, each used where it loses no precision.
        let is_behind = z.lt(zero);
        Self::from_row([zero, L::select(is_behind, length - z, x), zero, L::select(is_behind, x, length + z)])
            .normalized_or_identity()
    }

    #[inline(always)]
    pub(crate) fn normalized_or_identity(self) -> Self {
        Self::select(self.dot(self).gt(L::splat(1e-12)), self, Self::splat(Quat::IDENTITY)).normalized()
    }

    #[inline(always)]
    fn weighted(self, weight: L, other: Self, other_weight: L) -> Self {
        Self { xyz: self.xyz * weight + other.xyz * other_weight, w: self.w * weight + other.w * other_weight }
    }

    /// `yes` in the lanes where `mask` holds, and `no` in the others.
    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self { xyz: Vec3s::select(mask, yes.xyz, no.xyz), w: L::select(mask, yes.w, no.w) }
    }
}

/// sin(tθ) / sin θ from cos θ, by David Eberly's series.
#[inline(always)]
fn sine_ratio<L: Lanes>(t: L, cosine: L) -> L {
    let mut sum = L::splat(1.0);
    for term in [6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
        sum = sum * ((t * t - term * term) * (1.0 / (term * (2.0 * term + 1.0))) * (cosine - 1.0)) + 1.0;
    }
    sum * t
}

/// `a * b` turns by `b`, then by `a`.
impl<L: Lanes> Mul for Quats<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            xyz: other.xyz * self.w + self.xyz * other.w + self.xyz.cross(other.xyz),
            w: self.w * other.w - self.xyz.dot(other.xyz),
        }
    }
}

impl From<Quats<f32>> for Quat {
    #[inline(always)]
    fn from(rotation: Quats<f32>) -> Self {
        Self::from_array(rotation.to_row())
    }
}
