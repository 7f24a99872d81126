//! Works out a joint's rows from where its bodies have got to.
//!
//! ```text
//! Along a direction n:  C = n . ((pB + rB) - (pA + rA))   J = [-n, -(rA x n), n, rB x n]
//! About an axis u:      C = a twist, or a swing           J = [0, -u, 0, u]
//! ```
//!
//! In J both arms end at one point, even while the anchors are apart, so a joint never changes angular momentum. The turn
//! from A's frame to B's is parted into a twist about the axis and a swing of the axis. Every kind has the same three rows
//! for those, and differs only in which it locks.

use core::f32::consts::TAU;

use glam::Vec3;

use super::block::{JointBlock, Row};
use super::drive;
use crate::lanes::{Lanes, Mat3s, Quats, Vec3s, unrolled};
use crate::physics::joints::JointKind;
use crate::physics::solver::motion::{Motions, Responses, Twists};

/// One body, part of the way through the tick.
struct End<L> {
    shift: Vec3s<L>,
    arm: Vec3s<L>,
    attitude: Quats<L>,
    basis: Mat3s<L>,
    weight: L,
    velocity: Vec3s<L>,
    spin: Vec3s<L>,
}

impl<L: Lanes> End<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(motions: &Motions<'_>, block: &JointBlock, lane: usize, side: usize) -> Self {
        let (rows, side) = (block.members.side::<L>(side, lane), &block.sides[side]);
        let (moved, attitude, velocity) =
            (rows.of(motions.displacements), rows.of(motions.attitudes), rows.of(motions.velocities));
        let (shift, _) = Vec3s::from_row(L::gather(|lane| moved(lane)[0]));
        let attitude = Quats::from_row(L::gather(|lane| attitude(lane)[0]));
        let Responses { basis, weight, .. } = Responses::gather(rows.of(motions.responses));
        let Twists { linear, angular } = Twists::<L>::gather(|lane| *velocity(lane));
        let arm = attitude.rotate(Vec3s::get(&side.arm, lane));
        Self { shift, arm, attitude, basis, weight, velocity: linear, spin: basis * angular }
    }

    /// The mean velocity of the arm's end over a sub-step, less its velocity now. These are Padé forms of the terms of
    /// Rodrigues' formula, which stay bounded at any spin.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn curvature_velocity(&self, seconds: f32) -> Vec3s<L> {
        let (square, along) = (self.spin.length_squared() * (seconds * seconds), self.spin.cross(self.arm));
        let sine = L::splat(1.0) / ((square * (7.0 / 360.0) + 1.0 / 6.0) * square + 1.0);
        let versine = L::splat(0.5 * seconds) / ((square * (1.0 / 240.0) + 1.0 / 12.0) * square + 1.0);
        along * (sine - 1.0) + self.spin.cross(along) * versine
    }

    /// For each of the world's axes, the scaled torque of a unit impulse along it.
    #[inline(always)]
    fn arms_of_axes(&self) -> [Vec3s<L>; 3] {
        let (Mat3s { x, y, z }, arm) = (self.basis.transposed(), self.arm);
        [y * arm.z - z * arm.y, z * arm.x - x * arm.z, x * arm.y - y * arm.x]
    }

    #[inline(always)]
    fn arm_velocity(&self) -> Vec3s<L> {
        self.velocity + self.spin.cross(self.arm)
    }
}

/// From A's anchor to B's.
#[inline(always)]
fn gap_between<L: Lanes>(block: &JointBlock, lane: usize, [a, b]: [&End<L>; 2]) -> Vec3s<L> {
    Vec3s::get(&block.apart, lane) + (b.shift - a.shift) + (b.arm - a.arm)
}

/// Ends both arms half way, or at the anchor of a body that cannot give way.
#[inline(always)]
fn join_arms<L: Lanes>(a: &mut End<L>, b: &mut End<L>, gap: Vec3s<L>) {
    let to_point = gap * (a.weight * (-b.weight * 0.5 + 1.0));
    (a.arm, b.arm) = (a.arm + to_point, b.arm + (to_point - gap));
}

