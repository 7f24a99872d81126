//! Factorises the coupling of one joint's rows, J M⁻¹ Jᵀ.

use super::block::{JointBlock, Row};
use super::form::{Direction, Form, for_rows};
use crate::lanes::{Ahead, Lanes, Vec3s};

/// A row that others all but repeat keeps this share of its own coupling, which is more than the rounding error.
const LEAST_PIVOT_SHARE: f32 = 2e-6;
/// And a force keeps this share of the bodies' inverse mass. Along a locked axis, all that is left of a row is rounding.
const LEAST_MASS_SHARE: f32 = 1e-3;

/// Gaussian elimination of the locked rows. Each leaves its effective mass on the diagonal and its multipliers below.
/// What is left for the free rows is their coupling while the others hold.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn factorise<L: Lanes, const FORM: usize>(block: &mut JointBlock, form: Form<FORM>, lane: usize, ahead: Ahead) {
    let ((locked, count), [a, b], rows) = (form.counts(), &block.mobilities, &mut block.rows);
    let inverse_mass = Vec3s::<L>::get(&a.inverse_mass, lane) + Vec3s::get(&b.inverse_mass, lane);
    let (of_force, of_torque) = (
        inverse_mass.x.max(inverse_mass.y).max(inverse_mass.z) * LEAST_MASS_SHARE,
        (a.inverse_inertia_trace::<L>(lane) + b.inverse_inertia_trace::<L>(lane)) * 1e-8,
    );
    for_rows!(FORM, index in 0..count, {
        ahead.fetch::<L>(JointBlock::bytes_of_row(index), lane);
        let on_a = Vec3s::<L>::get(&rows[index].arms[0], lane) * a.weight.get::<L>(lane);
        let on_b = Vec3s::<L>::get(&rows[index].arms[1], lane) * b.weight.get::<L>(lane);
        let mut couplings = [L::zero(); 6];
        for_rows!(FORM, other in 0..index + 1, {
            let Row { arms, direction, .. } = &rows[other];
            couplings[other] = on_a.dot(Vec3s::get(&arms[0], lane)) + on_b.dot(Vec3s::get(&arms[1], lane));
            match (form.direction(index), form.direction(other)) {
                (Direction::Axis(axis), _) if other == index => couplings[other] += inverse_mass.to_array()[axis],
                (Direction::Given, Direction::Given) => {
                    couplings[other] += (Vec3s::get(&rows[index].direction, lane) * inverse_mass).dot(Vec3s::get(direction, lane));
                }
                _ => {}
            }
        });
        let least = (couplings[index] * LEAST_PIVOT_SHARE).max(if form.direction(index) == Direction::None { of_torque } else { of_force });
        for_rows!(FORM, pivot in 0..index.min(locked), {
            let coupling = couplings[pivot];
            couplings[pivot] = coupling * rows[pivot].factors[pivot].get::<L>(lane);
            for other in pivot + 1..index {
                couplings[other] -= coupling * rows[other].factors[pivot].get::<L>(lane);
            }
            couplings[index] -= coupling * couplings[pivot];
        });
        let own = couplings[index].max(least);
        couplings[index] = if index < locked { own.recip_above(1e-30) } else { own };
        for (factor, coupling) in rows[index].factors[..=index].iter_mut().zip(couplings) {
            factor.set(lane, coupling);
        }
    });
}
