//! The parts of a tick, and the passes of each.

use crate::physics::constants::SUB_STEPS;

/// One of the equal parts of a tick.
#[derive(Clone, Copy)]
pub struct SubStep {
    /// In a tick. It is a power of two.
    pub count: u32,
    pub seconds: f32,
    /// Its length over that of a base sub-step, to which stored impulses are scaled.
    pub scale: f32,
    /// Whether it is a hard island's.
    pub is_promoted: bool,
}

impl SubStep {
    pub fn base(tick_seconds: f32) -> Self {
        Self { is_promoted: false, ..Self::promoted(SUB_STEPS as u32, tick_seconds) }
    }

    pub fn promoted(count: u32, tick_seconds: f32) -> Self {
        Self { count, seconds: tick_seconds / count as f32, scale: SUB_STEPS as f32 / count as f32, is_promoted: true }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// Applies the last tick's impulses.
    WarmStart,
    /// Solves with springs that push out overlap and close joints.
    Push,
    /// Solves rigidly after a move, to take back the speed that the springs added.
    Relax,
}
