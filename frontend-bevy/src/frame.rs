//! Poses and scales, in arithmetic that has the same bits on every CPU, and the edge between Bevy's vectors and ours.

use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use sim_core::glam;
use sim_core::lanes::{Quats, Vec3s};

/// The same value as a type of the other glam.
pub(crate) trait Convert {
    type Other;

    fn convert(self) -> Self::Other;
}

macro_rules! both_ways {
    ($($bevy:ty, $core:ty;)*) => {$(
        both_ways!($bevy => $core);
        both_ways!($core => $bevy);
    )*};
    ($from:ty => $to:ty) => {
        impl Convert for $from {
            type Other = $to;

            #[inline]
            fn convert(self) -> $to {
                <$to>::from_array(self.to_array())
            }
        }
    };
}

both_ways! {
    Vec3, glam::Vec3;
    Quat, glam::Quat;
}

#[inline]
fn exact(rotation: Quat) -> Quats<f32> {
    Quats::from_row(rotation.to_array())
}

pub(crate) fn product(outer: Quat, inner: Quat) -> Quat {
    Quat::from_array((exact(outer) * exact(inner)).to_row())
}

pub(crate) fn rotate(rotation: Quat, vector: Vec3) -> Vec3 {
    glam::Vec3::from(exact(rotation).rotate(Vec3s::splat(vector.convert()))).convert()
}

/// The rotation as it is in a mirror, for each axis of `scale` that is negative.
fn mirrored(rotation: Quat, scale: Vec3) -> Quat {
    let signs = scale.signum();
    let axis = rotation.xyz() * signs * signs.element_product();
    Quat::from_xyzw(axis.x, axis.y, axis.z, rotation.w)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    #[inline]
    pub fn of(transform: &Transform) -> Self {
        Self { position: transform.translation, rotation: transform.rotation }
    }

    #[inline]
    pub fn write_to(self, transform: &mut Transform) {
        (transform.translation, transform.rotation) = (self.position, self.rotation);
    }
}

/// A scale, and then a pose. Shear, which no collider can have, is left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    pub pose: Pose,
    pub scale: Vec3,
}

impl Frame {
    pub const IDENTITY: Self = Self::scaled(Vec3::ONE);

    pub const fn scaled(scale: Vec3) -> Self {
        Self { pose: Pose { position: Vec3::ZERO, rotation: Quat::IDENTITY }, scale }
    }

    pub fn of(transform: &Transform) -> Self {
        Self { pose: Pose::of(transform), scale: transform.scale }
    }

    /// The frame of a child.
    pub fn then(&self, child: &Self) -> Self {
        if *self == Self::IDENTITY {
            return *child;
        }
        let turn = child.pose.rotation;
        let stretch = if self.scale == Vec3::splat(self.scale.x) || turn == Quat::IDENTITY {
            self.scale
        } else {
            Vec3::from_array(Vec3::AXES.map(|axis| (rotate(turn, axis) * self.scale).length())).copysign(self.scale)
        };
        let pose = Pose {
            position: self.pose.position + rotate(self.pose.rotation, child.pose.position * self.scale),
            rotation: product(self.pose.rotation, mirrored(turn, self.scale)),
        };
        Self { pose, scale: stretch * child.scale }
    }

    /// The pose that a child must have to be at `pose`.
    pub fn within(&self, pose: Pose) -> Pose {
        if *self == Self::IDENTITY {
            return pose;
        }
        let back = self.pose.rotation.conjugate();
        Pose {
            position: rotate(back, pose.position - self.pose.position) / self.scale,
            rotation: mirrored(product(back, pose.rotation), self.scale),
        }
    }
}
