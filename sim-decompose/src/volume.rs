//! The volume inside a mesh, by winding numbers along a grid of rays. Unlike a sum of signed tetrahedra, that counts
//! overlapping pieces once, and forgives small holes.

use sim_core::glam::{Mat3, Vec3, Vec3Swizzles};

use crate::surface::{Surface, bounds};

const RAYS_PER_VOXEL: u32 = 4;
/// A mesh is closed if this share of the rays that enter it also leave it.
const CLOSED_SHARE: f32 = 0.9;
/// Less is a sheet with two faces.
const LEAST_VOLUME: f32 = 1e-6;

/// There is none if the mesh is open.
pub fn enclosed(surface: &Surface, resolution: u32) -> Option<f32> {
    let rays_per_unit = (resolution * RAYS_PER_VOXEL) as f32;
    // Rays along an axis would graze walls, and miss thin ones.
    let along = Vec3::new(0.47, 0.71, 0.53).normalize();
    let (right, up) = along.any_orthonormal_pair();
    let to_grid = Mat3::from_cols(right, up, along).transpose() * rays_per_unit;
    let mut crossings = Vec::new();
    for triangle in &surface.triangles {
        cross(triangle.map(|corner| to_grid * corner), &mut crossings);
    }
    crossings.sort_by(|a, b| a.ray.cmp(&b.ray).then(a.depth.total_cmp(&b.depth)));

    let (mut rays, mut closed, mut length) = (0, 0, 0.0);
    for ray in crossings.chunk_by(|a, b| a.ray == b.ray) {
        rays += 1;
        if let Some(inside) = length_inside(ray) {
            (closed, length) = (closed + 1, length + inside);
        }
    }
    let share = closed as f32 / rays as f32;
    let volume = length as f32 / share / (rays_per_unit * rays_per_unit * rays_per_unit);
    (share >= CLOSED_SHARE && volume > LEAST_VOLUME).then_some(volume)
}

struct Crossing {
    ray: [i16; 2],
    depth: f32,
    winding: i8,
}

/// Rays run along z, through whole x and y.
fn cross(triangle: [Vec3; 3], crossings: &mut Vec<Crossing>) {
    let ([least, most], [a, b, c]) = (bounds(&triangle), triangle.map(|corner| corner.as_dvec3()));
    for x in least.x.ceil() as i16..=most.x.floor() as i16 {
        for y in least.y.ceil() as i16..=most.y.floor() as i16 {
            // Off the grid, since round numbers are where edges are.
            let ray = sim_core::glam::dvec2(f64::from(x) + 1e-7, f64::from(y) + 3e-7);
            let weights = [[b, c], [c, a], [a, b]].map(|[from, to]| (from.xy() - ray).perp_dot(to.xy() - ray));
            if weights.iter().all(|&it| it > 0.0) || weights.iter().all(|&it| it < 0.0) {
                let area: f64 = weights.iter().sum();
                let depth = ((weights[0] * a.z + weights[1] * b.z + weights[2] * c.z) / area) as f32;
                crossings.push(Crossing { ray: [x, y], depth, winding: if area > 0.0 { 1 } else { -1 } });
            }
        }
    }
}

/// By parity where the faces are not wound alike.
fn length_inside(ray: &[Crossing]) -> Option<f64> {
    let gap = |pair: &[Crossing]| f64::from(pair[1].depth - pair[0].depth);
    if ray.iter().map(|it| i32::from(it.winding)).sum::<i32>() != 0 {
        return ray.len().is_multiple_of(2).then(|| ray.chunks(2).map(gap).sum());
    }
    let (mut winding, mut length) = (0, 0.0);
    for pair in ray.windows(2) {
        winding += i32::from(pair[0].winding);
        length += if winding == 0 { 0.0 } else { gap(pair) };
    }
    Some(length)
}
