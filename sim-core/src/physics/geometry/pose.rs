//! Where a body is.

use glam::Vec3;

use super::Aabb;
use crate::lanes::{Lanes, Mat3s, Quats, Vec3s};

#[derive(Clone, Copy)]
pub struct Pose<L> {
    pub position: Vec3s<L>,
    pub rotation: Quats<L>,
}

impl<L: Lanes> Pose<L> {
    #[inline(always)]
    pub fn splat(pose: Pose<f32>) -> Self {
        Self { position: Vec3s::splat(pose.position.into()), rotation: Quats::splat(pose.rotation.into()) }
    }

    /// One pose for each lane.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn gather(poses: &[Pose<f32>]) -> Self {
        let (position, _) = Vec3s::from_row(L::gather(|lane| poses[lane].position.to_row(0.0)));
        Self { position, rotation: Quats::from_row(L::gather(|lane| poses[lane].rotation.to_row())) }
    }

    /// This pose as seen from `frame`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn relative_to(self, frame: Self) -> Self {
        let undo = frame.rotation.conjugate();
        Self { position: undo.rotate(self.position - frame.position), rotation: undo * self.rotation }
    }

    /// From the rows of a position and a rotation.
    #[inline(always)]
    pub fn from_rows([position, rotation]: [[L; 4]; 2]) -> Self {
        Self { position: Vec3s::from_row(position).0, rotation: Quats::from_row(rotation) }
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        let position = Vec3s::select(mask, yes.position, no.position);
        Self { position, rotation: Quats::select(mask, yes.rotation, no.rotation) }
    }

    /// A pose that is given in this one's frame, as seen from outside.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn then(self, inner: Self) -> Self {
        Self { position: self.transform(inner.position), rotation: self.rotation * inner.rotation }
    }

    #[inline(always)]
    pub fn transform(self, point: Vec3s<L>) -> Vec3s<L> {
        self.position + self.rotation.rotate(point)
    }
}

impl Pose<f32> {
    pub const IDENTITY: Self = {
        let zero = Vec3s { x: 0.0, y: 0.0, z: 0.0 };
        Self { position: zero, rotation: Quats { xyz: zero, w: 1.0 } }
    };

    #[inline(always)]
    pub fn new(origin: Vec3, rotation: Quats<f32>) -> Self {
        Self { position: Vec3s::splat(origin), rotation }
    }

    #[inline(always)]
    pub fn is_identity(self) -> bool {
        self.position == Self::IDENTITY.position && self.rotation == Self::IDENTITY.rotation
    }

    /// Not turned.
    #[inline(always)]
    pub fn at(origin: Vec3) -> Self {
        Self::new(origin, Self::IDENTITY.rotation)
    }

    #[inline(always)]
    pub fn origin(self) -> Vec3 {
        self.position.into()
    }

    #[inline(always)]
    pub fn shifted(self, shift: Vec3) -> Self {
        Self::new(self.origin() + shift, self.rotation)
    }

    #[inline(always)]
    pub fn to_rows(self) -> [[f32; 4]; 2] {
        [self.position.to_row(0.0), self.rotation.to_row()]
    }

    /// Takes a direction out of this frame.
    #[inline(always)]
    pub fn turn(self, direction: Vec3) -> Vec3 {
        self.rotation.rotate(Vec3s::splat(direction)).into()
    }

    /// Takes a direction into this frame.
    #[inline(always)]
    pub fn unturn(self, direction: Vec3) -> Vec3 {
        self.rotation.conjugate().rotate(Vec3s::splat(direction)).into()
    }

    #[inline(always)]
    pub fn point_out(self, point: Vec3) -> Vec3 {
        self.origin() + self.turn(point)
    }

    #[inline(always)]
    pub fn point_in(self, point: Vec3) -> Vec3 {
        self.unturn(point - self.origin())
    }

    /// Bounds outside this frame that hold `inner`.
    #[inline]
    pub fn bounds_out(self, inner: Aabb) -> Aabb {
        Self::new(self.point_out(inner.centre()), self.rotation).bounds_of_box(Vec3s::splat(inner.half()))
    }

    /// Bounds in this frame that hold `outer`.
    #[inline]
    pub fn bounds_in(self, outer: Aabb) -> Aabb {
        Self::new(self.point_in(outer.centre()), self.rotation.conjugate()).bounds_of_box(Vec3s::splat(outer.half()))
    }

    /// The bounds of a box with these half extents at this pose.
    #[inline(always)]
    pub fn bounds_of_box(self, half: Vec3s<f32>) -> Aabb {
        Aabb::around(self.position.into(), (Mat3s::from_rotation(self.rotation).abs() * half).into())
    }
}
