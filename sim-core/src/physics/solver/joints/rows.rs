//! Works out a joint's rows from where its bodies have got to.
//!
//! The turn from A's frame to B's is parted into a twist about the axis and a swing of the axis. Every kind has the same
//! three rows for those, and differs only in which it locks.

use core::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::block::{JointBlock, POSITION, Row};
use crate::lanes::{Lanes, Mat3s, Quats, Vec3s};
use crate::physics::JointKind;
use crate::physics::solver::constraint::{indices, readable};
use crate::physics::solver::free_rotation;
use crate::physics::solver::twist::{Twist, Twists};

/// A row that others all but repeat keeps this share of its own coupling, which is more than the rounding error.
const LEAST_PIVOT_SHARE: f32 = 2e-6;

/// Before the first sub-step, nothing has been applied, so all of the impulses are owed.
#[inline(always)]
pub fn refresh<L: Lanes>(displacements: &[Twist], blocks: &mut [JointBlock], is_first: bool) {
    for block in blocks {
        for lane in block.members.offsets::<L>() {
            let mut applied = [Vec3s::zero(); 3];
            if !is_first {
                let totals = block.totals::<L>(lane);
                applied = block.effect(lane, &totals);
                note_load(block, lane, &totals, applied[0]);
            }
            place_rows::<L>(displacements, block, lane);
            factorise::<L>(block, lane);
            let wanted = block.effect::<L>(lane, &block.totals(lane));
            for part in 0..3 {
                (wanted[part] - applied[part]).set(&mut block.owed[part], lane);
            }
        }
    }
}

#[inline(always)]
fn note_load<L: Lanes>(block: &mut JointBlock, lane: usize, totals: &[L; 6], force: Vec3s<L>) {
    let first = if block.kind() == JointKind::Slider { 2 } else { 3 };
    let torque = Vec3s::new(totals[first], totals[first + 1], totals[first + 2]);
    (Vec3s::get(&block.load[0], lane) + force).set(&mut block.load[0], lane);
    (Vec3s::get(&block.load[1], lane) + torque).set(&mut block.load[1], lane);
}

/// One body, part of the way through the tick.
struct End<L> {
    shift: Vec3s<L>,
    arm: Vec3s<L>,
    frame: Quats<L>,
    basis: Mat3s<L>,
}

impl<L: Lanes> End<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(displacements: &[Twist], block: &JointBlock, lane: usize, side: usize) -> Self {
        let (rows, side) = (indices::<L>(&block.members.rows[side], lane), &block.sides[side]);
        let (moved, basis) = (Twists::<L>::gather(|lane| displacements[readable(rows[lane])]), side.basis(lane));
        let turn = free_rotation::steady(basis * moved.angular);
        Self {
            shift: moved.linear,
            arm: turn.rotate(Vec3s::get(&side.arm, lane)),
            frame: turn * side.frame(lane),
            basis,
        }
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn place_rows<L: Lanes>(displacements: &[Twist], block: &mut JointBlock, lane: usize) {
    let (mut a, b) = (End::<L>::new(displacements, block, lane, 0), End::<L>::new(displacements, block, lane, 1));
    let gap = Vec3s::get(&block.apart, lane) + (b.shift - a.shift) + (b.arm - a.arm);
    let (kind, (_, count)) = (block.kind(), block.counts());
    if kind == JointKind::Distance {
        let (direction, length) = gap.direction_or(1e-9, Vec3s::splat(Vec3::Y));
        block.rows[0].set_force(lane, &a, &b, direction, length);
        return block.impulses[POSITION].set(lane, length);
    }

    let mut axes = Mat3s::from_rotation(Quats::splat(Quat::IDENTITY));
    if kind == JointKind::Slider {
        // A is pushed where B's anchor has slid to.
        (axes, a.arm) = (Mat3s::from_rotation(a.frame), a.arm + gap);
    }
    // The places of the three forces, and of the twist and the two swings.
    let (forces, torques) = match kind {
        JointKind::Slider => ([5, 0, 1], [2, 3, 4]),
        JointKind::Hinge => ([0, 1, 2], [5, 3, 4]),
        _ => ([0, 1, 2], [3, 4, 5]),
    };
    for (row, direction) in forces.into_iter().zip([axes.x, axes.y, axes.z]) {
        block.rows[row].set_force(lane, &a, &b, direction, gap.dot(direction));
    }

    let turn = Turn::new(a.frame, b.frame);
    let mut position = turn.twist;
    if kind == JointKind::Hinge {
        position += ((block.impulses[POSITION].get::<L>(lane) - turn.twist) * (1.0 / TAU) + 0.5).floor() * TAU;
    }
    block.impulses[POSITION].set(lane, if kind == JointKind::Slider { gap.dot(axes.x) } else { position });
    if count > 3 {
        let offsets = [position, turn.swing.x * turn.swing.z, turn.swing.y * turn.swing.z];
        for ((row, axis), offset) in torques.into_iter().zip([turn.axes.x, turn.axes.y, turn.axes.z]).zip(offsets) {
            block.rows[row].set(
                lane,
                Vec3s::zero(),
                [a.basis.transposed_mul(axis), b.basis.transposed_mul(axis)],
                offset,
            );
        }
        turn.swing.set(&mut block.swing, lane);
    }
}

struct Turn<L> {
    twist: L,
    /// As [`JointBlock::swing`].
    swing: Vec3s<L>,
    /// Spin along the first is the rate of twist. The others are across it, half way through the swing.
    axes: Mat3s<L>,
}

impl<L: Lanes> Turn<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn new(a: Quats<L>, b: Quats<L>) -> Self {
        let turn = a.conjugate() * b;
        let (Vec3s { x, y, z }, w) = (turn.xyz.flipped_by(turn.w), turn.w.abs());
        let cosine = (w * w + x * x).sqrt();
        let across = Vec3s::new(L::zero(), w * y - x * z, w * z + x * y);
        let (way, _) = across.direction_or(1e-12, Vec3s::splat(Vec3::Y));
        let sine = (y * y + z * z).sqrt();
        let half_way = a * Quats { xyz: way * sine, w: cosine + 1.0 }.normalized();
        let axes = Mat3s::from_rotation(half_way);
        Self {
            twist: angle(x, w) * 2.0,
            swing: Vec3s::new(way.y, way.z, angle(sine, cosine) * 2.0),
            axes: Mat3s { x: axes.x * (L::splat(1.0) / cosine.max(L::splat(0.1))), ..axes },
        }
    }
}

