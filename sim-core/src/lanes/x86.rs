//! Eight and sixteen lanes through `fearless_simd`.
//!
//! These types assume their instructions. That is sound because they are private to the crate and only `dispatch!`
//! names them, for a [`Simd`](super::Simd) that CPUID has vouched for.
#![allow(unsafe_code)]

use core::arch::x86_64::{__m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Avx512, f32x4, f32x8, f32x16, mask32x8, mask32x16};

use super::{Lanes, Mask, forward_operators};

macro_rules! back_end {
    ($lanes:ident, $mask:ident, $level:ident, $vector:ident, $bits:ident, $width:literal,
     $gather:ident, $scatter:ident $(, $gather_twice:ident, $scatter_twice:ident)?) => {
        #[derive(Clone, Copy)]
        pub(crate) struct $lanes($vector<$level>);

        #[derive(Clone, Copy)]
        pub(crate) struct $mask($bits<$level>);

        forward_operators!($lanes, $mask);

        impl $lanes {
            #[inline(always)]
            fn level() -> $level {
                // SAFETY: see the module's documentation.
                unsafe { $level::assume_supported() }
            }
        }

        impl core::ops::Neg for $lanes {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        impl Mask for $mask {
            #[inline(always)]
            fn bits(self) -> u32 {
                self.0.to_bitmask() as u32
            }
        }

        impl Lanes for $lanes {
            const WIDTH: usize = $width;
            type Mask = $mask;

            #[inline(always)]
            fn enter<R>(kernel: impl FnOnce() -> R) -> R {
                Self::level().vectorize(kernel)
            }

            #[inline(always)]
            fn splat(value: f32) -> Self {
                Self($vector::splat(Self::level(), value))
            }

            #[inline(always)]
            fn load(values: &[f32]) -> Self {
                Self($vector::from_slice(Self::level(), &values[..$width]))
            }

            #[inline(always)]
            fn store(self, values: &mut [f32]) {
                self.0.store_slice(&mut values[..$width]);
            }

            #[inline(always)]
            fn gather(row: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
                let [x, y, z, w] = $gather(Self::level(), row);
                [Self(x), Self(y), Self(z), Self(w)]
            }

            #[inline(always)]
            fn scatter([x, y, z, w]: [Self; 4], put: impl FnMut(usize, [f32; 4])) {
                $scatter(Self::level(), [x.0, y.0, z.0, w.0], put);
            }

            $(
                #[inline(always)]
                fn gather_twice(rows: impl Fn(usize) -> [[f32; 4]; 2]) -> [[Self; 4]; 2] {
                    let [a, b, c, d, e, f, g, h] = $gather_twice(Self::level(), rows);
                    [[Self(a), Self(b), Self(c), Self(d)], [Self(e), Self(f), Self(g), Self(h)]]
                }

                #[inline(always)]
                fn scatter_twice([[a, b, c, d], [e, f, g, h]]: [[Self; 4]; 2], put: impl FnMut(usize, [[f32; 4]; 2])) {
                    $scatter_twice(Self::level(), [a.0, b.0, c.0, d.0, e.0, f.0, g.0, h.0], put);
                }
            )?

            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(self.0.sqrt())
            }

            #[inline(always)]
            fn abs(self) -> Self {
                Self(self.0.abs())
            }

            #[inline(always)]
            fn floor(self) -> Self {
                Self(self.0.floor())
            }

            #[inline(always)]
            fn lt(self, other: Self) -> $mask {
                $mask(self.0.simd_lt(other.0))
            }

            #[inline(always)]
            fn le(self, other: Self) -> $mask {
                $mask(self.0.simd_le(other.0))
            }

            #[inline(always)]
            fn select(mask: $mask, yes: Self, no: Self) -> Self {
                Self(mask.0.select(yes.0, no.0))
            }

            // x86's minimum and maximum are exactly the trait's compare and select.
            #[inline(always)]
            fn min(self, other: Self) -> Self {
                Self(self.0.min(other.0))
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                Self(self.0.max(other.0))
            }
        }
    };
}

back_end!(Avx2Lanes, Avx2Mask, Avx2, f32x8, mask32x8, 8, gather_8, scatter_8);
back_end!(
    Avx512Lanes,
    Avx512Mask,
    Avx512,
    f32x16,
    mask32x16,
    16,
    gather_16,
    scatter_16,
    gather_twice_16,
    scatter_twice_16
);
// The AVX-512 back end's own source on pairs of AVX2 registers, so that a CPU without AVX-512 can test it.
#[cfg(doubled)]
back_end!(
    DoubledLanes,
    DoubledMask,
    Avx2,
    f32x16,
    mask32x16,
    16,
    gather_16,
    scatter_16,
    gather_twice_16,
    scatter_twice_16
);

fearless_simd::kernel!(
    /// Transposes the four low halves, and the four high halves, as two 4 × 4 matrices.
    #[inline(always)]
    fn transpose_halves(level: Avx2, rows: [f32x8<Avx2>; 4]) -> [f32x8<Avx2>; 4] {
        let (a, b, c, d): (__m256, __m256, __m256, __m256) =
            (rows[0].into(), rows[1].into(), rows[2].into(), rows[3].into());
        let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
        [
            _mm256_shuffle_ps::<0x44>(ab_low, cd_low).simd_into(level),
            _mm256_shuffle_ps::<0xEE>(ab_low, cd_low).simd_into(level),
            _mm256_shuffle_ps::<0x44>(ab_high, cd_high).simd_into(level),
            _mm256_shuffle_ps::<0xEE>(ab_high, cd_high).simd_into(level),
        ]
    }
);

