//! One two-dimensional vector in each lane.

use glam::Vec2;

use super::Lanes;
use super::vector::vector_operators;

/// One flat vector in each lane.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the components")]
pub struct Vec2s<L> {
    pub x: L,
    pub y: L,
}

impl<L: Lanes> Vec2s<L> {
    /// From its components.
    #[inline(always)]
    pub fn new(x: L, y: L) -> Self {
        Self { x, y }
    }

    /// `vector` in every lane.
    #[inline(always)]
    pub fn splat(vector: Vec2) -> Self {
        Self::new(L::splat(vector.x), L::splat(vector.y))
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> L {
        self.dot(self).sqrt()
    }

    /// `yes` in the lanes where `mask` holds, and `no` in the others.
    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self::new(L::select(mask, yes.x, no.x), L::select(mask, yes.y, no.y))
    }
}

vector_operators!(Vec2s: x, y);
