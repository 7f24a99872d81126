//! One 3 × 3 matrix in each lane.

use core::ops::Mul;

use super::{Lanes, Quats, Vec3s};

/// One matrix in each lane, as three columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mat3s<L> {
    /// Where the matrix takes the x axis.
    pub x: Vec3s<L>,
    /// Where the matrix takes the y axis.
    pub y: Vec3s<L>,
    /// Where the matrix takes the z axis.
    pub z: Vec3s<L>,
}

impl<L: Lanes> Mat3s<L> {
    #[inline(always)]
    pub(crate) fn splat(Mat3s { x, y, z }: Mat3s<f32>) -> Self {
        Self { x: Vec3s::splat(x.into()), y: Vec3s::splat(y.into()), z: Vec3s::splat(z.into()) }
    }

    /// The matrix of a unit quaternion.
    #[inline(always)]
    pub fn from_rotation(rotation: Quats<L>) -> Self {
        let (Vec3s { x, y, z }, w) = (rotation.xyz, rotation.w);
        let (x2, y2, z2, one) = (x + x, y + y, z + z, L::splat(1.0));
        let (xx, yy, zz) = (x * x2, y * y2, z * z2);
        let (xy, xz, yz) = (x * y2, x * z2, y * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        Self {
            x: Vec3s::new(one - (yy + zz), xy + wz, xz - wy),
            y: Vec3s::new(xy - wz, one - (xx + zz), yz + wx),
            z: Vec3s::new(xz + wy, yz - wx, one - (xx + yy)),
        }
    }

    /// The transpose times `vector`. For a rotation, that undoes it.
    #[inline(always)]
    pub fn transposed_mul(self, vector: Vec3s<L>) -> Vec3s<L> {
        Vec3s::new(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))
    }

    /// Rows for columns.
    #[inline(always)]
    pub fn transposed(self) -> Self {
        let Self { x, y, z } = self;
        Self { x: Vec3s::new(x.x, y.x, z.x), y: Vec3s::new(x.y, y.y, z.y), z: Vec3s::new(x.z, y.z, z.z) }
    }

    /// `yes` in the lanes where `mask` holds, and `no` in the others.
    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            x: Vec3s::select(mask, yes.x, no.x),
            y: Vec3s::select(mask, yes.y, no.y),
            z: Vec3s::select(mask, yes.z, no.z),
        }
    }

    /// The absolute value of each element.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }
}

impl<L: Lanes> Mul<Vec3s<L>> for Mat3s<L> {
    type Output = Vec3s<L>;

    #[inline(always)]
    fn mul(self, vector: Vec3s<L>) -> Vec3s<L> {
        self.x * vector.x + self.y * vector.y + self.z * vector.z
    }
}

impl<L: Lanes> Mul for Mat3s<L> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self { x: self * other.x, y: self * other.y, z: self * other.z }
    }
}
