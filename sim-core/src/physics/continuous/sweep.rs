//! A collider of a fast body, and where it first meets another collider.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::path::Path;
use crate::lanes::{Lanes, Mask, Quats, Vec3s, dispatch};
use crate::physics::bodies::traits::ONE_WAY;
use crate::physics::collide::{Candidates, RoundedBox, Triangles};
use crate::physics::colliders::ColliderView;
use crate::physics::constants::LANDING_METRES;
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::shapes::{Convex, Geometry, PackedShape, Piece, ShapeKind, Surface};
use crate::physics::space::Space;
use crate::position::Origin;

/// The fraction of its path that a shape may travel, and the normal toward what it meets there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Hit {
    pub normal: Vec3,
    pub fraction: f32,
}

impl Hit {
    pub const NONE: Self = Self { normal: Vec3::ZERO, fraction: 1.0 };

    #[inline(always)]
    pub fn offer(&mut self, fraction: f32, normal: Vec3) {
        if fraction < self.fraction {
            *self = Self { normal, fraction };
        }
    }

    #[inline(always)]
    fn offer_lanes<L: Lanes>(&mut self, (fractions, normals): (L, Vec3s<L>)) {
        if fractions.lt(L::splat(self.fraction)).any() {
            L::scatter(normals.to_row(fractions), |_, row| self.offer(row[3], Vec3s::from_row(row).0.into()));
        }
    }
}

#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    space: &'a Space<'a>,
    collider: ColliderView<'a>,
    /// What the path is measured from.
    pub origin: Origin,
    /// Of the point that its body turns about.
    pub path: Path,
    /// The collider's, unless this is the inner ball.
    shape: PackedShape,
    /// Of that shape, from that point.
    pose: Pose<f32>,
    /// A rounded box about that point that holds the shape: the shape itself, if it can be.
    envelope: PackedShape,
    is_own_envelope: bool,
    is_round_about_y: bool,
    /// The parts of a compound that move less are not swept.
    least_metres: f32,
}

impl<'a> Sweep<'a> {
    /// Of a whole body, over the tick that has been solved. Only if that has a sole collider can it hit anything: see [`of_part`](Self::of_part).
    pub fn new(space: &'a Space<'a>, row: usize, start_rotation: [f32; 4], origin: Origin) -> Self {
        let end = space.centre_pose(row, origin);
        let start = Pose::new(end.origin() - space.bodies.travel[row].shift, Quats::from_row(start_rotation));
        Self::between(space, row, [start, end], origin)
    }

    /// The same, for any two poses of its centre.
    pub fn between(space: &'a Space<'a>, row: usize, [start, end]: [Pose<f32>; 2], origin: Origin) -> Self {
        let (collider, centre) = (space.own(row), space.bodies.extra(row).centre);
        let shape = *collider.shape();
        let is_own_envelope = shape.kind().core().is_some() && centre == Vec3::ZERO;
        let half = || shape.half + shape.radius + (space.envelope_middle(row) - centre).abs();
        let envelope =
            if is_own_envelope { shape } else { PackedShape::new(ShapeKind::Box, half(), 0.0, shape.thickness) };
        let is_round_about_y = !is_own_envelope
            && centre.with_y(0.0) == Vec3::ZERO
            && shape.geometry().is_some_and(|it| it.rolling_radius() > 0.0);
        let path = Path::new(start, end, &envelope, is_round_about_y);
        let pose = Pose::at(-centre);
        Self {
            space,
            collider,
            origin,
            path,
            shape,
            pose,
            envelope,
            is_own_envelope,
            is_round_about_y,
            least_metres: 0.0,
        }
    }

    pub fn ignoring_parts_under(self, least_metres: f32) -> Self {
        Self { least_metres, ..self }
    }

    /// Of one of the body's colliders, on the same path.
    pub fn of_part(&self, collider: ColliderView<'a>) -> Self {
        if collider.key.attached().is_none() {
            return *self;
        }
        let (shape, pose) = (*collider.shape(), collider.pose_with(self.pose));
        let Aabb { min, max } = self.space.shapes.bounds(&shape, pose);
        let envelope = PackedShape::new(ShapeKind::Box, min.abs().max(max.abs()), 0.0, shape.thickness);
        Self { collider, shape, pose, envelope, ..*self }
    }

    /// Whether the middle of the [inner ball](Self::inner_ball) is sure to be inside the shape.
    pub fn has_solid_centre(&self) -> bool {
        let is_convex = self.collider.key.attached().is_none() && self.shape.kind() < ShapeKind::Compound;
        self.is_own_envelope || is_convex && self.space.bodies.extra(self.collider.row).given.centre().is_none()
    }

    /// A small ball at the body's centre, on the same path.
    pub fn inner_ball(&self) -> Self {
        let ball = PackedShape::ball(0.5 * self.shape.thickness);
        let mut path = self.path;
        path.sinking = Lanes::min(path.sinking, 0.25 * ball.thickness);
        Self { path, shape: ball, envelope: ball, pose: Pose::IDENTITY, is_own_envelope: true, ..*self }
    }

    /// Of the shape, before the tick.
    pub fn start_pose(&self) -> Pose<f32> {
        self.path.start.then(self.pose)
    }

    pub fn bounds(&self) -> Aabb {
        self.path.bounds(&self.envelope)
    }

    /// As seen by a collider that moves from one pose to another.
    pub fn relative_to(&self, start: Pose<f32>, end: Pose<f32>) -> Self {
        let (start, end, whole) = (
            self.path.start.relative_to(start),
            self.path.end.relative_to(end),
            self.space.own(self.collider.row).shape(),
        );
        let long = if self.collider.key.attached().is_some() { whole } else { &self.envelope };
        let mut path = Path::new(start, end, long, self.is_round_about_y);
        path.sinking = self.path.sinking;
        Self { path, ..*self }
    }

