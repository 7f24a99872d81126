//! A car on sprung wheels drives over a bump. Each wheel is hinged to a hub that slides on a spring.

use sim_core::glam::{Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, JointDef, Motor, Shape, Spring};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

fn main() -> Result<(), Error> {
    let capacities = Capacities::for_bodies(11).with_joints(8).with_ignored_pairs(4);
    let mut region = HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)).at(vec3(0.0, -1.0, 0.0)))?;
    let physics = &mut world.physics;
    physics.create(&BodyDef::fixed(Shape::cuboid(0.3, 0.08, 5.0)).at(Vec3::X * 15.0))?;
    let chassis = physics.create(&BodyDef::dynamic(Shape::cuboid(1.8, 0.2, 0.8)).at(Vec3::Y * 0.8).with_mass(800.0))?;

    for (x, z) in [(-1.3, -0.9), (-1.3, 0.9), (1.3, -0.9), (1.3, 0.9)] {
        let place = vec3(x, 0.35, z);
        let hub = physics.create(&BodyDef::dynamic(Shape::sphere(0.35)).at(place).with_mass(30.0).with_mask(0))?;
        let wheel =
            physics.create(&BodyDef::dynamic(Shape::sphere(0.35)).at(place).with_mass(20.0).with_friction(1.5))?;
        let strut = JointDef::slider(chassis, hub, place, Vec3::Y).with_limits([-0.1, 0.25]);
        physics.add_joint(&strut.with_spring(Spring::new(25_000.0, 2_500.0)))?;
        physics.add_joint(&JointDef::hinge(hub, wheel, place, Vec3::NEG_Z).with_motor(Motor::new(25.0, 250.0)))?;
        physics.set_ignored(chassis, wheel, true)?;
    }

    for second in 1..=6 {
        (0..60).for_each(|_| _ = world.tick(&Serial));
        let car = world.physics.body(chassis)?;
        println!("{second} s: at {:.2}, doing {:.2} m/s", car.position, car.velocity.x);
    }
    Ok(())
}
