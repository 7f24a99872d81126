//! The contacts that are found but not kept: the wrong way through a one-way platform, and under a character's feet.

use glam::Vec3;

use crate::lanes::Lanes;
use crate::memory::NONE;
use crate::physics::Physics;
use crate::physics::bodies::traits::{CHARACTER, ONE_WAY};
use crate::physics::constants::{ONE_WAY_COSINE, SPECULATIVE_METRES, SWEEP_METRES};
use crate::physics::contacts::{Manifold, Pair};

/// A body with none of these traits needs no asking.
pub const TRAITS: u8 = ONE_WAY | CHARACTER;
/// A body that lands is found no deeper than this, since a faster one is swept. Deeper, it is passing through.
pub const LANDING_METRES: f32 = SWEEP_METRES - SPECULATIVE_METRES + 0.005;

#[inline]
pub fn allow(physics: &Physics<'_>, pair: &Pair, rows: [usize; 2], manifold: &Manifold) -> bool {
    if (physics.bodies.collider[rows[0]].traits | physics.bodies.collider[rows[1]].traits) & TRAITS == 0 {
        return true;
    }
    let manifold = manifold.unpack();
    let normal = Vec3::from(manifold.normal);
    let is_landing = pair.contact != NONE || manifold.separation.into_iter().fold(0.0, Lanes::min) > -LANDING_METRES;
    rows.into_iter().zip([normal, -normal]).all(|(row, outward)| {
        let collider = &physics.bodies.collider[row];
        // A character cannot give way, so it would crush what it stands on. Its weight is applied as a force.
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
