//! Any convex piece against any other, one pair at a time. The lane routines serve where they can.

use glam::Vec3;

use super::gjk::Cores;
use super::{Axis, Patch, Point, RoundedBox, Routine, Triangles, clip, convex_axis, convex_patch};
use crate::lanes::{Lanes, Vec3s};
use crate::physics::constants::{AXIS_BIAS_METRES, SPECULATIVE_METRES};
use crate::physics::geometry::Pose;
use crate::physics::shapes::{Convex, Geometry, Piece, Triangle};

/// Where two pieces are nearest, or overlap least, in the frame that their poses are given in.
#[derive(Clone, Copy)]
pub struct ClosestPoints {
    /// From A to B.
    pub normal: Vec3,
    /// Negative for overlap.
    pub distance: f32,
    /// On B's surface.
    pub point: Vec3,
}

/// Where a moving piece first meets another.
#[derive(Clone, Copy)]
pub struct TimeOfImpact {
    /// In lengths of the motion.
    pub fraction: f32,
    /// From the moving piece to the other.
    pub normal: Vec3,
    /// The speed along the normal, for the whole motion.
    pub closing: f32,
}

/// A straight sweep settles in a few steps; this many are for one that only just grazes.
const MAX_ADVANCES: usize = 32;
/// A search's normal is never as far out as this: 2.6°.
const SNAP_COSINE: f32 = 0.999;

impl Piece<'_> {
    pub fn closest_points(&self, other: &Piece<'_>) -> ClosestPoints {
        let (axis, on_a) = nearest(&self.geometry, &other.geometry, other.pose.relative_to(self.pose), f32::MAX);
        let on_b = on_a + axis.normal * (self.geometry.radius() + axis.separation);
        ClosestPoints {
            normal: self.pose.turn(axis.normal.into()),
            distance: axis.separation,
            point: self.pose.transform(on_b).into(),
        }
    }

    /// As [`closest_points`](Self::closest_points), but quicker. Where a box is apart from a box or triangle, the distance may fall short.
    pub fn axis(&self, other: &Piece<'_>) -> Axis<f32> {
        self.rough_axis(other, f32::MAX)
    }

    /// The same, but beyond `far` any distance may fall short.
    pub fn rough_axis(&self, other: &Piece<'_>, far: f32) -> Axis<f32> {
        let local = match (self.geometry.core(), other.geometry.core(), &other.geometry) {
            (Some(a), Some(b), _) if a.0 > b.0 => {
                let axis = other.axis(self);
                return Axis { normal: -axis.normal, ..axis };
            }
            (Some((a, a_row)), Some((b, b_row)), _) => {
                let pose = other.pose.relative_to(self.pose);
                convex_axis(Routine::of_cores(a, b), RoundedBox::splat(a_row), RoundedBox::splat(b_row), pose)
            }
            (Some((core, row)), _, Geometry::Triangle(triangle)) => {
                let triangles = Triangles::gather(|_| triangle).relative_to(self.pose.relative_to(other.pose));
                triangles.nearest(core, RoundedBox::splat(row)).axis
            }
            _ => way_apart(&self.geometry, &other.geometry, other.pose.relative_to(self.pose), far).0,
        };
        Axis { normal: self.pose.rotation.rotate(local.normal), ..local }
    }

    /// Where this piece, moving by up to `reach` times `motion`, comes within `target` of the other. `start` is their
    /// axis now. The distance is convex along the way, so Newton's method never steps past the meeting.
    pub fn time_of_impact(
        &self,
        other: &Piece<'_>,
        start: Axis<f32>,
        motion: Vec3,
        reach: f32,
        target: f32,
    ) -> Option<TimeOfImpact> {
        let (mut axis, mut fraction) = (start, 0.0);
        // From this piece's origin, so that a short step is not lost to rounding far from the world's.
        let (moving, other) =
            (self.pose.shifted(-self.pose.origin()), other.at(other.pose.shifted(-self.pose.origin())));
        for advance in 0.. {
            let (normal, gap) = (Vec3::from(axis.normal), axis.separation - target);
            let closing = normal.dot(motion);
            if gap <= 5e-6 + 3e-7 * fraction * motion.length() || advance == MAX_ADVANCES {
                return Some(TimeOfImpact { fraction, normal, closing });
            }
            if closing * (reach - fraction) < gap {
                break;
            }
            fraction += gap / closing;
            axis = self.at(moving.shifted(motion * fraction)).axis(&other);
        }
        None
    }

    /// The contact, in this piece's frame.
    pub fn patch(&self, other: &Piece<'_>) -> Patch<f32> {
        let pose = other.pose.relative_to(self.pose);
        if let (Some((a, a_row)), Some((b, b_row))) = (self.geometry.core(), other.geometry.core()) {
            let cores = [a_row, b_row].map(RoundedBox::<f32>::splat);
            if a > b {
                return other.patch(self).reversed(pose, cores[0].radius + cores[1].radius);
            }
            return convex_patch(Routine::of_cores(a, b), cores[0], cores[1], pose);
        }
        match self.approach(other) {
            (axis, _) if axis.separation >= SPECULATIVE_METRES => Patch { axis, ..Patch::empty() },
            nearest => self.patch_at(other, nearest),
        }
    }

    /// The first half of [`patch`](Self::patch) with no wide kernel: the axis and the nearest point, in this piece's frame.
    pub fn approach(&self, other: &Piece<'_>) -> (Axis<f32>, Vec3s<f32>) {
        way_apart(&self.geometry, &other.geometry, other.pose.relative_to(self.pose), SPECULATIVE_METRES)
    }

    /// The second half.
    pub fn patch_at(&self, other: &Piece<'_>, (axis, on_a): (Axis<f32>, Vec3s<f32>)) -> Patch<f32> {
        let pose = other.pose.relative_to(self.pose);
        let points = clip::points_along(&self.geometry, &other.geometry, pose, axis.normal.into());
        Patch::including(axis, on_a, points)
    }

    /// The contact with the part of the other's face that is turned against `normal`, in this piece's frame.
    pub fn patch_along(&self, other: &Piece<'_>, normal: Vec3) -> Patch<f32> {
        let normal = self.pose.unturn(normal);
        let points = clip::points_along(&self.geometry, &other.geometry, other.pose.relative_to(self.pose), normal);
        Patch { axis: Axis { normal: Vec3s::splat(normal), separation: points[0].separation }, points }
    }
}

