//! Rays, through the trees to the bodies. Each is tested against sixteen branches at a time.

use glam::Vec3;

use super::solids::{self, Line, Sheared};
use super::{Hit, QueryFilter, Results};
use crate::physics::Physics;
use crate::physics::geometry::{Aabb, Beam};
use crate::physics::shapes::Piece;
use crate::{Error, check};

/// Further than any two bodies can start apart.
const LONGEST_METRES: f32 = 4.0 * check::MAX_MAGNITUDE;

/// A ray.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// It is normalised.
    pub direction: Vec3,
    /// In metres. It may be infinite.
    pub length: f32,
}

impl Ray {
    /// From its three values.
    pub const fn new(origin: Vec3, direction: Vec3, length: f32) -> Self {
        Self { origin, direction, length }
    }

    /// The checks that casting it makes.
    pub fn validate(&self) -> Result<(), Error> {
        self.checked().map(drop)
    }

    /// With a unit direction and a finite length.
    #[inline]
    pub(super) fn checked(&self) -> Result<Self, Error> {
        let length = if self.length > LONGEST_METRES { LONGEST_METRES } else { self.length };
        if length == 0.0 {
            return Err(Error::Unsupported { reason: "the ray has zero length: it must be longer than that" });
        }
        Ok(Self {
            origin: check::vector("a ray's origin", self.origin)?,
            direction: check::direction("a ray's direction", self.direction)?,
            length: check::range("a ray's length", length, 0.0, LONGEST_METRES)?,
        })
    }
}

/// A ray that starts inside a solid hits it at distance zero, with a normal that points back along the ray.
impl Physics<'_> {
    /// The first body that a ray hits.
    pub fn cast_ray(&self, ray: &Ray, filter: &QueryFilter<'_>) -> Result<Option<Hit>, Error> {
        Ok(self.first_hit(&ray.checked()?, &|row| filter.admits(self, row)))
    }

    /// The first hit of each ray, at the same place in `hits`. If any ray is refused, none is cast.
    pub fn cast_rays(&self, rays: &[Ray], filter: &QueryFilter<'_>, hits: &mut [Option<Hit>]) -> Result<(), Error> {
        if hits.len() < rays.len() {
            return Err(Error::WrongCount {
                what: "places in the result buffer, which is too small",
                found: hits.len(),
                needed: rays.len(),
            });
        }
        rays.iter().try_for_each(Ray::validate)?;
        let admits = |row| filter.admits(self, row);
        rays.iter().zip(hits).try_for_each(|(ray, hit)| ray.checked().map(|ray| *hit = self.first_hit(&ray, &admits)))
    }

    /// The first hit on every body along a ray, nearest first, at the start of `hits`.
    pub fn cast_ray_through<'h>(
        &self,
        ray: &Ray,
        filter: &QueryFilter<'_>,
        hits: &'h mut [Hit],
    ) -> Result<&'h [Hit], Error> {
        let (ray, mut results) = (ray.checked()?, Results::new(hits, Hit::order));
        self.trace(&ray, &|row| filter.admits(self, row), &mut |hit, _| results.add(hit));
        results.finish()
    }

    /// For a ray that has been checked.
    pub(in crate::physics) fn first_hit(&self, ray: &Ray, admits: &dyn Fn(usize) -> bool) -> Option<Hit> {
        let mut first = None;
        self.trace(ray, admits, &mut |hit, reach| {
            hit.offer_to(&mut first);
            *reach = hit.distance;
        });
        first
    }

    /// Calls `found` with each body's first hit within a reach that it may shorten.
    #[inline(never)]
    fn trace(&self, ray: &Ray, admits: &dyn Fn(usize) -> bool, found: &mut dyn FnMut(Hit, &mut f32)) {
        let (beam, mut reach) = (Beam::new(Aabb::around(ray.origin, Vec3::ZERO), ray.direction), ray.length);
        self.rows_along(&beam, &mut reach, &mut |row, reach| {
            if let Some(hit) = admits(row).then(|| self.hit_row(ray, *reach, row)).flatten() {
                found(hit, reach);
            }
        });
    }

    /// Calls `visit` with the rows whose bounds `beam` meets within `reach`. It may shorten the reach.
    pub(super) fn rows_along(&self, beam: &Beam, reach: &mut f32, visit: &mut dyn FnMut(usize, &mut f32)) {
        for tree in [&self.statics, &self.sleepers] {
            tree.along(beam, reach, |slot, reach| visit(self.slots.row(slot), reach));
        }
        let visit = &mut |leaf, reach: &mut f32| visit(self.slots.row(self.movers.item(leaf)), reach);
        self.shapes.leaves_along(self.movers.tree(), beam, reach, visit);
    }

    fn hit_row(&self, ray: &Ray, mut reach: f32, row: usize) -> Option<Hit> {
        let (collider, pose) = (&self.bodies.collider[row], self.bodies.pose(row));
        let mut first = None;
        let mut offer = |piece: &Piece<'_>, (distance, normal): (f32, Vec3), reach: &mut f32| {
            if distance <= *reach {
                let (body, point) = (self.id_of(row), ray.origin + ray.direction * distance);
                let normal = if normal == Vec3::ZERO { -ray.direction } else { piece.pose.turn(normal) };
                Hit { body, distance, point, normal, part: piece.number, material: piece.material() }
                    .offer_to(&mut first);
                *reach = distance;
            }
        };
        if let Some(surface) = self.shapes.surface_of(collider) {
            let line = Line::new(ray, pose);
            let (beam, sheared) =
                (Beam::new(Aabb::around(line.origin, Vec3::splat(line.rounding)), line.direction), Sheared::new(&line));
            self.shapes.leaves_along(surface.tree, &beam, &mut reach, &mut |leaf, reach| {
                for triangle in surface.leaf(leaf) {
                    sheared
                        .hit(&triangle)
                        .into_iter()
                        .for_each(|hit| offer(&Piece::triangle(triangle, pose), hit, reach));
                }
            });
        } else {
            let path = (Aabb::around(ray.origin, Vec3::ZERO), ray.direction);
            self.shapes.pieces_along((collider, pose), path, &mut reach, &mut |piece, reach| {
                solids::hit(&Line::new(ray, piece.pose), &piece.geometry)
                    .into_iter()
                    .for_each(|hit| offer(piece, hit, reach));
            });
        }
        first
    }
}
