//! The contact points of any two convex pieces along a given normal, one pair at a time.
//!
//! Each offers the face that is turned most toward the other. Looking along the normal, one is cut down to the outline
//! of whichever faces more squarely, so the other may be seen edge on, or be only a line or a point.

use glam::Vec3;

use super::{Point, reduce};
use crate::lanes::{Lanes, Mat3s, Vec3s};
use crate::physics::constants::POINT_SPACING_METRES;
use crate::physics::geometry::Pose;
use crate::physics::shapes::{Convex, Feature, Geometry, MAX_FEATURE_CORNERS};

/// Cutting by each edge adds at most one corner, and rounding may add a few.
const MAX_CUT_CORNERS: usize = 2 * MAX_FEATURE_CORNERS + 8;
/// The outline is taken to be this much larger, so that an edge that lies along it is not lost to rounding.
const BORDER_METRES: f32 = 5e-5;
/// And by this share of a barrel's radius, over which its side has risen by only 0.02% of that.
const CURVED_BORDER_SHARE: f32 = 0.02;

/// Most faces have so few corners that this holds any cut, and it is much quicker to clear.
const FEW_CUT_CORNERS: usize = 12;

/// Two lines touch only where they pass within this share of their shapes' thicknesses, sideways.
const ALONGSIDE_SHARE: f32 = 0.1;

struct Polygon<const ROOM: usize> {
    corners: [Vec3; ROOM],
    count: usize,
    normal: Vec3,
}

/// The points on A's core, with B at `pose` in A's frame. There are none if the faces are not over each other.
pub(super) fn points_along(a: &Geometry<'_>, b: &Geometry<'_>, pose: Pose<f32>, normal: Vec3) -> [Point<f32>; 4] {
    let (sides, radii) = ([a.feature(normal), b.feature(pose.unturn(-normal))], a.radius() + b.radius());
    if let [Feature::Few([from, to, ..], 2, _), Feature::Few([start, end, ..], 2, _)] = sides {
        let other = [start, end].map(|end| pose.point_out(end));
        return alongside([from, to], other, normal, radii, a.thickness() + b.thickness());
    }
    let is_side = |shape: &Geometry<'_>, side: &Feature<'_>| side.len() == 2 && shape.is_curved();
    let rolling = [(a, &sides[0]), (b, &sides[1])].into_iter().find(|(shape, side)| is_side(shape, side));
    let border = BORDER_METRES + rolling.map_or(0.0, |(shape, _)| CURVED_BORDER_SHARE * shape.rolling_radius());
    if sides[0].len() + sides[1].len() + 2 <= FEW_CUT_CORNERS {
        clip::<FEW_CUT_CORNERS>(&sides, pose, normal, radii, border)
    } else {
        clip::<MAX_CUT_CORNERS>(&sides, pose, normal, radii, border)
    }
}

/// For the sides of two round shapes, as of logs in a pile. `reach` is about the sum of their radii.
fn alongside([from, to]: [Vec3; 2], [start, end]: [Vec3; 2], normal: Vec3, radii: f32, reach: f32) -> [Point<f32>; 4] {
    let (way, mut points, mut count) = ((to - from).normalize_or_zero(), [Point::unused(); 4], 0);
    let ([first, last], length) = ([start, end].map(|corner| (corner - from).dot(way)), from.distance(to));
    let (least, most) = (Lanes::max(Lanes::min(first, last), 0.0), Lanes::min(Lanes::max(first, last), length));
    for along in [least, most].into_iter().filter(|_| most - least > POINT_SPACING_METRES) {
        let at = from + way * along;
        let apart = start + (end - start) * ((along - first) / (last - first)) - at;
        let sideways = apart.cross(normal).length() / reach;
        let separation = apart.dot(normal) - radii + 0.5 * sideways * sideways * reach;
        points[count] = Point { at: Vec3s::splat(at), separation }.kept_if(sideways < ALONGSIDE_SHARE);
        count += usize::from(points[count].is_used());
    }
    points
}

fn clip<const ROOM: usize>(
    [a, b]: &[Feature<'_>; 2],
    pose: Pose<f32>,
    normal: Vec3,
    radii: f32,
    border: f32,
) -> [Point<f32>; 4] {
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
        cut.keep_behind(from, (to - from).cross(normal * 1.0.flipped_by(squareness)).normalize_or_zero(), border);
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

impl<const ROOM: usize> Polygon<ROOM> {
    #[inline(always)]
    fn of(feature: &Feature<'_>) -> Self {
        let mut polygon = Self { corners: [Vec3::ZERO; ROOM], count: 0, normal: feature.normal() };
        feature.corners(|corner| polygon.push(corner, true));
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
    fn keep_behind(&mut self, point: Vec3, outward: Vec3, border: f32) {
        let (corners, count) = (self.corners, core::mem::take(&mut self.count));
        for (from, to) in edges(&corners[..count]) {
            let [start, end] = [from, to].map(|corner| (corner - point).dot(outward) - border);
            self.push(from, start <= 0.0);
            self.push(from + (to - from) * (start / (start - end)), (start <= 0.0) != (end <= 0.0));
        }
    }
}
