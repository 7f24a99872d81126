//! Finds the ghosts where pieces of ground abut: static or kinematic colliders, and the parts of one body.
//!
//! A body that slides over a seam has sunk a little, so it meets the next piece's edge or buried side before its top.
//! That contact is a ghost if the body is all but clear of the top, and a neighbour carries the top on toward it.

use glam::Vec3;

use crate::lanes::Lanes;
use crate::physics::bodies::BodyKind;
use crate::physics::collide::Patch;
use crate::physics::colliders::ColliderView;
use crate::physics::constants::{SEAM_METRES, SUNK_METRES};
use crate::physics::geometry::Aabb;
use crate::physics::shapes::{Convex, Geometry, PackedShape, Piece, ShapeKind};
use crate::physics::space::Space;

/// A ghost's normal leans toward a neighbour by more than the angle with this cosine: 0.8°.
const ROUND_GHOST_COSINE: f32 = 0.9999;
/// For a shape with edges, whose normal is chosen with a bias and so is less exact: 3°.
const SHARP_GHOST_COSINE: f32 = 0.9986;
/// A face that leans toward a neighbour by more than this is buried in it: 60°.
const BURIED_COSINE: f32 = 0.5;

/// A piece of a body where it touches a piece of ground. All is measured from the pair's origin.
pub struct Touch<'a> {
    space: &'a Space<'a>,
    /// The body, and the ground.
    colliders: [ColliderView<'a>; 2],
    pub body: &'a Piece<'a>,
    pub ground: &'a Piece<'a>,
    /// On the ground.
    pub point: Vec3,
    /// From the ground to the body.
    pub normal: Vec3,
    pub separation: f32,
}

