//! A parcel is thrown up through a one-way belt, lands on it and is carried off. A ghost falls through it.

use sim_core::glam::{Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

const BELT: u32 = 1 << 1;

fn main() -> Result<(), Error> {
    let capacities = Capacities::for_bodies(4);
    let mut region = HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)).at(vec3(0.0, -1.0, 0.0)))?;
    let belt = BodyDef::fixed(Shape::cuboid(20.0, 0.1, 1.0)).at(Vec3::Y * 2.0).with_layer(BELT);
    world.physics.create(&belt.with_one_way(Vec3::Y).with_surface_velocity(Vec3::X * 2.0))?;

    let parcel = BodyDef::dynamic(Shape::cuboid(0.2, 0.2, 0.2));
    let thrown = world.physics.create(&parcel.at(Vec3::Y * 0.2).with_velocity(Vec3::Y * 8.0))?;
    let ghost = world.physics.create(&parcel.at(vec3(-2.0, 4.0, 0.0)).with_mask(!BELT))?;

    (0..240).for_each(|_| _ = world.tick(&Serial));
    println!("the parcel is at {:.2}", world.physics.body(thrown)?.position);
    println!("the ghost is at {:.2}", world.physics.body(ghost)?.position);
    Ok(())
}
