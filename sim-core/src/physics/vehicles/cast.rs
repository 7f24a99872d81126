//! Drops a wheel, as a cylinder, down its strut onto the ground, and looks for a wall in its way.
//!
//! Flat faces and triangles have exact answers of their own. Only what those leave in doubt goes to the general cast.

use glam::{Vec2, Vec3};

use crate::Transform;
use crate::lanes::{Lanes, Quats, Vec3s};
use crate::physics::bodies::traits;
use crate::physics::colliders::{ColliderView, Key};
use crate::physics::constants::{SEAM_METRES, SOLVER_LEAD_TICKS};
use crate::physics::geometry::{Aabb, Pose};
use crate::physics::shapes::{Convex, Geometry, PackedShape, Piece, Shape, ShapeKind, Triangle};
use crate::physics::space::Space;
use crate::position::Origin;

/// A surface that leans further from the strut than the angle with this cosine, 73°, is a wall.
const GROUND_COSINE: f32 = 0.3;
/// A surface that is further than this share of the radius into a fully risen wheel is not under it.
const DEEPEST_RADII: f32 = 0.5;

/// A wheel at the top of its travel.
#[derive(Clone, Copy)]
pub struct Tyre {
    pub centre: Vec3,
    pub up: Vec3,
    pub heading: Vec3,
    pub radius: f32,
    pub half_width: f32,
    /// Of its body, in the coming tick.
    pub shift: Vec3,
}

#[derive(Clone, Copy)]
pub struct Touch {
    pub key: Key,
    /// For ground, how far the wheel drops to it. For a wall, the gap along the normal.
    pub distance: f32,
    pub normal: Vec3,
    pub material: u8,
    pub is_edge: bool,
}

#[derive(Clone, Copy)]
pub struct Cast {
    pub tyre: Tyre,
    region: Aabb,
    /// It shrinks to each ground that is found.
    reach: f32,
    /// No piece that has been put off is nearer than this.
    doubt: f32,
    pub ground: Option<Touch>,
    pub wall: Option<Touch>,
}

impl Tyre {
    #[inline(always)]
    fn seen_from(&self, frame: Pose<f32>) -> Self {
        if frame.rotation == Pose::IDENTITY.rotation {
            return Self { centre: self.centre - frame.origin(), ..*self };
        }
        let [up, heading, shift] = [self.up, self.heading, self.shift].map(|it| frame.unturn(it));
        Self { centre: frame.point_in(self.centre), up, heading, shift, ..*self }
    }

    /// The point of its middle plane that is nearest to a surface with this normal, from its centre.
    #[inline(always)]
    pub fn rim_toward(&self, normal: Vec3) -> Vec3 {
        let in_plane = Vec3s::<f32>::splat(self.up * normal.dot(self.up) + self.heading * normal.dot(self.heading));
        Vec3::from(in_plane.direction_or(1e-6, Vec3s::zero()).0) * -self.radius
    }

    /// How far it drops onto a plane that is ground, and where it touches.
    #[inline(always)]
    fn drop_onto_plane(&self, normal: Vec3, offset: f32) -> (f32, Vec3) {
        let axle = self.heading.cross(self.up);
        let lowest = self.centre + self.rim_toward(normal) - axle * self.half_width.flipped_by(axle.dot(normal));
        let distance = (normal.dot(lowest) - offset) / normal.dot(self.up);
        (distance, lowest - self.up * distance)
    }

    /// The same onto the face of a box that is turned most toward it, with the normal, if that is where it lands.
    #[inline(always)]
    fn drop_onto_box(&self, half: Vec3) -> Option<(f32, Vec3)> {
        let axis = Vec3::AXES[self.up.abs().max_position()];
        let normal = axis * 1.0.flipped_by(axis.dot(self.up));
        let (distance, point) = self.drop_onto_plane(normal, axis.dot(half));
        (point.abs().cmple(half + axis).all() && distance >= -DEEPEST_RADII * self.radius).then_some((distance, normal))
    }

    /// Whether all of it is outside an edge of a triangle, whose `winding` is -1 if it is clockwise from above.
    #[inline(always)]
    fn is_beside(&self, [from, to]: [Vec3; 2], winding: f32) -> bool {
        let out = (to - from).cross(self.up) * winding;
        out.dot(self.centre - from)
            > out.dot(self.heading).abs() * self.radius + (to - from).dot(self.heading).abs() * self.half_width
    }

