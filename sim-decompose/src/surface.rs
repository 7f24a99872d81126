//! A mesh in a frame where its longest side is about 1, so that every tolerance is a share of its size.

use sim_assets::TriangleMesh;
use sim_core::glam::{DVec3, Vec3};

use crate::Error;

pub struct Surface {
    /// Those that have an area.
    pub triangles: Vec<[Vec3; 3]>,
    middle: DVec3,
    size: f64,
}

impl Surface {
    pub fn new(mesh: &TriangleMesh) -> Result<Self, Error> {
        let mut triangles = Vec::new();
        for (triangle, indices) in mesh.triangles.iter().enumerate() {
            let vertex = |index: u32| mesh.vertices.get(index as usize).copied().filter(|it| it.is_finite());
            let [Some(a), Some(b), Some(c)] = indices.map(vertex) else { return Err(Error::BadTriangle { triangle }) };
            if (b.as_dvec3() - a.as_dvec3()).cross(c.as_dvec3() - a.as_dvec3()) != DVec3::ZERO {
                triangles.push([a, b, c]);
            }
        }
        if triangles.is_empty() {
            return Err(Error::Empty);
        }
        let [least, most] = bounds(triangles.as_flattened()).map(|corner| corner.as_dvec3());
        let (middle, size) = ((least + most) / 2.0, (most - least).max_element());
        for corner in triangles.as_flattened_mut() {
            *corner = ((corner.as_dvec3() - middle) / size).as_vec3();
        }
        Ok(Self { triangles, middle, size })
    }

    pub fn to_mesh(&self, point: Vec3) -> Vec3 {
        (point.as_dvec3() * self.size + self.middle).as_vec3()
    }
}

/// The least and the greatest corner.
pub fn bounds(points: &[Vec3]) -> [Vec3; 2] {
    points.iter().fold([Vec3::MAX, Vec3::MIN], |[least, most], &point| [least.min(point), most.max(point)])
}

/// Whether two boxes come within `margin` of each other along every axis.
pub fn are_near([a_least, a_most]: [Vec3; 2], [b_least, b_most]: [Vec3; 2], margin: f32) -> bool {
    (a_least - b_most).max(b_least - a_most).max_element() <= margin
}