#[inline(always)]
fn frames<L: Lanes>(block: &JointBlock, lane: usize, [a, b]: [&End<L>; 2]) -> [Quats<L>; 2] {
    [a.attitude * block.sides[0].frame(lane), b.attitude * block.sides[1].frame(lane)]
}

/// A joint with no rows that turn has its position measured only if that `is_wanted`.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn place<L: Lanes, const FORM: usize>(
    motions: &Motions<'_>,
    block: &mut JointBlock,
    lane: usize,
    (seconds, elapsed): (f32, f32),
    is_wanted: bool,
) {
    let (mut a, mut b) = (End::<L>::new(motions, block, lane, 0), End::<L>::new(motions, block, lane, 1));
    let gap = gap_between(block, lane, [&a, &b]);
    let (kind, layout) = (block.form::<FORM>(lane).kind(), block.form::<FORM>(lane).layout());
    if kind == JointKind::Distance {
        let (direction, length) = gap.direction_or(1e-9, Vec3s::splat(Vec3::Y));
        let across = (b.arm_velocity() - a.arm_velocity()).cross(direction).length_squared() * seconds;
        let across = across.min(length * length * (0.5 / seconds));
        let bend = across * ((length * length - across * seconds).sqrt() + length).recip_above(1e-9);
        let curvature_velocity = b.curvature_velocity(seconds) - a.curvature_velocity(seconds) + direction * bend;
        block.rows[0].set_force(lane, [&a, &b], direction, length, curvature_velocity);
        if block.members.direct != 0 {
            let across = direction.perpendicular();
            block.rows[1].set_force(lane, [&a, &b], across, L::zero(), Vec3s::zero());
            block.rows[2].set_force(lane, [&a, &b], direction.cross(across), L::zero(), Vec3s::zero());
        }
        return block.position.set(lane, length);
    }

    let has_turns = layout.count() > 3 || kind == JointKind::General;
    let mut along = L::zero();
    if layout.slides() {
        // A is pushed where B's anchor has slid to, and the Coriolis term follows that.
        let axes = Mat3s::from_rotation(a.attitude * block.sides[0].frame(lane));
        (a.arm, along) = (a.arm + gap, gap.dot(axes.x));
        let coriolis = (b.arm_velocity() - a.arm_velocity()).cross(a.spin) * L::splat(seconds);
        let curvature_velocity = coriolis + (b.curvature_velocity(seconds) - a.curvature_velocity(seconds));
        for (row, direction) in layout.force_rows().into_iter().zip([axes.x, axes.y, axes.z]) {
            block.rows[row].set_force(lane, [&a, &b], direction, gap.dot(direction), curvature_velocity);
        }
    } else {
        join_arms(&mut a, &mut b, gap);
        let curvatures = (b.curvature_velocity(seconds) - a.curvature_velocity(seconds)).to_array();
        let (on_a, on_b) = (a.arms_of_axes(), b.arms_of_axes());
        unrolled!(for axis in [0, 1, 2] {
            let row = &mut block.rows[layout.force_rows()[axis]];
            row.set(lane, [on_a[axis], on_b[axis]], gap.to_array()[axis], curvatures[axis]);
            if block.members.direct != 0 {
                Vec3s::<L>::splat(Vec3::AXES[axis]).set(&mut row.direction, lane);
            }
        });
    }
    if !has_turns && !is_wanted {
        return;
    }

    let [a_frame, b_frame] = frames(block, lane, [&a, &b]);
    let turn = Turn::new(a_frame, b_frame, kind == JointKind::General);
    let mut position = turn.twist;
    if matches!(kind, JointKind::Hinge | JointKind::General) {
        position += ((block.position.get::<L>(lane) - turn.twist) * (1.0 / TAU) + 0.5).floor() * TAU;
    }
    block.position.set(lane, if kind == JointKind::Slider { along } else { position });
    if has_turns {
        let offsets = [position, turn.swing.x * turn.swing.z, turn.swing.y * turn.swing.z];
        // Two turns do not commute.
        let commutator = b.spin.cross(a.spin) * L::splat(0.5 * seconds);
        unrolled!(for index in [0, 1, 2] {
            let (row, axis) =
                (&mut block.rows[layout.torque_rows()[index]], [turn.axes.x, turn.axes.y, turn.axes.z][index]);
            row.set(
                lane,
                [a.basis.transposed_mul(axis), b.basis.transposed_mul(axis)],
                offsets[index],
                commutator.dot(axis),
            );
            if block.members.direct != 0 {
                Vec3s::<L>::zero().set(&mut row.direction, lane);
            }
        });
        block.twist.set(lane, turn.twist);
        block.swing_shares[0].set(lane, turn.swing.x);
        block.swing_shares[1].set(lane, turn.swing.y);
        block.swing_angle.set(lane, turn.swing.z);
        if block.form::<FORM>(lane).may_be_driven() && block.members.has_drives != 0 {
            drive::aim(block, lane, ([a_frame, b_frame], turn.axes), elapsed);
        }
    }
}

