//! One kernel, every instruction set, the same bits.
//!
//! A kernel is generic over [`Lanes`], and [`Simd::run`] picks the instructions once for the whole pass. The trait has
//! only operations that IEEE 754 defines exactly, so a lane's result depends on neither the back end nor its width.
//!
//! ```
//! use sim_core::lanes::{Block, Kernel, Lanes, Simd, offsets};
//!
//! struct Halve<'a>(&'a mut [Block]);
//!
//! impl Kernel for Halve<'_> {
//!     type Output = ();
//!
//!     #[inline(always)]
//!     fn run<L: Lanes>(self) {
//!         for block in self.0 {
//!             for lane in offsets::<L>() {
//!                 block.set(lane, block.get::<L>(lane) * 0.5);
//!             }
//!         }
//!     }
//! }
//!
//! let mut blocks = [Block([3.0; 16]); 4];
//! Simd::widest().run(Halve(&mut blocks));
//! assert_eq!(blocks[3].0[15], 1.5);
//! ```
//!
//! Mark every function that a kernel calls with lanes `#[inline(always)]`, and keep lane arithmetic out of closures.
//! Code that is not inlined gives the same results, but is compiled without the wide instructions and is slow.

mod block;
#[cfg(any(avx2, avx512))]
mod cpuid;
mod matrix;
mod plane;
mod portable;
mod prefetch;
mod quaternion;
mod scalar;
mod simd;
#[cfg(test)]
mod tests;
mod twins;
mod vector;
#[cfg(any(avx2, avx512))]
pub(crate) mod x86;

use core::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

pub use block::{BLOCK_LANES, Block, offsets};
pub use matrix::Mat3s;
pub use plane::Vec2s;
pub(crate) use portable::Portable;
pub(crate) use prefetch::{Ahead, prefetch, prefetch_at};
pub use quaternion::Quats;
pub(crate) use simd::{Choice, dispatch};
pub use simd::{Kernel, Simd};
pub(crate) use twins::{gather_into, with_lanes};
pub use vector::Vec3s;

/// For a few lanes of work that are not worth choosing a back end for: the widest that every CPU of the target has.
#[cfg(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"))]
pub(crate) type Baseline = Portable;
#[cfg(not(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128")))]
pub(crate) type Baseline = f32;

mod sealed {
    pub trait Sealed {}
}

/// As many `f32` values as one instruction works on. `f32` itself is the scalar back end.
pub trait Lanes:
    sealed::Sealed
    + Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
    + AddAssign
    + SubAssign
{
    /// The number of lanes: 1, 4, 8 or 16.
    const WIDTH: usize;

    /// One truth value for each lane.
    type Mask: Mask;

    /// Runs `kernel` compiled for these lanes' instructions, so that kernels can share a routine that is not inlined.
    #[doc(hidden)]
    #[inline(always)]
    fn enter<R>(kernel: impl FnOnce() -> R) -> R {
        kernel()
    }

    /// `value` in every lane.
    fn splat(value: f32) -> Self;

    /// The first [`WIDTH`](Self::WIDTH) values. Panics if there are fewer.
    fn load(values: &[f32]) -> Self;

    /// Overwrites the first [`WIDTH`](Self::WIDTH) values. Panics if there are fewer.
    fn store(self, values: &mut [f32]);

    /// Transposes one row of four values for each lane into four vectors.
    fn gather(row: impl Fn(usize) -> [f32; 4]) -> [Self; 4];

    /// The reverse of [`gather`](Self::gather): hands each lane's row to `put`, in lane order.
    fn scatter(columns: [Self; 4], put: impl FnMut(usize, [f32; 4]));

    /// [`gather`](Self::gather) for two rows that lie together, which sixteen lanes load faster as one.
    #[doc(hidden)]
    #[inline(always)]
    fn gather_twice(rows: impl Fn(usize) -> [[f32; 4]; 2]) -> [[Self; 4]; 2] {
        [
            Self::gather(
                #[inline(always)]
                |lane| rows(lane)[0],
            ),
            Self::gather(
                #[inline(always)]
                |lane| rows(lane)[1],
            ),
        ]
    }

    /// The reverse of [`gather_twice`](Self::gather_twice).
    #[doc(hidden)]
    #[inline(always)]
    fn scatter_twice(columns: [[Self; 4]; 2], mut put: impl FnMut(usize, [[f32; 4]; 2])) {
        let mut firsts = [[0.0; 4]; BLOCK_LANES];
        Self::scatter(
            columns[0],
            #[inline(always)]
            |lane, row| firsts[lane] = row,
        );
        Self::scatter(
            columns[1],
            #[inline(always)]
            |lane, row| put(lane, [firsts[lane], row]),
        );
    }

    /// The greatest lane. Whether that is −0 or +0, or a NaN, may differ between back ends.
    #[doc(hidden)]
    #[inline(always)]
    fn greatest(self) -> f32 {
        let mut values = [0.0; BLOCK_LANES];
        self.store(&mut values);
        // Plain loops, since an iterator's adapters would not be inlined.
        let mut half = Self::WIDTH / 2;
        while half > 0 {
            for lane in 0..half {
                values[lane] = Lanes::max(values[lane], values[lane + half]);
            }
            half /= 2;
        }
        values[0]
    }

    /// The correctly rounded square root.
    fn sqrt(self) -> Self;

    /// Clears the sign bit.
    fn abs(self) -> Self;

    /// Rounds toward negative infinity.
    fn floor(self) -> Self;

    /// `self < other`; false for NaN.
    fn lt(self, other: Self) -> Self::Mask;

    /// `self <= other`; false for NaN.
    fn le(self, other: Self) -> Self::Mask;

    /// `yes` in the lanes where `mask` holds, and `no` in the others.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// Zero in every lane.
    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    /// `self > other`; false for NaN.
    #[inline(always)]
    fn gt(self, other: Self) -> Self::Mask {
        other.lt(self)
    }

    /// `self >= other`; false for NaN.
    #[inline(always)]
    fn ge(self, other: Self) -> Self::Mask {
        other.le(self)
    }

    /// `self` where `self < other`, else `other`. That settles ±0 and NaN, which CPUs' own minimums disagree on.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::select(self.lt(other), self, other)
    }

    /// `self` where `self > other`, else `other`.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::select(self.gt(other), self, other)
    }

    /// The nearest value from `-bound` to `bound`.
    #[inline(always)]
    fn within(self, bound: Self) -> Self {
        self.max(-bound).min(bound)
    }

    /// `-self` where `sign` is below zero, else `self`.
    #[inline(always)]
    fn flipped_by(self, sign: Self) -> Self {
        Self::select(sign.lt(Self::zero()), -self, self)
    }

    /// `1 / self` where `self` is above `least`, else zero.
    #[inline(always)]
    fn recip_above(self, least: f32) -> Self {
        let least = Self::splat(least);
        Self::select(self.gt(least), Self::splat(1.0) / self.max(least), Self::zero())
    }

    /// Zero in place of a value so small that its products would be denormal, which is slow on many CPUs.
    #[inline(always)]
    fn flushed(self) -> Self {
        Self::select(self.abs().lt(Self::splat(1e-12)), Self::zero(), self)
    }

    /// Holds in the first `count` lanes.
    #[inline(always)]
    fn first(count: usize) -> Self::Mask {
        const INDICES: [f32; 16] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
        Self::load(&INDICES).lt(Self::splat(count.min(BLOCK_LANES) as f32))
    }
}

