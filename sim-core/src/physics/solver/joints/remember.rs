//! Keeps the joints' impulses for the next tick, and their loads for the game.

use bytemuck::Pod;

use super::block::JointBlock;
use super::form::{ANY, MIXED};
use crate::lanes::{Block, Lanes, Vec3s};
use crate::physics::constants::FADE_PER_TICK;
use crate::physics::joints::{AxisSettingLanes, GeneralRows, Record};
use crate::physics::solver::sub_step::SubStep;

#[inline(always)]
pub fn remember<L: Lanes>(blocks: &[JointBlock], records: &mut [Record], general: &mut [GeneralRows], step: SubStep) {
    for block in blocks {
        match block.members.joint_form as usize {
            MIXED => remember_singly(block, records, general, step),
            _ => remember_block::<L>(block, records, general, step),
        }
    }
}

#[inline(never)]
fn remember_singly(block: &JointBlock, records: &mut [Record], general: &mut [GeneralRows], step: SubStep) {
    remember_block::<f32>(block, records, general, step);
}

#[cfg_attr(not(unoptimised), inline(always))]
fn remember_block<L: Lanes>(block: &JointBlock, records: &mut [Record], general: &mut [GeneralRows], step: SubStep) {
    let (per_second, squared_count, to_base) =
        (1.0 / (step.seconds * step.count as f32), (step.count * step.count) as f32, 1.0 / step.scale);
    for lane in block.members.offsets::<L>() {
        // Spare lanes name no record.
        let (joints, (locked, count)) =
            (&block.members.constraints[lane..][..L::WIDTH], block.form::<ANY>(lane).counts());
        for (index, [a, b, c, d]) in rows_of(&block.impulses).iter().enumerate() {
            let row = [
                kept::<L>(a, lane) * to_base,
                kept::<L>(b, lane) * to_base,
                kept::<L>(c, lane) * to_base,
                kept::<L>(d, lane) * to_base,
            ];
            L::scatter(
                row,
                #[inline(always)]
                |lane, row| {
                    if let Some(record) = records.get_mut(joints[lane] as usize) {
                        bytemuck::cast_mut::<_, [[f32; 4]; 2]>(&mut record.impulses)[index] = row;
                    }
                },
            );
        }
        for (free, drive) in block.drives[..count - locked].iter().enumerate() {
            let (motor, spring) = (kept::<L>(&drive.motor_impulse, lane), kept::<L>(&drive.spring_impulse, lane));
            let (error, driven) = (drive.motor_error.get::<L>(lane).flushed(), kept::<L>(&drive.drive_impulse, lane));
            let row = [motor * to_base, spring * to_base, error, driven * to_base];
            L::scatter(
                row,
                #[inline(always)]
                |lane, row| {
                    if let Some(record) = records.get_mut(joints[lane] as usize) {
                        let drives = general
                            .get_mut(record.general as usize)
                            .map_or(&mut record.drives[..], |it| &mut it.drives);
                        drives[free] = bytemuck::cast(row);
                    }
                },
            );
        }
        let (force, torque) = (Vec3s::<L>::get(&block.force_sum, lane), Vec3s::<L>::get(&block.torque_sum, lane));
        let (position, error) =
            (block.position.get::<L>(lane).flushed(), error_metres::<L>(block, lane) * squared_count);
        L::scatter(
            [position, force.length() * per_second, torque.length() * per_second, error],
            #[inline(always)]
            |lane, [position, force, torque, error]| {
                if let Some(record) = records.get_mut(joints[lane] as usize) {
                    (record.position, record.load) = (position, [force, torque]);
                    record.scaled_error = Lanes::max(record.scaled_error * FADE_PER_TICK, error).flushed();
                }
            },
        );
    }
}

#[inline(always)]
fn rows_of(lanes: &impl Pod) -> &[[Block; 4]] {
    bytemuck::cast_slice(core::slice::from_ref(lanes))
}

/// Zero for an impulse that is too small to matter to the lightest body.
#[inline(always)]
fn kept<L: Lanes>(impulses: &Block, lane: usize) -> L {
    L::select(impulses.get::<L>(lane).abs().lt(L::splat(1e-18)), L::zero(), impulses.get(lane))
}

/// How far a joint's anchors are from where it allows.
#[inline(always)]
fn error_metres<L: Lanes>(block: &JointBlock, lane: usize) -> L {
    let ((locked, count), mut squared) = (block.form::<ANY>(lane).counts(), L::zero());
    for row in block.layout(lane).force_rows().into_iter().filter(|&row| row < count) {
        let mut error = block.rows[row].offset.get::<L>(lane);
        if let Some(free) = row.checked_sub(locked) {
            let AxisSettingLanes { lower_limit, upper_limit, .. } = block.settings(free);
            error = (lower_limit.get::<L>(lane) - error).max(error - upper_limit.get::<L>(lane)).max(L::zero());
        }
        squared += error * error;
    }
    squared.sqrt()
}
