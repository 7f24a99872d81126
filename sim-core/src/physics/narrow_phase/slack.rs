//! Decides when a pair must be looked at again.
//!
//! A pair is granted some slack, which its bodies' motion uses up. Bodies that only quiver get theirs back. That keeps
//! the contacts of a settled stack as they are, and a slight lean from ever growing into a fall.

use crate::lanes::{Lanes, Quats};
use crate::memory::NONE;
use crate::physics::Physics;
use crate::physics::bodies::{Bodies, Form};
use crate::physics::collide::Convex;
use crate::physics::constants::{
    QUIVER_METRES, QUIVER_SHARE, REUSE_METRES, REUSE_METRES_PER_SECOND, REUSE_SHARE, SPECULATIVE_METRES,
};
use crate::physics::contacts::Manifold;
use crate::threads::crew::Crew;

const PAIRS_PER_CHUNK: usize = 2048;

/// The slack of a pair that must be looked at, however little it has moved.
pub const SPENT: f32 = f32::MIN;

/// The slack of a pair whose shapes are at least `separation` apart, the thinner having `thickness`.
#[inline(always)]
pub fn granted<L: Lanes>(separation: L, thickness: L) -> L {
    (separation - SPECULATIVE_METRES).max(L::zero()) + (thickness * REUSE_SHARE).min(L::splat(REUSE_METRES))
}

/// Takes from each pair's slack the most that its surfaces can have moved against each other in the last tick.
pub fn spend(physics: &mut Physics<'_>, crew: &Crew<'_>) {
    let (slots, bodies, contacts) = (&physics.slots, &physics.bodies, &mut physics.contacts);
    let (travel, manifolds, rotations) = (&*bodies.travel, &*contacts.manifolds, &*contacts.rotations);
    let (count, lively_metres) = (contacts.pairs.len(), REUSE_METRES_PER_SECOND * physics.header.tick_seconds);
    crew.for_each(&mut *contacts.pairs, count, PAIRS_PER_CHUNK, |_, pairs| {
        for pair in pairs {
            let (a, b) = (slots.row(pair.a), slots.row(pair.b));
            let moved = (travel[a].shift - travel[b].shift).length() + travel[a].turn_metres + travel[b].turn_metres;
            let touching = pair.contact != NONE;
            pair.slack_metres = Lanes::select(touching & (moved > lively_metres), SPENT, pair.slack_metres - moved);
            if touching & (pair.slack_metres <= 0.0) & (pair.slack_metres > SPENT) {
                let contact = pair.contact as usize;
                pair.slack_metres = left_over(bodies, [a, b], &manifolds[contact], rotations[contact]);
            }
        }
    });
}

/// The slack that a touching pair has left, judged by where its bodies are and not by the way that they took.
fn left_over(bodies: &Bodies<'_>, rows: [usize; 2], manifold: &Manifold, rotations: [[f32; 4]; 2]) -> f32 {
    let offset = bodies.pose(rows[0]).position - bodies.pose(rows[1]).position;
    let (mut moved, mut thickness) = ((offset - manifold.unpack().offset).length(), f32::MAX);
    for (row, then) in rows.into_iter().zip(rotations) {
        let (collider, turn) = (&bodies.collider[row], Quats::from_row(then).conjugate() * bodies.pose(row).rotation);
        moved += Convex::<f32>::splat(collider.core_row()).swept_by(turn.xyz * 2.0);
        if collider.form() != Form::Mesh {
            thickness = Lanes::min(thickness, collider.thickness());
        }
    }
    Lanes::min(QUIVER_METRES, QUIVER_SHARE * thickness) - moved
}
