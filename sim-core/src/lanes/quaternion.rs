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
        let (from, to) = (-fraction + 1.0, fraction.flipped_by(self.dot(end)));
        Self { xyz: self.xyz * from + end.xyz * to, w: self.w * from + end.w * to }.normalized()
    }

    /// `yes` in the lanes where `mask` holds, and `no` in the others.
    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self { xyz: Vec3s::select(mask, yes.xyz, no.xyz), w: L::select(mask, yes.w, no.w) }
    }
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
