//! How a game describes a fabric.

use glam::Vec3;

use crate::capacities::saturate_u32;
use crate::settings::builders;
use crate::{Error, check};

/// Its points are within this of its own origin.
const FURTHEST_METRES: f32 = 1e3;
const SHORTEST_EDGE_METRES: f32 = 1e-4;

/// A fabric to [store](crate::physics::Cloths::add_fabric): a cloth's shape at rest, and the points that it may be pinned by.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FabricDef<'a> {
    weave: Weave<'a>,
    /// The indices of some points, in any order. Each cloth starts with these pinned to the world.
    pub pinned: &'a [u32],
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Weave<'a> {
    Grid { corners: [Vec3; 3], size: [u32; 2] },
    Mesh { points: &'a [Vec3], triangles: &'a [[u32; 3]] },
}

impl<'a> FabricDef<'a> {
    /// The most points that one fabric may have. It may have twice as many triangles.
    pub const MAX_POINTS: usize = 1 << 16;

    /// From a corner and the ends of its two edges, with this many `points` along each. The first runs fastest.
    pub const fn grid(corners: [Vec3; 3], points: [u32; 2]) -> Self {
        Self { weave: Weave::Grid { corners, size: points }, pinned: &[] }
    }

    /// Triangles hold together where they share an index, so weld the seams of a model first.
    pub const fn mesh(points: &'a [Vec3], triangles: &'a [[u32; 3]]) -> Self {
        Self { weave: Weave::Mesh { points, triangles }, pinned: &[] }
    }

    builders! {
        with_pinned(pinned: &'a [u32]),
    }

    /// What a cloth of it takes of [`cloth_points`](crate::Capacities::cloth_points).
    pub const fn point_count(&self) -> usize {
        match self.weave {
            Weave::Grid { size, .. } => (size[0] as usize).saturating_mul(size[1] as usize),
            Weave::Mesh { points, .. } => points.len(),
        }
    }

    /// The most that it takes of [`fabric_bytes`](crate::Capacities::fabric_bytes), which is while it is built.
    pub const fn bytes(&self) -> u32 {
        let (points, triangles) = (saturate_u32(self.point_count() as u64), saturate_u32(self.triangle_count() as u64));
        let [kept, spare] = super::bytes(points as u64, triangles as u64);
        saturate_u32(kept + spare)
    }

    /// The checks that storing it makes first. It also needs each point to be in a triangle, and to have under 64 edges.
    pub fn validate(&self) -> Result<(), Error> {
        let given = match &self.weave {
            Weave::Grid { corners, size } => {
                size.iter().try_for_each(|&it| {
                    check::range("the points along a cloth's edge", it as f32, 2.0, 32768.0).map(drop)
                })?;
                &corners[..]
            }
            Weave::Mesh { points, .. } => points,
        };
        for (what, count, most) in [
            ("points", self.point_count(), Self::MAX_POINTS),
            ("triangles", self.triangle_count(), 2 * Self::MAX_POINTS),
        ] {
            (count <= most).then_some(()).ok_or(Error::TooMany { what, of: "a cloth", most })?;
        }
        check::range(
            "a cloth's number of triangles",
            self.triangle_count() as f32,
            1.0,
            2.0 * Self::MAX_POINTS as f32,
        )?;
        given.iter().try_for_each(|&it| check::vector_within("a point of a cloth", it, FURTHEST_METRES).map(drop))?;
        for index in 0..if self.grid_size().is_some() { 1 } else { self.triangle_count() } {
            let corners = self.triangle(index);
            corners.iter().try_for_each(|&it| check::index("point", it as usize, self.point_count()))?;
            let [a, b, c] = corners.map(|it| self.point(it as usize));
            let is_short = [b - a, c - b, a - c].iter().any(|it| it.length() < SHORTEST_EDGE_METRES);
            if is_short || (b - a).cross(c - a).length() < 1e-4 * (b - a).length() * (c - a).length() {
                return Err(Error::FlatTriangle { triangle: index as u32 });
            }
        }
        self.pinned.iter().try_for_each(|&it| check::index("pinned point", it as usize, self.point_count()))
    }

    pub(super) const fn triangle_count(&self) -> usize {
        match self.weave {
            Weave::Grid { size, .. } => (size[0].saturating_sub(1) as usize)
                .saturating_mul(size[1].saturating_sub(1) as usize)
                .saturating_mul(2),
            Weave::Mesh { triangles, .. } => triangles.len(),
        }
    }

    pub(super) fn grid_size(&self) -> Option<[u32; 2]> {
        if let Weave::Grid { size, .. } = self.weave { Some(size) } else { None }
    }

    pub(super) fn point(&self, index: usize) -> Vec3 {
        match self.weave {
            Weave::Grid { corners, size } => {
                let ([start, along, down], [columns, rows]) =
                    (corners.map(|it| it.as_dvec3()), size.map(|it| it as usize));
                let share = |steps: usize, count: usize| steps as f64 / (count - 1) as f64;
                (start
                    + (along - start) * share(index % columns, columns)
                    + (down - start) * share(index / columns, rows))
                .as_vec3()
            }
            Weave::Mesh { points, .. } => points[index],
        }
    }

    pub(super) fn triangle(&self, index: usize) -> [u32; 3] {
        match self.weave {
            Weave::Grid { size: [columns, _], .. } => {
                let first = index as u32 / 2 + index as u32 / 2 / (columns - 1);
                if index.is_multiple_of(2) {
                    [first, first + columns, first + 1]
                } else {
                    [first + 1, first + columns, first + columns + 1]
                }
            }
            Weave::Mesh { triangles, .. } => triangles[index],
        }
    }
}
