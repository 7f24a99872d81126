//! How soft contacts are.

use core::f32::consts::TAU;

use super::block::ContactBlock;
use crate::lanes::Lanes;
use crate::physics::constants::{
    CONTACT_CYCLES_PER_SUB_STEP, CONTACT_DAMPING_RATIO, STATIC_CONTACT_CYCLES_PER_SUB_STEP,
};

/// A damped spring as an implicit step sees it (Catto, "Soft Constraints").
#[derive(Clone, Copy)]
struct Spring {
    /// The speed of pushing out, for each metre of overlap.
    rate: f32,
    /// The share of its impulse that the spring lets go in each pass.
    give: f32,
}

pub struct Springs {
    per_second: f32,
    dynamic: Spring,
    fixed: Spring,
}

impl Springs {
    pub fn new(sub_step_seconds: f32) -> Self {
        let per_second = 1.0 / sub_step_seconds;
        let spring = |cycles: f32| {
            let (phase, damping) = (TAU * cycles, 2.0 * CONTACT_DAMPING_RATIO + TAU * cycles);
            Spring { rate: per_second * phase / damping, give: 1.0 / (1.0 + phase * damping) }
        };
        Self {
            per_second,
            dynamic: spring(CONTACT_CYCLES_PER_SUB_STEP),
            fixed: spring(STATIC_CONTACT_CYCLES_PER_SUB_STEP),
        }
    }

    #[inline(always)]
    pub(super) fn softness<L: Lanes>(&self, block: &ContactBlock, lane: usize) -> Softness<L> {
        let both = block.inverse_masses[0].get::<L>(lane).min(block.inverse_masses[1].get(lane)).gt(L::zero());
        Softness {
            per_second: self.per_second,
            rate: L::select(both, L::splat(self.dynamic.rate), L::splat(self.fixed.rate)),
            give: L::select(both, L::splat(self.dynamic.give), L::splat(self.fixed.give)),
            most_speed: block.push_out.get(lane),
        }
    }
}

/// The [`Spring`] of the contact in each lane.
pub(super) struct Softness<L> {
    per_second: f32,
    rate: L,
    pub give: L,
    most_speed: L,
}

impl<L: Lanes> Softness<L> {
    #[inline(always)]
    pub fn rigid(springs: &Springs) -> Self {
        Self { per_second: springs.per_second, rate: L::zero(), give: L::zero(), most_speed: L::zero() }
    }

    /// A point that is still apart may close its gap in this sub-step, and is then stopped rigidly.
    #[inline(always)]
    pub fn bias<const PUSH: bool>(&self, separation: L) -> L {
        let closing = separation.max(L::zero()) * self.per_second;
        if PUSH { closing + (separation.min(L::zero()) * self.rate).max(-self.most_speed) } else { closing }
    }
}
