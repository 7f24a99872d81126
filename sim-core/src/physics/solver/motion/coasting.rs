//! Bodies that nothing constrains or twists. They skip the sub-steps, and go from their old state to their new in one pass.

use super::caps::{capped, spin_cap};
use super::twist::Twists;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::bodies::Extras;
use crate::physics::constants::{MAX_METRES_PER_SECOND, SUB_STEPS};

/// A body at the start of the tick, in the world's units.
pub struct Start<L: Lanes> {
    pub velocity: Vec3s<L>,
    pub spin: Vec3s<L>,
    /// What gravity and forces add to its velocity in a sub-step.
    pub gain: Vec3s<L>,
}

impl<L: Lanes> Start<L> {
    /// From its velocity, spin and force as they are stored.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new(
        [velocity, spin, force]: [Vec3s<L>; 3],
        (inverse_mass, tumbles): (L, L::Mask),
        extra: Option<&Extras<L>>,
        (gravity, sub_step_seconds): (glam::Vec3, f32),
    ) -> Self {
        let dynamic = inverse_mass.gt(L::zero());
        let mut velocity = capped(velocity, L::splat(MAX_METRES_PER_SECOND), dynamic);
        let mut spin = capped(spin, spin_cap(tumbles, sub_step_seconds), dynamic);
        let (mut pull, mut push) = (Vec3s::select(dynamic, Vec3s::splat(gravity), Vec3s::zero()), force * inverse_mass);
        if let Some(extra) = extra {
            (velocity, spin) =
                (velocity * extra.movement * extra.linear_decay, spin * extra.turning * extra.angular_decay);
            (pull, push) = (pull * extra.movement * extra.gravity_gain, push * extra.movement);
        }
        Self { velocity, spin, gain: (pull + push) * L::splat(sub_step_seconds) }
    }

    /// Its motion at the end of the tick, and how far that has moved it, as the sub-steps would have them.
    #[inline(always)]
    pub fn coast(&self, sub_step_seconds: f32) -> [Twists<L>; 2] {
        let (mut velocity, mut shift) = (self.velocity, Vec3s::zero());
        for _ in 0..SUB_STEPS {
            velocity += self.gain;
            shift += velocity * L::splat(sub_step_seconds);
        }
        let turn = self.spin * L::splat(sub_step_seconds * SUB_STEPS as f32);
        [Twists { linear: velocity, angular: self.spin }, Twists { linear: shift, angular: turn }]
    }
}