/// The result of comparing [`Lanes`].
pub trait Mask: sealed::Sealed + Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// One bit for each lane, with lane 0 lowest.
    fn bits(self) -> u32;

    /// Whether any lane holds. Skip work with it only if that work leaves the other lanes' bits as they were.
    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }
}

/// The lanes that are set in a mask's [`bits`](Mask::bits), in order.
#[inline(always)]
pub(crate) fn set_lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = bits.trailing_zeros() as usize;
        bits &= bits.wrapping_sub(1);
        (lane < BLOCK_LANES).then_some(lane)
    })
}

/// A loop over a few constants, written out. The compiler gives up on a long body, and then keeps its vectors in memory.
#[cfg(not(unoptimised))]
macro_rules! unrolled {
    (for $index:ident in [$($value:literal),*] $body:block) => {
        $({
            let $index: usize = $value;
            $body
        })*
    };
}
#[cfg(unoptimised)]
macro_rules! unrolled {
    (for $index:ident in [$($value:literal),*] $body:block) => {
        for $index in [$($value as usize),*] $body
    };
}
pub(crate) use unrolled;

/// Gives a wrapper around a library's vector, and one around its mask, the operators that the traits ask for.
macro_rules! forward_operators {
    ($lanes:ident, $mask:ident) => {
        impl $crate::lanes::sealed::Sealed for $lanes {}
        impl $crate::lanes::sealed::Sealed for $mask {}
        forward_operators!(@binary $lanes: Add add, Sub sub, Mul mul, Div div);
        forward_operators!(@binary $mask: BitAnd bitand, BitOr bitor);
        forward_operators!(@scalar $lanes: Add add, Sub sub, Mul mul);
        forward_operators!(@assign $lanes: AddAssign add_assign +, SubAssign sub_assign -);

        impl core::ops::Not for $mask {
            type Output = Self;
            #[inline(always)]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }
    };
    (@binary $type:ident: $($operator:ident $method:ident),*) => {$(
        impl core::ops::$operator for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(core::ops::$operator::$method(self.0, other.0))
            }
        }
    )*};
    (@scalar $type:ident: $($operator:ident $method:ident),*) => {$(
        impl core::ops::$operator<f32> for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                core::ops::$operator::$method(self, Self::splat(other))
            }
        }
    )*};
    (@assign $type:ident: $($operator:ident $method:ident $sign:tt),*) => {$(
        impl core::ops::$operator for $type {
            #[inline(always)]
            fn $method(&mut self, other: Self) {
                *self = *self $sign other;
            }
        }
    )*};
}
use forward_operators;