#[inline(always)]
fn join<S: Simd>(level: S, low: [f32; 4], high: [f32; 4]) -> f32x8<S> {
    level.combine_f32x4(f32x4::simd_from(level, low), f32x4::simd_from(level, high))
}

#[inline(always)]
fn halves<S: Simd>(level: S, both: f32x8<S>) -> [[f32; 4]; 2] {
    let (low, high) = level.split_f32x8(both);
    [low.into(), high.into()]
}

#[inline(always)]
fn gather_8(level: Avx2, row: impl Fn(usize) -> [f32; 4]) -> [f32x8<Avx2>; 4] {
    let (a, b) = (join(level, row(0), row(4)), join(level, row(1), row(5)));
    let (c, d) = (join(level, row(2), row(6)), join(level, row(3), row(7)));
    transpose_halves(level, [a, b, c, d])
}

#[inline(always)]
fn scatter_8(level: Avx2, columns: [f32x8<Avx2>; 4], mut put: impl FnMut(usize, [f32; 4])) {
    let [a, b, c, d] = transpose_halves(level, columns);
    let rows = [halves(level, a), halves(level, b), halves(level, c), halves(level, d)];
    for lane in 0..8 {
        put(lane, rows[lane % 4][lane / 4]);
    }
}

#[inline(always)]
fn four_rows<S: Simd>(level: S, row: &impl Fn(usize) -> [f32; 4], first: usize) -> f32x16<S> {
    level.combine_f32x8(join(level, row(first), row(first + 1)), join(level, row(first + 2), row(first + 3)))
}

#[inline(always)]
fn gather_16<S: Simd>(level: S, row: impl Fn(usize) -> [f32; 4]) -> [f32x16<S>; 4] {
    let (xz_low, yw_low) = level.deinterleave_f32x16(four_rows(level, &row, 0), four_rows(level, &row, 4));
    let (xz_high, yw_high) = level.deinterleave_f32x16(four_rows(level, &row, 8), four_rows(level, &row, 12));
    let (x, z) = level.deinterleave_f32x16(xz_low, xz_high);
    let (y, w) = level.deinterleave_f32x16(yw_low, yw_high);
    [x, y, z, w]
}

#[inline(always)]
fn put_four_rows<S: Simd>(level: S, rows: f32x16<S>, first: usize, put: &mut impl FnMut(usize, [f32; 4])) {
    let (low, high) = level.split_f32x16(rows);
    let ([a, b], [c, d]) = (halves(level, low), halves(level, high));
    put(first, a);
    put(first + 1, b);
    put(first + 2, c);
    put(first + 3, d);
}

#[inline(always)]
fn scatter_16<S: Simd>(level: S, [x, y, z, w]: [f32x16<S>; 4], mut put: impl FnMut(usize, [f32; 4])) {
    let (xz_low, xz_high) = level.interleave_f32x16(x, z);
    let (yw_low, yw_high) = level.interleave_f32x16(y, w);
    let (a, b) = level.interleave_f32x16(xz_low, yw_low);
    let (c, d) = level.interleave_f32x16(xz_high, yw_high);
    put_four_rows(level, a, 0, &mut put);
    put_four_rows(level, b, 4, &mut put);
    put_four_rows(level, c, 8, &mut put);
    put_four_rows(level, d, 12, &mut put);
}

#[inline(always)]
fn gather_twice_16<S: Simd>(level: S, rows: impl Fn(usize) -> [[f32; 4]; 2]) -> [f32x16<S>; 8] {
    let mut all = [f32x16::splat(level, 0.0); 8];
    for (index, two_lanes) in all.iter_mut().enumerate() {
        let (low, high): ([f32; 8], [f32; 8]) = (bytemuck::cast(rows(2 * index)), bytemuck::cast(rows(2 * index + 1)));
        *two_lanes = level.combine_f32x8(f32x8::simd_from(level, low), f32x8::simd_from(level, high));
    }
    unzip(level, unzip(level, unzip(level, all)))
}

#[inline(always)]
fn scatter_twice_16<S: Simd>(level: S, columns: [f32x16<S>; 8], mut put: impl FnMut(usize, [[f32; 4]; 2])) {
    for (index, two_lanes) in zip(level, zip(level, zip(level, columns))).into_iter().enumerate() {
        let (low, high) = level.split_f32x16(two_lanes);
        put(2 * index, bytemuck::cast::<[f32; 8], _>(low.into()));
        put(2 * index + 1, bytemuck::cast::<[f32; 8], _>(high.into()));
    }
}

/// Of all 128 values, the even ones and then the odd ones. Three of these transpose sixteen rows of eight.
#[inline(always)]
fn unzip<S: Simd>(level: S, [a, b, c, d, e, f, g, h]: [f32x16<S>; 8]) -> [f32x16<S>; 8] {
    let (ab, cd) = (level.deinterleave_f32x16(a, b), level.deinterleave_f32x16(c, d));
    let (ef, gh) = (level.deinterleave_f32x16(e, f), level.deinterleave_f32x16(g, h));
    [ab.0, cd.0, ef.0, gh.0, ab.1, cd.1, ef.1, gh.1]
}

#[inline(always)]
fn zip<S: Simd>(level: S, [a, b, c, d, e, f, g, h]: [f32x16<S>; 8]) -> [f32x16<S>; 8] {
    let (ae, bf) = (level.interleave_f32x16(a, e), level.interleave_f32x16(b, f));
    let (cg, dh) = (level.interleave_f32x16(c, g), level.interleave_f32x16(d, h));
    [ae.0, ae.1, bf.0, bf.1, cg.0, cg.1, dh.0, dh.1]
}
