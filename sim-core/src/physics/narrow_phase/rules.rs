//! The contacts that are found but not kept: the wrong way through a one-way platform, under a character's feet, and
//! across the gaps in a stack of thin things.

use glam::Vec3;

use super::Inputs;
use crate::lanes::Lanes;
use crate::memory::NONE;
use crate::physics::bodies::Bodies;
use crate::physics::bodies::traits::{CHARACTER, ONE_WAY};
use crate::physics::colliders::ColliderView;
use crate::physics::constants::{LANDING_METRES, SPECULATIVE_METRES};
use crate::physics::contacts::{Manifold, Pair};

const TRAITS: u8 = ONE_WAY | CHARACTER;

/// A gap of this many half thicknesses is about to have room for the thinner collider.
const OUT_OF_REACH_THICKNESSES: f32 = 1.5;

/// A dynamic collider for which this is false needs no asking.
#[inline(always)]
pub fn concern(bodies: &Bodies<'_>, row: usize, thickness: f32) -> bool {
    bodies.is(row, TRAITS) || is_thin(thickness)
}

#[inline(always)]
fn is_thin(thickness: f32) -> bool {
    thickness * OUT_OF_REACH_THICKNESSES < SPECULATIVE_METRES
}

/// In a deck of cards, each is within the speculative distance of dozens that it cannot reach in this tick.
fn is_out_of_reach(inputs: &Inputs<'_>, colliders: [ColliderView<'_>; 2], manifold: &Manifold) -> bool {
    let (bodies, seconds) = (&inputs.space.bodies, inputs.parameters.tick_seconds);
    let thicknesses = colliders.into_iter().filter(|it| it.is_dynamic()).map(|it| it.shape().thickness);
    let Some(thickness) = thicknesses.filter(|&it| is_thin(it)).reduce(Lanes::min) else { return false };
    let reach = |row: usize| {
        let (velocity, spin, whole) =
            (bodies.velocity_of(row).length(), bodies.spin_of(row).length(), inputs.space.own(row).shape());
        let may_fall = bodies.is_dynamic(row) && bodies.still_seconds.get(row) == [0.0];
        let gain = if may_fall { 0.5 * inputs.parameters.gravity.length() * seconds } else { 0.0 };
        (2.0 * (velocity + spin * (whole.half.length() + whole.radius + bodies.extra(row).eccentricity)) + gain)
            * seconds
    };
    manifold.least_separation()
        > thickness * OUT_OF_REACH_THICKNESSES + reach(colliders[0].row) + reach(colliders[1].row)
}

#[inline]
pub fn allow(inputs: &Inputs<'_>, pair: &Pair, colliders: [ColliderView<'_>; 2], manifold: &Manifold) -> bool {
    if is_out_of_reach(inputs, colliders, manifold) {
        return false;
    }
    let (bodies, rows) = (&inputs.space.bodies, colliders.map(|it| it.row));
    if !bodies.is(rows[0], TRAITS) && !bodies.is(rows[1], TRAITS) {
        return true;
    }
    let manifold = manifold.unpack();
    let normal = Vec3::from(manifold.normal);
    let is_landing = pair.contact != NONE || manifold.separation.into_iter().fold(0.0, Lanes::min) > -LANDING_METRES;
    rows.into_iter().zip([normal, -normal]).all(|(row, outward)| {
        // A character cannot give way, so it would crush what it stands on. The solver has it as a rider.
        let is_underfoot = bodies.is(row, CHARACTER) && outward.y < -0.5;
        !is_underfoot && (!bodies.is(row, ONE_WAY) || (is_landing && bodies.is_solid_toward(row, outward)))
    })
}
