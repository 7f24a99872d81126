//! One three-dimensional vector in each lane.

use glam::Vec3;

use super::{Block, Lanes};

/// One vector in each lane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the components")]
pub struct Vec3s<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

impl<L: Lanes> Vec3s<L> {
    /// From its components.
    #[inline(always)]
    pub fn new(x: L, y: L, z: L) -> Self {
        Self { x, y, z }
    }

    /// `vector` in every lane.
    #[inline(always)]
    pub fn splat(vector: Vec3) -> Self {
        Self::new(L::splat(vector.x), L::splat(vector.y), L::splat(vector.z))
    }

    /// Zero in every lane.
    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat(Vec3::ZERO)
    }

    /// Reads one block for each component. See [`Block::get`].
    #[inline(always)]
    pub fn get([x, y, z]: &[Block; 3], lane: usize) -> Self {
        Self::new(x.get(lane), y.get(lane), z.get(lane))
    }

    /// Writes one block for each component. See [`Block::set`].
    #[inline(always)]
    pub fn set(self, [x, y, z]: &mut [Block; 3], lane: usize) {
        x.set(lane, self.x);
        y.set(lane, self.y);
        z.set(lane, self.z);
    }

    /// Reads one stream for each component, from `index` on.
    #[inline(always)]
    pub fn load([x, y, z]: &[impl AsRef<[f32]>; 3], index: usize) -> Self {
        Self::new(L::load(&x.as_ref()[index..]), L::load(&y.as_ref()[index..]), L::load(&z.as_ref()[index..]))
    }

    /// Writes one stream for each component, from `index` on.
    #[inline(always)]
    pub fn store(self, [x, y, z]: &mut [&mut [f32]; 3], index: usize) {
        self.x.store(&mut x[index..]);
        self.y.store(&mut y[index..]);
        self.z.store(&mut z[index..]);
    }

    #[inline(always)]
    pub(crate) fn from_array([x, y, z]: [L; 3]) -> Self {
        Self::new(x, y, z)
    }

    #[inline(always)]
    pub(crate) fn to_array(self) -> [L; 3] {
        [self.x, self.y, self.z]
    }

    /// Parts a gathered row into its vector and its fourth value.
    #[inline(always)]
    pub fn from_row([x, y, z, w]: [L; 4]) -> (Self, L) {
        (Self::new(x, y, z), w)
    }

    /// A row to scatter, with `w` as its fourth value.
    #[inline(always)]
    pub fn to_row(self, w: L) -> [L; 4] {
        [self.x, self.y, self.z, w]
    }

    /// The dot product.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The square of the length.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn length_squared(self) -> L {
        self.dot(self)
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> L {
        self.dot(self).sqrt()
    }

    /// The direction and the length. A vector no longer than `least` gets the direction `fallback`.
    #[inline(always)]
    pub fn direction_or(self, least: f32, fallback: Self) -> (Self, L) {
        let length = self.length();
        (Self::select(length.gt(L::splat(least)), self * length.recip_above(least), fallback), length)
    }

    /// A unit vector at right angles to this one, which must be of unit length.
    #[inline(always)]
    pub fn perpendicular(self) -> Self {
        let near_x = self.x.abs().gt(L::splat(0.57));
        let across = Self::select(near_x, Self::new(self.y, -self.x, L::zero()), Self::new(L::zero(), self.z, -self.y));
        across * across.length().recip_above(0.0)
    }

    /// The absolute value of each component.
    #[inline(always)]
    pub fn abs(self) -> Self {
        Self::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    /// The nearest point of the box with these half extents.
    #[inline(always)]
    pub fn within(self, half: Self) -> Self {
        Self::new(self.x.within(half.x), self.y.within(half.y), self.z.within(half.z))
    }

    /// [`Lanes::flushed`] on each component.
    #[inline(always)]
    pub fn flushed(self) -> Self {
        Self::new(self.x.flushed(), self.y.flushed(), self.z.flushed())
    }

    /// `-self` where `sign` is below zero, else `self`.
    #[inline(always)]
    pub fn flipped_by(self, sign: L) -> Self {
        Self::select(sign.lt(L::zero()), -self, self)
    }

    /// `yes` in the lanes where `mask` holds, and `no` in the others.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self::new(L::select(mask, yes.x, no.x), L::select(mask, yes.y, no.y), L::select(mask, yes.z, no.z))
    }
}

impl From<Vec3s<f32>> for Vec3 {
    #[inline(always)]
    fn from(vector: Vec3s<f32>) -> Self {
        Self::new(vector.x, vector.y, vector.z)
    }
}

/// Gives a vector of lanes its arithmetic.
macro_rules! vector_operators {
    ($vector:ident: $($axis:ident),*) => {
        vector_operators!(@each $vector, Add add, AddAssign add_assign: $($axis),*);
        vector_operators!(@each $vector, Sub sub, SubAssign sub_assign: $($axis),*);
        vector_operators!(@each $vector, Mul mul: $($axis),*);

        impl<L: Lanes> core::ops::Mul<L> for $vector<L> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, scale: L) -> Self {
                Self::new($(self.$axis * scale),*)
            }
        }

        impl<L: Lanes> core::ops::Neg for $vector<L> {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self::new($(-self.$axis),*)
            }
        }
    };
    (@each $vector:ident, $operator:ident $method:ident $(, $assign:ident $assign_method:ident)?: $($axis:ident),*) => {
        impl<L: Lanes> core::ops::$operator for $vector<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new($(core::ops::$operator::<L>::$method(self.$axis, other.$axis)),*)
            }
        }

        $(impl<L: Lanes> core::ops::$assign for $vector<L> {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = core::ops::$operator::$method(*self, other);
            }
        })?
    };
}
pub(super) use vector_operators;

vector_operators!(Vec3s: x, y, z);
