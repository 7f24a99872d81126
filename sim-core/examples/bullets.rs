//! A shot at a thin door that is free to move. It hits, with no flag to set.

use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Settings};

fn main() -> Result<(), Error> {
    let capacities = Capacities::for_bodies(4);
    let mut world = OwnedWorld::new(&capacities, &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)).at(vec3(0.0, -1.0, 0.0)))?;
    world.physics.create(&BodyDef::dynamic(Shape::cuboid(0.02, 1.0, 1.0)).at(vec3(12.0, 1.0, 0.0)).with_mass(20.0))?;

    let shot = BodyDef::dynamic(Shape::sphere(0.02)).at(Vec3::Y).with_velocity(Vec3::X * 300.0).with_mass(0.01);
    let shot = world.physics.create(&shot)?;
    (0..10).for_each(|_| _ = world.tick(&Serial));
    println!("it gets to x = {:.2}", world.physics.body(shot)?.position.x);
    Ok(())
}
