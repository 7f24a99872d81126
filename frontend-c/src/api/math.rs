//! Vectors, places and rotations.

use bytemuck::{Pod, Zeroable};
use sim_core::glam::{DVec3, Quat, Vec3};
use sim_core::threads::with_default_float_mode;

use crate::boundary::UNSET;

/// A direction, a velocity, a size, or a place in a body's own frame.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct efVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A place in the world, within 10,000 km of its origin along each axis.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct efPos {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A rotation. The identity is {0, 0, 0, 1}. One that you give is normalised.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct efQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

macro_rules! same_fields {
    ($($ours:ident $glam:ident [$($field:ident),*],)*) => {$(
        impl From<$ours> for $glam {
            fn from(it: $ours) -> Self {
                Self::from_array([$(it.$field),*])
            }
        }

        impl From<$glam> for $ours {
            fn from(it: $glam) -> Self {
                Self { $($field: it.$field),* }
            }
        }
    )*};
}
same_fields! {
    efVec3 Vec3 [x, y, z],
    efPos DVec3 [x, y, z],
    efQuat Quat [x, y, z, w],
}

impl efVec3 {
    /// In one that is only partly set, the rest is zero.
    pub(super) fn optional(self) -> Option<Vec3> {
        let is_unset = Vec3::from(self).cmpeq(Vec3::splat(UNSET));
        (!is_unset.all()).then(|| Vec3::select(is_unset, Vec3::ZERO, self.into()))
    }

    pub(super) fn or_unset(vector: Option<Vec3>) -> Self {
        vector.unwrap_or(Vec3::splat(UNSET)).into()
    }
}

/// An `efVec3`, in words that suit both C and C++.
#[unsafe(no_mangle)]
pub extern "C" fn efMakeVec3(x: f32, y: f32, z: f32) -> efVec3 {
    efVec3 { x, y, z }
}

/// The same for an `efPos`.
#[unsafe(no_mangle)]
pub extern "C" fn efMakePos(x: f64, y: f64, z: f64) -> efPos {
    efPos { x, y, z }
}

/// A turn about an axis of any length, with the same bits on every system, which `sinf` does not promise. An axis of no
/// length makes one that every call refuses.
#[unsafe(no_mangle)]
pub extern "C" fn efMakeQuat(axis: efVec3, radians: f32) -> efQuat {
    with_default_float_mode(|| {
        let (sine, w) = libm::sincosf(0.5 * radians);
        let Vec3 { x, y, z } = Vec3::from(axis).try_normalize().unwrap_or(Vec3::NAN) * sine;
        efQuat { x, y, z, w }
    })
}
