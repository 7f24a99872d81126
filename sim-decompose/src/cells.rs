//! The boxes that V-HACD cuts a solid into, and the part of the solid in each.

use std::collections::HashSet;

use parry3d::math::Vector;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};
use parry3d::transformation::voxelization::{FillMode, VoxelSet};
use sim_core::glam::{BVec3, IVec3, Vec3};

use crate::Error;
use crate::surface::{Surface, are_near, bounds};

/// Voxels along the longest side. The first that is within the budget is used.
const RESOLUTIONS: [u32; 3] = [64, 32, 16];
/// Tests of a triangle against a voxel, or of a ray against a triangle. They take some seconds.
const WORK_BUDGET: u64 = 200_000_000;
const MAX_TRIANGLES: usize = 1 << 22;
/// A part is cut again while its hull adds more than this share of the whole mesh's hull.
const CONCAVITY: f32 = 0.002;

/// A box with some of the solid in it.
pub struct Cell {
    bounds: [Vec3; 2],
    /// Those of its corners that are inside the solid.
    inner_corners: Vec<Vec3>,
}

pub fn resolution(surface: &Surface) -> Result<u32, Error> {
    let work = |resolution: u32| {
        let of_triangle = |triangle: &[Vec3; 3]| {
            let [least, most] = bounds(triangle);
            let voxels = (most - least) * resolution as f32;
            ((voxels + 3.0).element_product() + 16.0 * voxels.length_squared()) as u64
        };
        surface.triangles.iter().map(of_triangle).sum::<u64>()
    };
    let triangles = surface.triangles.len();
    let fits = |&resolution: &u32| triangles <= MAX_TRIANGLES && work(resolution) <= WORK_BUDGET;
    RESOLUTIONS.into_iter().find(fits).ok_or(Error::TooComplex { triangles })
}

/// There are up to four times `max_hulls`.
pub fn cut(surface: &Surface, resolution: u32, max_hulls: u32) -> Vec<Cell> {
    let points = Vec::from_iter(surface.triangles.as_flattened().iter().map(|it| Vector::from_array(it.to_array())));
    let indices = Vec::from_iter((0..surface.triangles.len() as u32).map(|index| [0, 1, 2].map(|at| 3 * index + at)));
    let voxels = VoxelSet::voxelize(&points, &indices, resolution, FillMode::default(), false);
    let (origin, side) = (Vec3::from_array(voxels.origin.to_array()), voxels.scale);
    let interior: HashSet<_> =
        voxels.voxels().iter().filter(|it| !it.is_on_surface).map(|it| it.coords.to_array()).collect();

    let parameters = VHACDParameters { concavity: CONCAVITY, max_convex_hulls: max_hulls, ..Default::default() };
    let cell = |part: &VoxelSet| {
        let places = part.voxels().iter().map(|voxel| [IVec3::from_array(voxel.coords.to_array()); 2]);
        let [first, last] = places.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)])?;
        let bounds @ [least, most] = [first.as_vec3() - 0.5, last.as_vec3() + 0.5].map(|it| origin + it * side);
        let corners = (0..8).map(|bits| BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0));
        let inner = corners.filter(|&corner| interior.contains(&IVec3::select(corner, last, first).to_array()));
        Some(Cell { bounds, inner_corners: inner.map(|corner| Vec3::select(corner, most, least)).collect() })
    };
    VHACD::from_voxels(&parameters, voxels).voxel_parts().iter().filter_map(cell).collect()
}

impl Cell {
    /// Points whose hull is that of the solid within it.
    pub fn points(&self, surface: &Surface) -> Vec<Vec3> {
        let (mut points, [least, most]) = (self.inner_corners.clone(), self.bounds);
        for triangle in surface.triangles.iter().filter(|it| are_near(bounds(*it), self.bounds, 0.0)) {
            let mut polygon = triangle.to_vec();
            for axis in 0..3 {
                clip(&mut polygon, |point| point[axis] - least[axis]);
                clip(&mut polygon, |point| most[axis] - point[axis]);
            }
            points.append(&mut polygon);
        }
        points
    }
}

/// Keeps the part of a convex polygon where `height` is not negative.
fn clip(polygon: &mut Vec<Vec3>, height: impl Fn(Vec3) -> f32) {
    if polygon.iter().all(|&point| height(point) >= 0.0) {
        return;
    }
    let whole = std::mem::take(polygon);
    for (&from, &to) in whole.iter().zip(whole.iter().cycle().skip(1)) {
        let [here, there] = [from, to].map(&height);
        if here >= 0.0 {
            polygon.push(from);
        }
        if (here >= 0.0) != (there >= 0.0) {
            polygon.push(from + (to - from) * (here / (here - there)));
        }
    }
}
