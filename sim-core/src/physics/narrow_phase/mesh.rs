//! Collides a convex shape with a mesh, one triangle in each lane.
//!
//! A triangle on its own has edges and corners that the surface as a whole does not, and a body that slides over the
//! surface would catch on them. Such a ghost gives itself away: another triangle through the same point comes nearer
//! to the body. That test needs no adjacency, so it also serves unwelded meshes, T-junctions and overlapping faces.

use glam::Vec3;

use super::clusters::{Clusters, MAX_CLUSTERS, least_separation};
use super::slack;
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Vec3s};
use crate::physics::Physics;
use crate::physics::bodies::{Collider, Form};
use crate::physics::collide::{Convex, Patch, Triangles};
use crate::physics::constants::{AXIS_BIAS_METRES, SPECULATIVE_METRES};
use crate::physics::contacts::{Manifold, Manifolds, Pair};
use crate::physics::geometry::{Aabb, Leaf, Pose};
use crate::physics::meshes::Mesh;

/// Triangles that pass this close to a point count as passing through it, which bridges cracks.
const SEAM_METRES: f32 = 1e-3;

/// A ghost's normal leans toward another triangle by more than the angle with this cosine: 0.8°.
const ROUND_GHOST_COSINE: f32 = 0.9999;

/// A capsule lies flat on a face within the angle with this cosine, which is a little wider: 1.1°.
const FLAT_COSINE: f32 = 0.9998;

/// A box's ghost leans further, since its normal is chosen with a bias and so is less exact: 3°.
const BOX_GHOST_COSINE: f32 = 0.9986;

/// Fills `manifolds` and `slacks` for as many of the `due` pairs as they hold.
#[inline(always)]
pub fn collide<L: Lanes>(
    physics: &Physics<'_>,
    due: &[u32],
    manifolds: &mut [[Manifold; MAX_CLUSTERS]],
    slacks: &mut [f32],
) {
    let (mut clusters, mut patches) = (Clusters::new(), [[Patch::empty(); BLOCK_LANES]; 2]);
    for ((&index, manifolds), slack_metres) in due.iter().zip(manifolds).zip(slacks) {
        let (pair, bodies) = (&physics.contacts.pairs[index as usize], &physics.bodies);
        let (body, ground) = (physics.slots.row(pair.a), physics.slots.row(pair.b));
        let probe = Probe {
            collider: &bodies.collider[body],
            pose: bodies.pose(body).relative_to(bodies.pose(ground)),
            mesh: physics.meshes.get(bodies.collider[ground].mesh),
        };
        clusters.clear();
        probe.find_patches::<L>(&mut clusters, &mut patches);
        write_manifolds(physics, pair, clusters.finish(), manifolds);
        *slack_metres = slack::granted(0.0, probe.collider.thickness());
    }
}

/// A convex shape in a mesh's frame.
struct Probe<'a> {
    collider: &'a Collider,
    pose: Pose<f32>,
    mesh: Mesh<'a>,
}

