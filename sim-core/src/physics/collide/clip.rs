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

struct Polygon {
    corners: [Vec3; MAX_CUT_CORNERS],
    count: usize,
    /// The corners run anticlockwise about it. Zero for a line or a point.
    normal: Vec3,
}

/// The points on A's core, with B at `pose` in A's frame. There are none if the faces are not over each other.
pub(super) fn points_along(a: &Geometry<'_>, b: &Geometry<'_>, pose: Pose<f32>, normal: Vec3) -> [Point<f32>; 4] {
    let (of_a, mut of_b) = (Polygon::facing(a, normal), Polygon::facing(b, pose.unturn(-normal)));
    of_b.corners[..of_b.count].iter_mut().for_each(|corner| *corner = pose.point_out(*corner));
    of_b.normal = pose.turn(of_b.normal);
    let a_is_outline = of_a.normal.dot(normal).abs() > of_b.normal.dot(normal).abs();
    let (outline, mut cut) = if a_is_outline { (of_a, of_b) } else { (of_b, of_a) };
    let squareness = outline.normal.dot(normal);
    if squareness.abs() < 0.05 {
        return [Point::unused(); 4];
    }
    for index in 0..outline.count {
        let (from, to) = (outline.corners[index], outline.corners[(index + 1) % outline.count]);
        cut.keep_behind(from, (to - from).cross(normal * 1.0.flipped_by(squareness)).normalize_or_zero());
    }

    let along = Vec3s::<f32>::splat(normal);
    let basis = Mat3s { x: along.perpendicular(), y: along.cross(along.perpendicular()), z: along };
    let mut candidates = [Point::unused(); MAX_CUT_CORNERS];
    for (candidate, &corner) in candidates.iter_mut().zip(&cut.corners[..cut.count]) {
        let to_outline = (outline.corners[0] - corner).dot(outline.normal) / squareness;
        let (on_a, gap) = if a_is_outline { (corner + normal * to_outline, -to_outline) } else { (corner, to_outline) };
        let at = basis.transposed_mul(Vec3s::splat(on_a));
        *candidate = Point { at, separation: gap - a.radius() - b.radius() }.kept_if(true);
    }
    reduce(&candidates[..cut.count], true).map(|point| Point { at: basis * point.at, ..point })
}

impl Polygon {
    fn new(corners: impl IntoIterator<Item = Vec3>, normal: Vec3) -> Self {
        let mut polygon = Self { corners: [Vec3::ZERO; MAX_CUT_CORNERS], count: 0, normal };
        corners.into_iter().for_each(|corner| polygon.push(corner));
        polygon
    }

    fn push(&mut self, corner: Vec3) {
        if let Some(place) = self.corners.get_mut(self.count) {
            (*place, self.count) = (corner, self.count + 1);
        }
    }

    fn facing(geometry: &Geometry<'_>, direction: Vec3) -> Self {
        match geometry {
            Geometry::Triangle(triangle) => Self::new(triangle.corners(), triangle.normal()),
            Geometry::Hull(hull) => Self::of_hull(hull, direction),
            Geometry::Primitive(it) if it.form() == Form::Sphere => Self::new([Vec3::ZERO], Vec3::ZERO),
            Geometry::Primitive(it) if it.form() == Form::Capsule => Self::new([-it.half, it.half], Vec3::ZERO),
            Geometry::Primitive(it) => {
                let axis = direction.abs().max_position();
                let [out, u, v] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3] * it.half);
                let middle = out * 1.0.flipped_by(direction[axis]);
                Self::new([middle - u - v, middle + u - v, middle + u + v, middle - u + v], Vec3::AXES[axis])
            }
        }
    }

    /// Of the faces at the furthest corner, the squarest.
    fn of_hull(hull: &Hull<'_>, direction: Vec3) -> Self {
        let (corner, size) = (hull.support(direction), hull.summary.bounds.half().max_element());
        let near = 1e-4 * size + 1e-6 * corner.abs().max_element();
        let merit = |face: &&Face| {
            face.normal.dot(direction) - if face.offset - face.normal.dot(corner) > near { 2.0 } else { 0.0 }
        };
        let face = hull.faces.iter().max_by(|a, b| merit(a).total_cmp(&merit(b))).expect("a hull has faces");
        let stride = hull.outline(face).len().div_ceil(MAX_CORNERS);
        // Thinning must keep the corner that touches first.
        let first = hull.outline(face).position(|other| other == corner).unwrap_or(0);
        Self::new(hull.outline(face).skip(first % stride).step_by(stride), face.normal)
    }

    /// Cuts away what is in front of a plane (Sutherland and Hodgman).
    fn keep_behind(&mut self, point: Vec3, outward: Vec3) {
        let height = |corner: Vec3| (corner - point).dot(outward) - BORDER_METRES;
        if self.corners[..self.count].iter().all(|&corner| height(corner) <= 0.0) {
            return;
        }
        let (corners, count) = (self.corners, core::mem::take(&mut self.count));
        for index in 0..count {
            let (from, to) = (corners[index], corners[(index + 1) % count]);
            if height(from) <= 0.0 {
                self.push(from);
            }
            if (height(from) <= 0.0) != (height(to) <= 0.0) {
                self.push(from + (to - from) * (height(from) / (height(from) - height(to))));
            }
        }
    }
}
