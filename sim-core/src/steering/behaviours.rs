//! The behaviours, for one agent in each lane.

use super::grid::Seen;
use crate::lanes::{Lanes, Vec3s};

/// An agent closes the gap to the velocity that it wants in about this time, as far as its acceleration allows.
pub(super) const REACTION_SECONDS: f32 = 0.1;
/// Pursuit leads its target by no more than this.
const LONGEST_LEAD_SECONDS: f32 = 2.0;
/// The modulus of a linear congruential generator whose products an `f32` holds exactly.
pub(super) const NOISE_PERIOD: f32 = 65_536.0;
/// Keeps the push of an agent at no distance finite, in square metres.
const SOFTENING: f32 = 1e-6;
const LEAST_METRES: f32 = 1e-6;

/// What an agent wants: the sum of some velocities, each times its weight.
pub(super) struct DesiredVelocity<L> {
    pub velocity: Vec3s<L>,
    pub weight: L,
}

impl<L: Lanes> DesiredVelocity<L> {
    #[inline(always)]
    pub fn none() -> Self {
        Self { velocity: Vec3s::zero(), weight: L::zero() }
    }

    #[inline(always)]
    pub fn add(&mut self, velocity: Vec3s<L>, weight: L) {
        self.velocity += velocity * weight;
        self.weight += weight;
    }

    /// The change of velocity that would grant them. Weights that add up to less than one ask for less of it.
    #[inline(always)]
    pub fn change_from(&self, velocity: Vec3s<L>) -> Vec3s<L> {
        (self.velocity - velocity * self.weight) * (L::splat(1.0) / self.weight.max(L::splat(1.0)))
    }
}

/// The direction of `vector`, or zero, and its length.
#[inline(always)]
pub(super) fn direction<L: Lanes>(vector: Vec3s<L>) -> (Vec3s<L>, L) {
    let length = vector.length();
    (vector * length.recip_above(LEAST_METRES), length)
}

#[inline(always)]
pub(super) fn limited<L: Lanes>(vector: Vec3s<L>, most: L) -> Vec3s<L> {
    vector * (most / vector.length().max(most).max(L::splat(LEAST_METRES)))
}

/// As fast as lets it stop in time, and near the end slow enough not to overshoot.
#[inline(always)]
pub(super) fn arrival_speed<L: Lanes>(distance: L, max_speed: L, max_acceleration: L, reaction: f32) -> L {
    (distance * max_acceleration * 0.7).sqrt().min(distance * (0.25 / reaction)).min(max_speed)
}

/// The direction to where the target will be when a straight run could reach where it is.
#[inline(always)]
pub(super) fn pursuit<L: Lanes>(to_target: Vec3s<L>, distance: L, target_velocity: Vec3s<L>, max_speed: L) -> Vec3s<L> {
    let lead = (distance / max_speed.max(L::splat(LEAST_METRES))).min(L::splat(LONGEST_LEAD_SECONDS));
    direction(to_target + target_velocity * lead).0
}

/// Nudges a direction at random. It turns by about a radian in a second, whatever the tick rate.
#[inline(always)]
pub(super) fn wander<L: Lanes>(wander_direction: Vec3s<L>, noise: &mut L, freedom: Vec3s<L>, seconds: f32) -> Vec3s<L> {
    let nudge = Vec3s::new(draw(noise), draw(noise), draw(noise));
    direction((wander_direction + nudge * L::splat(Lanes::sqrt(3.0 * seconds))) * freedom).0
}

/// From -1 to 1.
#[inline(always)]
fn draw<L: Lanes>(noise: &mut L) -> L {
    let next = *noise * 221.0 + 13_849.0;
    *noise = next - (next * (1.0 / NOISE_PERIOD)).floor() * NOISE_PERIOD;
    *noise * (2.0 / NOISE_PERIOD) - 1.0
}

/// Sums over each agent's neighbours, itself included.
pub(super) struct Neighbours<L> {
    /// Away from each that is too near, by the inverse of its distance less that of the spacing.
    pub crowding: Vec3s<L>,
    /// The sum of those weights.
    pub pressure: L,
    /// Of those of its flock that it sees: their number, its offsets from them, and their velocities.
    pub flockmates: L,
    pub offsets: Vec3s<L>,
    pub velocities: Vec3s<L>,
}

impl<L: Lanes> Neighbours<L> {
    /// An agent that is out of range adds exactly zero, so the sums do not depend on which others share the vector.
    /// The two flags only leave out work that would change nothing.
    #[inline(always)]
    pub fn of<const LEVEL: bool, const MIXED_FLOCKS: bool>(
        position: Vec3s<L>,
        flock: L,
        [sight, spacing]: [L; 2],
        seen: &[Seen],
        runs: &[[u32; 2]],
    ) -> Self {
        let (zero, one) = (L::zero(), L::splat(1.0));
        let mut sums = Self {
            crowding: Vec3s::zero(),
            pressure: zero,
            flockmates: zero,
            offsets: Vec3s::zero(),
            velocities: Vec3s::zero(),
        };
        let (sight_squared, edge) = (sight * sight, one / (spacing * spacing));
        for &[start, end] in runs {
            for Seen { position: [x, y, z, other_flock], velocity } in &seen[start as usize..end as usize] {
                let away = position - Vec3s::new(L::splat(*x), L::splat(*y), L::splat(*z));
                let square = away.x * away.x + SOFTENING + away.z * away.z;
                let square = if LEVEL { square } else { square + away.y * away.y };
                let weight = (one / square - edge).max(zero);
                // Another flock is as if it were out of sight.
                let apart = if MIXED_FLOCKS { square + (flock - *other_flock).abs() * 1e9 } else { square };
                let mate = L::select(apart.lt(sight_squared), one, zero);
                (sums.pressure, sums.flockmates) = (sums.pressure + weight, sums.flockmates + mate);
                macro_rules! add {
                    ($($axis:ident $index:literal),*) => {{$(
                        sums.crowding.$axis += away.$axis * weight;
                        sums.offsets.$axis += away.$axis * mate;
                        sums.velocities.$axis += mate * velocity[$index];
                    )*}};
                }
                if LEVEL { add!(x 0, z 2) } else { add!(x 0, y 1, z 2) }
            }
        }
        sums
    }

    /// One where another agent is within about a millimetre, and so may give no direction to part in.
    #[inline(always)]
    pub fn ties(&self) -> L {
        L::select(self.pressure.gt(L::splat(1.5 / SOFTENING)), L::splat(1.0), L::zero())
    }
}
