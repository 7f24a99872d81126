//! Collides a convex piece with a mesh or a height field, one triangle in each lane.

use glam::Vec3;

use super::Inputs;
use super::clusters::Clusters;
use super::meeting::Meeting;
use super::seams;
use crate::lanes::{BLOCK_LANES, Lanes, Mask, Vec3s, dispatch, set_lanes};
use crate::physics::collide::{Candidates, Patch, RoundedBox, Triangles};
use crate::physics::colliders::ColliderView;
use crate::physics::constants::{APART_SINKING_SHARE, SOLVER_LEAD_TICKS, SPECULATIVE_METRES};
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::shapes::{Convex, Core, Geometry, Hull, Piece, ShapeKind, Surface, Triangle};
use crate::physics::space::{Forecast, Space};

/// A piece that moves further in a tick is left to the sweep.
const LOOK_AHEAD_THICKNESSES: f32 = 2.0;

/// Room for the patches of a vector of triangles: along their faces, and at their edges.
pub type Patches = [[Patch<f32>; BLOCK_LANES]; 2];

/// Adds a meeting's patches to the first of the `clusters`; the second is for one part of a compound. Returns a distance that they
/// are apart by, or else zero, and whether the way ahead is clear.
pub fn collide_with_surface(
    &Inputs { space, forecasts, .. }: &Inputs<'_>,
    meeting: &Meeting<'_>,
    surface: &Surface<'_>,
    [whole, part]: [&mut Clusters<'_>; 2],
    patches: &mut Patches,
) -> (f32, bool) {
    let (shapes, &Meeting { colliders: colliders @ [a, b], poses: [a_pose, b_pose], margin, .. }) =
        (&space.shapes, meeting);
    let near = || shapes.bounds(a.shape(), a_pose.relative_to(b_pose)).grown(margin);
    if margin > SPECULATIVE_METRES && !shapes.has_leaf_in(&surface.tree, near()) {
        return (margin, false);
    }
    if a.shape().kind() != ShapeKind::Compound {
        let piece = &shapes.piece(a.shape(), a_pose);
        let mut probe = Probe::new(space, colliders, piece, surface);
        if meeting.looks_ahead && b.row >= space.bodies.awake() {
            probe.look_along(forecasts.of(a.row));
        }
        return (0.0, probe.find_patches(whole, patches));
    }
    let near_b = || shapes.bounds(b.shape(), b_pose.relative_to(a_pose)).grown(SPECULATIVE_METRES);
    shapes.pieces_in(a.shape(), a_pose, near_b, &mut |piece| {
        part.clear();
        Probe::new(space, colliders, piece, surface).find_patches(part, patches);
        for (patch, material) in part.finish() {
            whole.add(&patch.placed(piece.pose.relative_to(a_pose), piece.geometry.radius()), true, material);
        }
        whole.is_crowded |= part.is_crowded;
    });
    (0.0, false)
}

/// One piece against one surface.
pub(super) struct Probe<'a> {
    pub space: &'a Space<'a>,
    /// The body, and the ground.
    pub colliders: [ColliderView<'a>; 2],
    /// Measured from the pair's origin.
    pub piece: &'a Piece<'a>,
    /// Of the piece, in the surface's frame.
    pub pose: Pose<f32>,
    pub surface: &'a Surface<'a>,
    /// In the piece's frame: its shift in the coming tick, and how far its turn moves it. It is given where the surface is still.
    motion: Option<(Vec3, f32)>,
}

impl<'a> Probe<'a> {
    #[inline(always)]
    fn new(
        space: &'a Space<'a>,
        colliders: [ColliderView<'a>; 2],
        piece: &'a Piece<'a>,
        surface: &'a Surface<'a>,
    ) -> Self {
        let ground = colliders[1].pose(colliders[0].origin_with(colliders[1]));
        Self {
            space,
            colliders,
            piece,
            pose: if ground.is_identity() { piece.pose } else { piece.pose.relative_to(ground) },
            surface,
            motion: None,
        }
    }

    #[inline(always)]
    fn look_along(&mut self, forecast: &Forecast) {
        let is_near =
            forecast.shift.length() + forecast.turn_metres < LOOK_AHEAD_THICKNESSES * self.piece.geometry.thickness();
        self.motion = is_near.then(|| (self.piece.pose.unturn(forecast.shift), forecast.turn_metres));
    }

    /// Adds patches in the piece's frame. Returns whether it is sure to hit no triangle in the coming tick.
    fn find_patches(&self, clusters: &mut Clusters<'_>, patches: &mut Patches) -> bool {
        let (simd, near) =
            (self.space.shapes.simd(), self.piece.at(self.pose).tight_bounds().grown(SPECULATIVE_METRES));
        match self.piece.geometry.core() {
            Some(core) => dispatch!(simd, Self::of_rounded_box(self, core, near, clusters, patches)),
            None => {
                if let Geometry::Hull(hull) = &self.piece.geometry
                    && hull.is_small()
                {
                    dispatch!(simd, Self::of_hull(self, hull, near, clusters, patches));
                    return false;
                }
                dispatch!(simd, Self::of_any(self, near, clusters));
                false
            }
        }
    }

    #[inline(always)]
    fn of_rounded_box<L: Lanes>(
        &self,
        (core, row): (Core, [f32; 4]),
        near: Aabb,
        clusters: &mut Clusters<'_>,
        patches: &mut Patches,
    ) -> bool {
        let (shape, [faces, edges]) = (RoundedBox::<L>::splat(row), patches);
        let sinking = seams::allowed_sinking(self.piece.geometry.thickness());
        let ((shift, turn_metres), mut is_clear) = (self.motion.unwrap_or_default(), self.motion.is_some());
        let ahead = near.grown(turn_metres - SPECULATIVE_METRES).swept(self.pose.turn(shift));
        let mut batches = self.surface.batches::<L>(near.union(ahead));
        while let Some((triangles, present)) = Triangles::<L>::next_of(&mut batches) {
            let triangles = triangles.relative_to(Pose::splat(self.pose));
            let nearest = triangles.nearest(core, shape);
            let closing = (nearest.axis.normal.dot(Vec3s::splat(shift)) + turn_metres) * SOLVER_LEAD_TICKS;
            is_clear &=
                !(present
                    & closing
                        .gt(nearest.axis.separation.max(L::zero())
                            + APART_SINKING_SHARE * self.piece.geometry.thickness()))
                .any();
            let near = present & nearest.axis.separation.lt(L::splat(SPECULATIVE_METRES));
            if !near.any() {
                continue;
            }
            triangles.face_patch(core, shape, &nearest).scatter(faces);
            let off_face = (near & !nearest.on_face).bits();
            if off_face != 0 {
                triangles.edge_patch(core, shape, &nearest).scatter(edges);
            }
            let barely_over = nearest.sideways.gt(L::splat(-sinking)).bits();
            for lane in set_lanes(near.bits()) {
                let triangle = batches.triangle(lane);
                if off_face >> lane & 1 == 1 {
                    self.add_edge(&faces[lane], &edges[lane], triangle, clusters);
                } else if barely_over >> lane & 1 == 0 || !self.is_buried(&faces[lane], triangle) {
                    clusters.add(&faces[lane], true, triangle.material());
                }
            }
        }
        is_clear
    }

    #[inline(always)]
    fn of_any<L: Lanes>(&self, near: Aabb, clusters: &mut Clusters<'_>) {
        let poses = [self.pose.with_axes()];
        let (mut batches, mut candidates) = (self.surface.batches::<L>(near), Candidates::new());
        while let near @ [_, ..] =
            candidates.next::<L>(&mut batches, (&self.piece.geometry, &poses), SPECULATIVE_METRES)
        {
            near.iter().for_each(|triangle| self.add_for_any(triangle, clusters));
        }
    }

    #[inline(always)]
    fn of_hull<L: Lanes>(
        &self,
        hull: &Hull<'_>,
        near: Aabb,
        clusters: &mut Clusters<'_>,
        [faces, edges]: &mut Patches,
    ) {
        let mut batches = self.surface.batches::<L>(near);
        while let Some((triangles, present)) = Triangles::<L>::next_of(&mut batches) {
            let triangles = triangles.relative_to(Pose::splat(self.pose));
            let nearest = triangles.nearest_to_hull(hull, SPECULATIVE_METRES, &present);
            let near = present & nearest.axis.separation.lt(L::splat(SPECULATIVE_METRES));
            let (on_face, overlapping) = (nearest.on_face.bits(), nearest.axis.separation.lt(L::zero()).bits());
            // Each lane ends up with its edge's patch, with its face's, or in the exact search.
            let mut exact = (near & nearest.is_deep(hull)).bits();
            let (at_edge, mut by_face) = (near.bits() & !on_face & !exact, near.bits() & on_face & !exact);
            if at_edge != 0 {
                exact |= triangles.hull_patch(hull, &nearest, (at_edge, false), edges);
            }
            for lane in set_lanes(at_edge & !exact) {
                let (edge, bit) = (&edges[lane], 1 << lane);
                if !edge.points[0].is_used() && (overlapping & bit != 0 || !self.is_flush(edge, batches.triangle(lane)))
                {
                    exact |= bit;
                } else if !self.is_real(edge, batches.triangle(lane)) {
                    by_face |= bit;
                } else if !self.is_at_nearest(edge, batches.triangle(lane)) {
                    exact |= bit;
                }
            }
            if by_face != 0 {
                exact |= triangles.hull_patch(hull, &nearest, (by_face, true), faces);
            }
            for lane in set_lanes(near.bits()) {
                let (triangle, face, bit) = (batches.triangle(lane), &faces[lane], 1 << lane);
                if exact & bit != 0 || (on_face & overlapping & bit != 0 && !face.points[0].is_used()) {
                    self.add_for_any(triangle, clusters);
                } else if by_face & bit == 0 {
                    clusters.add(&edges[lane], false, triangle.material());
                } else if on_face & bit == 0 {
                    self.add_for_ghost(face, triangle, clusters);
                } else if !self.is_buried(face, triangle) {
                    clusters.add(face, true, triangle.material());
                }
            }
        }
    }

    #[inline(never)]
    fn add_for_any(&self, triangle: &Triangle, clusters: &mut Clusters<'_>) {
        let (piece, ground) = (self.piece.at(self.pose), Piece::triangle(*triangle, Pose::IDENTITY));
        let approach @ (axis, _) = piece.approach(&ground);
        if axis.separation >= SPECULATIVE_METRES {
            return;
        }
        let mut face = piece.patch_along(&ground, -self.up_from(triangle));
        face.axis.separation = axis.separation;
        if axis.normal.dot(face.axis.normal) < 0.999_998 || !face.points[0].is_used() {
            self.add_edge(&face, &piece.patch_at(&ground, approach), triangle, clusters);
        } else if !self.is_buried(&face, triangle) {
            clusters.add(&face, true, triangle.material());
        }
    }
}