/// The axis between the surfaces, and the nearest point of A's core. Both are rough if the surfaces are `far` apart.
fn nearest(a: &Geometry<'_>, b: &Geometry<'_>, pose: Pose<f32>, far: f32) -> (Axis<f32>, Vec3s<f32>) {
    if let (None, Geometry::Triangle(triangle)) = (a.core(), b)
        && let Some(found) = over_face(a, triangle, pose)
    {
        return found;
    }
    let nearest = Cores::new(a, b, pose).nearest(f64::from(far) + f64::from(a.radius() + b.radius()));
    let separation = nearest.distance as f32 - a.radius() - b.radius();
    let mut axis = Axis { normal: Vec3s::splat(nearest.normal.as_vec3()), separation };
    if separation < Lanes::min(far, SPECULATIVE_METRES) && (a.is_curved() || b.is_curved()) {
        snap_to_face(a, b, pose, &mut axis);
    }
    (axis, Vec3s::splat(nearest.on_a.as_vec3()))
}

/// As [`nearest`]. A lopsided piece that has stuck through a thin one may be nearer to coming out on the far side, but its
/// middle may not cross.
fn way_apart(a: &Geometry<'_>, b: &Geometry<'_>, pose: Pose<f32>, far: f32) -> (Axis<f32>, Vec3s<f32>) {
    let found @ (axis, _) = nearest(a, b, pose, far);
    if axis.separation >= -Lanes::max(a.thickness(), b.thickness()) {
        return found;
    }
    let normal = Vec3::from(axis.normal);
    let (on_a, on_b) = (a.support(-normal), pose.point_out(b.support(pose.unturn(normal))));
    let would_cross =
        normal.dot(a.middle() - on_b) > b.radius() || normal.dot(on_a - pose.point_out(b.middle())) > a.radius();
    let separation = normal.dot(on_a - on_b) - a.radius() - b.radius();
    if would_cross { (Axis { normal: Vec3s::splat(-normal), separation }, Vec3s::splat(on_a)) } else { found }
}

