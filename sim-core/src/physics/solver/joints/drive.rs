//! A drive's rows: a damped spring on each free turn, toward a target that moves.
//!
//! ```text
//! e = the rotation vector from the target to B's frame
//! C = u . e       J = [0, -u, 0, u]       torque = -I w^2 C - 2 z I w (J v - u . spin)
//! ```

use bytemuck::{Pod, Zeroable};

use super::block::{JointBlock, Row};
use super::form::ANY;
use super::rows::angle;
use crate::lanes::{Block, Lanes, Mat3s, Quats, Vec3s};

/// Each row may have this share of the torque whatever the others ask, so that none is left undamped.
const LEAST_SHARE: f32 = 0.15;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct DriveRow {
    pub error: Block,
    /// Of the target.
    pub speed: Block,
    pub stiffness: Block,
    pub damping: Block,
    pub max_torque: Block,
}

/// From the joint's frames and the axes of its three turns, `elapsed` seconds into the tick.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn aim<L: Lanes>(block: &mut JointBlock, lane: usize, ([a, b], axes): ([Quats<L>; 2], Mat3s<L>), elapsed: f32) {
    let ([x, y, z, w], spin) = (&block.servo.target, Vec3s::<L>::get(&block.servo.spin, lane));
    let target = Quats::from_row([x.get(lane), y.get(lane), z.get(lane), w.get(lane)]);
    let turn = b * (a * Quats::from_turn(spin * L::splat(elapsed)) * target).conjugate();
    let (way, sine) = turn.xyz.flipped_by(turn.w).direction_or(1e-12, Vec3s::zero());
    let error = axes.transposed_mul(way * (angle(sine, turn.w.abs()) * 2.0)).to_array();
    let speed = axes.transposed_mul(a.rotate(spin)).to_array();
    for (free, row) in block.drive_rows.iter_mut().enumerate() {
        row.error.set(lane, error[free]);
        row.speed.set(lane, speed[free]);
    }
}

/// Once the rows are factorised. The most torque is shared among them as they would use it, given the bodies' `scaled_spins`.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn tune<L: Lanes>(block: &mut JointBlock, lane: usize, scaled_spins: [Vec3s<L>; 2]) {
    let ((locked, count), servo) = (block.form::<ANY>(lane).counts(), &block.servo);
    let (rate, given) = (servo.radians_per_second.get::<L>(lane), servo.inertia.get::<L>(lane));
    let moments = moments::<L>(&block.rows[locked..count], locked, lane);
    let (mut wanted, mut squared) = ([L::zero(); 3], L::zero());
    for (free, (row, drive)) in block.rows[locked..count].iter().zip(&mut block.drive_rows).enumerate() {
        let inertia = L::select(given.gt(L::zero()), given, moments[free]);
        let (stiffness, damping) = (inertia * rate * rate, inertia * rate * servo.damping_ratio.get::<L>(lane) * 2.0);
        let speed =
            Vec3s::get(&row.arms[1], lane).dot(scaled_spins[1]) - Vec3s::get(&row.arms[0], lane).dot(scaled_spins[0]);
        let torque = stiffness * drive.error.get::<L>(lane) + damping * (speed - drive.speed.get::<L>(lane));
        wanted[free] = torque.abs().min(L::splat(1e18)) + 1e-18;
        squared += wanted[free] * wanted[free];
        drive.stiffness.set(lane, stiffness);
        drive.damping.set(lane, damping);
    }
    for (drive, wanted) in block.drive_rows[..count - locked].iter_mut().zip(wanted) {
        let share = (wanted / squared.sqrt()).max(L::splat(LEAST_SHARE));
        drive.max_torque.set(lane, servo.max_torque.get::<L>(lane) * share);
    }
}

/// The two bodies' moment of inertia about each free row, with the others held: the diagonal of the inverse of their couplings.
#[inline(always)]
fn moments<L: Lanes>(rows: &[Row], locked: usize, lane: usize) -> [L; 3] {
    let [x, y, z] = rows else {
        return [rows.first().map_or(L::zero(), |row| row.factors[locked].get::<L>(lane)).recip_above(1e-22); 3];
    };
    let own = Vec3s::<L>::new(x.factors[3].get(lane), y.factors[4].get(lane), z.factors[5].get(lane));
    let alone = Vec3s::new(own.x.recip_above(1e-22), own.y.recip_above(1e-22), own.z.recip_above(1e-22));
    // Each coupling as a cosine, so that no product overflows.
    let (root, one) = (Vec3s::new(alone.x.sqrt(), alone.y.sqrt(), alone.z.sqrt()), L::splat(1.0));
    let across = Vec3s::<L>::new(z.factors[4].get(lane), z.factors[3].get(lane), y.factors[3].get(lane));
    let cosines = across * Vec3s::new(root.y, root.z, root.x) * Vec3s::new(root.z, root.x, root.y);
    let determinant = (cosines.x * cosines.y * cosines.z * 2.0 - cosines.length_squared() + 1.0).max(L::splat(1e-6));
    let gains = (Vec3s::new(one, one, one) - cosines * cosines) * (one / determinant);
    (alone * Vec3s::new(gains.x.max(one), gains.y.max(one), gains.z.max(one))).to_array()
}
