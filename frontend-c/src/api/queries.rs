//! Rays, casts, overlaps and closest points.

use sim_core::Error;
use sim_core::physics::{Hit, Physics, QueryFilter, Ray};

use super::ids::{Id, efBodyId, efColliderId, efWorldId};
use super::math::{efPos, efVec3};
use super::shapes::efPlacedShape;
use super::worlds::read_world;
use crate::boundary::{Definition, Flag, In, List, Out, Outcome, definition, efResult};

/// Which colliders a query sees. Start from `efDefaultQueryFilter`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efQueryFilter {
    /// It sees those whose layer shares a bit with this.
    pub mask: u32,
    /// Up to 256 bodies to pass over, such as the one that asks.
    pub except: In<efBodyId>,
    pub except_count: usize,
    pub sensors: Flag,
    pub dynamic_bodies: Flag,
    /// Characters are among these.
    pub kinematic_bodies: Flag,
    pub static_bodies: Flag,
    /// Not for you to set.
    pub internal_value: u32,
}
definition!(efQueryFilter, efDefaultQueryFilter);

/// A ray. One that starts inside a solid hits it at distance zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efRay {
    pub origin: efPos,
    /// It is normalised.
    pub direction: efVec3,
    /// It may be infinite.
    pub length: f32,
}

impl From<efRay> for Ray {
    fn from(ray: efRay) -> Self {
        Self::precise(ray.origin.into(), ray.direction.into(), ray.length)
    }
}

/// What a query found. Finding nothing is no error: all of this is then zero.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct efHit {
    pub found: bool,
    pub body: efBodyId,
    pub collider: efColliderId,
    /// Along a ray or a cast. For a closest point it is the gap, and negative for overlap.
    pub distance: f32,
    /// On the body's surface.
    pub point: efPos,
    /// Out of the body, and of unit length.
    pub normal: efVec3,
    /// The number of the triangle, or of the compound's part, as they were given.
    pub part: u32,
    /// The index of the triangle's material.
    pub material: u8,
}

impl efHit {
    fn of(world: efWorldId, hit: Option<Hit>) -> Self {
        hit.map_or(Self::default(), |hit| Self {
            found: true,
            body: Id::new(world, hit.body),
            collider: Id::new(world, hit.collider),
            distance: hit.distance,
            point: hit.precise_point.into(),
            normal: hit.normal.into(),
            part: hit.part,
            material: hit.material,
        })
    }
}

/// A whole call that makes a query.
fn query(
    world: efWorldId,
    filter: In<efQueryFilter>,
    call: impl FnOnce(&Physics<'_>, &QueryFilter<'_>) -> Outcome,
) -> efResult {
    read_world(world, |it| {
        let (physics, given) = (&it.world.physics, filter.definition("filter")?);
        let except = given.except.converted_on_stack(given.except_count, "except", |id| {
            let body = id.within(world)?;
            if physics.contains(body) { Ok(body) } else { Err(Error::StaleHandle { what: "body in `except`" }.into()) }
        })?;
        let filter = QueryFilter::SOLID
            .with_mask(given.mask)
            .with_except(&except)
            .with_sensors(given.sensors.get("sensors")?)
            .with_dynamic(given.dynamic_bodies.get("dynamic_bodies")?)
            .with_kinematic(given.kinematic_bodies.get("kinematic_bodies")?)
            .with_fixed(given.static_bodies.get("static_bodies")?);
        call(physics, &filter)
    })
}

/// The same for one that has one hit at most.
fn query_one(
    world: efWorldId,
    filter: In<efQueryFilter>,
    hit: Out<efHit>,
    call: impl FnOnce(&Physics<'_>, &QueryFilter<'_>) -> Outcome<Option<Hit>>,
) -> efResult {
    query(world, filter, |physics, filter| {
        hit.place("hit")?.put(efHit::of(world, call(physics, filter)?));
        Ok(())
    })
}

/// Every collider but the sensors.
#[unsafe(no_mangle)]
pub extern "C" fn efDefaultQueryFilter() -> efQueryFilter {
    let QueryFilter { mask, sensors, dynamic, kinematic, fixed, .. } = QueryFilter::SOLID;
    efQueryFilter {
        mask,
        except: In::NULL,
        except_count: 0,
        sensors: sensors.into(),
        dynamic_bodies: dynamic.into(),
        kinematic_bodies: kinematic.into(),
        static_bodies: fixed.into(),
        internal_value: efQueryFilter::SIGNATURE,
    }
}

