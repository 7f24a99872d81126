//! How a body turns over a tick, gyroscopic torque included.
//!
//! Euler's equations are split into turns about single axes, each of which can be taken exactly (Touma and Wisdom;
//! McLachlan). That keeps a free body's angular momentum and bounds the error in its energy, with no damping.

use crate::lanes::{Lanes, Mask, Quats, Vec3s, unrolled};
use crate::physics::constants::SUB_STEPS;

/// The axes in turn, each with its share of a sub-step.
const SPLITTING: [(usize, f32); 5] = [(0, 0.5), (2, 0.5), (1, 1.0), (2, 0.5), (0, 0.5)];

/// Of half a turn about one axis: 152°. Twenty such turns cannot overflow a rotation that is not yet normalised.
const MOST_TANGENT: f32 = 4.0;
/// A tick in which the unsteady part of a turn is less than this is taken in one step.
const MILD_RADIANS: f32 = 0.1;

/// The rotation and the spin after a tick, for a body that the solver turned by `turn` and left with `spin`.
///
/// The two are advanced apart. They agree for a free body; after an impact they do not, and then each keeps its own
/// energy. Only the lanes of `wanted` are meaningful, and the caller must flush their zeroes, whose signs may vary.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn tumble<L: Lanes>(
    start: Quats<L>,
    inverse_inertia: Vec3s<L>,
    turn: Vec3s<L>,
    spin: Vec3s<L>,
    seconds: f32,
    wanted: L::Mask,
) -> (Quats<L>, Vec3s<L>) {
    let Vec3s { x, y, z } = inverse_inertia;
    let inertia = Vec3s::new(x.recip_above(0.0), y.recip_above(0.0), z.recip_above(0.0));
    let mut mean = start.conjugate().rotate(turn) * inertia * L::splat(1.0 / seconds);
    let mut last = start.conjugate().rotate(spin) * inertia;

    let (middle, rates) = split(inverse_inertia);
    let mut rotation = start * Quats::from_turn(mean * (middle * seconds));
    let most = mean
        .abs()
        .dot(Vec3s::new(rates[0], rates[1], rates[2]).abs())
        .max(last.abs().dot(Vec3s::new(rates[0], rates[1], rates[2]).abs()));
    let is_violent = wanted & most.gt(L::splat(MILD_RADIANS / seconds));
    for step in 0..if is_violent.any() { SUB_STEPS } else { 1 } {
        let (is_stepped, if_mild) = if step == 0 { (wanted, seconds) } else { (is_violent, 0.0) };
        let sub_step = L::select(is_violent, L::splat(seconds / SUB_STEPS as f32), L::splat(if_mild));
        unrolled!(for turn in [0, 1, 2, 3, 4] {
            let (axis, share) = SPLITTING[turn];
            if (is_stepped & rates[axis].abs().gt(L::zero())).any() {
                let rate = rates[axis] * (sub_step * share);
                rotation = turned(rotation, axis, turn_about(axis, &mut mean, rate));
                turn_about(axis, &mut last, rate);
            }
        });
    }
    let rotation = rotation.normalized();
    (rotation, rotation.rotate(last * inverse_inertia))
}

/// The same for one sub-step, from the `momentum` in the body's frame, which it keeps true. The result is to be normalised.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn tumble_once<L: Lanes>(
    start: Quats<L>,
    inverse_inertia: Vec3s<L>,
    momentum: &mut Vec3s<L>,
    seconds: f32,
) -> Quats<L> {
    let (middle, rates) = split(inverse_inertia);
    let mut rotation = start * Quats::from_turn(*momentum * (middle * seconds));
    unrolled!(for turn in [0, 1, 2, 3, 4] {
        let (axis, share) = SPLITTING[turn];
        rotation = turned(rotation, axis, turn_about(axis, momentum, rates[axis] * (seconds * share)));
    });
    rotation
}

/// The part of the inverse inertia that is the same about every axis gives a steady turn. With the middle moment, the
/// least is left over.
#[inline(always)]
fn split<L: Lanes>(Vec3s { x, y, z }: Vec3s<L>) -> (L, [L; 3]) {
    let middle = x.min(y).max(x.max(y).min(z));
    (middle, [x - middle, y - middle, z - middle])
}

/// Turns a momentum back about one of the body's axes, as it stays put in the world while the body turns by `rate` times its part about
/// that axis. Returns the tangent of half that angle.
#[cfg_attr(not(unoptimised), inline(always))]
fn turn_about<L: Lanes>(axis: usize, momentum: &mut Vec3s<L>, rate: L) -> L {
    let mut parts = momentum.to_array();
    let (half, one) = (parts[axis] * (rate * 0.5), L::splat(1.0));
    let square = half * half;
    let series = (square * (17.0 / 315.0) + 2.0 / 15.0) * (square * square) + (square * (1.0 / 3.0) + 1.0);
    let tangent = (half * series).within(L::splat(MOST_TANGENT));
    let sine = (tangent + tangent) / (tangent * tangent + one);
    let (cosine, next, after) = (one - tangent * sine, parts[(axis + 1) % 3], parts[(axis + 2) % 3]);
    (parts[(axis + 1) % 3], parts[(axis + 2) % 3]) = (next * cosine + after * sine, after * cosine - next * sine);
    *momentum = Vec3s::from_array(parts);
    tangent
}

/// A rotation after such a turn, and no longer of unit length.
#[inline(always)]
fn turned<L: Lanes>(rotation: Quats<L>, axis: usize, tangent: L) -> Quats<L> {
    let (mut row, [next, after]) = (rotation.to_row(), [(axis + 1) % 3, (axis + 2) % 3]);
    (row[axis], row[3]) = (row[axis] + row[3] * tangent, row[3] - row[axis] * tangent);
    (row[next], row[after]) = (row[next] + row[after] * tangent, row[after] - row[next] * tangent);
    Quats::from_row(row)
}