/// A search only comes near the normal of a curved core. A flat face's own is exact, so a barrel on a floor rolls true.
fn snap_to_face(a: &Geometry<'_>, b: &Geometry<'_>, pose: Pose<f32>, axis: &mut Axis<f32>) {
    let found = Vec3::from(axis.normal);
    // The last term covers an edge that a barrel has only just rolled past.
    let tolerance =
        2e-6 + 3e-7 * pose.origin().abs().element_sum() + 1.5e-4 * Lanes::max(a.rolling_radius(), b.rolling_radius());
    for face in [a.feature(found).normal(), pose.turn(b.feature(pose.unturn(-found)).normal())] {
        if face.dot(found).abs() > SNAP_COSINE {
            let normal = face * 1.0.flipped_by(face.dot(found));
            let apart = pose.point_out(b.support(pose.unturn(-normal))) - a.support(normal);
            let separation = apart.dot(normal) - a.radius() - b.radius();
            if separation > axis.separation - tolerance {
                return *axis = Axis { normal: Vec3s::splat(normal), separation };
            }
        }
    }
}

/// The usual case on a floor needs no search: the piece's lowest point is over the triangle, by more than it has sunk.
fn over_face(piece: &Geometry<'_>, triangle: &Triangle, pose: Pose<f32>) -> Option<(Axis<f32>, Vec3s<f32>)> {
    let ([a, b, c], normal) = (triangle.corners().map(|corner| pose.point_out(corner)), pose.turn(triangle.normal()));
    let down = normal * 1.0.flipped_by(normal.dot(a - piece.middle()));
    let lowest = piece.support(down);
    let separation = down.dot(a - lowest);
    let margin = Lanes::max(-4.0 * separation, 0.0);
    let is_inside = |(from, to): (Vec3, Vec3)| normal.cross(to - from).dot(lowest - from) >= margin * from.distance(to);
    (separation > -0.25 * piece.thickness() && [(a, b), (b, c), (c, a)].into_iter().all(is_inside))
        .then(|| (Axis { normal: Vec3s::splat(down), separation }, Vec3s::splat(lowest)))
}

impl Patch<f32> {
    /// Seen from outside `pose`, with each point moved `lift` along the normal.
    pub fn placed(&self, pose: Pose<f32>, lift: f32) -> Self {
        let normal = pose.rotation.rotate(self.axis.normal);
        let mut points = self.points;
        for point in points.iter_mut().filter(|point| point.is_used()) {
            point.at = pose.transform(point.at) + normal * lift;
        }
        Self { axis: Axis { normal, ..self.axis }, points }
    }

    /// As the other shape has it, in whose frame this one is at `pose`.
    pub fn reversed(&self, pose: Pose<f32>, radii: f32) -> Self {
        let Self { axis, points } = self.placed(pose, radii);
        let across = |point: Point<f32>| Point { at: point.at + axis.normal * point.separation, ..point };
        let points = points.map(|point| if point.is_used() { across(point) } else { point });
        Self { axis: Axis { normal: -axis.normal, ..axis }, points }
    }

    pub fn least_separation(&self) -> f32 {
        self.points.iter().fold(f32::MAX, |least, point| Lanes::min(least, point.separation))
    }

    /// The middle of the deepest points, which keeps clear of the ends of an edge, and their separation.
    pub fn deepest(&self) -> (Vec3s<f32>, f32) {
        let least = self.least_separation();
        let deep = self.points.iter().filter(|point| point.separation <= least + AXIS_BIAS_METRES);
        let (sum, count) = deep.fold((Vec3s::zero(), 0.0), |(sum, count), point| (sum + point.at, count + 1.0));
        (sum * (1.0 / count), least)
    }
}
