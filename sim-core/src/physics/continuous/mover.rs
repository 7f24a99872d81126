//! A fast body, and where it first meets another body.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::path::Path;
use crate::lanes::{Lanes, Mask, Quats, Vec3s, dispatch};
use crate::physics::Physics;
use crate::physics::bodies::{Collider, Form, traits};
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::narrow_phase::rules::LANDING_METRES;
use crate::physics::shapes::{Geometry, Hull, Piece, Surface};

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
    fn offer(&mut self, fraction: f32, normal: Vec3) {
        if fraction < self.fraction {
            *self = Self { normal, fraction };
        }
    }
}

#[derive(Clone, Copy)]
pub struct Mover<'a> {
    physics: &'a Physics<'a>,
    row: usize,
    /// Of the point that it turns about.
    pub path: Path,
    collider: Collider,
    /// That point, in the collider's frame.
    centre: Vec3,
    /// A primitive about that point that holds it all: the collider itself, if it can be.
    envelope: Collider,
    /// Whether the envelope is the collider.
    is_primitive: bool,
}

impl<'a> Mover<'a> {
    pub fn new(physics: &'a Physics<'a>, row: usize, start_rotation: [f32; 4]) -> Self {
        let (collider, centre, mut envelope) =
            (physics.bodies.collider[row], physics.extra(row).centre, physics.bodies.collider[row]);
        let is_primitive = !collider.form().is_stored() && centre == Vec3::ZERO;
        if !is_primitive {
            let half = collider.half + collider.radius + (collider.middle(&physics.shapes) - centre).abs();
            envelope = Collider::primitive(Form::Box, half, 0.0);
            envelope.thickness = collider.thickness;
        }
        let end = Pose::new(physics.centre(row), physics.bodies.pose(row).rotation);
        let start = Pose::new(end.origin() - physics.bodies.travel[row].shift, Quats::from_row(start_rotation));
        Self { physics, row, path: Path::new(start, end, &envelope), collider, centre, envelope, is_primitive }
    }

    /// Whether the [inner ball](Self::inner_ball) is sure to be inside the shape.
    pub fn has_solid_centre(&self) -> bool {
        self.is_primitive
            || self.collider.form() != Form::Compound
                && self.centre == self.physics.shapes.piece(&self.collider, Pose::IDENTITY).geometry.middle()
    }

    /// A small ball at its centre, on the same path.
    pub fn inner_ball(&self) -> Self {
        let ball = Collider::primitive(Form::Sphere, Vec3::ZERO, 0.5 * self.collider.thickness);
        Self { collider: ball, envelope: ball, centre: Vec3::ZERO, is_primitive: true, ..*self }
    }

    /// Of its origin, before the tick.
    pub fn start_pose(&self) -> Pose<f32> {
        self.path.start.then(Pose::at(-self.centre))
    }

    pub fn bounds(&self) -> Aabb {
        self.path.bounds(&self.envelope)
    }

    /// As seen by a body that moves from one pose to another.
    pub fn relative_to(&self, start: Pose<f32>, end: Pose<f32>) -> Self {
        Self {
            path: Path::new(self.path.start.relative_to(start), self.path.end.relative_to(end), &self.envelope),
            ..*self
        }
    }

    /// No less than the distance that any of its points moves.
    pub fn reach(&self) -> f32 {
        self.path.reach(&self.envelope)
    }

    pub fn first_static_hit(&self) -> Hit {
        let (physics, bounds, mut first) = (self.physics, self.bounds(), Hit::NONE);
        let near = physics.statics.overlapping(bounds).map(|slot| physics.slots.row(slot));
        for other in near.filter(|&other| physics.may_collide(self.row, other)) {
            let pose = physics.bodies.pose(other);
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

    /// For a path, and its [`bounds`](Self::bounds), in the frame of the body in row `other`.
    pub fn first_hit(&self, other: usize, bounds: Aabb) -> Hit {
        let (physics, shapes, obstacle) = (self.physics, &self.physics.shapes, &self.physics.bodies.collider[other]);
        let has_rules = (obstacle.traits | self.collider.traits) & traits::ONE_WAY != 0;
        let surface = shapes.surface_of(obstacle).filter(|_| !has_rules);
        if let Some(surface) = surface.as_ref().filter(|_| self.is_primitive) {
            return dispatch!(physics.simd(), Self::first_triangle_hit(self, surface, bounds));
        }
        let mut first = Hit::NONE;
        shapes.pieces(&self.collider, Pose::at(-self.centre), None, &mut |own| {
            let at = |pose: Pose<f32>| own.at(pose.then(own.pose));
            let of_piece = || {
                at(self.path.start).bounds().union(at(self.path.end).bounds()).grown(self.path.bulge(&self.envelope))
            };
            let region = if self.is_primitive { bounds } else { of_piece() };
            if let (Some(surface), Geometry::Hull(hull)) = (&surface, &own.geometry) {
                return dispatch!(physics.simd(), Self::sweep_hull(self, (own, hull), surface, region, &mut first));
            }
            shapes.pieces(obstacle, Pose::IDENTITY, Some(region), &mut |piece| {
                let (fraction, normal) =
                    self.path.first_hit::<f32>(&self.envelope, &(own, piece), true, first.fraction);
                if !has_rules || self.may_land(other, &at(self.path.start), piece, normal.into()) {
                    first.offer(fraction, normal.into());
                }
            });
        });
        first
    }

    /// Whether one-way bodies let this be a hit.
    fn may_land(&self, other: usize, own: &Piece<'_>, piece: &Piece<'_>, normal: Vec3) -> bool {
        let normal = self.physics.bodies.pose(other).turn(normal);
        own.axis(piece).separation > -LANDING_METRES
            && self.physics.is_solid_toward(other, -normal)
            && self.physics.is_solid_toward(self.row, normal)
    }

    #[inline(always)]
    fn sweep_hull<L: Lanes>(
        &self,
        (own, hull): (&Piece<'_>, &Hull<'_>),
        surface: &Surface<'_>,
        region: Aabb,
        first: &mut Hit,
    ) {
        let (poses, safe) =
            ([self.path.start.then(own.pose), self.path.end.then(own.pose)], self.path.safe_clearance(&self.envelope));
        let mut batches = surface.batches::<L>(region);
        while let Some((triangles, present)) = batches.next::<L>() {
            let near = (present & triangles.clearance(hull, &poses).le(L::splat(safe))).bits();
            for lane in (0..L::WIDTH).filter(|lane| near >> lane & 1 == 1) {
                self.sweep_piece(own, &Piece::triangle(*batches.triangle(lane), Pose::IDENTITY), first);
            }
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
        while let Some((triangles, present)) = batches.next::<L>() {
            let (fractions, normals) = self.path.first_hit::<L>(&self.collider, &triangles, present, 1.0);
            L::scatter(normals.to_row(fractions), |_, row| first.offer(row[3], Vec3s::from_row(row).0.into()));
        }
        first
    }
}