/// The angle of a point whose x is not negative. Halving it twice makes the arctangent's series short.
#[cfg_attr(not(unoptimised), inline(always))]
fn angle<L: Lanes>(y: L, x: L) -> L {
    let half = y * ((x * x + y * y).sqrt() + x).recip_above(1e-12);
    let quarter = half / ((half * half + 1.0).sqrt() + 1.0);
    let mut series = L::zero();
    for divisor in [13.0, -11.0, 9.0, -7.0, 5.0, -3.0, 1.0] {
        series = series * quarter * quarter + 1.0 / divisor;
    }
    series * quarter * 4.0
}

impl Row {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn set_force<L: Lanes>(&mut self, lane: usize, a: &End<L>, b: &End<L>, direction: Vec3s<L>, offset: L) {
        let arms = [a.basis.transposed_mul(a.arm.cross(direction)), b.basis.transposed_mul(b.arm.cross(direction))];
        self.set(lane, direction, arms, offset);
    }

    #[inline(always)]
    fn set<L: Lanes>(&mut self, lane: usize, direction: Vec3s<L>, [a, b]: [Vec3s<L>; 2], offset: L) {
        direction.set(&mut self.direction, lane);
        a.set(&mut self.arms[0], lane);
        b.set(&mut self.arms[1], lane);
        self.offset.set(lane, offset);
    }
}

/// Gaussian elimination of the locked rows. Each leaves its effective mass on the diagonal and its multipliers below.
/// What is left for the free rows is their coupling while the others hold.
#[cfg_attr(not(unoptimised), inline(always))]
fn factorise<L: Lanes>(block: &mut JointBlock, lane: usize) {
    let ((locked, count), [a, b], factors) = (block.counts(), &block.sides, &mut block.factors);
    let inverse_mass = Vec3s::<L>::get(&a.inverse_mass, lane) + Vec3s::get(&b.inverse_mass, lane);
    // Along a locked axis, all that is left of a row is rounding.
    let (of_force, of_torque) = (
        inverse_mass.x.max(inverse_mass.y).max(inverse_mass.z) * 1e-3,
        (a.agility::<L>(lane) + b.agility::<L>(lane)) * 1e-8,
    );
    let mut least = [L::zero(); 6];
    for (index, row) in block.rows[..count].iter().enumerate() {
        let linear = Vec3s::get(&row.direction, lane) * inverse_mass;
        let on_a = Vec3s::<L>::get(&row.arms[0], lane) * a.weight.get::<L>(lane);
        let on_b = Vec3s::<L>::get(&row.arms[1], lane) * b.weight.get::<L>(lane);
        for (other, factor) in block.rows[..=index].iter().zip(&mut factors[index]) {
            let turning = on_a.dot(Vec3s::get(&other.arms[0], lane)) + on_b.dot(Vec3s::get(&other.arms[1], lane));
            factor.set(lane, linear.dot(Vec3s::get(&other.direction, lane)) + turning);
        }
        let is_force = Vec3s::<L>::get(&row.direction, lane).length_squared().gt(L::zero());
        least[index] =
            (factors[index][index].get::<L>(lane) * LEAST_PIVOT_SHARE).max(L::select(is_force, of_force, of_torque));
    }
    for pivot in 0..count {
        let coupling = factors[pivot][pivot].get::<L>(lane).max(least[pivot]);
        if pivot >= locked {
            factors[pivot][pivot].set(lane, coupling);
            continue;
        }
        let mass = coupling.recip_above(1e-30);
        factors[pivot][pivot].set(lane, mass);
        for row in (pivot + 1..count).rev() {
            let share = factors[row][pivot].get::<L>(lane) * mass;
            #[expect(clippy::needless_range_loop, reason = "the column picks both a row and an element of another")]
            for column in pivot + 1..=row {
                let left = factors[row][column].get::<L>(lane) - share * factors[column][pivot].get::<L>(lane);
                factors[row][column].set(lane, left);
            }
            factors[row][pivot].set(lane, share);
        }
    }
}
