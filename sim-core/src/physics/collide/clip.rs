//! The contact points of any two convex pieces along a given normal, one pair at a time.
//!
//! Each offers the face that is turned most toward the other. Looking along the normal, one is cut down to the outline
//! of whichever faces more squarely, so the other may be seen edge on, or be only a line or a point.

use glam::Vec3;

use super::{Point, reduce};
use crate::lanes::{Lanes, Mat3s, Vec3s};
use crate::physics::bodies::Form;
use crate::physics::geometry::Pose;
use crate::physics::shapes::{Face, Geometry, Hull};

/// A face with more corners is thinned out evenly.
const MAX_CORNERS: usize = 24;
/// Cutting by each edge adds at most one corner, and rounding may add a few.
const MAX_CUT_CORNERS: usize = 2 * MAX_CORNERS + 8;
/// The outline is taken to be this much larger, so that an edge that lies along it is not lost to rounding.
const BORDER_METRES: f32 = 5e-5;

/// Most faces have so few corners that this holds any cut, and it is much quicker to clear.
const FEW_CUT_CORNERS: usize = 12;

/// The face that a piece turns toward another.
enum Side<'a> {
    /// The corners run anticlockwise about the normal, which is zero for a line or a point.
    Few([Vec3; 4], usize, Vec3),
    /// With the corner that touches first.
    OfHull(&'a Hull<'a>, &'a Face, Vec3),
}

struct Polygon<const ROOM: usize> {
    corners: [Vec3; ROOM],
    count: usize,
    normal: Vec3,
}

/// The points on A's core, with B at `pose` in A's frame. There are none if the faces are not over each other.
pub(super) fn points_along(a: &Geometry<'_>, b: &Geometry<'_>, pose: Pose<f32>, normal: Vec3) -> [Point<f32>; 4] {
    let (sides, radii) = ([Side::facing(a, normal), Side::facing(b, pose.unturn(-normal))], a.radius() + b.radius());
    if sides[0].len() + sides[1].len() + 2 <= FEW_CUT_CORNERS {
        clip::<FEW_CUT_CORNERS>(&sides, pose, normal, radii)
    } else {
        clip::<MAX_CUT_CORNERS>(&sides, pose, normal, radii)
    }
}

fn clip<const ROOM: usize>([a, b]: &[Side<'_>; 2], pose: Pose<f32>, normal: Vec3, radii: f32) -> [Point<f32>; 4] {
    let (mut of_a, mut of_b) = (Polygon::<ROOM>::of(a), Polygon::<ROOM>::of(b));
    of_b.corners[..of_b.count].iter_mut().for_each(|corner| *corner = pose.point_out(*corner));
    of_b.normal = pose.turn(of_b.normal);
    let a_is_outline = of_a.normal.dot(normal).abs() > of_b.normal.dot(normal).abs();
    let (outline, cut) = if a_is_outline { (&of_a, &mut of_b) } else { (&of_b, &mut of_a) };
    let squareness = outline.normal.dot(normal);
    if squareness.abs() < 0.05 {
        return [Point::unused(); 4];
    }
    for (from, to) in edges(&outline.corners[..outline.count]) {
        cut.keep_behind(from, (to - from).cross(normal * 1.0.flipped_by(squareness)).normalize_or_zero());
    }

    let along = Vec3s::<f32>::splat(normal);
    let basis = Mat3s { x: along.perpendicular(), y: along.cross(along.perpendicular()), z: along };
    let (mut candidates, mut count) = ([Point::unused(); ROOM], 0);
    for &corner in &cut.corners[..cut.count] {
        let to_outline = (outline.corners[0] - corner).dot(outline.normal) / squareness;
        let (on_a, gap) = if a_is_outline { (corner + normal * to_outline, -to_outline) } else { (corner, to_outline) };
        let at = basis.transposed_mul(Vec3s::splat(on_a));
        candidates[count] = Point { at, separation: gap - radii };
        count += usize::from(candidates[count].is_used());
    }
    reduce(&candidates[..count], true).map(|point| Point { at: basis * point.at, ..point })
}

#[inline(always)]
fn edges(corners: &[Vec3]) -> impl Iterator<Item = (Vec3, Vec3)> {
    (1..corners.len() + 1).map(|next| (corners[next - 1], corners[if next == corners.len() { 0 } else { next }]))
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn facing(geometry: &'a Geometry<'a>, direction: Vec3) -> Self {
        match geometry {
            Geometry::Triangle(triangle) => {
                let [a, b, c] = triangle.corners();
                Self::Few([a, b, c, a], 3, triangle.normal())
            }
            Geometry::Hull(hull) => {
                let (corner, size) = (hull.support(direction), hull.summary.bounds.half().max_element());
                let near = 1e-4 * size + 1e-6 * corner.abs().max_element();
                Self::OfHull(hull, hull.face_toward(direction, corner, near), corner)
            }
            Geometry::Primitive(it) if it.form() == Form::Sphere => Self::Few([Vec3::ZERO; 4], 1, Vec3::ZERO),
            Geometry::Primitive(it) if it.form() == Form::Capsule => {
                Self::Few([-it.half, it.half, it.half, it.half], 2, Vec3::ZERO)
            }
            Geometry::Primitive(it) => {
                let axis = direction.abs().max_position();
                let [out, u, v] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3] * it.half);
                let middle = out * 1.0.flipped_by(direction[axis]);
                Self::Few([middle - u - v, middle + u - v, middle + u + v, middle - u + v], 4, Vec3::AXES[axis])
            }
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Few(_, count, _) => *count,
            Self::OfHull(hull, face, _) => hull.outline(face).len(),
        }
    }
}

impl<const ROOM: usize> Polygon<ROOM> {
    #[inline(always)]
    fn of(side: &Side<'_>) -> Self {
        let mut polygon = Self { corners: [Vec3::ZERO; ROOM], count: 0, normal: Vec3::ZERO };
        match *side {
            Side::Few(corners, count, normal) => {
                polygon.corners[..4].copy_from_slice(&corners);
                (polygon.count, polygon.normal) = (count, normal);
            }
            Side::OfHull(hull, face, _) if side.len() <= MAX_CORNERS => {
                hull.outline(face).for_each(|corner| polygon.push(corner, true));
                polygon.normal = face.normal;
            }
            Side::OfHull(hull, face, touching) => {
                // Thinning must keep the corner that touches first.
                let first = hull.outline(face).position(|other| other == touching).unwrap_or(0);
                let stride = side.len().div_ceil(MAX_CORNERS);
                hull.outline(face).skip(first % stride).step_by(stride).for_each(|corner| polygon.push(corner, true));
                polygon.normal = face.normal;
            }
        }
        polygon
    }

    #[inline(always)]
    fn push(&mut self, corner: Vec3, is_kept: bool) {
        if let Some(place) = self.corners.get_mut(self.count) {
            (*place, self.count) = (corner, self.count + usize::from(is_kept));
        }
    }

    /// Cuts away what is in front of a plane (Sutherland and Hodgman).
    #[inline(always)]
    fn keep_behind(&mut self, point: Vec3, outward: Vec3) {
        let (corners, count) = (self.corners, core::mem::take(&mut self.count));
        for (from, to) in edges(&corners[..count]) {
            let [start, end] = [from, to].map(|corner| (corner - point).dot(outward) - BORDER_METRES);
            self.push(from, start <= 0.0);
            self.push(from + (to - from) * (start / (start - end)), (start <= 0.0) != (end <= 0.0));
        }
    }
}