    /// The same as for a plane, onto an edge, with the normal. Seen along the axle, that is a circle and the part of a line within its width.
    fn drop_onto_edge(&self, ends: [Vec3; 2]) -> Option<(f32, Vec3)> {
        let (axle, [from, to]) = (self.heading.cross(self.up), ends.map(|it| it - self.centre));
        let (start, gain) = (from.dot(axle), (to - from).dot(axle));
        let rate = 1.0 / Lanes::max(gain.abs(), 1e-12).flipped_by(gain);
        let (a, b) = ((-self.half_width - start) * rate, (self.half_width - start) * rate);
        let shares = [Lanes::max(Lanes::min(a, b), 0.0), Lanes::min(Lanes::max(a, b), 1.0)];
        let [a, b] =
            shares.map(|share| from + (to - from) * share).map(|it| Vec2::new(it.dot(self.heading), it.dot(self.up)));
        let (left, right) = if a.x < b.x { (a, b) } else { (b, a) };
        let along = (right - left).normalize_or(Vec2::Y * 1.0.flipped_by(right.y - left.y));
        let x = (along.y * self.radius).clamp(left.x, right.x);
        let y = if along.x > 1e-6 { left.y + (x - left.x) * along.y / along.x } else { Lanes::max(left.y, right.y) };
        let below = Lanes::sqrt(Lanes::max(self.radius * self.radius - x * x, 0.0));
        (shares[0] <= shares[1] && below > GROUND_COSINE * self.radius).then(|| {
            let normal = (self.up * below - self.heading * x) / self.radius;
            (-y - below, normal)
        })
    }

    fn piece(&self) -> Piece<'static> {
        let shape = PackedShape::of_primitive(Shape::cylinder(self.radius, self.half_width)).ok();
        let axes = Transform::from_columns([self.up, self.heading.cross(self.up), self.heading, Vec3::ZERO]);
        let pose = Pose::new(self.centre, Quats::splat(axes.rotation()));
        Piece::new(shape.and_then(|it| it.geometry()).expect("a cylinder is a primitive"), pose)
    }
}

/// What a piece's flat faces tell.
enum Verdict {
    Hit {
        distance: f32,
        normal: Vec3,
        is_edge: bool,
    },
    Miss,
    /// It is no nearer than this.
    Doubt(f32),
}

impl Cast {
    pub fn new(tyre: Tyre, reach: f32) -> Self {
        let axle = tyre.heading.cross(tyre.up);
        let half = (tyre.up * tyre.up + tyre.heading * tyre.heading).map(Lanes::sqrt) * tyre.radius
            + axle.abs() * tyre.half_width;
        let region = Aabb::around(tyre.centre, half + SEAM_METRES).swept(tyre.up * -reach);
        let region = region.union(Aabb::around(tyre.centre + tyre.shift * SOLVER_LEAD_TICKS, half));
        Self { tyre, region, reach, doubt: f32::MAX, ground: None, wall: None }
    }

    /// Casts some wheels of the body in `row`.
    pub fn run_all(casts: &mut [Self], space: &Space<'_>, row: usize, origin: Origin) {
        for is_exact in [false, true] {
            let is_wanted = |it: &Self| !is_exact || it.doubt < it.reach - SEAM_METRES * it.tyre.radius;
            let mut wanted = 0_u32;
            let mut region = Aabb::EMPTY;
            for (index, cast) in casts.iter().enumerate().filter(|it| is_wanted(it.1)) {
                (wanted, region) = (wanted | 1 << index, region.union(cast.region));
            }
            if wanted == 0 {
                return;
            }
            space.all_within(region.in_world(origin), &mut |other| {
                if other.row != row
                    && !space.bodies.is(other.row, traits::CHARACTER)
                    && space.may_collide(space.own(row), other)
                {
                    let (pose, bounds) = (other.pose(origin), other.bounds().seen_from(origin));
                    for (index, cast) in casts.iter_mut().enumerate() {
                        if wanted >> index & 1 == 1 && cast.region.overlaps(&bounds) {
                            cast.meet(space, other, pose, is_exact);
                        }
                    }
                }
            });
        }
    }

    fn meet(&mut self, space: &Space<'_>, other: ColliderView<'_>, pose: Pose<f32>, is_exact: bool) {
        let (tyre, region) = (self.tyre.seen_from(pose), self.region);
        if other.shape().kind() == ShapeKind::Box
            && !space.bodies.is(other.row, traits::ONE_WAY)
            && let Some((distance, normal)) = tyre.drop_onto_box(other.shape().half)
        {
            let touch = Touch { key: other.key, distance, normal: pose.turn(normal), material: 0, is_edge: false };
            return self.offer((distance < self.reach).then_some(touch));
        }
        space.shapes.pieces_in(other.shape(), Pose::IDENTITY, || pose.bounds_in(region), &mut |piece| {
            let touch = |distance: f32, normal: Vec3, is_edge: bool| {
                let touch =
                    Touch { key: other.key, distance, normal: pose.turn(normal), material: piece.material(), is_edge };
                let is_one_way = space.bodies.is(other.row, traits::ONE_WAY);
                (!is_one_way || distance >= 0.0 && space.bodies.is_solid_toward(other.row, touch.normal))
                    .then_some(touch)
            };
            match self.judge(&tyre, piece) {
                Verdict::Hit { distance, normal, is_edge } if distance < self.reach => {
                    self.offer(touch(distance, normal, is_edge))
                }
                Verdict::Doubt(least) if !is_exact => self.doubt = Lanes::min(self.doubt, least),
                Verdict::Doubt(least) if least < self.reach - SEAM_METRES * tyre.radius => {
                    self.cast_exactly(&tyre, piece, &touch)
                }
                _ => {}
            }
        });
    }

