//! What a joint gathers over the sub-steps: its load, and how far its motor has fallen behind.

use core::f32::consts::TAU;

use super::block::JointBlock;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::JointKind;

/// A motor that uses this share of its force is slipping.
const SLIPPING_SHARE: f32 = 0.999;

#[inline(always)]
pub fn add_load<L: Lanes>(block: &mut JointBlock, lane: usize, totals: &[L; 6], force: Vec3s<L>) {
    let [twist, first, second] = block.torque_rows();
    let torque = Vec3s::new(totals[twist], totals[first], totals[second]);
    (Vec3s::get(&block.force_sum, lane) + force).set(&mut block.force_sum, lane);
    (Vec3s::get(&block.torque_sum, lane) + torque).set(&mut block.torque_sum, lane);
}

/// The free rows' offsets before a move.
pub struct Before<L> {
    offsets: [L; 3],
    twist: L,
}

impl<L: Lanes> Before<L> {
    #[inline(always)]
    pub fn note(block: &JointBlock, lane: usize) -> Self {
        let ((locked, count), mut offsets) = (block.counts(), [L::zero(); 3]);
        for (offset, row) in offsets.iter_mut().zip(&block.rows[locked..count]) {
            *offset = row.offset.get(lane);
        }
        Self { offsets, twist: block.twist.get(lane) }
    }
}

/// A motor holds a place, which moves at its speed, and not just that speed, or its errors would add up. One that slips
/// gives the place up, so with no speed it is still friction.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn track_motors<L: Lanes>(block: &mut JointBlock, lane: usize, before: &Before<L>, seconds: f32) {
    let ((locked, count), restraints) = (block.counts(), &block.restraints);
    let most = restraints.motor_force.get::<L>(lane) * (seconds * SLIPPING_SHARE);
    for free in 0..count - locked {
        let mut gain = block.rows[locked + free].offset.get::<L>(lane) - before.offsets[free];
        if free == 0 {
            let (lower, upper) = (restraints.lower_limit.get::<L>(lane), restraints.upper_limit.get::<L>(lane));
            let (back, ahead) =
                ((lower - before.offsets[0]).min(L::zero()), (upper - before.offsets[0]).max(L::zero()));
            let due = (restraints.motor_speed.get::<L>(lane) * seconds).max(back).min(ahead);
            gain -= due;
            if matches!(block.kind(), JointKind::Hinge | JointKind::Ball) {
                // From the twist, since a position of many turns is coarse.
                gain = block.twist.get::<L>(lane) - before.twist - due;
                gain -= (gain * (1.0 / TAU) + 0.5).floor() * TAU;
            }
        }
        let holds = block.impulses.motor[free].get::<L>(lane).abs().lt(most);
        let error = block.progress.motor_errors[free].get::<L>(lane) + gain;
        block.progress.motor_errors[free].set(lane, L::select(holds, error, L::zero()));
    }
}