struct Turn<L> {
    twist: L,
    /// Its shares of the two swing rows, and its angle.
    swing: Vec3s<L>,
    /// Spin along the first is the rate of twist. The others are across it, half way through the swing, unless they are exact.
    axes: Mat3s<L>,
}

impl<L: Lanes> Turn<L> {
    /// A swing that is locked while the other is not needs `exact` rows, which no twist has a share in.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(a: Quats<L>, b: Quats<L>, exact: bool) -> Self {
        let turn = a.conjugate() * b;
        let (Vec3s { x, y, z }, w) = (turn.xyz.flipped_by(turn.w), turn.w.abs());
        let cosine = (w * w + x * x).sqrt();
        let across = Vec3s::new(L::zero(), w * y - x * z, w * z + x * y);
        let (way, _) = across.direction_or(1e-12, Vec3s::splat(Vec3::Y));
        let sine = (y * y + z * z).sqrt();
        let half_way = a * Quats { xyz: way * sine, w: cosine + 1.0 }.normalized();
        let (mut axes, swing) = (Mat3s::from_rotation(half_way), angle(sine, cosine) * 2.0);
        if exact {
            // Spin about the swing's own axis changes its angle. Spin across that and B's axis moves it round.
            let along = a.rotate(way);
            let gain = (swing / (sine * cosine * 2.0).max(L::splat(1e-3))).max(L::splat(1.0));
            let round = b.rotate(Vec3s::splat(Vec3::X)).cross(along) * gain;
            (axes.y, axes.z) = (along * way.y - round * way.z, along * way.z + round * way.y);
        }
        Self {
            twist: angle(x, w) * 2.0,
            swing: Vec3s::new(way.y, way.z, swing),
            axes: Mat3s { x: axes.x * (L::splat(1.0) / cosine.max(L::splat(0.1))), ..axes },
        }
    }
}

/// The angle of a point whose x is not negative. Halving it twice makes the arctangent's series short.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn angle<L: Lanes>(y: L, x: L) -> L {
    let half = y * ((x * x + y * y).sqrt() + x).recip_above(1e-12);
    let quarter = half / ((half * half + 1.0).sqrt() + 1.0);
    // In pairs of terms, which do not wait for each other.
    let square = quarter * quarter;
    let (fourth, low) = (square * square, square * (-1.0 / 3.0) + 1.0);
    let high = square * (-1.0 / 11.0) + 1.0 / 9.0 + fourth * (1.0 / 13.0);
    let series = low + (square * (-1.0 / 7.0) + 1.0 / 5.0) * fourth + high * (fourth * fourth);
    series * quarter * 4.0
}

impl Row {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn set_force<L: Lanes>(
        &mut self,
        lane: usize,
        [a, b]: [&End<L>; 2],
        direction: Vec3s<L>,
        offset: L,
        curvature_velocity: Vec3s<L>,
    ) {
        let arms = [a.basis.transposed_mul(a.arm.cross(direction)), b.basis.transposed_mul(b.arm.cross(direction))];
        direction.set(&mut self.direction, lane);
        self.set(lane, arms, offset, curvature_velocity.dot(direction));
    }

    #[inline(always)]
    fn set<L: Lanes>(&mut self, lane: usize, [a, b]: [Vec3s<L>; 2], offset: L, curvature: L) {
        a.set(&mut self.arms[0], lane);
        b.set(&mut self.arms[1], lane);
        self.offset.set(lane, offset);
        self.curvature.set(lane, curvature);
    }
}
