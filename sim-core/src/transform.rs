//! Affine transforms, in arithmetic that is the same on every CPU.

use core::ops::Mul;

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Quat, Vec3};

use crate::lanes::{Lanes, Mat3s, Quats, Vec3s};
use crate::plain::Plain;

/// The first three rows of a 4 × 4 matrix, as a shader reads them. Unlike glam's `Mat4`, it may reach state.
///
/// ```
/// use sim_core::Transform;
/// use sim_core::glam::{Quat, Vec3, vec3};
///
/// let doubled = Transform::new(Vec3::ZERO, Quat::IDENTITY, Vec3::splat(2.0));
/// assert_eq!((Transform::at(Vec3::Y) * doubled).point(Vec3::X), vec3(2.0, 1.0, 0.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Transform {
    /// Each ends with one component of the translation.
    pub rows: [[f32; 4]; 3],
}

impl Plain for Transform {}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    /// Scales, then turns by a unit quaternion, then moves.
    #[inline]
    pub fn new(translation: Vec3, rotation: Quat, scale: Vec3) -> Self {
        Self { rows: rows_of::<f32>(Vec3s::splat(translation), Quats::splat(rotation), Vec3s::splat(scale)) }
    }

    /// Only moves.
    pub const fn at(Vec3 { x, y, z }: Vec3) -> Self {
        Self { rows: [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, y], [0.0, 0.0, 1.0, z]] }
    }

    /// From where it takes the x, y and z axes, and the origin.
    pub const fn from_columns([x, y, z, w]: [Vec3; 4]) -> Self {
        Self { rows: [[x.x, y.x, z.x, w.x], [x.y, y.y, z.y, w.y], [x.z, y.z, z.z, w.z]] }
    }

    /// The reverse of [`from_columns`](Self::from_columns).
    #[inline]
    pub fn columns(&self) -> [Vec3; 4] {
        [0, 1, 2, 3].map(|at| Vec3::new(self.rows[0][at], self.rows[1][at], self.rows[2][at]))
    }

    /// Where it takes the origin.
    #[inline]
    pub fn translation(&self) -> Vec3 {
        self.columns()[3]
    }

    /// Its rotation, without scale or mirroring, and of unit length.
    pub fn rotation(&self) -> Quat {
        let [x, y, ..] = self.columns();
        let x = (if self.is_mirrored() { -x } else { x }).normalize_or(Vec3::X);
        let z = x.cross(y).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
        Quats::<f32>::splat(Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z))).normalized().into()
    }

    /// Where it takes a point.
    #[inline]
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.vector(point) + self.translation()
    }

    /// Where it takes a direction.
    #[inline]
    pub fn vector(&self, vector: Vec3) -> Vec3 {
        let [x, y, z, _] = self.columns();
        x * vector.x + y * vector.y + z * vector.z
    }

    /// Whether it turns a right hand into a left, and so reverses the winding of triangles.
    #[inline]
    pub fn is_mirrored(&self) -> bool {
        let [x, y, z, _] = self.columns();
        x.cross(y).dot(z) < 0.0
    }

    /// No length grows by more than this factor. It is exact unless the transform shears.
    #[inline]
    pub fn largest_scale(&self) -> f32 {
        // Gershgorin's bound on the eigenvalues of the columns' dot products.
        let [x, y, z, _] = self.columns();
        let (xy, xz, yz) = (x.dot(y).abs(), x.dot(z).abs(), y.dot(z).abs());
        Lanes::sqrt(Lanes::max(Lanes::max(x.dot(x) + xy + xz, y.dot(y) + xy + yz), z.dot(z) + xz + yz))
    }
}

/// The rows of one transform in each lane.
#[inline(always)]
pub(crate) fn rows_of<L: Lanes>(translation: Vec3s<L>, rotation: Quats<L>, scale: Vec3s<L>) -> [[L; 4]; 3] {
    let axes = Mat3s::from_rotation(rotation);
    let rows = Mat3s { x: axes.x * scale.x, y: axes.y * scale.y, z: axes.z * scale.z }.transposed();
    [rows.x.to_row(translation.x), rows.y.to_row(translation.y), rows.z.to_row(translation.z)]
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `parent * child` applies the child's transform first.
impl Mul for Transform {
    type Output = Self;

    #[inline(always)]
    fn mul(self, child: Self) -> Self {
        let ([a, b, c], mut rows) = (child.rows.map(wide::f32x4::from_array), self.rows);
        for row in &mut rows {
            *row = (a * row[0] + b * row[1] + c * row[2] + wide::f32x4::from_array([0.0, 0.0, 0.0, row[3]])).to_array();
        }
        Self { rows }
    }
}
