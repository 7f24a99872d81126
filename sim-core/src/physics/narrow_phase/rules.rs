//! The contacts that are found but not kept: the wrong way through a one-way platform, under a character's feet, and
//! across the gaps in a stack of thin things.

use glam::Vec3;

use crate::lanes::Lanes;
use crate::memory::NONE;
use crate::physics::Physics;
use crate::physics::bodies::traits::{CHARACTER, ONE_WAY};
use crate::physics::bodies::{BodyKind, Collider};
use crate::physics::constants::{ONE_WAY_COSINE, SPECULATIVE_METRES, SWEEP_METRES};
use crate::physics::contacts::{Manifold, Pair};

const TRAITS: u8 = ONE_WAY | CHARACTER;
/// A body that lands is found no deeper than this, since a faster one is swept. Deeper, it is passing through.
pub const LANDING_METRES: f32 = SWEEP_METRES - SPECULATIVE_METRES + 0.005;

/// A gap of this many half thicknesses is about to have room for the thinner body.
const OUT_OF_REACH_THICKNESSES: f32 = 1.5;

/// A body for which this is false needs no asking.
#[inline(always)]
pub fn concern(collider: &Collider) -> bool {
    collider.is(TRAITS) || is_thin(collider)
}

#[inline(always)]
fn is_thin(collider: &Collider) -> bool {
    collider.thickness * OUT_OF_REACH_THICKNESSES < SPECULATIVE_METRES && collider.kind() == BodyKind::Dynamic
}

/// In a deck of cards, each is within the speculative distance of dozens that it cannot reach in this tick.
fn is_out_of_reach(physics: &Physics<'_>, rows: [usize; 2], manifold: &Manifold) -> bool {
    let (bodies, seconds) = (&physics.bodies, physics.header.tick_seconds);
    let thin = rows.into_iter().map(|row| &bodies.collider[row]).filter(|collider| is_thin(collider));
    let Some(thickness) = thin.map(|collider| collider.thickness).reduce(Lanes::min) else { return false };
    let reach = |row: usize| {
        let [velocity, spin] = [bodies.velocity.get(row), bodies.spin.get(row)].map(|it| Vec3::from_array(it).length());
        let may_fall = bodies.is_dynamic(row) && bodies.still_seconds.get(row) == [0.0];
        let gain = if may_fall { 0.5 * physics.header.gravity.length() * seconds } else { 0.0 };
        (2.0 * (velocity + spin * (bodies.collider[row].half.length() + bodies.collider[row].radius)) + gain) * seconds
    };
    manifold.least_separation() > thickness * OUT_OF_REACH_THICKNESSES + reach(rows[0]) + reach(rows[1])
}

#[inline]
pub fn allow(physics: &Physics<'_>, pair: &Pair, rows: [usize; 2], manifold: &Manifold) -> bool {
    if is_out_of_reach(physics, rows, manifold) {
        return false;
    }
    if (physics.bodies.collider[rows[0]].traits | physics.bodies.collider[rows[1]].traits) & TRAITS == 0 {
        return true;
    }
    let manifold = manifold.unpack();
    let normal = Vec3::from(manifold.normal);
    let is_landing = pair.contact != NONE || manifold.separation.into_iter().fold(0.0, Lanes::min) > -LANDING_METRES;
    rows.into_iter().zip([normal, -normal]).all(|(row, outward)| {
        let collider = &physics.bodies.collider[row];
        // A character cannot give way, so it would crush what it stands on. The solver has it as a rider.
        let is_underfoot = collider.is(CHARACTER) && outward.y < -0.5;
        !is_underfoot && (!collider.is(ONE_WAY) || (is_landing && physics.is_solid_toward(row, outward)))
    })
}

impl Physics<'_> {
    /// Whether a body stops what touches it from the side that `outward` points to.
    pub(in crate::physics) fn is_solid_toward(&self, row: usize, outward: Vec3) -> bool {
        !self.bodies.collider[row].is(ONE_WAY)
            || self.bodies.pose(row).turn(self.extra(row).one_way).dot(outward) > ONE_WAY_COSINE
    }
}
