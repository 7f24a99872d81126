//! Convex hulls with few corners and some thickness. Lengths are shares of the mesh's size.

use parry3d::math::Vector;
use sim_core::glam::Vec3;

use crate::surface::bounds;

/// Collisions cost in proportion to corners.
const MAX_CORNERS: usize = 48;
/// A point that is no further than this outside a hull is not made a corner.
const TOLERANCE: f32 = 0.001;
/// What a sheet is given.
const THICKNESS: f32 = 0.004;

pub struct Hull {
    pub corners: Vec<Vec3>,
    pub bounds: [Vec3; 2],
    pub volume: f32,
    /// Each face's outward normal, and its distance from the origin.
    planes: Vec<(Vec3, f32)>,
}

impl Hull {
    /// With the outermost of the points as its corners.
    pub fn around(points: &[Vec3]) -> Option<Self> {
        let mut outside = points.to_vec();
        let mut hull = Self::exact(&thicken_and_span(&mut outside))?;
        for _ in 0..2 * MAX_CORNERS {
            let mut furthest = (TOLERANCE, None);
            outside.retain(|&point| {
                let height = hull.height_of(point);
                if height > furthest.0 {
                    furthest = (height, Some(point));
                }
                height > TOLERANCE
            });
            let Some(corner) = furthest.1.filter(|_| hull.corners.len() < MAX_CORNERS) else { break };
            outside.retain(|&point| point != corner);
            hull = Self::exact(&[&hull.corners[..], &[corner]].concat()).unwrap_or(hull);
        }
        Some(hull)
    }

    /// Of points that span a volume.
    pub fn exact(points: &[Vec3]) -> Option<Self> {
        let points = Vec::from_iter(points.iter().map(|point| Vector::from_array(point.to_array())));
        let (corners, faces) = parry3d::transformation::try_convex_hull(&points).ok()?;
        let corners = Vec::from_iter(corners.iter().map(|corner| Vec3::from_array(corner.to_array())));
        let (inside, mut volume, mut planes) = (corners.iter().sum::<Vec3>() / corners.len() as f32, 0.0, Vec::new());
        for face in faces {
            let [a, b, c] = face.map(|index| (corners[index as usize] - inside).as_dvec3());
            let normal = (b - a).cross(c - a);
            volume += normal.dot(a).abs() / 6.0;
            if let Some(outward) = (normal * normal.dot(a).signum()).try_normalize() {
                planes.push((outward.as_vec3(), (outward.dot(a + inside.as_dvec3())) as f32));
            }
        }
        Some(Self { bounds: bounds(&corners), corners, volume: volume as f32, planes })
    }

    fn height_of(&self, point: Vec3) -> f32 {
        let heights = self.planes.iter().map(|&(normal, distance)| normal.dot(point) - distance);
        heights.fold(f32::MIN, |most, height| if height > most { height } else { most })
    }
}

/// Extrudes the points along each direction in which they are thin, and returns some that span their volume.
fn thicken_and_span(points: &mut Vec<Vec3>) -> Vec<Vec3> {
    let origin = extreme(points, |point| point.length_squared());
    let mut axes: Vec<Vec3> = Vec::new();
    for _ in 0..3 {
        let across = |point: Vec3| axes.iter().fold(point - origin, |rest, &axis| rest.reject_from_normalized(axis));
        let widest = across(extreme(points, |point| across(point).length_squared()));
        axes.push(match axes[..] {
            [first, second] => first.cross(second),
            _ if widest.length() > TOLERANCE / 10.0 => widest.normalize(),
            [first] => first.any_orthonormal_vector(),
            _ => Vec3::X,
        });
    }
    let ends = |points: &[Vec3], axis: Vec3| [-axis, axis].map(|way| extreme(points, |point| way.dot(point)));
    for &axis in &axes {
        let [first, last] = ends(points, axis);
        let lacking = THICKNESS - axis.dot(last - first);
        if lacking > 0.0 {
            *points = points.iter().flat_map(|&point| [-0.5, 0.5].map(|side| point + axis * lacking * side)).collect();
        }
    }
    let mut spanning = vec![origin];
    for point in axes.iter().flat_map(|&axis| ends(points, axis)) {
        spanning.extend((!spanning.contains(&point)).then_some(point));
    }
    spanning
}

fn extreme(points: &[Vec3], score: impl Fn(Vec3) -> f32) -> Vec3 {
    let scored = points.iter().map(|&point| (score(point), point));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec3::ZERO, |best| best.1)
}
