//! A ray, a shape cast, an overlap and a closest point.

use sim_core::glam::{Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, BodyId, PlacedShape, QueryFilter, Ray, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

fn main() -> Result<(), Error> {
    let capacities = Capacities::for_bodies(2);
    let mut region = HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)).at(vec3(0.0, -1.0, 0.0)))?;
    let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::Y * 3.0))?;
    (0..120).for_each(|_| _ = world.tick(&Serial));
    let (physics, all, above) = (&world.physics, QueryFilter::SOLID, Vec3::Y * 10.0);

    let down = Ray::new(above, Vec3::NEG_Y, 100.0);
    for filter in [all, all.with_except(&[ball])] {
        println!("a ray goes {:.2?} m", physics.cast_ray(&down, &filter)?.map(|hit| hit.distance));
    }

    let crate_above = PlacedShape::new(Shape::cuboid(1.0, 1.0, 1.0)).at(above);
    let hit = physics.cast_shape(&crate_above, Vec3::NEG_Y, 100.0, &all)?;
    println!("a crate would fall {:.2?} m", hit.map(|hit| hit.distance));

    let mut room = [BodyId::default(); 8];
    let caught = physics.overlaps(&PlacedShape::new(Shape::sphere(2.0)), &all.with_fixed(false), &mut room)?;
    println!("a blast catches {} of the bodies that move", caught.len());

    let nearest = physics.closest_point(vec3(1.0, 1.5, 0.0), 5.0, &all)?;
    println!("the closest point is {:.2?}", nearest.map(|hit| hit.point));
    Ok(())
}
