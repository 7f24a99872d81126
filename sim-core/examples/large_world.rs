//! A marble rolls slowly, 9,000 km from the origin.

use sim_core::glam::{DVec3, Vec3};
use sim_core::physics::{BodyDef, QueryFilter, Ray, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Settings};

fn main() -> Result<(), Error> {
    let mut world = OwnedWorld::new(&Capacities::for_bodies(2), &Settings::default())?;
    let island = DVec3::new(9_000_000.25, 0.0, -4_000_000.0);
    world.physics.create(&BodyDef::fixed(Shape::cuboid(50.0, 1.0, 50.0)).at_precise(island - DVec3::Y))?;
    let marble = BodyDef::dynamic(Shape::sphere(0.01)).at_precise(island + DVec3::Y * 0.01);
    let marble = world.physics.create(&marble.with_velocity(Vec3::X * 0.1).with_spin(Vec3::NEG_Z * 10.0))?;

    (0..600).for_each(|_| _ = world.tick(&Serial));
    let place = world.physics.body(marble)?.precise_position;
    let hit = world.physics.cast_ray(&Ray::precise(place + DVec3::Y, Vec3::NEG_Y, 2.0), &QueryFilter::SOLID)?;
    println!("it has rolled {:.3} m, and its top is at {:.3?}", place.x - island.x, hit.map(|it| it.precise_point));
    Ok(())
}
