//! Collides pairs of boxes, capsules, spheres and small hulls, one pair in each lane.

use glam::Vec3;

use super::commit::PairUpdate;
use super::due::Due;
use super::threats::{self, Mover};
use super::{Inputs, meeting, rules, seams, slack};
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Vec3s, prefetch, set_lanes};
use crate::memory::NONE;
use crate::physics::collide::{Routine, UNUSED, WidePairs};
use crate::physics::colliders::ColliderView;
use crate::physics::constants::{SPECULATIVE_METRES, SUNK_METRES};
use crate::physics::contacts::{Manifold, Manifolds, Pair};
use crate::physics::geometry::Pose;
use crate::physics::shapes::{Convex, ShapeKind};
use crate::physics::space::Space;
use crate::position::{Origin, is_far};

/// Fills `manifolds`, `updates` and `threats`, which are whole blocks, for as many of the `due` pairs as they hold.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn collide<L: Lanes>(
    inputs: &Inputs<'_>,
    routine: Routine,
    due: &[Due],
    ((manifolds, updates), threats): ((&mut [Manifold], &mut [PairUpdate]), &mut [u8]),
) {
    let (space, bodies, contacts) = (inputs.space, &inputs.space.bodies, inputs.contacts);
    let (all_pairs, all_manifolds) = (&*contacts.pairs, &*contacts.manifolds);
    let out = manifolds.chunks_exact_mut(L::WIDTH).zip(updates.chunks_exact_mut(L::WIDTH));
    let (out, mut pairs) = (out.zip(threats.chunks_exact_mut(L::WIDTH)), WidePairs::<L>::new(&space.shapes));
    for (vector, ((manifolds, updates), threats)) in (0..due.len().div_ceil(L::WIDTH)).zip(out) {
        let (due, later) = due[vector * L::WIDTH..].split_at(L::WIDTH.min(due.len() - vector * L::WIDTH));
        for next in later.iter().take(L::WIDTH) {
            all_manifolds.get(next.contact as usize).into_iter().for_each(prefetch);
        }
        let (mut a_rows, mut b_rows, mut old) = ([0; BLOCK_LANES], [0; BLOCK_LANES], [&Manifold::EMPTY; BLOCK_LANES]);
        let ([mut of_a, mut of_b], mut attached) = ([[&space.colliders.own.fixture[0]; BLOCK_LANES]; 2], 0_u32);
        let mut of_pair = [&contacts.pairs[0]; BLOCK_LANES];
        for lane in 0..L::WIDTH {
            // Spare lanes repeat the last pair.
            let pair = &all_pairs[due[lane.min(due.len() - 1)].pair as usize];
            let (a, b) = (space.collider(pair.a), space.collider(pair.b));
            (a_rows[lane], b_rows[lane], of_a[lane], of_b[lane]) = (a.row, b.row, a.fixture(), b.fixture());
            (pairs.shapes[0][lane], pairs.shapes[1][lane], of_pair[lane]) = (a.shape(), b.shape(), pair);
            old[lane] = all_manifolds.get(pair.contact as usize).unwrap_or(&Manifold::EMPTY);
            attached |= u32::from(pair.a.attached().is_some() | pair.b.attached().is_some()) << lane;
        }
        let (mut a_body, mut b_body) = (bodies.poses::<L>(&a_rows), bodies.poses::<L>(&b_rows));
        if bodies.remainder.is_in_use() && (is_far(a_body.position) | is_far(b_body.position)).any() {
            let [a, b] = poses_of(inputs, due, |collider, origin| bodies.pose(collider.row, origin));
            (a_body, b_body) = (Pose::gather(&a), Pose::gather(&b));
        }
        let (mut a_pose, mut b_pose) = (a_body, b_body);
        if attached != 0 {
            let [a, b] = poses_of(inputs, due, |collider, origin| collider.pose(origin));
            (a_pose, b_pose) = (Pose::gather(&a), Pose::gather(&b));
        }
        let surfaces = [L::gather(|lane| of_a[lane].surface_row()), L::gather(|lane| of_b[lane].surface_row())];

        let mut hint = Vec3s::zero();
        if routine.has_hull() {
            // One of these is zero.
            let (normal, _) = Vec3s::from_row(L::gather(|lane| old[lane].0[0]));
            let (axis, _) = Vec3s::from_row(L::gather(|lane| of_pair[lane].slack_row()));
            hint = a_pose.rotation.conjugate().rotate(normal + axis);
        }
        pairs.load(routine);
        let patch = pairs.patch(&b_pose.relative_to(a_pose), &hint, &hint.length_squared().le(L::zero()));
        let ([a, b], separation) = (pairs.cores, patch.axis.separation);
        let (normal, mut load) = (a_pose.rotation.rotate(patch.axis.normal).flushed(), L::zero());
        let is_near = separation.lt(L::splat(SPECULATIVE_METRES));
        if is_near.any() {
            let mut found = Manifolds::new(&patch, a_pose, a.radius, b_pose.position, surfaces);
            if attached != 0 {
                found.rebase(a_pose.position, [a_body.position, b_body.position]);
            }
            // A bucket's pairs all had contacts, or none had.
            if due[0].contact != NONE {
                found.inherit(&Manifolds::gather(|lane| old[lane]), b.reach().lt(a.reach()));
            }
            found.scatter(manifolds);
            load = (found.impulse[0] + found.impulse[1]) + (found.impulse[2] + found.impulse[3]);
        }
        for lane in set_lanes((!is_near & L::first(L::WIDTH)).bits()) {
            manifolds[lane].0[Manifold::SEPARATION_ROW] = [UNUSED; 4];
        }

        let slack_row = slack::stored_axis(normal, separation).to_row(slack::granted(
            separation,
            surfaces[0][0].min(surfaces[1][0]),
            routine.has_hull(),
        ));
        L::scatter(slack_row, |lane, row| updates[lane].slack_row = row);
        L::scatter_twice([a_body.rotation.to_row(), b_body.rotation.to_row()], |lane, it| updates[lane].rotations = it);

        let mut may_hit = 0;
        if !inputs.forecasts.0.is_empty() {
            let a = Mover::new(L::gather_twice(|lane| inputs.forecasts.of(a_rows[lane]).rows()), surfaces[0]);
            let b = Mover::new(L::gather_twice(|lane| inputs.forecasts.of(b_rows[lane]).rows()), surfaces[1]);
            let closing = (a.shift - b.shift).dot(normal) + a.turn_metres + b.turn_metres;
            // One plane parts two convex shapes wherever they slide.
            let is_free = load.le(L::zero()) | !is_near;
            may_hit = (is_free & threats::may_hit(&[a, b], closing, separation)).bits();
        }
        (0..).zip(threats).for_each(|(lane, threat)| *threat = (may_hit >> lane & 1) as u8);
        for lane in set_lanes((is_near & L::first(due.len())).bits()) {
            let is_plain =
                |row: usize, thickness: f32| bodies.is_dynamic(row) && !rules::concern(bodies, row, thickness);
            let is_plain = is_plain(a_rows[lane], of_a[lane].shape.thickness)
                && is_plain(b_rows[lane], of_b[lane].shape.thickness);
            if !is_plain || attached >> lane & 1 == 1 {
                amend(inputs, &contacts.pairs[due[lane].pair as usize], &mut manifolds[lane]);
            }
        }
    }
}

