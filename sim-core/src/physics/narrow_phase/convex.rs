//! Collides pairs of primitives, one pair in each lane.

use super::commit::Note;
use super::due::Due;
use super::{rules, slack, stored};
use crate::lanes::{BLOCK_LANES, Lanes, prefetch};
use crate::physics::Physics;
use crate::physics::bodies::{BodyKind, Form};
use crate::physics::collide::{Convex, Patch, convex_patch};
use crate::physics::constants::SUNK_METRES;
use crate::physics::contacts::{Manifold, Manifolds, Pair, Routine};

/// Fills `manifolds` and `notes`, which are whole blocks, for as many of the `due` pairs as they hold.
#[inline(always)]
pub fn collide<L: Lanes>(
    physics: &Physics<'_>,
    routine: Routine,
    due: &[Due],
    manifolds: &mut [Manifold],
    notes: &mut [Note],
) {
    let (bodies, colliders, contacts) = (&physics.bodies, &*physics.bodies.collider, &physics.contacts);
    let out = manifolds.chunks_exact_mut(L::WIDTH).zip(notes.chunks_exact_mut(L::WIDTH));
    for (vector, (manifolds, notes)) in (0..due.len().div_ceil(L::WIDTH)).zip(out) {
        let (due, later) = due[vector * L::WIDTH..].split_at(L::WIDTH.min(due.len() - vector * L::WIDTH));
        for next in later.iter().take(L::WIDTH) {
            contacts.manifolds.get(next.contact as usize).into_iter().for_each(prefetch);
        }
        let (mut a_rows, mut b_rows, mut old) = ([0; BLOCK_LANES], [0; BLOCK_LANES], [&Manifold::EMPTY; BLOCK_LANES]);
        for lane in 0..L::WIDTH {
            // Spare lanes repeat the last pair.
            let pair = &contacts.pairs[due[lane.min(due.len() - 1)].pair as usize];
            (a_rows[lane], b_rows[lane]) = (physics.slots.row(pair.a), physics.slots.row(pair.b));
            old[lane] = contacts.manifolds.get(pair.contact as usize).unwrap_or(&Manifold::EMPTY);
        }
        let (a_pose, b_pose) = (bodies.poses::<L>(&a_rows), bodies.poses::<L>(&b_rows));
        let a = Convex::from_row(L::gather(|lane| colliders[a_rows[lane]].core_row()));
        let b = Convex::from_row(L::gather(|lane| colliders[b_rows[lane]].core_row()));
        let surfaces = [
            L::gather(|lane| colliders[a_rows[lane]].surface_row()),
            L::gather(|lane| colliders[b_rows[lane]].surface_row()),
        ];

        let patch = convex_patch(routine, a, b, b_pose.relative_to(a_pose));
        let mut found = Manifolds::new(&patch, a_pose, a.radius, b_pose.position, surfaces);
        found.inherit(&Manifolds::gather(|lane| old[lane]), b.reach().lt(a.reach()));
        found.scatter(manifolds);
        let mut slacks = [0.0; BLOCK_LANES];
        slack::granted(patch.axis.separation, a.thickness().min(b.thickness())).store(&mut slacks);
        L::scatter_twice(
            [a_pose.rotation.to_row(), b_pose.rotation.to_row()],
            #[inline(always)]
            |lane, rotations| {
                notes[lane] = Note { rotations, slack_metres: slacks[lane] };
            },
        );
        for (lane, (due, manifold)) in due.iter().zip(manifolds).enumerate() {
            let rows = [a_rows[lane], b_rows[lane]];
            let [a, b] = [&colliders[rows[0]], &colliders[rows[1]]];
            if a.kind() != BodyKind::Dynamic || b.kind() != BodyKind::Dynamic || rules::concern(a) || rules::concern(b)
            {
                amend(physics, &contacts.pairs[due.pair as usize], rows, manifold);
            }
        }
    }
}

/// Mends a manifold that is a ghost at a seam, and empties one that is against the rules.
#[inline(never)]
fn amend(physics: &Physics<'_>, pair: &Pair, rows: [usize; 2], manifold: &mut Manifold) {
    if manifold.points() == 0 {
        return;
    }
    let bodies = &physics.bodies;
    if is_at_a_border(physics, rows, manifold) {
        let [a, b] = rows.map(|row| physics.shapes.piece(&bodies.collider[row], bodies.pose(row)));
        if let Some(patch) = stored::without_ghost(physics, rows, [&a, &b], &a.patch(&b)) {
            *manifold = replacement(physics, pair, rows, &patch);
        }
    }
    if !rules::allow(physics, pair, rows, manifold) {
        *manifold = Manifold::EMPTY;
    }
}

/// Whether the first point is near an edge of a box that is not dynamic.
fn is_at_a_border(physics: &Physics<'_>, rows: [usize; 2], manifold: &Manifold) -> bool {
    let (bodies, manifold) = (&physics.bodies, manifold.unpack());
    rows.into_iter().zip([manifold.anchor[0], manifold.anchor[0] + manifold.offset]).any(|(row, anchor)| {
        let collider = &bodies.collider[row];
        let inside = || collider.half - bodies.pose(row).unturn(anchor.into()).abs();
        !bodies.is_dynamic(row)
            && collider.form() == Form::Box
            && inside().to_array().into_iter().filter(|&depth| depth < 2.0 * SUNK_METRES).count() > 1
    })
}

fn replacement(physics: &Physics<'_>, pair: &Pair, rows: [usize; 2], patch: &Patch<f32>) -> Manifold {
    let ([a, b], [a_pose, b_pose]) = physics.bodies.colliders_and_poses(rows);
    let mut found = Manifolds::new(patch, a_pose, a.radius, b_pose.position, [a.surface_row(), b.surface_row()]);
    let old = physics.contacts.manifolds.get(pair.contact as usize).unwrap_or(&Manifold::EMPTY);
    found.inherit(&old.unpack(), a.kind() != BodyKind::Dynamic);
    let mut out = [Manifold::EMPTY];
    found.scatter(&mut out);
    out[0]
}
