//! Sparks bounce down a slope.

use sim_core::glam::{Quat, Vec3};
use sim_core::particles::{LevelCollision, Pool, Spray};
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Settings};

fn main() -> Result<(), Error> {
    let mut world = OwnedWorld::new(&Capacities::for_bodies(1).with_particles(500), &Settings::default())?;
    let slope = BodyDef::fixed(Shape::cuboid(50.0, 0.1, 50.0)).with_rotation(Quat::from_xyzw(0.0, 0.0, -0.2, 1.0));
    world.physics.create(&slope)?;
    world.particles.set_level_collision(Pool::Simulated, Some(LevelCollision::bounce(0.5, 0.1)))?;
    world.particles.burst(&Spray::default().at(Vec3::Y * 2.0).with_life(5.0), 500)?;

    for second in 1..=3 {
        (0..60).for_each(|_| _ = world.tick(&Serial));
        let middle = world.particles.streams(Pool::Simulated).position.map(|axis| axis.iter().sum::<f32>() / 500.0);
        println!("{second} s: they are about {middle:.2?}");
    }
    Ok(())
}