impl Probe<'_> {
    #[inline(always)]
    fn find_patches<L: Lanes>(&self, clusters: &mut Clusters, [faces, edges]: &mut [[Patch<f32>; BLOCK_LANES]; 2]) {
        let (form, shape) = (self.collider.form(), Convex::<L>::splat(self.collider.core_row()));
        let mut batches = self.mesh.batches::<L>(self.collider.convex_bounds(self.pose).grown(SPECULATIVE_METRES));
        while let Some((triangles, present)) = batches.next::<L>() {
            let triangles = triangles.relative_to(Pose::splat(self.pose));
            let nearest = triangles.nearest(form, shape);
            let near = present & nearest.axis.separation.lt(L::splat(SPECULATIVE_METRES));
            if !near.any() {
                continue;
            }
            triangles.face_patch(form, shape, &nearest).scatter(faces);
            let off_face = (near & !nearest.on_face).bits();
            if off_face != 0 {
                triangles.edge_patch(form, shape, &nearest).scatter(edges);
            }
            for lane in (0..L::WIDTH).filter(|lane| near.bits() >> lane & 1 == 1) {
                let index = batches.indices[lane];
                if off_face >> lane & 1 == 0 {
                    clusters.add(&faces[lane], true);
                    continue;
                }
                let is_real = edges[lane].points[0].is_used() && !self.is_ghost::<L>(&edges[lane], index);
                if is_real {
                    clusters.add(&edges[lane], false);
                }
                // A capsule that lies almost flat is nearest to an edge, but its far end needs the face too.
                let lies_flat =
                    form == Form::Capsule && edges[lane].axis.normal.dot(faces[lane].axis.normal) > FLAT_COSINE;
                if faces[lane].points[0].is_used() && (!is_real || lies_flat) {
                    let triangle = Triangles::gather(|_| &self.mesh.triangles[index]).relative_to(self.pose);
                    clusters.add_for_ghost(&faces[lane], triangle.corners, self.collider.radius);
                }
            }
        }
    }

    /// Whether a contact with the edge or corner of the triangle `own` is with no feature of the surface as a whole.
    #[inline(always)]
    fn is_ghost<L: Lanes>(&self, patch: &Patch<f32>, own: usize) -> bool {
        let (core, separation) = deepest(patch);
        let core_gap = self.collider.radius + separation;
        let (stand_off, cosine) = match self.collider.form() {
            Form::Box => (self.collider.thickness(), BOX_GHOST_COSINE),
            // From the core itself, so that the nearest triangle of all is never taken for a ghost.
            _ if core_gap > SEAM_METRES => (core_gap, ROUND_GHOST_COSINE),
            _ => (self.collider.radius, ROUND_GHOST_COSINE),
        };
        let on_triangle = core + patch.axis.normal * core_gap;
        let touch = Vec3::from(self.pose.transform(on_triangle));
        let viewpoint = Vec3::from(self.pose.transform(on_triangle - patch.axis.normal * stand_off));
        let rounding = 2e-7 * touch.abs().element_sum();

        // Narrower on a fine mesh, or each triangle would meet thousands of others.
        let Aabb { min, max } = self.mesh.triangles[own].bounds();
        let seam = Lanes::min(SEAM_METRES, 0.05 * (max - min).element_sum()) + rounding;

        let mut batches = self.mesh.batches::<L>(Aabb::around(touch, Vec3::splat(seam)));
        while let Some((triangles, present)) = batches.next::<L>() {
            let from_touch = triangles.seen_from(Vec3s::splat(touch)).nearest_to_origin().axis.separation;
            let from_viewpoint = triangles.seen_from(Vec3s::splat(viewpoint)).nearest_to_origin().axis.separation;
            let nearer = from_viewpoint.lt(L::splat(stand_off * cosine - rounding));
            let witnesses = (present & from_touch.lt(L::splat(seam)) & nearer).bits();
            if (0..L::WIDTH).any(|lane| witnesses >> lane & 1 == 1 && batches.indices[lane] != own) {
                return true;
            }
        }
        false
    }
}

/// The middle of a patch's deepest points, which keeps clear of the ends of an edge, and their separation.
fn deepest(patch: &Patch<f32>) -> (Vec3s<f32>, f32) {
    let least = least_separation(patch);
    let deep = patch.points.iter().filter(|point| point.separation <= least + AXIS_BIAS_METRES);
    let (sum, count) = deep.fold((Vec3s::zero(), 0.0), |(sum, count), point| (sum + point.at, count + 1.0));
    (sum * (1.0 / count), least)
}

/// Turns patches into manifolds, each old contact passing its impulses to the one that faces most nearly its way.
fn write_manifolds(physics: &Physics<'_>, pair: &Pair, patches: &[Patch<f32>], out: &mut [Manifold; MAX_CLUSTERS]) {
    if let Some(end) = out.get_mut(patches.len()) {
        *end = Manifold::EMPTY;
    }
    let (bodies, contacts) = (&physics.bodies, &physics.contacts);
    let (body, ground) = (physics.slots.row(pair.a), physics.slots.row(pair.b));
    let (pose, surfaces) = (bodies.pose(body), [body, ground].map(|row| bodies.collider[row].surface_row()));
    for (patch, out) in patches.iter().zip(out.chunks_exact_mut(1)) {
        Manifolds::new(patch, pose, bodies.collider[body].radius, bodies.pose(ground).position, surfaces).scatter(out);
    }
    for old in contacts.chain(pair.contact).map(|contact| contacts.manifolds[contact as usize].unpack()) {
        let likeness = |index: &usize| out[*index].unpack().normal.dot(old.normal);
        if let Some(heir) = (0..patches.len()).max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            let mut manifold = out[heir].unpack();
            manifold.inherit(&old, false);
            manifold.scatter(&mut out[heir..]);
        }
    }
}
