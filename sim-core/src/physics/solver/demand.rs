//! What a constraint asks of the solver, and the load that this is judged by.

use bytemuck::{Pod, Zeroable};

use crate::lanes::Lanes;
use crate::physics::constants::{FADE_PER_TICK, SUB_STEPS};

/// A limb's demand is mild up to this severity.
const MILD_SEVERITY: u8 = 3;

/// What one constraint needs beyond the base batch: a severity, below some flags.
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Demand(u8);

impl Demand {
    pub const NONE: Self = Self(0);
    /// It bears far more than its bodies weigh.
    pub const STIFF: Self = Self(0x20);
    /// It is at the foot of something that might buckle.
    pub const TALL: Self = Self(0x40);
    /// It is about to take an impact between unequal masses.
    pub const IMPACT: Self = Self(0x80);
    /// It is about to take a lesser impact, or is a joint in violent motion. That soon passes, and is common, so all such
    /// have only a small part of the budget.
    pub const PASSING: Self = Self(0x10);
    const SEVERITY: u8 = 0xF;

    /// For one that would give way `excess` times as far as it should.
    pub fn of_excess(excess: f32) -> Self {
        Self(if excess > 1.0 { ((excess.to_bits() >> 23) - 126).min(Self::SEVERITY.into()) as u8 } else { 0 })
    }

    pub fn with(self, flag: Self, holds: bool) -> Self {
        Self(self.0 | if holds { flag.0 } else { 0 })
    }

    /// A limb shifts its load to its neighbours and the ground, so a mild demand of one is only passing.
    pub fn of_limb(self) -> Self {
        let is_mild = self != Self::NONE && self.severity() <= MILD_SEVERITY && !self.is(Self::IMPACT);
        if is_mild { Self::PASSING } else { self }
    }

    /// The excess is below 2 to this power.
    pub fn severity(self) -> u8 {
        self.0 & Self::SEVERITY
    }

    pub fn is(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    /// What meets both.
    pub fn and(self, other: Self) -> Self {
        Self((self.0 | other.0) & !Self::SEVERITY | self.severity().max(other.severity()))
    }

    /// The sub-steps that would meet it, which may be more than the most.
    pub fn sub_steps(self) -> u32 {
        (SUB_STEPS as u32) << self.severity().div_ceil(2)
    }
}

/// Follows a load, but climbs from a body's `weight` only step by step, so that the blow of a landing does not count. A
/// hard island is quicker to take its blows, so its load may climb `eagerly`.
#[inline(always)]
pub fn sustain(sustained: f32, load: f32, weight: f32, eagerly: bool) -> f32 {
    let most = Lanes::max(sustained, weight) * if eagerly { 2.0 } else { 1.3 };
    Lanes::max(Lanes::min(load, most), sustained * FADE_PER_TICK).flushed()
}

/// The share of an impulse that is no impact's, and so may be warm started.
#[inline(always)]
pub fn warm_start_share(load: f32, sustained: f32) -> f32 {
    if load > 2.0 * sustained { 2.0 * sustained / load } else { 1.0 }
}
