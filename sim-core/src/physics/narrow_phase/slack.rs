//! Decides when a pair must be looked at again.
//!
//! A pair is granted some slack, which its bodies' motion uses up. Bodies that only quiver get theirs back. That keeps
//! the contacts of a settled stack as they are, and a slight lean from ever growing into a fall.

use crate::lanes::{Lanes, Quats, Vec3s};
use crate::memory::NONE;
use crate::physics::bodies::traits;
use crate::physics::collide::RoundedBox;
use crate::physics::constants::{
    JOINTED_REUSE_METRES_PER_SECOND, QUIVER_METRES, QUIVER_SHARE, REUSE_METRES, REUSE_METRES_PER_SECOND, REUSE_SHARE,
    SPECULATIVE_METRES,
};
use crate::physics::contacts::{Contacts, Manifold, Pair};
use crate::physics::space::Space;

/// The slack of a pair that must be looked at, however little it has moved.
pub const SPENT: f32 = f32::MIN;

/// The slack of a pair whose shapes are at least `separation` apart, the thinner having `thickness`.
#[inline(always)]
pub fn granted<L: Lanes>(separation: L, thickness: L) -> L {
    (separation - SPECULATIVE_METRES).max(L::zero()) + (thickness * REUSE_SHARE).min(L::splat(REUSE_METRES))
}

/// What it takes to tell how far pairs have moved.
pub struct SlackMeter<'a, 'r> {
    space: &'a Space<'r>,
    manifolds: &'a [Manifold],
    rotations: &'a [[[f32; 4]; 2]],
    seconds: f32,
    has_joints: bool,
}

impl<'a, 'r> SlackMeter<'a, 'r> {
    pub fn new(space: &'a Space<'r>, contacts: &'a mut Contacts<'_>, seconds: f32) -> (Self, &'a mut [Pair]) {
        let (manifolds, rotations) = (&*contacts.manifolds, &*contacts.rotations);
        let has_joints = *space.exclusions.joints > 0;
        (Self { space, manifolds, rotations, seconds, has_joints }, &mut contacts.pairs)
    }

    /// Takes from each pair's slack the most that its surfaces can have moved against each other in the last tick.
    pub fn spend(&self, pairs: &mut [Pair]) {
        let (bodies, travel) = (&self.space.bodies, &*self.space.bodies.travel);
        let [lively_metres, jointed_metres] =
            [REUSE_METRES_PER_SECOND, JOINTED_REUSE_METRES_PER_SECOND].map(|it| it * self.seconds);
        for pair in pairs {
            let (a, b) = (self.space.row(pair.a), self.space.row(pair.b));
            let moved = (travel[a].shift - travel[b].shift).length() + travel[a].turn_metres + travel[b].turn_metres;
            let is_jointed = |row: usize| bodies.is(row, traits::LINKED) && bodies.is_dynamic(row);
            let lively_metres =
                if self.has_joints && (is_jointed(a) || is_jointed(b)) { jointed_metres } else { lively_metres };
            let touching = pair.contact != NONE;
            pair.slack_metres = Lanes::select(touching & (moved > lively_metres), SPENT, pair.slack_metres - moved);
            if touching & (pair.slack_metres <= 0.0) & (pair.slack_metres > SPENT) {
                let contact = pair.contact as usize;
                pair.slack_metres = left_over(self.space, [a, b], &self.manifolds[contact], self.rotations[contact]);
            }
        }
    }
}

/// The slack that a touching pair has left, judged by where its bodies are and not by the way that they took.
fn left_over(space: &Space<'_>, rows: [usize; 2], manifold: &Manifold, rotations: [[f32; 4]; 2]) -> f32 {
    let bodies = &space.bodies;
    let mut drift = bodies.pose(rows[0]).position - bodies.pose(rows[1]).position - manifold.unpack().offset;
    let (mut turned, mut thickness) = (0.0, f32::MAX);
    for ((row, then), sign) in rows.into_iter().zip(rotations.map(Quats::from_row)).zip([1.0, -1.0]) {
        let (collider, now) = (space.own(row).shape(), bodies.pose(row).rotation);
        let turn = (then.conjugate() * now).xyz * 2.0;
        turned += RoundedBox::<f32>::splat(collider.core_row()).swept_by(turn);
        thickness = Lanes::min(thickness, collider.thickness);
        if let Some(extra) = bodies.extras.get(bodies.extra[row] as usize) {
            let centre = Vec3s::splat(extra.centre);
            drift += (now.rotate(centre) - then.rotate(centre)) * sign;
            turned += turn.length() * extra.eccentricity;
        }
    }
    Lanes::min(QUIVER_METRES, QUIVER_SHARE * thickness) - (drift.length() + turned)
}
