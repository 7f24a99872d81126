//! Collides pairs of convex shapes, one pair in each lane.

use super::slack;
use crate::lanes::{BLOCK_LANES, Lanes};
use crate::physics::Physics;
use crate::physics::collide::{Convex, convex_patch};
use crate::physics::contacts::{Manifold, Manifolds, Routine};

/// Fills `manifolds` and `slacks`, which are whole blocks, for as many of the `due` pairs as they hold.
#[inline(always)]
pub fn collide<L: Lanes>(
    physics: &Physics<'_>,
    routine: Routine,
    due: &[u32],
    manifolds: &mut [Manifold],
    slacks: &mut [f32],
) {
    let (bodies, colliders, contacts) = (&physics.bodies, &*physics.bodies.collider, &physics.contacts);
    let out = manifolds.chunks_exact_mut(L::WIDTH).zip(slacks.chunks_exact_mut(L::WIDTH));
    for (due, (manifolds, slacks)) in due.chunks(L::WIDTH).zip(out) {
        let (mut a_rows, mut b_rows, mut old) = ([0; BLOCK_LANES], [0; BLOCK_LANES], [&Manifold::EMPTY; BLOCK_LANES]);
        for lane in 0..L::WIDTH {
            // Spare lanes repeat the last pair.
            let pair = &contacts.pairs[due[lane.min(due.len() - 1)] as usize];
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
        slack::granted(patch.axis.separation, a.thickness().min(b.thickness())).store(slacks);
    }
}