    /// No less than the distance that any of its points moves.
    pub fn reach(&self) -> f32 {
        self.path.reach(&self.envelope)
    }

    pub fn first_static_hit(&self) -> Hit {
        let (space, bounds, mut first) = (self.space, self.bounds(), Hit::NONE);
        for other in
            space.statics_within(bounds.in_world(self.origin)).filter(|&other| space.may_collide(self.collider, other))
        {
            let pose = other.pose(self.origin);
            // A level is seldom moved or turned.
            let hit = if pose.is_identity() {
                self.first_hit(other, bounds)
            } else {
                let seen = Self { path: self.path.relative_to(pose), ..*self };
                seen.first_hit(other, seen.bounds())
            };
            first.offer(hit.fraction, pose.turn(hit.normal));
        }
        first
    }

    /// For a path, and its [`bounds`](Self::bounds), in the frame of `other`.
    pub fn first_hit(&self, other: ColliderView<'_>, bounds: Aabb) -> Hit {
        let (bodies, shapes, obstacle) = (&self.space.bodies, &self.space.shapes, other.shape());
        let has_rules = bodies.is(other.row, ONE_WAY) || bodies.is(self.collider.row, ONE_WAY);
        let surface = shapes.surface_of(obstacle).filter(|_| !has_rules);
        if let Some(surface) = surface.as_ref().filter(|_| self.is_own_envelope) {
            return dispatch!(shapes.simd(), Self::first_triangle_hit(self, surface, bounds));
        }
        let mut first = Hit::NONE;
        shapes.pieces(&self.shape, self.pose, None, &mut |own| {
            let poses = [self.path.start.then(own.pose), self.path.end.then(own.pose)];
            if self.shape.kind() == ShapeKind::Compound
                && self.least_metres > 0.0
                && self.path.reach_of(own, poses) < self.least_metres
            {
                return;
            }
            let of_piece = || {
                let bulge = self.path.bulge(&self.envelope);
                own.at(poses[0]).tight_bounds().union(own.at(poses[1]).tight_bounds()).grown(bulge)
            };
            let region = if self.is_own_envelope { bounds } else { of_piece() };
            if let (Some(surface), None) = (&surface, own.geometry.core()) {
                return dispatch!(shapes.simd(), Self::sweep_over(self, (own, poses), surface, region, &mut first));
            }
            shapes.pieces(obstacle, Pose::IDENTITY, Some(region), &mut |piece| {
                let (fraction, normal) =
                    self.path.first_hit::<f32>(&self.envelope, &(own, piece), true, first.fraction);
                if !has_rules || self.may_land(other, &own.at(poses[0]), piece, normal.into()) {
                    first.offer(fraction, normal.into());
                }
            });
        });
        first
    }

    /// Whether one-way bodies let this be a hit.
    fn may_land(&self, other: ColliderView<'_>, own: &Piece<'_>, piece: &Piece<'_>, normal: Vec3) -> bool {
        let normal = other.axes().turn(normal);
        own.axis(piece).separation > -LANDING_METRES
            && self.space.bodies.is_solid_toward(other.row, -normal)
            && self.space.bodies.is_solid_toward(self.collider.row, normal)
    }

    #[inline(always)]
    fn sweep_over<L: Lanes>(
        &self,
        (own, [start, end]): (&Piece<'_>, [Pose<f32>; 2]),
        surface: &Surface<'_>,
        region: Aabb,
        first: &mut Hit,
    ) {
        let poses = [start.with_axes(), end.with_axes()];
        let (mut batches, safe) = (surface.batches::<L>(region), self.path.safe_clearance(&self.envelope));
        if let Geometry::Hull(hull) = &own.geometry
            && hull.is_small()
        {
            while let Some((triangles, present)) = Triangles::<L>::next_of(&mut batches) {
                let near = present & triangles.clearance_from_hull(hull, &poses).le(L::splat(safe));
                if near.any() {
                    first.offer_lanes(self.path.first_hit::<L>(
                        &self.envelope,
                        &(hull, own.pose, triangles),
                        near,
                        1.0,
                    ));
                }
            }
            return;
        }
        let mut candidates = Candidates::new();
        while let near @ [_, ..] = candidates.next::<L>(&mut batches, (&own.geometry, &poses), safe) {
            near.iter().for_each(|triangle| self.sweep_piece(own, &Piece::triangle(*triangle, Pose::IDENTITY), first));
        }
    }

    #[inline(never)]
    fn sweep_piece(&self, own: &Piece<'_>, piece: &Piece<'_>, first: &mut Hit) {
        let (fraction, normal) = self.path.first_hit::<f32>(&self.envelope, &(own, piece), true, first.fraction);
        first.offer(fraction, normal.into());
    }

    #[inline(always)]
    fn first_triangle_hit<L: Lanes>(&self, surface: &Surface<'_>, bounds: Aabb) -> Hit {
        let (mut batches, mut first) = (surface.batches::<L>(bounds), Hit::NONE);
        let (poses, safe) =
            ([self.path.start.with_axes(), self.path.end.with_axes()], self.path.safe_clearance(&self.shape));
        while let Some((triangles, present)) = Triangles::<L>::next_of(&mut batches) {
            // Most often it only rolls or slides over them.
            let near = present
                & triangles.clearance_of_planes(RoundedBox::splat(self.shape.core_row()), &poses).le(L::splat(safe));
            if near.any() {
                first.offer_lanes(self.path.first_hit::<L>(&self.shape, &triangles, near, 1.0));
            }
        }
        first
    }
}
