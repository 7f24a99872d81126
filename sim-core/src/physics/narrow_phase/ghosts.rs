//! Tells the contacts with a surface's edges from the ghosts.
//!
//! A triangle on its own has edges and corners that the surface as a whole does not, and a body that slides over the
//! surface would catch on them. Such a ghost gives itself away: another triangle through the same point comes nearer
//! to the body. That test needs no adjacency, so it also serves unwelded meshes, T-junctions and overlapping faces.

use core::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3;

use super::clusters::Clusters;
use super::mesh::Probe;
use super::seams::{self, Touch};
use crate::lanes::{Lanes, Mask, Vec3s, dispatch};
use crate::physics::bodies::BodyKind;
use crate::physics::collide::{Patch, Triangles};
use crate::physics::constants::SEAM_METRES;
use crate::physics::geometry::{Aabb, Leaf};
use crate::physics::shapes::{Convex, Core, Piece, Triangle};

/// A shape lies flat on a face within the angle with this cosine: 1.1°.
const FLAT_COSINE: f32 = 0.9998;
/// A contact pushes a shape under a face within the angle with this cosine: 8°.
const UNDER_COSINE: f32 = 0.99;
/// And along it within the angle with this sine: 6°.
const EDGE_ON_SINE: f32 = 0.1;
/// At the least tilt that is not flush, a point that is this much further than its axis says is still within a seam of the edge.
const ON_AXIS_METRES: f32 = 0.02 * SEAM_METRES;

