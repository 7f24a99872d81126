//! A ball falls through a sensor, bounces and goes to sleep.

use sim_core::glam::{Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

fn main() -> Result<(), Error> {
    let capacities = Capacities::for_bodies(3);
    let mut region = HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)).at(vec3(0.0, -1.0, 0.0)))?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(1.0, 0.01, 1.0)).at(Vec3::Y * 2.0).with_sensor(true))?;
    let ball = BodyDef::dynamic(Shape::sphere(0.2)).at(Vec3::Y * 4.0).with_restitution(0.3);
    world.physics.create(&ball.with_events(true))?;

    for tick in 0..180 {
        world.tick(&Serial);
        let events = world.physics.events();
        events.sensors_entered.iter().for_each(|_| println!("{tick}: into the sensor"));
        events.sensors_exited.iter().for_each(|_| println!("{tick}: out of it"));
        events.impacts.iter().for_each(|it| println!("{tick}: a thud at {:.1} m/s", it.speed));
        events.contacts_begun.iter().for_each(|_| println!("{tick}: on the ground"));
        events.contacts_ended.iter().for_each(|_| println!("{tick}: off it"));
        events.slept.iter().for_each(|_| println!("{tick}: asleep"));
    }
    Ok(())
}
