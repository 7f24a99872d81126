//! Embeds the core in a loop of your own: a tower, a cannonball, and a rollback. Nothing here touches the heap.

use sim_core::glam::vec3;
use sim_core::memory::FixedRegion;
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

const CAPACITIES: Capacities = Capacities::for_bodies(8);

/// The game's rules for one tick. They depend only on the world, so running a tick again gives the same result.
fn tick(world: &mut World<'_>) -> Result<(), Error> {
    if world.ticks() == 90 {
        let cannonball = BodyDef::dynamic(Shape::sphere(0.4)).at(vec3(-8.0, 2.0, 0.0)).with_density(20.0);
        world.physics.create(&cannonball.with_velocity(vec3(20.0, 1.0, 0.0)))?;
    }
    world.tick(&Serial);
    Ok(())
}

fn main() -> Result<(), Error> {
    let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
    let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(50.0, 1.0, 50.0)).at(vec3(0.0, -1.0, 0.0)))?;
    let cube = |storey: f32| BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(vec3(0.0, storey + 0.5, 0.0));
    (0..4).try_for_each(|storey| world.physics.create(&cube(storey as f32)).map(drop))?;
    let top = world.physics.create(&cube(4.0))?;

    let mut snapshot = [0; CAPACITIES.max_snapshot_bytes()];
    world.save(&mut snapshot)?;
    (0..300).try_for_each(|_| tick(&mut world))?;
    let first_hash = world.hash();
    println!("the top cube ends at {:.2}, and the hash is {first_hash:016x}", world.physics.body(top)?.position);

    world.restore(&snapshot)?;
    (0..300).try_for_each(|_| tick(&mut world))?;
    assert_eq!(world.hash(), first_hash);
    println!("after a rollback of 300 ticks, the hash is the same");
    Ok(())
}
