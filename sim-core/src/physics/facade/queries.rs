//! Rays, casts, overlaps and closest points.

use glam::{DVec3, Vec3};

use super::Physics;
use crate::Error;
use crate::physics::bodies::BodyId;
use crate::physics::colliders::{ColliderId, ColliderView};
use crate::physics::geometry::Pose;
use crate::physics::queries::{self, Hit, Posed, QueryFilter, Ray};
use crate::physics::shapes::{PackedShape, PlacedShape};
use crate::position::Position;

/// A ray that starts inside a solid hits it at distance zero, with a normal that points back along the ray. The shape of a
/// query may be any but a mesh or a height field.
impl Physics<'_> {
    /// The first collider that a ray hits.
    pub fn cast_ray(&self, ray: &Ray, filter: &QueryFilter<'_>) -> Result<Option<Hit>, Error> {
        Ok(queries::first_hit(&self.space, &ray.checked()?, &self.admits(filter)))
    }

    /// The first hit of each ray, at the same place in `hits`. If any ray is refused, none is cast.
    pub fn cast_rays(&self, rays: &[Ray], filter: &QueryFilter<'_>, hits: &mut [Option<Hit>]) -> Result<(), Error> {
        if hits.len() < rays.len() {
            let what = "places in the result buffer, which is too small";
            return Err(Error::WrongCount { what, found: hits.len(), needed: rays.len() });
        }
        rays.iter().try_for_each(Ray::validate)?;
        rays.iter().zip(hits).try_for_each(|(ray, hit)| self.cast_ray(ray, filter).map(|first| *hit = first))
    }

    /// The first hit on every collider along a ray, nearest first, at the start of `hits`.
    pub fn cast_ray_through<'h>(
        &self,
        ray: &Ray,
        filter: &QueryFilter<'_>,
        hits: &'h mut [Hit],
    ) -> Result<&'h [Hit], Error> {
        queries::all_hits(&self.space, &ray.checked()?, &self.admits(filter), hits)
    }

    /// The first collider that a shape hits as it moves by up to `length` along `direction`, without turning. A shape that
    /// starts out touching one hits it at distance zero, whichever way it moves.
    pub fn cast_shape(
        &self,
        shape: &PlacedShape,
        direction: Vec3,
        length: f32,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        let (shape, ray) =
            (Posed::of_query(shape, &self.space.shapes)?, Ray::starting(shape.place(), direction, length).checked()?);
        Ok(shape.first_hit(&self.space, &ray, &self.admits(filter)))
    }

    /// The bodies that a shape overlaps, in order and each once, at the start of `bodies`. A mesh has no inside.
    pub fn overlaps<'b>(
        &self,
        shape: &PlacedShape,
        filter: &QueryFilter<'_>,
        bodies: &'b mut [BodyId],
    ) -> Result<&'b [BodyId], Error> {
        Posed::of_query(shape, &self.space.shapes)?.overlapping_bodies(&self.space, &self.admits(filter), bodies)
    }

    /// The same for colliders.
    pub fn overlapping_colliders<'c>(
        &self,
        shape: &PlacedShape,
        filter: &QueryFilter<'_>,
        colliders: &'c mut [ColliderId],
    ) -> Result<&'c [ColliderId], Error> {
        Posed::of_query(shape, &self.space.shapes)?.overlapping_colliders(&self.space, &self.admits(filter), colliders)
    }

    /// Whether a shape [overlaps](Self::overlaps) no body, as to find room for a new one.
    pub fn is_clear(&self, shape: &PlacedShape, filter: &QueryFilter<'_>) -> Result<bool, Error> {
        match self.overlaps(shape, filter, &mut []) {
            Err(Error::TooManyResults { .. }) => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// The collider that is closest to a shape, if any is `within` that many metres, or that overlaps it most deeply. The
    /// shape's own closest point is the hit's point, plus its normal times its distance.
    pub fn closest(&self, shape: &PlacedShape, within: f32, filter: &QueryFilter<'_>) -> Result<Option<Hit>, Error> {
        Posed::of_query(shape, &self.space.shapes)?.closest(&self.space, within, &self.admits(filter))
    }

    /// The closest point on any collider's surface, if one is `within` that many metres. Inside a solid, its distance is
    /// negative.
    pub fn closest_point(
        &self,
        point: impl Into<DVec3>,
        within: f32,
        filter: &QueryFilter<'_>,
    ) -> Result<Option<Hit>, Error> {
        let place = Position::of(point.into()).checked("point")?;
        let origin = place.origin();
        let point = Posed { shape: PackedShape::ball(0.0), pose: Pose::at(place.seen_from(origin)), origin };
        point.closest(&self.space, within, &self.admits(filter))
    }

    /// For a ray with a unit direction.
    pub(crate) fn cast_at_level(&self, ray: &Ray, mask: u32) -> Option<Hit> {
        queries::first_static_hit(&self.space, ray, &self.admits(&QueryFilter::SOLID.with_mask(mask)))
    }

    fn admits(&self, filter: &QueryFilter<'_>) -> impl Fn(ColliderView<'_>) -> bool {
        |collider| filter.admits(&self.space.bodies, collider)
    }
}