/// An `efRay`.
#[unsafe(no_mangle)]
pub extern "C" fn efMakeRay(origin: efPos, direction: efVec3, length: f32) -> efRay {
    efRay { origin, direction, length }
}

/// The first collider that a ray hits. Like every query, it sees a body as soon as that is created or moved.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_CastRay(
    world: efWorldId,
    ray: efRay,
    filter: In<efQueryFilter>,
    hit: Out<efHit>,
) -> efResult {
    query_one(world, filter, hit, |physics, filter| Ok(physics.cast_ray(&ray.into(), filter)?))
}

/// The first hit of each of `count` rays, at the same place in `hits`. If any ray is refused, none is cast.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_CastRays(
    world: efWorldId,
    rays: In<efRay>,
    count: usize,
    filter: In<efQueryFilter>,
    hits: Out<efHit>,
) -> efResult {
    query(world, filter, |physics, filter| {
        let (rays, hits) = (rays.slice(count, "rays")?, List::new(hits, count, "hits")?);
        rays.iter().try_for_each(|&ray| Ray::from(ray).validate())?;
        for (index, &ray) in rays.iter().enumerate() {
            hits.put(index, efHit::of(world, physics.cast_ray(&ray.into(), filter)?));
        }
        Ok(())
    })
}

/// Lists the first hit on every collider along a ray, nearest first.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_CastRayThrough(
    world: efWorldId,
    ray: efRay,
    filter: In<efQueryFilter>,
    hits: Out<efHit>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    query(world, filter, |physics, filter| {
        List::new(hits, capacity, "hits")?.fill_in_place(
            |hits| physics.cast_ray_through(&ray.into(), filter, hits).map(<[_]>::len),
            |hit| efHit::of(world, Some(hit)),
            &count.place("count")?,
        )
    })
}

/// The first collider that a shape hits as it moves by up to `length` along `direction`, without turning. One that starts
/// out touching hits at distance zero.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_CastShape(
    world: efWorldId,
    shape: In<efPlacedShape>,
    direction: efVec3,
    length: f32,
    filter: In<efQueryFilter>,
    hit: Out<efHit>,
) -> efResult {
    query_one(world, filter, hit, |physics, filter| {
        Ok(physics.cast_shape(&shape.get("shape")?.within(world)?, direction.into(), length, filter)?)
    })
}

/// Lists the bodies that a shape overlaps, each once. Where they do not fit, the count may be more than is needed.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_OverlapBodies(
    world: efWorldId,
    shape: In<efPlacedShape>,
    filter: In<efQueryFilter>,
    bodies: Out<efBodyId>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    query(world, filter, |physics, filter| {
        let shape = shape.get("shape")?.within(world)?;
        List::new(bodies, capacity, "bodies")?.fill_in_place(
            |bodies| physics.overlaps(&shape, filter, bodies).map(<[_]>::len),
            |body| Id::new(world, body),
            &count.place("count")?,
        )
    })
}

/// Lists the colliders that a shape overlaps.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_OverlapColliders(
    world: efWorldId,
    shape: In<efPlacedShape>,
    filter: In<efQueryFilter>,
    colliders: Out<efColliderId>,
    capacity: usize,
    count: Out<usize>,
) -> efResult {
    query(world, filter, |physics, filter| {
        let shape = shape.get("shape")?.within(world)?;
        List::new(colliders, capacity, "colliders")?.fill_in_place(
            |colliders| physics.overlapping_colliders(&shape, filter, colliders).map(<[_]>::len),
            |collider| Id::new(world, collider),
            &count.place("count")?,
        )
    })
}

/// The collider that is closest to a shape, if any is `within` that many metres, or that overlaps it most deeply.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_FindClosest(
    world: efWorldId,
    shape: In<efPlacedShape>,
    within: f32,
    filter: In<efQueryFilter>,
    hit: Out<efHit>,
) -> efResult {
    query_one(world, filter, hit, |physics, filter| {
        Ok(physics.closest(&shape.get("shape")?.within(world)?, within, filter)?)
    })
}

/// The same for a point.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_FindClosestPoint(
    world: efWorldId,
    point: efPos,
    within: f32,
    filter: In<efQueryFilter>,
    hit: Out<efHit>,
) -> efResult {
    query_one(world, filter, hit, |physics, filter| Ok(physics.closest_point(point, within, filter)?))
}
