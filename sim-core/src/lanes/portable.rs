//! Four lanes through `wide`: SSE2, NEON or wasm simd128, whichever the build targets.

use core::ops::Neg;

use wide::f32x4;

use super::{Lanes, Mask, forward_operators};

#[derive(Clone, Copy)]
pub(crate) struct Portable(f32x4);

#[derive(Clone, Copy)]
pub(crate) struct PortableMask(f32x4);

forward_operators!(Portable, PortableMask);

impl Neg for Portable {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0 ^ f32x4::splat(-0.0))
    }
}

impl Mask for PortableMask {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.to_bitmask()
    }
}

impl Lanes for Portable {
    const WIDTH: usize = 4;
    type Mask = PortableMask;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(f32x4::splat(value))
    }

    #[inline(always)]
    fn load(values: &[f32]) -> Self {
        Self(f32x4::from_array(*values.first_chunk().expect("a value for each lane")))
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        values[..4].copy_from_slice(self.0.as_array());
    }

    #[inline(always)]
    fn gather(row: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let rows = [
            f32x4::from_array(row(0)),
            f32x4::from_array(row(1)),
            f32x4::from_array(row(2)),
            f32x4::from_array(row(3)),
        ];
        let [x, y, z, w] = f32x4::transpose(rows);
        [Self(x), Self(y), Self(z), Self(w)]
    }

    #[inline(always)]
    fn scatter([x, y, z, w]: [Self; 4], mut put: impl FnMut(usize, [f32; 4])) {
        for (lane, row) in f32x4::transpose([x.0, y.0, z.0, w.0]).into_iter().enumerate() {
            put(lane, row.to_array());
        }
    }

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
    fn lt(self, other: Self) -> PortableMask {
        PortableMask(self.0.simd_lt(other.0))
    }

    #[inline(always)]
    fn le(self, other: Self) -> PortableMask {
        PortableMask(self.0.simd_le(other.0))
    }

    #[inline(always)]
    fn select(mask: PortableMask, yes: Self, no: Self) -> Self {
        Self(mask.0.select(yes.0, no.0))
    }

    // SSE's minimum and maximum are exactly the trait's compare and select; NEON's are not.
    #[cfg(target_feature = "sse2")]
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.fast_min(other.0))
    }

    #[cfg(target_feature = "sse2")]
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.fast_max(other.0))
    }
}
