//! Reads joints' records into blocks.

use core::mem::offset_of;

use glam::Vec3;

use super::block::JointBlock;
use super::form;
use crate::lanes::{Ahead, BLOCK_LANES, Lanes, Mask, Mat3s, Quats, Vec3s, gather_into, prefetch};
use crate::memory::NONE;
use crate::physics::bodies::{Extra, Extras};
use crate::physics::colliders::Key;
use crate::physics::constants::{
    JOINT_CLOSING_METRES_PER_SECOND, JOINT_CLOSING_SHARE, JOINT_CORRECTION_PER_SECOND, TAUT_JOINT_CLOSING_SHARE,
};
use crate::physics::joints::JointKind;
use crate::physics::joints::{DrivenJoint, GeneralRows, Record, Servo};
use crate::physics::solver::body_view::BodyView;
use crate::physics::solver::demand::Demand;
use crate::physics::solver::entry::Entry;
use crate::physics::solver::members::Members;
use crate::physics::solver::motion::{Motions, Responses};
use crate::physics::solver::sub_step::SubStep;

#[inline(always)]
pub fn prepare<L: Lanes>(
    view: &BodyView<'_>,
    (records, general, driven): (&[Record], &[GeneralRows], &[DrivenJoint]),
    motions: &Motions<'_>,
    step: SubStep,
    all: &[[Entry; BLOCK_LANES]],
    blocks: &mut [JointBlock],
) {
    for (index, entries) in all.iter().enumerate() {
        let (ahead, block) = (Ahead::new(blocks.get(index + 1).unwrap_or(&blocks[index])), &mut blocks[index]);
        for next in all.get(index + 1).into_iter().flatten() {
            records.get(next.constraint as usize).into_iter().for_each(prefetch);
        }
        block.members = Members::of(entries);
        // Spare lanes repeat the first joint, on bodies that cannot move.
        let joints = block.members.constraints;
        let mut of_lanes = [&records[joints[0] as usize]; BLOCK_LANES];
        for (lane, record) in of_lanes.iter_mut().enumerate() {
            *record = records.get(joints[lane] as usize).unwrap_or(record);
            (block.layouts[lane], block.position.0[lane]) = (record.layout, record.position);
        }
        let records = &of_lanes;
        let is_driven = !driven.is_empty() && records.iter().any(|record| record.driven != NONE);
        block.members.has_drives = is_driven.into();
        if block.kind() == JointKind::Ball && !is_driven && !records.iter().any(|record| record.settings.is_any()) {
            block.layouts.iter_mut().for_each(|layout| layout.counts[1] = layout.counts[0]);
        }
        block.members.joint_form = form::number_of(block.kind(), &block.layouts) as u32;
        let free = block.layouts.iter().map(|layout| layout.count() - layout.locked()).max().unwrap_or(0);
        for (lane, entry) in entries.iter().enumerate() {
            let (share, speed) = match entry.demand.is(Demand::STIFF) {
                true => (TAUT_JOINT_CLOSING_SHARE, JOINT_CORRECTION_PER_SECOND),
                false => (JOINT_CLOSING_SHARE, JOINT_CLOSING_METRES_PER_SECOND),
            };
            (block.closing_rate.0[lane], block.closing_speed.0[lane]) = (share / step.seconds, speed);
        }
        for lane in block.members.offsets::<L>() {
            let records = &records[lane..][..L::WIDTH];
            ahead.fetch::<L>(0..offset_of!(JointBlock, owed), lane);
            let a = prepare_side::<L>(view, motions, block, lane, records, 0);
            ahead.fetch::<L>(offset_of!(JointBlock, apart)..offset_of!(JointBlock, drives), lane);
            let b = prepare_side::<L>(view, motions, block, lane, records, 1);
            ((b[0] - a[0]) + (b[1] - a[1])).set(&mut block.apart, lane);
            gather_into::<L, _>(&mut block.impulses, lane, [step.scale; 4], |lane| &records[lane].impulses);
            if is_driven {
                gather_into::<L, _>(&mut block.servo, lane, [1.0; 4], |lane| {
                    driven.get(records[lane].driven as usize).map_or(&Servo::NONE, |it| &it.servo)
                });
            }
            let of_general = |lane: usize| general.get(records[lane].general as usize);
            for row in 0..free {
                let scales = [step.scale, step.scale, 1.0, step.scale];
                gather_into::<L, _>(&mut block.drives[row], lane, scales, |lane| {
                    of_general(lane).map_or_else(|| &records[lane].drives[row], |it| &it.drives[row])
                });
                if block.has_target(row) {
                    gather_into::<L, _>(&mut block.all_settings[row], lane, [1.0; 4], |lane| {
                        of_general(lane).map_or(&records[lane].settings, |it| &it.settings[row])
                    });
                }
            }
            for (offset, record) in records.iter().enumerate().filter(|(_, record)| record.settling_torque > 0.0) {
                block.all_settings[0].motor_force.0[lane + offset] = record.acting_settings().motor_force;
            }
            Vec3s::<L>::zero().set(&mut block.force_sum, lane);
            Vec3s::<L>::zero().set(&mut block.torque_sum, lane);
            for row in 0..free {
                let (settings, drive) = (block.settings(row), &block.drives[row]);
                let springs = settings.stiffness.get::<L>(lane) + settings.damping.get::<L>(lane);
                let has_springs = (springs + drive.spring_impulse.get::<L>(lane).abs()).gt(L::zero());
                let has_motors =
                    (settings.motor_force.get::<L>(lane) + drive.motor_impulse.get::<L>(lane).abs()).gt(L::zero());
                block.members.has_springs |= has_springs.bits();
                block.members.has_motors |= has_motors.bits();
            }
        }
    }
}

