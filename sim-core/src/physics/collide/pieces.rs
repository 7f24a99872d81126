//! Any convex piece against any other, one pair at a time. The lane routines serve where they can.

use glam::Vec3;

use super::gjk::Cores;
use super::{Axis, Convex, Patch, Point, Triangles, clip, convex_axis, convex_patch};
use crate::lanes::{Lanes, Vec3s};
use crate::physics::bodies::Collider;
use crate::physics::constants::{AXIS_BIAS_METRES, SPECULATIVE_METRES};
use crate::physics::contacts::Routine;
use crate::physics::geometry::Pose;
use crate::physics::shapes::{Geometry, Piece};

/// Where two pieces are nearest, or overlap least, in the frame that their poses are given in.
#[derive(Clone, Copy)]
pub struct Gap {
    /// From A to B.
    pub normal: Vec3,
    /// Negative for overlap.
    pub distance: f32,
    /// On B's surface.
    pub point: Vec3,
}

/// The first meeting of a moving piece with another.
#[derive(Clone, Copy)]
pub struct Meeting {
    /// In lengths of the motion.
    pub fraction: f32,
    /// From the moving piece to the other.
    pub normal: Vec3,
    /// The speed along the normal, for the whole motion.
    pub closing: f32,
}

/// A straight sweep settles in a few steps; this many are for one that only just grazes.
const MAX_ADVANCES: usize = 32;

impl Piece<'_> {
    pub fn gap(&self, other: &Piece<'_>) -> Gap {
        let (axis, on_a) = nearest(&self.geometry, &other.geometry, other.pose.relative_to(self.pose));
        let on_b = on_a + axis.normal * (self.geometry.radius() + axis.separation);
        Gap {
            normal: self.pose.turn(axis.normal.into()),
            distance: axis.separation,
            point: self.pose.transform(on_b).into(),
        }
    }

    /// As [`gap`](Self::gap), but quicker. Where a box is apart from a box or triangle, the distance may fall short.
    pub fn axis(&self, other: &Piece<'_>) -> Axis<f32> {
        let core = |collider: &Collider| Convex::splat(collider.core_row());
        let local = match (&self.geometry, &other.geometry) {
            (Geometry::Primitive(a), Geometry::Primitive(b)) if a.form() > b.form() => {
                let axis = other.axis(self);
                return Axis { normal: -axis.normal, ..axis };
            }
            (Geometry::Primitive(a), Geometry::Primitive(b)) => {
                convex_axis(Routine::of(a.form(), b.form()), core(a), core(b), other.pose.relative_to(self.pose))
            }
            (Geometry::Primitive(a), Geometry::Triangle(b)) => {
                Triangles::gather(|_| b).relative_to(self.pose.relative_to(other.pose)).nearest(a.form(), core(a)).axis
            }
            (a, b) => nearest(a, b, other.pose.relative_to(self.pose)).0,
        };
        Axis { normal: self.pose.rotation.rotate(local.normal), ..local }
    }

    /// Where this piece, moving by up to `reach` times `motion`, comes within `target` of the other. `start` is their
    /// axis now. The distance is convex along the way, so Newton's method never steps past the meeting.
    pub fn meeting(
        &self,
        other: &Piece<'_>,
        start: Axis<f32>,
        motion: Vec3,
        reach: f32,
        target: f32,
    ) -> Option<Meeting> {
        let (mut axis, mut fraction) = (start, 0.0);
        // From this piece's origin, so that a short step is not lost to rounding far from the world's.
        let (moving, other) =
            (self.pose.shifted(-self.pose.origin()), other.at(other.pose.shifted(-self.pose.origin())));
        for advance in 0.. {
            let (normal, gap) = (Vec3::from(axis.normal), axis.separation - target);
            let closing = normal.dot(motion);
            if gap <= 5e-6 + 3e-7 * fraction * motion.length() || advance == MAX_ADVANCES {
                return Some(Meeting { fraction, normal, closing });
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
        if let (Geometry::Primitive(a), Geometry::Primitive(b)) = (&self.geometry, &other.geometry) {
            if a.form() > b.form() {
                return other.patch(self).reversed(pose, a.radius + b.radius);
            }
            let cores = [a, b].map(|collider| Convex::splat(collider.core_row()));
            return convex_patch(Routine::of(a.form(), b.form()), cores[0], cores[1], pose);
        }
        let (axis, on_a) = nearest(&self.geometry, &other.geometry, pose);
        if axis.separation >= SPECULATIVE_METRES {
            return Patch { axis, ..Patch::empty() };
        }
        let points = clip::points_along(&self.geometry, &other.geometry, pose, axis.normal.into());
        if points.iter().any(|point| point.separation <= axis.separation + 5.0 * AXIS_BIAS_METRES) {
            let deepest =
                |point: Point<f32>| Point { separation: Lanes::max(point.separation, axis.separation), ..point };
            return Patch { axis, points: points.map(deepest) };
        }
        Patch { axis, points: [Point { at: on_a, separation: axis.separation }, points[0], points[1], points[2]] }
    }

    /// The contact with the part of the other's face that is turned against `normal`, in this piece's frame.
    pub fn patch_along(&self, other: &Piece<'_>, normal: Vec3) -> Patch<f32> {
        let normal = self.pose.unturn(normal);
        let points = clip::points_along(&self.geometry, &other.geometry, other.pose.relative_to(self.pose), normal);
        Patch { axis: Axis { normal: Vec3s::splat(normal), separation: points[0].separation }, points }
    }
}

/// The axis between the surfaces, and the nearest point of A's core.
fn nearest(a: &Geometry<'_>, b: &Geometry<'_>, pose: Pose<f32>) -> (Axis<f32>, Vec3s<f32>) {
    let nearest = Cores::new(a, b, pose).nearest();
    let separation = nearest.distance as f32 - a.radius() - b.radius();
    (Axis { normal: Vec3s::splat(nearest.normal.as_vec3()), separation }, Vec3s::splat(nearest.on_a.as_vec3()))
}

impl Patch<f32> {
    /// Seen from outside `pose`, with each point moved `lift` along the normal.
    pub fn placed(&self, pose: Pose<f32>, lift: f32) -> Self {
        let normal = pose.rotation.rotate(self.axis.normal);
        let points = self.points.map(|point| Point { at: pose.transform(point.at) + normal * lift, ..point });
        Self { axis: Axis { normal, ..self.axis }, points }
    }

    /// As the other shape has it, in whose frame this one is at `pose`.
    fn reversed(&self, pose: Pose<f32>, radii: f32) -> Self {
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
