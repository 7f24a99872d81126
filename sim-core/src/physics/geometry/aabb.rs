//! Boxes on the axes.
#![expect(clippy::disallowed_types, reason = "a `Vec4` is only compared, which is exact")]

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4, Vec4Swizzles};

use crate::invariant::{HUGE, is_within};
use crate::position::Origin;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    /// Overlaps nothing of finite size, and adds nothing to a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
    pub const EVERYWHERE: Self = Self { min: Vec3::MIN, max: Vec3::MAX };

    #[inline(always)]
    pub fn around(centre: Vec3, half: Vec3) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    #[inline(always)]
    pub fn centre(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    #[inline(always)]
    pub fn half(&self) -> Vec3 {
        (self.max - self.min) * 0.5
    }

    /// With all that it passes through as it moves by `shift`.
    #[inline(always)]
    pub fn swept(self, shift: Vec3) -> Self {
        self.union(Self { min: self.min + shift, max: self.max + shift })
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline(always)]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Takes bounds that are measured from `origin` to the world's, and rounds them outward.
    #[inline(always)]
    pub fn in_world(self, origin: Origin) -> Self {
        if origin.is_world() { self } else { self.rounded_outward(origin.0) }
    }

    /// The reverse.
    #[inline(always)]
    pub fn seen_from(self, origin: Origin) -> Self {
        Self { min: self.min - origin.0, max: self.max - origin.0 }
    }

    #[inline(never)]
    fn rounded_outward(self, origin: Vec3) -> Self {
        let (min, max) = (origin + self.min, origin + self.max);
        Self {
            min: Vec3::select((min - origin).cmpgt(self.min), min.map(f32::next_down), min),
            max: Vec3::select((max - origin).cmplt(self.max), max.map(f32::next_up), max),
        }
    }

    /// Whether it has an inside, and sides that a world can reach.
    pub fn is_sound(&self) -> bool {
        is_within(*self, HUGE) && self.min.cmple(self.max).all()
    }

    pub fn is_sound_or_empty(&self) -> bool {
        self.is_sound() || *self == Self::EMPTY
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.low().cmple(other.high()) & other.low().cmple(self.high())).bitmask() & 7 == 7
    }

    #[inline(always)]
    pub fn contains(&self, other: &Self) -> bool {
        (self.low().cmple(other.low()) & other.high().cmple(self.high())).bitmask() & 7 == 7
    }

    /// The minimum, in one load. Its fourth value means nothing.
    #[inline(always)]
    fn low(&self) -> Vec4 {
        Vec4::from_slice(bytemuck::cast_ref::<_, [f32; 6]>(self))
    }

    #[inline(always)]
    fn high(&self) -> Vec4 {
        Vec4::from_slice(&bytemuck::cast_ref::<_, [f32; 6]>(self)[2..]).yzww()
    }

    /// Half the surface area, which is in proportion to the chance that a query meets the box.
    #[inline(always)]
    pub fn half_area(&self) -> f32 {
        let size = self.max - self.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    }

    /// The minimum's x, y and z, then the maximum's.
    #[inline(always)]
    pub fn sides(self) -> [f32; 6] {
        bytemuck::cast(self)
    }
}
