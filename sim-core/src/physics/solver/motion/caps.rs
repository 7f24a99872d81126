//! The greatest speeds, which the start and the end of a tick both keep to.

use crate::lanes::{Lanes, Mask, Vec3s};
use crate::physics::constants::{MAX_RADIANS_PER_SECOND, MAX_TUMBLE_RADIANS_PER_SUB_STEP};

/// Whether a body's moments of inertia differ, so that it wobbles or tumbles as it spins.
#[inline(always)]
pub fn tumbles<L: Lanes>(Vec3s { x, y, z }: Vec3s<L>) -> L::Mask {
    x.min(y).min(z).lt(x.max(y).max(z))
}

/// Shortens `vector` to `most` in the lanes of `mask`.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn capped<L: Lanes>(vector: Vec3s<L>, most: L, mask: L::Mask) -> Vec3s<L> {
    let too_long = mask & vector.length_squared().gt(most * most);
    if !too_long.any() {
        return vector;
    }
    // Scaled down first, since the square of a huge vector overflows.
    let Vec3s { x, y, z } = vector.abs();
    let direction = vector * x.max(y).max(z).recip_above(0.0);
    Vec3s::select(too_long, direction * (most / direction.length()), vector)
}

#[inline(always)]
pub fn spin_cap<L: Lanes>(tumbles: L::Mask, sub_step_seconds: f32) -> L {
    L::select(tumbles, L::splat(MAX_TUMBLE_RADIANS_PER_SUB_STEP / sub_step_seconds), L::splat(MAX_RADIANS_PER_SECOND))
}
