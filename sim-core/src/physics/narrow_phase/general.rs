//! Collides the pairs that no wide kernel serves, piece by piece, into one contact for each direction.

use super::clusters::{Cluster, Clusters, MOST_CLUSTERS, USUAL_CLUSTERS};
use super::commit::PairUpdate;
use super::due::Due;
use super::mesh::{Patches, Probe};
use super::seams::without_ghost;
use super::{Inputs, rules, slack};
use crate::lanes::{BLOCK_LANES, Lanes};
use crate::physics::collide::Patch;
use crate::physics::colliders::ColliderView;
use crate::physics::constants::SPECULATIVE_METRES;
use crate::physics::contacts::{Manifold, Manifolds, Pair};
use crate::physics::shapes::{Convex, Material, ShapeKind, Surface};
use crate::physics::space::Space;

struct Buffers<'a> {
    /// The pair's patches, in A's frame.
    whole: Clusters<'a>,
    /// Those of one part of a compound, in its own.
    part: Clusters<'a>,
    patches: Patches,
}

/// Fills `manifolds` and `updates` for as many of the `due` pairs as they hold, but for those that it marks as `crowded`.
pub fn collide(
    inputs: &Inputs<'_>,
    due: &[Due],
    manifolds: &mut [[Manifold; USUAL_CLUSTERS]],
    updates: &mut [PairUpdate],
    crowded: &mut [u8],
) {
    let [whole, part] = &mut [[Cluster::empty(); USUAL_CLUSTERS]; 2];
    let mut buffers = Buffers::new(whole, part);
    for (((&due, manifolds), update), crowded) in due.iter().zip(manifolds).zip(updates).zip(crowded) {
        *update = buffers.collide(inputs, due, manifolds);
        *crowded = buffers.whole.is_crowded.into();
    }
}

pub fn collide_crowded(inputs: &Inputs<'_>, due: Due, manifolds: &mut [Manifold; MOST_CLUSTERS]) -> PairUpdate {
    let [whole, part] = &mut [[Cluster::empty(); MOST_CLUSTERS]; 2];
    Buffers::new(whole, part).collide(inputs, due, manifolds)
}

impl<'a> Buffers<'a> {
    fn new(whole: &'a mut [Cluster], part: &'a mut [Cluster]) -> Self {
        Self { whole: Clusters::new(whole), part: Clusters::new(part), patches: [[Patch::empty(); BLOCK_LANES]; 2] }
    }

    fn collide(&mut self, inputs: &Inputs<'_>, due: Due, manifolds: &mut [Manifold]) -> PairUpdate {
        let (space, pair) = (inputs.space, &inputs.contacts.pairs[due.pair as usize]);
        let colliders @ [a, b] = [space.collider(pair.a), space.collider(pair.b)];
        let of_b = space.shapes.surface_of(b.shape());
        self.whole.clear();
        let separation = if b.shape().kind() < ShapeKind::Compound {
            self.find_patch(space, colliders)
        } else {
            self.find_patches(space, colliders, of_b.as_ref());
            0.0
        };
        let materials = if let Some(surface) = &of_b { surface.materials } else { &[] };
        write_manifolds(inputs, pair, colliders, &mut self.whole, materials, manifolds);
        let slack_metres = slack::granted(separation, Lanes::min(a.shape().thickness, b.shape().thickness));
        PairUpdate { rotations: colliders.map(|it| space.bodies.rotation.get(it.row)), slack_metres }
    }

