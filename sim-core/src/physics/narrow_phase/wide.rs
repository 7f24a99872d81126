//! Collides pairs of boxes, capsules and spheres, one pair in each lane.

use glam::Vec3;

use super::commit::PairUpdate;
use super::due::Due;
use super::{Inputs, general, rules, seams, slack};
use crate::lanes::{BLOCK_LANES, Lanes, prefetch};
use crate::physics::collide::{RoundedBox, Routine, convex_patch};
use crate::physics::colliders::ColliderView;
use crate::physics::constants::SUNK_METRES;
use crate::physics::contacts::{Manifold, Manifolds, Pair};
use crate::physics::geometry::Pose;
use crate::physics::shapes::ShapeKind;
use crate::physics::space::Space;

/// Fills `manifolds` and `updates`, which are whole blocks, for as many of the `due` pairs as they hold.
#[inline(always)]
pub fn collide<L: Lanes>(
    inputs: &Inputs<'_>,
    routine: Routine,
    due: &[Due],
    manifolds: &mut [Manifold],
    updates: &mut [PairUpdate],
) {
    let (space, bodies, contacts) = (inputs.space, &inputs.space.bodies, inputs.contacts);
    let out = manifolds.chunks_exact_mut(L::WIDTH).zip(updates.chunks_exact_mut(L::WIDTH));
    for (vector, (manifolds, updates)) in (0..due.len().div_ceil(L::WIDTH)).zip(out) {
        let (due, later) = due[vector * L::WIDTH..].split_at(L::WIDTH.min(due.len() - vector * L::WIDTH));
        for next in later.iter().take(L::WIDTH) {
            contacts.manifolds.get(next.contact as usize).into_iter().for_each(prefetch);
        }
        let (mut a_rows, mut b_rows, mut old) = ([0; BLOCK_LANES], [0; BLOCK_LANES], [&Manifold::EMPTY; BLOCK_LANES]);
        let ([mut of_a, mut of_b], mut attached) = ([[&space.colliders.own.fixture[0]; BLOCK_LANES]; 2], 0_u32);
        for lane in 0..L::WIDTH {
            // Spare lanes repeat the last pair.
            let pair = &contacts.pairs[due[lane.min(due.len() - 1)].pair as usize];
            let (a, b) = (space.collider(pair.a), space.collider(pair.b));
            (a_rows[lane], b_rows[lane], of_a[lane], of_b[lane]) = (a.row, b.row, a.fixture(), b.fixture());
            old[lane] = contacts.manifolds.get(pair.contact as usize).unwrap_or(&Manifold::EMPTY);
            attached |= u32::from(pair.a.attached().is_some() | pair.b.attached().is_some()) << lane;
        }
        let (a_body, b_body) = (bodies.poses::<L>(&a_rows), bodies.poses::<L>(&b_rows));
        let (mut a_pose, mut b_pose) = (a_body, b_body);
        if attached != 0 {
            let [a, b] = collider_poses(inputs, due);
            (a_pose, b_pose) = (Pose::gather(&a), Pose::gather(&b));
        }
        let a = RoundedBox::from_row(L::gather(|lane| of_a[lane].core_row()));
        let b = RoundedBox::from_row(L::gather(|lane| of_b[lane].core_row()));
        let surfaces = [L::gather(|lane| of_a[lane].surface_row()), L::gather(|lane| of_b[lane].surface_row())];

        let patch = convex_patch(routine, a, b, b_pose.relative_to(a_pose));
        let mut found = Manifolds::new(&patch, a_pose, a.radius, b_pose.position, surfaces);
        if attached != 0 {
            found.rebase(a_pose.position, [a_body.position, b_body.position]);
        }
        found.inherit(&Manifolds::gather(|lane| old[lane]), b.reach().lt(a.reach()));
        found.scatter(manifolds);
        let mut slacks = [0.0; BLOCK_LANES];
        slack::granted(patch.axis.separation, a.thickness().min(b.thickness())).store(&mut slacks);
        L::scatter_twice(
            [a_body.rotation.to_row(), b_body.rotation.to_row()],
            #[inline(always)]
            |lane, rotations| {
                updates[lane] = PairUpdate { rotations, slack_metres: slacks[lane] };
            },
        );
        for (lane, (due, manifold)) in due.iter().zip(manifolds).enumerate() {
            let is_plain =
                |row: usize, thickness: f32| bodies.is_dynamic(row) && !rules::concern(bodies, row, thickness);
            let is_plain = is_plain(a_rows[lane], of_a[lane].shape.thickness)
                && is_plain(b_rows[lane], of_b[lane].shape.thickness);
            if !is_plain || attached >> lane & 1 == 1 {
                amend(inputs, &contacts.pairs[due.pair as usize], manifold);
            }
        }
    }
}

#[inline(never)]
fn collider_poses(inputs: &Inputs<'_>, due: &[Due]) -> [[Pose<f32>; BLOCK_LANES]; 2] {
    let mut poses = [[Pose::IDENTITY; BLOCK_LANES]; 2];
    for (lane, pair) in due.iter().map(|due| &inputs.contacts.pairs[due.pair as usize]).enumerate() {
        [poses[0][lane], poses[1][lane]] = [pair.a, pair.b].map(|key| inputs.space.collider(key).pose());
    }
    poses
}

/// Replaces a manifold that is a ghost at a seam, and empties one that is against the rules.
#[inline(never)]
fn amend(inputs: &Inputs<'_>, pair: &Pair, manifold: &mut Manifold) {
    if manifold.points() == 0 {
        return;
    }
    let (space, colliders) = (inputs.space, [inputs.space.collider(pair.a), inputs.space.collider(pair.b)]);
    if seams::ground_side(colliders).is_some_and(|side| is_at_a_border(space, colliders[side], side, manifold)) {
        let [a, b] = colliders.map(|it| space.shapes.piece(it.shape(), it.pose()));
        if let Some(patch) = seams::without_ghost(space, colliders, [&a, &b], &a.patch(&b)) {
            let mut found = general::manifold_of(space, colliders, &patch, colliders[1].fixture().surface_row());
            let old = inputs.contacts.manifolds.get(pair.contact as usize).unwrap_or(&Manifold::EMPTY);
            found.inherit(&old.unpack(), !colliders[0].is_dynamic());
            found.scatter(core::slice::from_mut(manifold));
        }
    }
    if !rules::allow(inputs, pair, colliders, manifold) {
        *manifold = Manifold::EMPTY;
    }
}

/// Whether the first point is near an edge of the ground, which is a box.
fn is_at_a_border(space: &Space<'_>, ground: ColliderView<'_>, side: usize, manifold: &Manifold) -> bool {
    if ground.shape().kind() != ShapeKind::Box {
        return false;
    }
    let (manifold, body) = (manifold.unpack(), space.bodies.pose(ground.row));
    let anchor =
        body.unturn(Vec3::from(if side == 0 { manifold.anchor[0] } else { manifold.anchor[0] + manifold.offset }));
    let local = if ground.key.attached().is_some() { ground.local_pose().point_in(anchor) } else { anchor };
    (ground.shape().half - local.abs()).to_array().into_iter().filter(|&depth| depth < 2.0 * SUNK_METRES).count() > 1
}