/// Which of a pair may have neighbours that carry its surface on.
#[inline]
pub fn ground_side([a, b]: [ColliderView<'_>; 2]) -> Option<usize> {
    let has_parts = |it: ColliderView<'_>| it.key.attached().is_some() || it.shape().kind() == ShapeKind::Compound;
    match (a.is_dynamic(), b.is_dynamic() && !has_parts(b)) {
        (false, _) => Some(0),
        (true, false) => Some(1),
        (true, true) => has_parts(a).then_some(0),
    }
}

/// Whether a piece of ground has faces, and so may have a ghost beside one.
#[inline(always)]
pub fn may_hide(ground: &PackedShape) -> bool {
    !matches!(ground.kind(), ShapeKind::Sphere | ShapeKind::Capsule)
}

/// The patch to use in place of one between two solid pieces, if that is a ghost.
pub fn without_ghost(
    space: &Space<'_>,
    colliders: [ColliderView<'_>; 2],
    pieces: [&Piece<'_>; 2],
    patch: &Patch<f32>,
) -> Option<Patch<f32>> {
    let side = ground_side(colliders).filter(|_| patch.points[0].is_used())?;
    let touch = Touch::of_patch(space, colliders, pieces, patch);
    let normal = if side == 0 {
        let (colliders, point) = ([colliders[1], colliders[0]], touch.point + touch.normal * touch.separation);
        Touch { colliders, body: pieces[1], ground: pieces[0], point, normal: -touch.normal, ..touch }.true_face()?
    } else {
        -touch.true_face()?
    };
    Some(pieces[0].patch_along(pieces[1], normal))
}

/// How far from a contact to stand to see whether a neighbour is nearer, and how much nearer it must be.
pub fn viewpoint(body: &Geometry<'_>, separation: f32) -> (f32, f32) {
    match body.radius() {
        0.0 if body.rolling_radius() > 0.0 => (body.thickness(), ROUND_GHOST_COSINE),
        0.0 => (body.thickness(), SHARP_GHOST_COSINE),
        // From the core itself, so that the nearest piece of all is never taken for a ghost.
        radius if radius + separation > SEAM_METRES => (radius + separation, ROUND_GHOST_COSINE),
        radius => (radius, ROUND_GHOST_COSINE),
    }
}

/// How far a body may have sunk into the ground, and still count as on top of it.
#[inline(always)]
pub fn allowed_sinking(thickness: f32) -> f32 {
    Lanes::min(SUNK_METRES, 0.5 * thickness)
}

impl<'a> Touch<'a> {
    /// From a patch that has points, in the frame of the body's piece.
    pub fn of_patch(
        space: &'a Space<'a>,
        colliders: [ColliderView<'a>; 2],
        [body, ground]: [&'a Piece<'a>; 2],
        patch: &Patch<f32>,
    ) -> Self {
        let ((core, separation), toward) = (patch.deepest(), patch.axis.normal);
        let point = body.pose.transform(core + toward * (body.geometry.radius() + separation)).into();
        Self { space, colliders, body, ground, point, normal: body.pose.turn((-toward).into()), separation }
    }

    /// If this is a ghost, the normal of the ground's face that the body is really on.
    pub fn true_face(&self) -> Option<Vec3> {
        let (stand_off, cosine) = viewpoint(&self.body.geometry, self.separation);
        let mut best: Option<(Vec3, f32)> = None;
        if self.is_far_from_other_parts() {
            return None;
        }
        self.faces_under_body(self.ground, cosine, &mut |normal, point, height| {
            // At a corner, another buried side is near too.
            if best.is_none_or(|best| height > best.1)
                && self.is_covered(point, self.normal * stand_off, stand_off * cosine)
                && !self.is_covered(point, normal * stand_off, stand_off * BURIED_COSINE)
            {
                best = Some((normal, height));
            }
        });
        best.map(|best| best.0)
    }

    /// For a dynamic compound, whose only neighbours are its own parts.
    fn is_far_from_other_parts(&self) -> bool {
        let (ground, shapes) = (self.colliders[1], &self.space.shapes);
        if !ground.is_dynamic() || ground.key.attached().is_some() || ground.shape().kind() != ShapeKind::Compound {
            return false;
        }
        let region = Aabb::around(
            ground.pose(self.colliders[0].origin_with(ground)).point_in(self.point),
            Vec3::splat(self.allowance() + self.seam()),
        );
        let mut parts = 0;
        shapes.compound(ground.shape().slot()).leaves_in(region, shapes, |_| parts += 1);
        parts == 1
    }

    /// Whether a neighbour passes through `point`, and comes within `reach` of the place that is `offset` from there.
    fn is_covered(&self, point: Vec3, offset: Vec3, reach: f32) -> bool {
        let distance = |from: Vec3, piece: &Piece<'_>| Piece::ball(from, 0.0).axis(piece).separation;
        self.any_neighbour(point, self.seam(), &mut |piece| {
            distance(point, piece) < self.seam() && distance(point + offset, piece) < reach - self.rounding()
        })
    }

    /// Whether the ground, a triangle, is wholly under a floor that the body is on and that runs out in front of it.
    pub fn is_buried(&self) -> bool {
        let (_, cosine) = viewpoint(&self.body.geometry, self.separation);
        self.any_neighbour(self.point, self.allowance() + self.seam(), &mut |piece| {
            let mut buries = false;
            self.faces_under_body(piece, cosine, &mut |up, point, _| {
                buries |= self.ground.height_above(point, -up) > -self.seam()
                    && piece.height_above(self.point, -self.normal) < -2.0 * self.seam();
            });
            buries
        })
    }

    fn allowance(&self) -> f32 {
        allowed_sinking(self.body.geometry.thickness())
    }

    fn rounding(&self) -> f32 {
        2e-7 * self.point.abs().element_sum()
    }

    fn seam(&self) -> f32 {
        SEAM_METRES + self.rounding()
    }

    /// Calls `visit` for each face of `piece` that passes near the touch and that the body is all but clear of, unless its
    /// normal is within the angle with this `cosine` of the touch's: with that normal,
    /// the nearest point of its plane, and the body's height above that.
    fn faces_under_body(&self, piece: &Piece<'_>, cosine: f32, visit: &mut dyn FnMut(Vec3, Vec3, f32)) {
        let (local, allowance) = (piece.pose.point_in(self.point), self.allowance());
        let own = piece.pose.unturn(self.normal);
        let mut offer = |normal: Vec3, offset: f32| {
            let depth = offset - normal.dot(local);
            if depth.abs() < allowance && normal.dot(own) < cosine {
                let normal = piece.pose.turn(normal);
                let point = self.point + normal * depth;
                let height = self.body.height_above(point, normal);
                if height > -allowance {
                    visit(normal, point, height);
                }
            }
        };
        piece.geometry.planes(&mut offer);
    }

    /// Whether `test` holds for any other piece of ground within `reach` of `point`.
    fn any_neighbour(&self, point: Vec3, reach: f32, test: &mut dyn FnMut(&Piece<'_>) -> bool) -> bool {
        let (space, [body, ground], mut found) = (self.space, self.colliders, false);
        let (origin, region) = (body.origin_with(ground), Aabb::around(point, Vec3::splat(reach)));
        let mut visit = |other: ColliderView<'_>| {
            if other.key == ground.key
                || ((other.row == ground.row || !(other.is_dynamic() || ground.is_dynamic()))
                    && space.may_collide(body, other))
            {
                space.shapes.pieces(other.shape(), other.pose(origin), Some(region), &mut |piece| {
                    found = found || ((other.key, piece.number) != (ground.key, self.ground.number) && test(piece));
                });
            }
        };
        let region = region.in_world(origin);
        match space.bodies.kind(ground.row) {
            BodyKind::Static => space.statics_within(region).for_each(visit),
            BodyKind::Kinematic => space.all_within(region, &mut visit),
            BodyKind::Dynamic if ground.key.attached().is_some() => space.moving_within(region, &mut visit),
            BodyKind::Dynamic => visit(ground),
        }
        found
    }
}
