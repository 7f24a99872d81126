//! What a joint gathers over the sub-steps: its load, and how far its motor has fallen behind.

use core::f32::consts::TAU;

use super::block::JointBlock;
use super::form::Form;
use crate::lanes::{Lanes, Vec3s};

/// A motor that uses this share of its force is slipping.
const SLIPPING_SHARE: f32 = 0.999;

#[inline(always)]
pub fn add_load<L: Lanes, const FORM: usize>(
    block: &mut JointBlock,
    form: Form<FORM>,
    lane: usize,
    totals: &[L; 6],
    force: Vec3s<L>,
) {
    let [twist, first, second] = form.layout().torque_rows();
    let torque = Vec3s::new(totals[twist], totals[first], totals[second]);
    (Vec3s::get(&block.force_sum, lane) + force).set(&mut block.force_sum, lane);
    if twist.min(first) < form.counts().1 {
        (Vec3s::get(&block.torque_sum, lane) + torque).set(&mut block.torque_sum, lane);
    }
}

/// The free rows' offsets before a move.
pub struct Before<L> {
    offsets: [L; 6],
    twist: L,
}

impl<L: Lanes> Before<L> {
    #[inline(always)]
    pub fn note<const FORM: usize>(block: &JointBlock, form: Form<FORM>, lane: usize) -> Self {
        let ((locked, count), mut offsets) = (form.counts(), [L::zero(); 6]);
        for (offset, row) in offsets.iter_mut().zip(&block.rows[locked..count]) {
            *offset = row.offset.get(lane);
        }
        Self { offsets, twist: block.twist.get(lane) }
    }
}

/// A motor holds a place, which moves at its speed, and not just that speed, or its errors would add up. One that slips
/// gives the place up, so with no speed it is still friction.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn track_motors<L: Lanes, const FORM: usize>(
    block: &mut JointBlock,
    form: Form<FORM>,
    lane: usize,
    before: &Before<L>,
    seconds: f32,
) {
    let ((locked, count), layout) = (form.counts(), form.layout());
    for free in 0..count - locked {
        let (row, settings, was) = (locked + free, block.settings(free), before.offsets[free]);
        let mut gain = block.rows[row].offset.get::<L>(lane) - was;
        if form.has_target(free) {
            let (lower, upper) = (settings.lower_limit.get::<L>(lane), settings.upper_limit.get::<L>(lane));
            let due = (settings.motor_speed.get::<L>(lane) * seconds)
                .max((lower - was).min(L::zero()))
                .min((upper - was).max(L::zero()));
            if row == layout.torque_rows()[0] {
                // From the twist, since a position of many turns is coarse.
                gain = block.twist.get::<L>(lane) - before.twist;
            }
            gain -= due;
            if !layout.is_force(row) {
                gain -= (gain * (1.0 / TAU) + 0.5).floor() * TAU;
            }
        }
        let most = settings.motor_force.get::<L>(lane) * (seconds * SLIPPING_SHARE);
        let drive = &mut block.drives[free];
        let holds = drive.motor_impulse.get::<L>(lane).abs().lt(most);
        drive.motor_error.set(lane, L::select(holds, drive.motor_error.get::<L>(lane) + gain, L::zero()));
    }
}