    /// For two convex shapes. Returns no more than their separation.
    fn find_patch(&mut self, space: &Space<'_>, colliders @ [a, b]: [ColliderView<'_>; 2]) -> f32 {
        let (a, b) = (&space.shapes.piece(a.shape(), a.pose()), &space.shapes.piece(b.shape(), b.pose()));
        let patch = a.patch(b);
        self.whole.add(without_ghost(space, colliders, [a, b], &patch).as_ref().unwrap_or(&patch), true, 0);
        patch.axis.separation
    }

    fn find_patches(&mut self, space: &Space<'_>, colliders: [ColliderView<'_>; 2], of_b: Option<&Surface<'_>>) {
        let (shapes, [a, b]) = (&space.shapes, colliders.map(ColliderView::shape));
        let (a_pose, b_pose, is_compound) = (colliders[0].pose(), colliders[1].pose(), a.kind() == ShapeKind::Compound);
        let near_b = || shapes.bounds(b, b_pose.relative_to(a_pose)).grown(SPECULATIVE_METRES);
        shapes.pieces_in(a, a_pose, near_b, &mut |piece| {
            // The points of a compound's patches are on its surface, since its parts have different radii.
            let in_a = |patch: &Patch<f32>| match is_compound {
                true => patch.placed(piece.pose.relative_to(a_pose), piece.geometry.radius()),
                false => *patch,
            };
            match of_b {
                Some(surface) if !is_compound => {
                    Probe::new(space, colliders, piece, surface).find_patches(&mut self.whole, &mut self.patches);
                }
                Some(surface) => {
                    self.part.clear();
                    Probe::new(space, colliders, piece, surface).find_patches(&mut self.part, &mut self.patches);
                    self.part.finish().for_each(|(patch, material)| self.whole.add(&in_a(&patch), true, material));
                    self.whole.is_crowded |= self.part.is_crowded;
                }
                None => {
                    let near_piece = || piece.at(piece.pose.relative_to(b_pose)).bounds().grown(SPECULATIVE_METRES);
                    shapes.pieces_in(b, b_pose, near_piece, &mut |other| {
                        let patch = piece.patch(other);
                        if patch.points[0].is_used() {
                            let true_patch = without_ghost(space, colliders, [piece, other], &patch);
                            self.whole.add(&in_a(true_patch.as_ref().unwrap_or(&patch)), true, 0);
                        }
                    });
                }
            }
        });
    }
}

/// From a patch in the frame of A, and B's surface row.
pub fn manifold_of(
    space: &Space<'_>,
    [a, b]: [ColliderView<'_>; 2],
    patch: &Patch<f32>,
    of_b: [f32; 4],
) -> Manifolds<f32> {
    let (a_body, b_origin) = (space.bodies.pose(a.row), space.bodies.pose(b.row).position);
    let a_pose = a.pose_with(a_body);
    let mut manifold = Manifolds::new(patch, a_pose, a.shape().radius, b_origin, [a.fixture().surface_row(), of_b]);
    manifold.rebase(a_pose.position, [a_body.position, b_origin]);
    manifold
}

/// Turns patches into manifolds, each old contact passing its impulses to the one that is most like it.
fn write_manifolds(
    inputs: &Inputs<'_>,
    pair: &Pair,
    colliders @ [a, b]: [ColliderView<'_>; 2],
    clusters: &mut Clusters<'_>,
    materials: &[Material],
    out: &mut [Manifold],
) {
    let (contacts, mut count) = (inputs.contacts, 0);
    for (patch, material) in clusters.finish() {
        let material = materials.get(usize::from(material));
        let of_b = material.map_or(b.fixture().surface_row(), |it| [0.0, 0.0, it.friction, it.restitution]);
        manifold_of(inputs.space, colliders, &patch, of_b).scatter(&mut out[count..]);
        count += usize::from(patch.points[0].is_used() && rules::allow(inputs, pair, colliders, &out[count]));
    }
    if let Some(end) = out.get_mut(count) {
        *end = Manifold::EMPTY;
    }
    if count == 0 {
        return;
    }
    let (a, b) = (a.shape(), b.shape());
    let b_is_smaller = !b.kind().is_surface() && b.half.length() < a.half.length() + a.radius;
    for old in contacts.chain(pair.contact).map(|contact| contacts.manifolds[contact as usize].unpack()) {
        let likeness = |index: &usize| {
            let (normal, friction) = out[*index].normal_and_friction();
            normal.dot(old.normal) + if friction == old.friction { 0.01 } else { 0.0 }
        };
        if let Some(heir) = (0..count).max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            let mut manifold = out[heir].unpack();
            manifold.inherit(&old, b_is_smaller);
            manifold.scatter(&mut out[heir..]);
        }
    }
}