/// Returns the body's rounded position, and the way from there to its centre.
#[cfg_attr(not(unoptimised), inline(always))]
fn prepare_side<L: Lanes>(
    view: &BodyView<'_>,
    motions: &Motions<'_>,
    block: &mut JointBlock,
    lane: usize,
    records: &[&Record],
    side: usize,
) -> [Vec3s<L>; 2] {
    let (mut rows, keys) = ([0; BLOCK_LANES], view.space.rows());
    for (row, record) in rows.iter_mut().zip(records) {
        *row = keys.row(Key::sole(record.bodies[side]));
    }
    let (pose, mut centre, mut movement) = (view.bodies.poses::<L>(&rows), Vec3s::zero(), Vec3s::splat(Vec3::ONE));
    let (anchor, _) = Vec3s::from_row(L::gather(|lane| records[lane].anchors[side].extend(0.0).to_array()));
    if !view.bodies.extras.is_empty() {
        let mut extras = [&Extra::PLAIN; BLOCK_LANES];
        for lane in 0..L::WIDTH {
            extras[lane] = view.extra(rows[lane]);
        }
        Extras { centre, movement, .. } = Extras::<L>::gather(|lane| extras[lane]);
    }
    let frame = pose.rotation * Quats::from_row(L::gather(|lane| records[lane].frames[side]));
    let solver_rows = block.members.side::<L>(side, lane);
    let (response, attitude) =
        (Responses::<L>::gather(solver_rows.of(motions.responses)), solver_rows.of(motions.attitudes));
    let into_attitude = Quats::from_row(L::gather(|lane| attitude(lane)[0])).conjugate();
    let out = &mut block.sides[side];
    into_attitude.rotate(pose.rotation.rotate(anchor - centre)).set(&mut out.arm, lane);
    for (block, value) in out.frame.iter_mut().zip((into_attitude * frame).to_row()) {
        block.set(lane, value);
    }
    let out = &mut block.mobilities[side];
    (movement * response.inverse_mass).set(&mut out.inverse_mass, lane);
    out.weight.set(lane, response.weight);
    let Mat3s { x, y, z } = response.basis;
    out.spin_gain.set(lane, x.length_squared() + y.length_squared() + z.length_squared());
    let mut to_centre = pose.rotation.rotate(centre);
    if view.bodies.remainder.is_in_use() {
        to_centre += Vec3s::from_row(L::gather(|lane| view.bodies.place(rows[lane]).remainder.extend(0.0).into())).0;
    }
    [pose.position, to_centre]
}
