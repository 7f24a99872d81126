//! Collides the pairs that have a stored shape, piece by piece, into at most six contacts each.

use super::clusters::{Clusters, MAX_CLUSTERS};
use super::commit::Note;
use super::due::Due;
use super::mesh::{Patches, Probe};
use super::seams::Touch;
use super::{rules, slack};
use crate::lanes::{BLOCK_LANES, Lanes};
use crate::physics::Physics;
use crate::physics::bodies::{BodyKind, Form};
use crate::physics::collide::Patch;
use crate::physics::constants::SPECULATIVE_METRES;
use crate::physics::contacts::{Manifold, Manifolds, Pair};
use crate::physics::shapes::{Material, Piece, Surface};

struct Workbench {
    /// The pair's patches, in A's frame.
    whole: Clusters,
    /// Those of one part of a compound, in its own.
    part: Option<Clusters>,
    patches: Patches,
}

/// Fills `manifolds` and `notes` for as many of the `due` pairs as they hold.
pub fn collide(physics: &Physics<'_>, due: &[Due], manifolds: &mut [[Manifold; MAX_CLUSTERS]], notes: &mut [Note]) {
    let mut bench = Workbench { whole: Clusters::new(), part: None, patches: [[Patch::empty(); BLOCK_LANES]; 2] };
    for ((due, manifolds), note) in due.iter().zip(manifolds).zip(notes) {
        let pair = &physics.contacts.pairs[due.pair as usize];
        let rows = [physics.slots.row(pair.a), physics.slots.row(pair.b)];
        let ([a, b], poses) = physics.bodies.colliders_and_poses(rows);
        let of_b = physics.shapes.surface_of(b);
        bench.whole.clear();
        let separation = match b.form() {
            Form::Hull => bench.find_patch(physics, rows, &physics.shapes.piece(b, poses[1])),
            _ => {
                bench.find_patches(physics, rows, of_b.as_ref());
                0.0
            }
        };
        let materials = if let Some(surface) = &of_b { surface.materials } else { &[] };
        write_manifolds(physics, pair, bench.whole.finish(), materials, manifolds);
        let slack_metres = slack::granted(separation, Lanes::min(a.thickness, b.thickness));
        *note = Note { rotations: poses.map(|pose| pose.rotation.to_row()), slack_metres };
    }
}

impl Workbench {
    /// For two convex shapes. Returns no more than their separation.
    fn find_patch(&mut self, physics: &Physics<'_>, rows: [usize; 2], b: &Piece<'_>) -> f32 {
        let a = &physics.shapes.piece(&physics.bodies.collider[rows[0]], physics.bodies.pose(rows[0]));
        let patch = a.patch(b);
        self.whole.add(without_ghost(physics, rows, [a, b], &patch).as_ref().unwrap_or(&patch), true, 0);
        patch.axis.separation
    }

    fn find_patches(&mut self, physics: &Physics<'_>, rows: [usize; 2], of_b: Option<&Surface<'_>>) {
        let (bodies, shapes) = (&physics.bodies, &physics.shapes);
        let ([a, b], [a_pose, b_pose]) = bodies.colliders_and_poses(rows);
        shapes.pieces_in(
            a,
            a_pose,
            || b.bounds(b_pose.relative_to(a_pose), shapes).grown(SPECULATIVE_METRES),
            &mut |piece| {
                // The points of a compound's patches are on its surface, since its parts have different radii.
                let in_a = |patch: &Patch<f32>| match a.form() {
                    Form::Compound => patch.placed(piece.pose.relative_to(a_pose), piece.geometry.radius()),
                    _ => *patch,
                };
                match of_b {
                    Some(surface) if a.form() != Form::Compound => {
                        Probe::new(physics, rows, piece, surface).find_patches(&mut self.whole, &mut self.patches);
                    }
                    Some(surface) => {
                        let part = self.part.get_or_insert_with(Clusters::new);
                        part.clear();
                        Probe::new(physics, rows, piece, surface).find_patches(part, &mut self.patches);
                        part.finish()
                            .iter()
                            .for_each(|(patch, material)| self.whole.add(&in_a(patch), true, *material));
                    }
                    _ => shapes.pieces_in(
                        b,
                        b_pose,
                        || piece.at(piece.pose.relative_to(b_pose)).bounds().grown(SPECULATIVE_METRES),
                        &mut |other| {
                            let patch = piece.patch(other);
                            if patch.points[0].is_used() {
                                let mended = without_ghost(physics, rows, [piece, other], &patch);
                                self.whole.add(&in_a(mended.as_ref().unwrap_or(&patch)), true, 0);
                            }
                        },
                    ),
                }
            },
        );
    }
}

/// The patch to use in place of one between two solid pieces, if that is a ghost at a seam in the ground.
pub fn without_ghost(
    physics: &Physics<'_>,
    rows: [usize; 2],
    pieces: [&Piece<'_>; 2],
    patch: &Patch<f32>,
) -> Option<Patch<f32>> {
    let ([a, b], _) = physics.bodies.colliders_and_poses(rows);
    let a_is_ground = a.kind() != BodyKind::Dynamic;
    if !patch.points[0].is_used() || !(a_is_ground || b.kind() != BodyKind::Dynamic || b.form() == Form::Compound) {
        return None;
    }
    let touch = Touch::of_patch(physics, rows, pieces, patch);
    let normal = if a_is_ground {
        let point = touch.point + touch.normal * touch.separation;
        Touch { rows: [rows[1], rows[0]], body: pieces[1], ground: pieces[0], point, normal: -touch.normal, ..touch }
            .true_face()?
    } else {
        -touch.true_face()?
    };
    Some(pieces[0].patch_along(pieces[1], normal))
}

/// Turns patches into manifolds, each old contact passing its impulses to the one that is most like it.
fn write_manifolds(
    physics: &Physics<'_>,
    pair: &Pair,
    patches: &[(Patch<f32>, u8)],
    materials: &[Material],
    out: &mut [Manifold; MAX_CLUSTERS],
) {
    if patches.is_empty() {
        return out[0] = Manifold::EMPTY;
    }
    let (bodies, contacts) = (&physics.bodies, &physics.contacts);
    let rows = [physics.slots.row(pair.a), physics.slots.row(pair.b)];
    let ([a, b], [a_pose, b_pose]) = bodies.colliders_and_poses(rows);
    let mut count = 0;
    for (patch, material) in patches {
        let of_b =
            materials.get(usize::from(*material)).map_or(b.surface_row(), |it| [it.friction, it.restitution, 0.0, 0.0]);
        Manifolds::new(patch, a_pose, a.radius, b_pose.position, [a.surface_row(), of_b]).scatter(&mut out[count..]);
        count += usize::from(patch.points[0].is_used() && rules::allow(physics, pair, rows, &out[count]));
    }
    if let Some(end) = out.get_mut(count) {
        *end = Manifold::EMPTY;
    }
    let b_is_smaller = !b.form().is_surface() && b.half.length() < a.half.length() + a.radius;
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