#[inline(never)]
fn poses_of(
    inputs: &Inputs<'_>,
    due: &[Due],
    pose: impl Fn(ColliderView<'_>, Origin) -> Pose<f32>,
) -> [[Pose<f32>; BLOCK_LANES]; 2] {
    let mut poses = [[Pose::IDENTITY; BLOCK_LANES]; 2];
    for (lane, pair) in due.iter().map(|due| &inputs.contacts.pairs[due.pair as usize]).enumerate() {
        let colliders @ [a, b] = [pair.a, pair.b].map(|key| inputs.space.collider(key));
        [poses[0][lane], poses[1][lane]] = colliders.map(|it| pose(it, a.origin_with(b)));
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
        let origin = colliders[0].origin_with(colliders[1]);
        let [a, b] = colliders.map(|it| space.shapes.piece(it.shape(), it.pose(origin)));
        let bodies = colliders.map(|it| space.bodies.pose(it.row, origin));
        let own = manifold.unpack().patch(a.pose.shifted(-bodies[0].origin()), a.geometry.radius());
        if let Some(patch) = seams::without_ghost(space, colliders, [&a, &b], &own) {
            let mut found = meeting::manifold_of(colliders[0], bodies, &patch, colliders[1].fixture().surface_row());
            let old = inputs.contacts.manifolds.get(pair.contact as usize).unwrap_or(&Manifold::EMPTY);
            found.inherit(&old.unpack(), !colliders[0].is_dynamic());
            found.scatter(core::slice::from_mut(manifold));
        }
    }
    if !rules::allow(inputs, pair, colliders, manifold) {
        *manifold = Manifold::EMPTY;
    }
}

/// Whether the first point may be near an edge of the ground.
fn is_at_a_border(space: &Space<'_>, ground: ColliderView<'_>, side: usize, manifold: &Manifold) -> bool {
    if ground.shape().kind() != ShapeKind::Box {
        return ground.shape().kind() == ShapeKind::Hull;
    }
    let (manifold, body) = (manifold.unpack(), space.bodies.axes(ground.row));
    let anchor =
        body.unturn(Vec3::from(if side == 0 { manifold.anchor[0] } else { manifold.anchor[0] + manifold.offset }));
    let local = if ground.key.attached().is_some() { ground.local_pose().point_in(anchor) } else { anchor };
    (ground.shape().half - local.abs()).to_array().into_iter().filter(|&depth| depth < 2.0 * SUNK_METRES).count() > 1
}
