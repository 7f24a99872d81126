//! Rays, through the trees to the colliders. Each is tested against sixteen branches at a time.

use glam::{DVec3, Vec3};

use super::{Admits, Hit, Results};
use crate::lanes::{Lanes, dispatch};
use crate::physics::colliders::ColliderView;
use crate::physics::geometry::{Aabb, Beam, Line, Pierced, Pose};
use crate::physics::shapes::{Convex, Sheared, Surface, Triangle};
use crate::physics::space::Space;
use crate::position::{FURTHEST_METRES, Origin, Position};
use crate::{Error, check};

/// Further than any two bodies can start apart.
pub(super) const LONGEST_METRES: f32 = 4.0 * FURTHEST_METRES;

/// A ray.
///
/// ```
/// use sim_core::glam::Vec3;
/// use sim_core::physics::{BodyDef, QueryFilter, Ray, Shape};
/// use sim_core::{Capacities, Settings, World, memory::FixedRegion};
///
/// const CAPACITIES: Capacities = Capacities::for_bodies(1);
/// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
/// let ball = world.physics.create(&BodyDef::fixed(Shape::sphere(1.0)))?;
///
/// let down = Ray::new(Vec3::Y * 5.0, Vec3::NEG_Y, f32::INFINITY);
/// let hit = world.physics.cast_ray(&down, &QueryFilter::SOLID)?.unwrap();
/// assert_eq!((hit.body, hit.distance), (ball, 4.0));
/// # Ok::<(), sim_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// What that lost in rounding, far from the world's origin. [`precise`](Self::precise) sets both.
    pub remainder: Vec3,
    /// It is normalised.
    pub direction: Vec3,
    /// In metres. It may be infinite.
    pub length: f32,
}

impl Ray {
    /// From its three values.
    pub const fn new(origin: Vec3, direction: Vec3, length: f32) -> Self {
        Self { origin, remainder: Vec3::ZERO, direction, length }
    }

    /// The same with its origin in double precision, for a large world.
    pub fn precise(origin: DVec3, direction: Vec3, length: f32) -> Self {
        Self::starting(Position::of(origin), direction, length)
    }

    pub(crate) fn starting(Position { rounded: origin, remainder }: Position, direction: Vec3, length: f32) -> Self {
        Self { origin, remainder, direction, length }
    }

    /// Of one that has been checked.
    fn start(&self) -> Position {
        Position { rounded: self.origin, remainder: self.remainder }
    }

    /// The checks that casting it makes.
    #[inline]
    pub fn validate(&self) -> Result<(), Error> {
        self.checked().map(drop)
    }

    /// With a unit direction and a finite length.
    #[inline]
    pub(in crate::physics) fn checked(&self) -> Result<Self, Error> {
        let length = if self.length > LONGEST_METRES { LONGEST_METRES } else { self.length };
        if length == 0.0 {
            return Err(Error::EmptyRay);
        }
        Ok(Self::starting(
            Position::given(self.origin, self.remainder).checked("a ray's origin")?,
            check::direction("a ray's direction", self.direction)?,
            check::range("a ray's length", length, 0.0, LONGEST_METRES)?,
        ))
    }
}

/// For a ray that has been checked, like the next.
pub fn first_hit(space: &Space<'_>, ray: &Ray, admits: Admits<'_>) -> Option<Hit> {
    let mut first = None;
    trace(space, ray, admits, &mut |hit, reach| {
        hit.offer_to(&mut first);
        *reach = hit.distance;
    });
    first
}

/// The same among the static colliders, but for those that it starts inside.
pub fn first_static_hit(space: &Space<'_>, ray: &Ray, admits: Admits<'_>) -> Option<Hit> {
    let (origin, mut first) = (ray.start().origin(), None);
    let ray = &Ray { origin: ray.start().seen_from(origin), ..*ray };
    let beam = Beam::in_world(Aabb::around(ray.origin, Vec3::ZERO), origin, ray.direction);
    space.statics_along(&beam, &mut { ray.length }, &mut |collider, reach| {
        let hit = admits(collider).then(|| hit_collider(space, (ray, origin), *reach, collider)).flatten();
        if let Some(hit) = hit.filter(|hit| hit.distance > 0.0) {
            hit.offer_to(&mut first);
            *reach = hit.distance;
        }
    });
    first
}

