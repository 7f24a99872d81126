//! Rays, casts, overlaps and closest points.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{Dir3, Quat, Vec3};
use sim_core::Error;
use sim_core::physics::{BodyId, ColliderId, Hit, Physics, PlacedShape, QueryFilter, Ray};
use smallvec::SmallVec;

use crate::frame::Convert;
use crate::{Collider, PhysicsWorld, Refusal};

/// Which colliders a query sees. The default is all but sensors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SpatialQueryFilter {
    /// It sees the colliders whose memberships share a bit with this.
    pub mask: u32,
    /// Whether it sees sensors.
    pub sensors: bool,
    excluded: SmallVec<[Entity; 8]>,
}

impl Default for SpatialQueryFilter {
    fn default() -> Self {
        Self::from_mask(u32::MAX)
    }
}

impl SpatialQueryFilter {
    /// For some layers.
    pub fn from_mask(mask: u32) -> Self {
        Self { mask, sensors: false, excluded: SmallVec::new() }
    }

    /// For all but [some bodies](Self::with_excluded_entities).
    pub fn from_excluded_entities(entities: impl IntoIterator<Item = Entity>) -> Self {
        Self::default().with_excluded_entities(entities)
    }

    /// Passes over these bodies too. A collider stands for the whole of its body.
    #[must_use]
    pub fn with_excluded_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.excluded.extend(entities);
        self
    }

    /// Sets [`mask`](Self#structfield.mask).
    #[must_use]
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// Sets [`sensors`](Self#structfield.sensors).
    #[must_use]
    pub fn with_sensors(self, sensors: bool) -> Self {
        Self { sensors, ..self }
    }
}

/// What a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct QueryHit {
    /// The collider or the character.
    pub entity: Entity,
    /// Its body.
    pub body: Entity,
    /// Along a ray or a cast. From a point it is the gap, and negative inside.
    pub distance: f32,
    /// On its surface, in the world.
    pub point: Vec3,
    /// Out of it.
    pub normal: Vec3,
}

/// Asks what is where, as of the last tick. A query that starts inside a collider hits it at distance zero. One that is refused,
/// as for a NaN, is logged and finds nothing.
///
/// ```
/// use bevy::prelude::*;
/// use frontend_bevy::prelude::*;
///
/// fn look_down(space: SpatialQuery) {
///     if let Some(hit) = space.cast_ray(Vec3::Y * 10.0, Dir3::NEG_Y, 100.0, &SpatialQueryFilter::default()) {
///         println!("{} is {} m below", hit.entity, hit.distance);
///     }
/// }
/// # bevy::ecs::system::assert_is_system(look_down);
/// ```
#[derive(SystemParam)]
pub struct SpatialQuery<'w> {
    simulation: Res<'w, PhysicsWorld>,
}

impl SpatialQuery<'_> {
    /// The first collider that a ray hits.
    pub fn cast_ray(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<QueryHit> {
        let ray = Ray::new(origin.convert(), direction.as_vec3().convert(), max_distance);
        self.hit(&self.ask(filter, |physics, filter| Ok(physics.cast_ray(&ray, filter)?))??)
    }

    /// Every collider along a ray, nearest first.
    pub fn ray_hits(
        &self,
        origin: Vec3,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Vec<QueryHit> {
        let ray = Ray::new(origin.convert(), direction.as_vec3().convert(), max_distance);
        let hits = self
            .ask(filter, |physics, filter| all(|hits| physics.cast_ray_through(&ray, filter, hits).map(<[_]>::len)));
        hits.iter().flatten().filter_map(|hit| self.hit(hit)).collect()
    }

    /// The first collider that a shape hits as it moves without turning. A hull or a compound must also be the `Collider` of some
    /// entity, with no scale.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        origin: Vec3,
        rotation: Quat,
        direction: Dir3,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<QueryHit> {
        self.hit(&self.ask(filter, |physics, filter| {
            Ok(physics.cast_shape(
                &self.placed(shape, origin, rotation)?,
                direction.as_vec3().convert(),
                max_distance,
                filter,
            )?)
        })??)
    }

    /// The colliders that a shape overlaps. It is as for [`cast_shape`](Self::cast_shape).
    pub fn shape_intersections(
        &self,
        shape: &Collider,
        position: Vec3,
        rotation: Quat,
        filter: &SpatialQueryFilter,
    ) -> Vec<Entity> {
        let found = self.ask(filter, |physics, filter| {
            let shape = self.placed(shape, position, rotation)?;
            all(|colliders| physics.overlapping_colliders(&shape, filter, colliders).map(<[_]>::len))
        });
        let PhysicsWorld { world, links, .. } = &*self.simulation;
        let entity = |&id: &ColliderId| Some(links.entities(id, world.physics.collider(id).ok()?.body)?[0]);
        found.iter().flatten().filter_map(entity).collect()
    }

    /// The closest point on any collider's surface, if one is within `max_distance`.
    pub fn project_point(&self, point: Vec3, max_distance: f32, filter: &SpatialQueryFilter) -> Option<QueryHit> {
        self.hit(
            &self
                .ask(filter, |physics, filter| Ok(physics.closest_point(point.convert(), max_distance, filter)?))??,
        )
    }

    fn ask<T>(
        &self,
        filter: &SpatialQueryFilter,
        query: impl FnOnce(&Physics<'_>, &QueryFilter<'_>) -> Result<T, Refusal>,
    ) -> Option<T> {
        let simulation = &*self.simulation;
        let body = |&entity: &Entity| simulation.body_id(simulation.body_of(entity).unwrap_or(entity));
        let except = SmallVec::<[BodyId; 8]>::from_iter(filter.excluded.iter().filter_map(body));
        let filter = QueryFilter::SOLID.with_mask(filter.mask).with_sensors(filter.sensors).with_except(&except);
        query(&simulation.world.physics, &filter)
            .inspect_err(|refusal| log::error!("a query was refused: {refusal}"))
            .ok()
    }

    fn placed(&self, shape: &Collider, position: Vec3, rotation: Quat) -> Result<PlacedShape, Refusal> {
        let shape = self.simulation.shapes.find(&shape.0).ok_or(Refusal::ShapeNotInWorld)?;
        Ok(PlacedShape::new(shape).at(position.convert()).with_rotation(rotation.convert()))
    }

    fn hit(&self, hit: &Hit) -> Option<QueryHit> {
        let [entity, body] = self.simulation.links.entities(hit.collider, hit.body)?;
        Some(QueryHit {
            entity,
            body,
            distance: hit.distance,
            point: hit.point.convert(),
            normal: hit.normal.convert(),
        })
    }
}

/// Every result of a query that fills a buffer and returns their count.
fn all<T: Copy + Default>(query: impl Fn(&mut [T]) -> Result<usize, Error>) -> Result<SmallVec<[T; 16]>, Refusal> {
    let mut results = SmallVec::from_buf([T::default(); 16]);
    let count = match query(&mut results) {
        Err(Error::TooManyResults { found, .. }) => {
            results.resize(found, T::default());
            query(&mut results)?
        }
        count => count?,
    };
    results.truncate(count);
    Ok(results)
}
