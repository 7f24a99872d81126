//! The reference back end: one plain `f32`.

use super::{Lanes, Mask, sealed::Sealed};

impl Sealed for f32 {}
impl Sealed for bool {}

impl Mask for bool {
    #[inline(always)]
    fn bits(self) -> u32 {
        u32::from(self)
    }
}

impl Lanes for f32 {
    const WIDTH: usize = 1;
    type Mask = bool;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn load(values: &[f32]) -> Self {
        values[0]
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        values[0] = self;
    }

    #[inline(always)]
    fn gather(row: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        row(0)
    }

    #[inline(always)]
    fn scatter(columns: [Self; 4], mut put: impl FnMut(usize, [f32; 4])) {
        put(0, columns);
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        // On x86 libm's is an SSE instruction, which stalls for a hundred nanoseconds among AVX ones.
        if cfg!(target_feature = "sse2") { wide::f32x4::splat(self).sqrt().to_array()[0] } else { libm::sqrtf(self) }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        f32::abs(self)
    }

    #[inline(always)]
    fn floor(self) -> Self {
        libm::floorf(self)
    }

    #[inline(always)]
    fn lt(self, other: Self) -> bool {
        self < other
    }

    #[inline(always)]
    fn le(self, other: Self) -> bool {
        self <= other
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }
}
