//! Decides when a pair must be looked at again.
//!
//! A pair is granted some slack, which its bodies' motion uses up. Bodies that only quiver get theirs back. That keeps
//! the contacts of a settled stack as they are, and a slight lean from ever growing into a fall.

use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::NONE;
use crate::memory::slots::Slots;
use crate::physics::Physics;
use crate::physics::bodies::{Bodies, Extra, traits};
use crate::physics::collide::Convex;
use crate::physics::constants::{
    JOINTED_REUSE_METRES_PER_SECOND, QUIVER_METRES, QUIVER_SHARE, REUSE_METRES, REUSE_METRES_PER_SECOND, REUSE_SHARE,
    SPECULATIVE_METRES,
};
use crate::physics::contacts::{Manifold, Pair};

/// The slack of a pair that must be looked at, however little it has moved.
pub const SPENT: f32 = f32::MIN;

/// The slack of a pair whose shapes are at least `separation` apart, the thinner having `thickness`.
#[inline(always)]
pub fn granted<L: Lanes>(separation: L, thickness: L) -> L {
    (separation - SPECULATIVE_METRES).max(L::zero()) + (thickness * REUSE_SHARE).min(L::splat(REUSE_METRES))
}

/// What it takes to tell how far pairs have moved.
pub struct Spender<'a, 'r> {
    slots: &'a Slots<'r>,
    bodies: &'a Bodies<'r>,
    extras: &'a [Extra],
    manifolds: &'a [Manifold],
    rotations: &'a [[[f32; 4]; 2]],
    seconds: f32,
    has_joints: bool,
}

impl<'a, 'r> Spender<'a, 'r> {
    pub fn new(physics: &'a mut Physics<'r>) -> (Self, &'a mut [Pair]) {
        let Physics { slots, bodies, extras, contacts, header, joints, .. } = physics;
        let (manifolds, rotations) = (&*contacts.manifolds, &*contacts.rotations);
        let (seconds, has_joints) = (header.tick_seconds, !joints.list.is_empty());
        (Self { slots, bodies, extras, manifolds, rotations, seconds, has_joints }, &mut contacts.pairs)
    }

    /// Takes from each pair's slack the most that its surfaces can have moved against each other in the last tick.
    pub fn spend(&self, pairs: &mut [Pair]) {
        let (bodies, travel) = (self.bodies, &*self.bodies.travel);
        let [lively_metres, jointed_metres] =
            [REUSE_METRES_PER_SECOND, JOINTED_REUSE_METRES_PER_SECOND].map(|it| it * self.seconds);
        for pair in pairs {
            let (a, b) = (self.slots.row(pair.a), self.slots.row(pair.b));
            let moved = (travel[a].shift - travel[b].shift).length() + travel[a].turn_metres + travel[b].turn_metres;
            let is_jointed = |row: usize| bodies.collider[row].is(traits::TIED) && bodies.is_dynamic(row);
            let lively_metres =
                if self.has_joints && (is_jointed(a) || is_jointed(b)) { jointed_metres } else { lively_metres };
            let touching = pair.contact != NONE;
            pair.slack_metres = Lanes::select(touching & (moved > lively_metres), SPENT, pair.slack_metres - moved);
            if touching & (pair.slack_metres <= 0.0) & (pair.slack_metres > SPENT) {
                let contact = pair.contact as usize;
                pair.slack_metres =
                    left_over(bodies, self.extras, [a, b], &self.manifolds[contact], self.rotations[contact]);
            }
        }
    }
}

/// The slack that a touching pair has left, judged by where its bodies are and not by the way that they took.
fn left_over(
    bodies: &Bodies<'_>,
    extras: &[Extra],
    rows: [usize; 2],
    manifold: &Manifold,
    rotations: [[f32; 4]; 2],
) -> f32 {
    let mut drift = bodies.pose(rows[0]).position - bodies.pose(rows[1]).position - manifold.unpack().offset;
    let (mut turned, mut thickness) = (0.0, f32::MAX);
    for ((row, then), sign) in rows.into_iter().zip(rotations.map(Quats::from_row)).zip([1.0, -1.0]) {
        let (collider, now) = (&bodies.collider[row], bodies.pose(row).rotation);
        let turn = (then.conjugate() * now).xyz * 2.0;
        turned += Convex::<f32>::splat(collider.core_row()).swept_by(turn);
        thickness = Lanes::min(thickness, collider.thickness);
        if let Some(extra) = extras.get(bodies.extra[row] as usize) {
            let centre = Vec3s::splat(extra.centre);
            drift += (now.rotate(centre) - then.rotate(centre)) * sign;
            turned += turn.length() * extra.eccentricity;
        }
    }
    Lanes::min(QUIVER_METRES, QUIVER_SHARE * thickness) - (drift.length() + turned)
}