impl Probe<'_> {
    /// For a triangle that is nearest at an edge or a corner.
    pub(super) fn add_edge(
        &self,
        face: &Patch<f32>,
        edge: &Patch<f32>,
        triangle: &Triangle,
        clusters: &mut Clusters<'_>,
    ) {
        let is_real = self.is_real(edge, triangle);
        if is_real {
            clusters.add(edge, false, triangle.material());
        }
        // A capsule that lies almost flat is nearest to an edge, but its far end needs the face too.
        let is_capsule = matches!(self.piece.geometry.core(), Some((Core::Segment, _)));
        let lies_flat = is_capsule && edge.axis.normal.dot(face.axis.normal) > FLAT_COSINE;
        if !is_real || lies_flat {
            self.add_for_ghost(face, triangle, clusters);
        }
    }

    pub(super) fn is_real(&self, edge: &Patch<f32>, triangle: &Triangle) -> bool {
        edge.points[0].is_used()
            && (self.piece.geometry.rolling_radius() == 0.0 && self.is_flush(edge, triangle)
                || !dispatch!(self.space.shapes.simd(), Self::is_ghost(self, edge, triangle)))
            && !self.meets_other_ground(edge, triangle)
    }

    /// Whether a patch along a separating axis has the nearest points. Shapes that are apart may be nearest along another, and
    /// then its points are not on the edge, so [`is_real`](Self::is_real) cannot tell.
    pub(super) fn is_at_nearest(&self, edge: &Patch<f32>, triangle: &Triangle) -> bool {
        edge.least_separation() < edge.axis.separation + ON_AXIS_METRES || self.is_flush(edge, triangle)
    }

    /// Whether it is all but along its own face, where nothing can catch.
    pub(super) fn is_flush(&self, edge: &Patch<f32>, triangle: &Triangle) -> bool {
        let (_, cosine) = seams::viewpoint(&self.piece.geometry, 0.0);
        self.pose.turn(edge.axis.normal.into()).dot(self.up_from(triangle)) < -cosine
    }

    /// Its normal on the side of the piece's middle, in the surface's frame.
    pub(super) fn up_from(&self, triangle: &Triangle) -> Vec3 {
        let (normal, middle) = (triangle.normal(), self.piece.at(self.pose).middle());
        normal * 1.0.flipped_by(normal.dot(middle - triangle.corners()[0]))
    }

    /// Faces that are seen almost edge on are cut with a border that reaches far, so a blade's point may be past the edge that it meets.
    #[inline(always)]
    fn back_at_edge(&self, touch: Vec3, edge: &Patch<f32>, triangle: &Triangle) -> Vec3 {
        let outward = -self.pose.turn(edge.axis.normal.into());
        let past = triangle.corners().iter().fold(0.0, |most, &corner| Lanes::max(most, outward.dot(corner - touch)));
        let is_edge_on = self.piece.geometry.radius() == 0.0 && outward.dot(triangle.normal()).abs() < EDGE_ON_SINE;
        if is_edge_on && past * EDGE_ON_SINE < 0.5 * SEAM_METRES { touch + outward * past } else { touch }
    }

    /// The way from a contact to its viewpoint, in the surface's frame.
    #[inline(always)]
    fn outward(&self, edge: &Patch<f32>, triangle: &Triangle) -> Vec3 {
        let (outward, up) = (-self.pose.turn(edge.axis.normal.into()), self.up_from(triangle));
        // A blade that has slipped under an edge leans too little toward the neighbour that it goes through, so that is made more.
        if self.piece.geometry.radius() == 0.0 && outward.dot(up) < -UNDER_COSINE {
            let sideways = Vec3s::<f32>::splat(outward - up * outward.dot(up)).direction_or(1e-4, Vec3s::zero());
            if sideways.1 > 1e-4 {
                return (Vec3::from(sideways.0) - up) * FRAC_1_SQRT_2;
            }
        }
        outward
    }

    pub(super) fn add_for_ghost(&self, face: &Patch<f32>, triangle: &Triangle, clusters: &mut Clusters<'_>) {
        if face.points[0].is_used() && !self.is_buried(face, triangle) {
            let corners = Triangles::gather(|_| triangle).relative_to(self.pose).corners;
            clusters.add_for_ghost(face, corners, self.piece.geometry.radius(), triangle.material());
        }
    }

    /// Whether a contact with the edge or corner of a triangle is with no feature of the surface as a whole.
    #[inline(always)]
    fn is_ghost<L: Lanes>(&self, patch: &Patch<f32>, own: &Triangle) -> bool {
        let (core, separation) = patch.deepest();
        let (stand_off, cosine) = seams::viewpoint(&self.piece.geometry, separation);
        let on_triangle = core + patch.axis.normal * (self.piece.geometry.radius() + separation);
        let touch = self.back_at_edge(self.pose.transform(on_triangle).into(), patch, own);
        let viewpoint = touch + self.outward(patch, own) * stand_off;
        let rounding = 2e-7 * touch.abs().element_sum();
        // Narrower on a fine mesh, or each triangle would meet thousands of others.
        let seam = Lanes::min(SEAM_METRES, 0.1 * Leaf::bounds(own).half().element_sum()) + rounding;

        let mut batches = self.surface.batches::<L>(Aabb::around(touch, Vec3::splat(seam)));
        while let Some((triangles, present)) = Triangles::<L>::next_of(&mut batches) {
            let from_touch = triangles.seen_from(Vec3s::splat(touch)).nearest_to_origin().axis.separation;
            let from_viewpoint = triangles.seen_from(Vec3s::splat(viewpoint)).nearest_to_origin().axis.separation;
            let nearer = from_viewpoint.lt(L::splat(stand_off * cosine - rounding));
            let witnesses = (present & from_touch.lt(L::splat(seam)) & nearer).bits();
            if (0..L::WIDTH).any(|lane| witnesses >> lane & 1 == 1 && batches.triangle(lane).tag != own.tag) {
                return true;
            }
        }
        false
    }

    /// Whether the edge is a seam with another collider.
    fn meets_other_ground(&self, patch: &Patch<f32>, triangle: &Triangle) -> bool {
        let [body, ground] = self.colliders;
        let mut others = self.space.statics.overlapping(*body.bounds());
        (self.space.bodies.kind(ground.row) == BodyKind::Kinematic || others.any(|key| key != ground.key.0))
            && self.ask(patch, triangle, |touch| touch.true_face().is_some() || touch.is_buried())
    }

    pub(super) fn is_buried(&self, patch: &Patch<f32>, triangle: &Triangle) -> bool {
        // A round shape that is on a floor has no part over a face that is under it.
        self.piece.geometry.radius() == 0.0
            && patch.points[0].is_used()
            && self.ask(patch, triangle, |touch| touch.is_buried())
    }

    fn ask(&self, patch: &Patch<f32>, triangle: &Triangle, question: impl Fn(&Touch<'_>) -> bool) -> bool {
        let ground =
            &Piece::triangle(*triangle, self.colliders[1].pose(self.colliders[0].origin_with(self.colliders[1])));
        question(&Touch::of_patch(self.space, self.colliders, [self.piece, ground], patch))
    }
}
