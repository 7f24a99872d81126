//! A bridge of hinged planks bears a crate, and breaks under a boulder.

use sim_core::glam::{Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, JointDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

const PLANKS: u32 = 12;

fn main() -> Result<(), Error> {
    let capacities = Capacities::for_bodies(PLANKS + 4).with_joints(PLANKS + 1);
    let mut region = HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)).at(vec3(0.0, -1.0, 0.0)))?;
    let bank = world.physics.create(&BodyDef::fixed(Shape::cuboid(1.0, 3.0, 2.0)).at(vec3(-1.1, 3.0, 0.0)))?;
    let pin = |a, b, x: u32| JointDef::hinge(a, b, vec3(x as f32, 6.0, 0.0), Vec3::Z).with_breaking_force(50_000.0);

    let mut last = bank;
    for x in 0..PLANKS {
        let plank = BodyDef::dynamic(Shape::cuboid(0.48, 0.06, 1.0)).at(vec3(x as f32 + 0.5, 6.0, 0.0));
        let plank = world.physics.create(&plank.with_mass(20.0))?;
        world.physics.add_joint(&pin(last, plank, x))?;
        last = plank;
    }
    world.physics.add_joint(&pin(last, bank, PLANKS))?;

    for (name, shape, mass) in [("crate", Shape::cuboid(0.4, 0.4, 0.4), 30.0), ("boulder", Shape::sphere(1.0), 2000.0)]
    {
        let load = BodyDef::dynamic(shape).at(vec3(5.5, 6.5 + mass / 1000.0, 0.0)).with_mass(mass);
        let (load, mut broken) = (world.physics.create(&load)?, 0);
        for _ in 0..240 {
            world.tick(&Serial);
            broken += world.physics.events().broken_joints.len();
        }
        println!("the {name} is at a height of {:.2} m; {broken} pins broke", world.physics.body(load)?.position.y);
        world.physics.remove(load)?;
    }
    Ok(())
}
