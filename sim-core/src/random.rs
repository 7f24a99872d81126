//! Seeded random numbers that are plain data.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::lanes::{Lanes, Vec3s};
use crate::plain::Plain;

/// A generator that can be part of state: SplitMix64, by Steele, Lea and Flood. It is not for cryptography.
///
/// ```
/// let mut dice = sim_core::Random::new(7);
/// let mut saved = dice;
/// let roll = dice.below(6);
/// assert!(roll < 6 && saved.below(6) == roll);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Random(u64);

impl Plain for Random {}

impl Random {
    /// The same seed gives the same numbers everywhere.
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// A whole number below `bound`, or zero if `bound` is.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.bits()) * u128::from(bound)) >> 64) as u32
    }

    /// A number from `least` to `most`, evenly spread.
    #[inline]
    pub fn range(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * ((self.bits() >> 40) as u32 as f32 / (1 << 24) as f32)
    }

    /// A unit vector, evenly spread over the sphere.
    pub fn direction(&mut self) -> Vec3 {
        let (mut x, mut y) = ([0.0], [0.0]);
        self.fill_in_disc(&mut x, &mut y);
        onto_cone(x[0], y[0], -1.0).into()
    }

    /// Points that are evenly spread over the unit disc.
    #[inline]
    pub(crate) fn fill_in_disc(&mut self, xs: &mut [f32], ys: &mut [f32]) {
        let mut filled = 0;
        while filled < xs.len() {
            let (x, y) = (self.range(-1.0, 1.0), self.range(-1.0, 1.0));
            // One that misses is overwritten, which takes no branch.
            (xs[filled], ys[filled]) = (x, y);
            filled += usize::from(x * x + y * y < 1.0);
        }
    }
}

/// Maps the unit disc evenly onto the unit vectors whose z is at least `cosine`. A point gives both the bearing and, by
/// its area, the height, so no trigonometry is needed (Marsaglia's method).
#[inline(always)]
pub(crate) fn onto_cone<L: Lanes>(x: L, y: L, cosine: f32) -> Vec3s<L> {
    let drop = (x * x + y * y) * (1.0 - cosine);
    let scale = ((L::splat(2.0) - drop) * (1.0 - cosine)).sqrt();
    Vec3s::new(x * scale, y * scale, L::splat(1.0) - drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seed_zero_gives_the_published_sequence() {
        let mut random = Random::new(0);
        assert_eq!([random.bits(), random.bits()], [0xE220_A839_7B1D_CDAF, 0x6E78_9E6A_A1B9_65F4]);
    }

    #[test]
    fn directions_have_the_moments_of_a_uniform_sphere() {
        let (mut random, mut sum, mut squares) = (Random::new(5), Vec3::ZERO, Vec3::ZERO);
        for _ in 0..20_000 {
            let direction = random.direction();
            assert!(direction.is_normalized());
            sum += direction / 20_000.0;
            squares += direction * direction / 20_000.0;
        }
        assert!(sum.length() < 0.02 && squares.abs_diff_eq(Vec3::splat(1.0 / 3.0), 0.01), "{sum} {squares}");
    }
}