    /// An edge gives way to a face that is as near, so that a seam is not felt.
    fn offer(&mut self, touch: Option<Touch>) {
        if let Some(touch) = touch {
            self.reach = touch.distance + if touch.is_edge { 0.01 * SEAM_METRES } else { -0.01 * SEAM_METRES };
            self.ground = Some(touch);
        }
    }

    fn judge(&self, tyre: &Tyre, piece: &Piece<'_>) -> Verdict {
        let verdict = match &piece.geometry {
            Geometry::Triangle(triangle) if triangle.normal().dot(tyre.up).abs() > GROUND_COSINE => {
                self.judge_triangle(tyre, triangle)
            }
            Geometry::Box(_) | Geometry::Hull(_) => match judge_faces(&tyre.seen_from(piece.pose), &piece.geometry) {
                Verdict::Hit { distance, normal, is_edge } => {
                    Verdict::Hit { distance, normal: piece.pose.turn(normal), is_edge }
                }
                other => other,
            },
            _ => Verdict::Doubt(piece.height_above(tyre.centre - tyre.up * tyre.radius, -tyre.up)),
        };
        match verdict {
            Verdict::Hit { distance, .. } if distance < -DEEPEST_RADII * tyre.radius => Verdict::Doubt(distance),
            other => other,
        }
    }

    fn judge_triangle(&self, tyre: &Tyre, triangle: &Triangle) -> Verdict {
        let ([a, b, c], normal) =
            (triangle.corners(), triangle.normal() * 1.0.flipped_by(triangle.normal().dot(tyre.up)));
        let (distance, point) = tyre.drop_onto_plane(normal, normal.dot(a));
        if distance >= self.reach {
            return Verdict::Miss;
        }
        let edges = [[a, b], [b, c], [c, a]];
        if edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(triangle.normal()) >= 0.0) {
            return Verdict::Hit { distance, normal, is_edge: false };
        }
        if edges.iter().any(|&ends| tyre.is_beside(ends, normal.dot(triangle.normal()).signum())) {
            return Verdict::Miss;
        }
        match edges.into_iter().filter_map(|ends| tyre.drop_onto_edge(ends)).min_by(|a, b| a.0.total_cmp(&b.0)) {
            // Part of the tyre's width is on the face.
            Some((to_edge, _)) if to_edge < distance + 0.01 * SEAM_METRES => {
                Verdict::Hit { distance, normal, is_edge: false }
            }
            Some((distance, of_edge)) => {
                // The lean across the wheel is the face's.
                let axle = tyre.heading.cross(tyre.up);
                Verdict::Hit { distance, normal: (of_edge + axle * axle.dot(normal)).normalize(), is_edge: true }
            }
            None => Verdict::Miss,
        }
    }

    fn cast_exactly(&mut self, tyre: &Tyre, piece: &Piece<'_>, touch: &dyn Fn(f32, Vec3, bool) -> Option<Touch>) {
        let own = tyre.piece();
        let start = own.axis(piece);
        if let Some(impact) = own.time_of_impact(piece, start, -tyre.up, Lanes::max(self.reach, 0.0), 0.0)
            && impact.closing > GROUND_COSINE
        {
            let distance = impact.fraction + Lanes::min(start.separation, 0.0) / impact.closing;
            if distance < self.reach {
                self.offer(touch(distance, -impact.normal, true));
            }
        }
        if let Some(impact) = own.time_of_impact(piece, start, tyre.shift, SOLVER_LEAD_TICKS, SEAM_METRES)
            && impact.normal.dot(tyre.up).abs() <= GROUND_COSINE
        {
            let gap = Lanes::min(start.separation, SEAM_METRES) + impact.closing * impact.fraction;
            if self.wall.is_none_or(|wall| gap < wall.distance) {
                self.wall = touch(gap, -impact.normal, true).or(self.wall);
            }
        }
    }
}

/// A convex solid is no nearer than any of its faces' planes, and is just that near if the wheel touches the furthest within the face.
fn judge_faces(tyre: &Tyre, solid: &Geometry<'_>) -> Verdict {
    let (mut furthest, mut is_within) = ((f32::MIN, Vec3::ZERO, Vec3::ZERO), true);
    solid.planes(&mut |normal, offset| {
        if normal.dot(tyre.up) > GROUND_COSINE
            && let (distance, point) = tyre.drop_onto_plane(normal, offset)
            && distance > furthest.0
        {
            furthest = (distance, point, normal);
        }
    });
    let (distance, point, normal) = furthest;
    solid.planes(&mut |other, offset| is_within &= other == normal || other.dot(point) <= offset + 0.01 * SEAM_METRES);
    if is_within && distance > f32::MIN {
        Verdict::Hit { distance, normal, is_edge: false }
    } else {
        Verdict::Doubt(distance)
    }
}