pub fn all_hits<'h>(space: &Space<'_>, ray: &Ray, admits: Admits<'_>, hits: &'h mut [Hit]) -> Result<&'h [Hit], Error> {
    let mut results = Results::new(hits, Hit::order);
    trace(space, ray, admits, &mut |hit, _| results.add(hit));
    results.finish()
}

/// Calls `found` with each collider's first hit within a reach that it may shorten.
#[inline(never)]
fn trace(space: &Space<'_>, ray: &Ray, admits: Admits<'_>, found: &mut dyn FnMut(Hit, &mut f32)) {
    let origin = ray.start().origin();
    let ray = &Ray { origin: ray.start().seen_from(origin), ..*ray };
    let (beam, mut reach) = (Beam::in_world(Aabb::around(ray.origin, Vec3::ZERO), origin, ray.direction), ray.length);
    space.all_along(&beam, &mut reach, &mut |collider, reach| {
        if let Some(hit) = admits(collider).then(|| hit_collider(space, (ray, origin), *reach, collider)).flatten() {
            found(hit, reach);
        }
    });
}

fn hit_collider(
    space: &Space<'_>,
    (ray, origin): (&Ray, Origin),
    mut reach: f32,
    target: ColliderView<'_>,
) -> Option<Hit> {
    let (shapes, pose, mut first) = (&space.shapes, target.pose(origin), None);
    let hit_on = |(part, material): (u32, u8), frame: Pose<f32>, (distance, normal): (f32, Vec3)| {
        let (body, collider, point) = (space.bodies.id(target.row), target.id(), ray.origin + ray.direction * distance);
        let normal = if normal == Vec3::ZERO { -ray.direction } else { frame.turn(normal) };
        Hit { body, collider, distance, normal, part, material, ..Hit::default() }.at(origin.position(point))
    };
    if let Some(surface) = &shapes.surface_of(target.shape()) {
        let line = &Line::new(ray.origin, ray.direction, pose);
        let (triangle, hit) = dispatch!(shapes.simd(), first_triangle(surface, line, reach))?;
        return Some(hit_on((triangle.number(), triangle.material()), pose, hit));
    }
    let path = (Aabb::around(ray.origin, Vec3::ZERO), ray.direction);
    shapes.pieces_along((target.shape(), pose), path, &mut reach, &mut |piece, reach| {
        let hit = piece.geometry.cast_ray(&Line::new(ray.origin, ray.direction, piece.pose));
        if let Some(hit) = hit.filter(|hit| hit.0 <= *reach) {
            hit_on((piece.number, 0), piece.pose, hit).offer_to(&mut first);
            *reach = hit.0;
        }
    });
    first
}

#[inline(always)]
fn first_triangle<L: Lanes>(surface: &Surface<'_>, line: &Line, mut reach: f32) -> Option<(Triangle, (f32, Vec3))> {
    let beam = Beam::new(Aabb::around(line.origin, Vec3::splat(line.rounding)), line.direction);
    let (mut pierced, sheared) = (Pierced::new(&surface.tree, &beam), Sheared::new(line));
    let mut first: Option<(Triangle, (f32, Vec3))> = None;
    while let Some(leaf) = pierced.next::<L>(reach) {
        surface.for_each_in(
            leaf,
            &Aabb::EVERYWHERE,
            #[inline(always)]
            |triangle| {
                if let Some(hit @ (distance, _)) = sheared.hit(triangle)
                    && (distance < reach || distance == reach && first.is_none_or(|first| triangle.tag < first.0.tag))
                {
                    (first, reach) = (Some((*triangle, hit)), distance);
                }
            },
        );
    }
    first
}
