//! Factorises the coupling of one joint's rows, J M⁻¹ Jᵀ.

use super::block::JointBlock;
use crate::lanes::{Lanes, Vec3s};

/// A row that others all but repeat keeps this share of its own coupling, which is more than the rounding error.
pub(super) const LEAST_PIVOT_SHARE: f32 = 2e-6;
/// And a force keeps this share of the bodies' inverse mass. Along a locked axis, all that is left of a row is rounding.
pub(super) const LEAST_MASS_SHARE: f32 = 1e-3;

/// Gaussian elimination of the locked rows. Each leaves its effective mass on the diagonal and its multipliers below.
/// What is left for the free rows is their coupling while the others hold.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn factorise<L: Lanes>(block: &mut JointBlock, lane: usize) {
    let ((locked, count), [a, b], factors) = (block.counts(lane), &block.sides, &mut block.factors);
    let inverse_mass = Vec3s::<L>::get(&a.inverse_mass, lane) + Vec3s::get(&b.inverse_mass, lane);
    let (of_force, of_torque) = (
        inverse_mass.x.max(inverse_mass.y).max(inverse_mass.z) * LEAST_MASS_SHARE,
        (a.inverse_inertia_trace::<L>(lane) + b.inverse_inertia_trace::<L>(lane)) * 1e-8,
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
