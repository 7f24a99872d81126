//! The triangles of a convex hull, by Quickhull (Barber, Dobkin and Huhdanpaa).
//!
//! Points are rounded to a grid on which every test is exact in integers, so no cloud is too degenerate. A face looks
//! through all the points for its furthest, which needs no room for each point.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use crate::memory::NONE;
use crate::physics::constants::SIZE_METRES;
use crate::physics::geometry::Aabb;
use crate::{Error, check};

pub const MAX_CORNERS: usize = 1024;
/// Grid steps across the cloud's longest side. With more, a determinant would overflow.
const STEPS: f64 = (1 << 20) as f64;
/// A point within this many steps of a face is on it.
const ON_FACE_STEPS: f64 = 8.0;
/// A cloud that is fewer steps thick is flat.
const FLAT_STEPS: f64 = 64.0;

type Exact = [i64; 3];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Facet {
    /// Outward, and twice as long as the area is large.
    normal: Exact,
    /// Indices of points, anticlockwise from outside.
    pub corners: [u32; 3],
    /// The point that is furthest outside it, if any is.
    furthest: u32,
    height: f64,
}

impl Facet {
    pub fn normal(&self) -> DVec3 {
        DVec3::from_array(self.normal.map(|it| it as f64))
    }
}

/// Points that span a volume.
pub struct Cloud<'a> {
    pub points: &'a [Vec3],
    middle: DVec3,
    steps_per_metre: f64,
    tetrahedron: [u32; 4],
}

impl<'a> Cloud<'a> {
    pub fn new(points: &'a [Vec3]) -> Result<Self, Error> {
        if points.is_empty() {
            return Err(Error::EmptyHull);
        }
        points.iter().try_for_each(|&point| check::vector_within("a hull's point", point, SIZE_METRES.1).map(drop))?;
        let bounds = Aabb::of_points(points.iter().copied());
        let steps_per_metre = STEPS / f64::from((bounds.max - bounds.min).max_element() + SIZE_METRES.0);
        let mut cloud = Self { points, middle: bounds.centre().as_dvec3(), steps_per_metre, tetrahedron: [0; 4] };
        let (a, _) = cloud.furthest(|point| point.length_squared());
        let from = cloud.place(a);
        let (b, _) = cloud.furthest(|point| point.distance_squared(from));
        let along = cloud.place(b) - from;
        let (c, _) = cloud.furthest(|point| along.cross(point - from).length_squared());
        let normal = along.cross(cloud.place(c) - from).normalize_or_zero();
        let (d, height) = cloud.furthest(|point| normal.dot(point - from).abs());
        if height < FLAT_STEPS || height < steps_per_metre * f64::from(SIZE_METRES.0) {
            return Err(Error::FlatHull);
        }
        cloud.tetrahedron = if normal.dot(cloud.place(d) - from) < 0.0 { [a, b, c, d] } else { [a, c, b, d] };
        Ok(cloud)
    }

    /// How far a point may be from a face and count as on it.
    pub fn tolerance_metres(&self) -> f32 {
        (2.0 * ON_FACE_STEPS / self.steps_per_metre) as f32
    }

    /// Returns the hull's triangles. `facets` has room for two for each corner, and `horizon` for one.
    pub fn wrap<'f>(&self, facets: &'f mut [Facet], horizon: &mut [[u32; 2]]) -> &'f mut [Facet] {
        let ([a, b, c, d], mut count) = (self.tetrahedron, 4);
        facets[..4].copy_from_slice(&[[a, b, c], [b, a, d], [c, b, d], [a, c, d]].map(|corners| self.facet(corners)));
        // Each round adds a corner, which may hide earlier ones, and at most two facets.
        while count + 2 <= facets.len() {
            let highest = facets[..count].iter().max_by(|a, b| a.height.total_cmp(&b.height));
            let Some(apex) = highest.map(|facet| facet.furthest).filter(|&apex| apex != NONE) else { break };
            let mut kept = 0;
            for index in 0..count {
                if !self.is_outside(&facets[index], apex) {
                    facets.swap(kept, index);
                    kept += 1;
                }
            }
            let edges = || {
                facets[kept..count]
                    .iter()
                    .flat_map(|it| [0, 1, 2].map(|at| [at, (at + 1) % 3].map(|at| it.corners[at])))
            };
            let outer = edges().filter(|&[from, to]| edges().all(|other| other != [to, from]));
            let added = horizon.iter_mut().zip(outer).map(|(place, edge)| *place = edge).count();
            count = kept + added;
            for (facet, &[from, to]) in facets[kept..count].iter_mut().zip(&*horizon) {
                *facet = self.facet([from, to, apex]);
            }
        }
        &mut facets[..count]
    }

    fn facet(&self, corners: [u32; 3]) -> Facet {
        let ([ux, uy, uz], [vx, vy, vz]) = (self.way(corners[0], corners[1]), self.way(corners[0], corners[2]));
        let normal = [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx];
        let mut facet = Facet { normal, corners, furthest: NONE, height: 0.0 };
        let (unit, from) = (facet.normal().normalize(), self.place(corners[0]));
        let (_, height) = self.furthest(|point| unit.dot(point - from));
        if height > ON_FACE_STEPS {
            // Of points that are level, one at the rim is a true corner.
            let is_level = |point: DVec3| unit.dot(point - from) > height - 1.0;
            let (index, _) = self.furthest(|point| if is_level(point) { point.distance_squared(from) } else { -1.0 });
            (facet.furthest, facet.height) = (index, height);
        }
        facet
    }

    fn is_outside(&self, facet: &Facet, point: u32) -> bool {
        facet.normal.into_iter().zip(self.way(facet.corners[0], point)).map(|(a, b)| a * b).sum::<i64>() > 0
    }

    fn way(&self, from: u32, to: u32) -> Exact {
        let (from, to) = (self.place(from), self.place(to));
        [0, 1, 2].map(|axis| to[axis] as i64 - from[axis] as i64)
    }

    /// In grid steps, before rounding.
    #[inline]
    fn place(&self, index: u32) -> DVec3 {
        (self.points[index as usize].as_dvec3() - self.middle) * self.steps_per_metre
    }

    /// The first point with the highest score, and that score.
    #[inline]
    fn furthest(&self, score: impl Fn(DVec3) -> f64) -> (u32, f64) {
        let scores = (0..self.points.len() as u32).map(|index| (index, score(self.place(index))));
        scores.fold((0, f64::MIN), |best, next| if next.1 > best.1 { next } else { best })
    }
}
