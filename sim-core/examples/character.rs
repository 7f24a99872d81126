//! A character walks up a step, and jumps onto a ledge when that stops it.

use sim_core::glam::{Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, CharacterDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

fn main() -> Result<(), Error> {
    let capacities = Capacities::for_bodies(4).with_characters(1);
    let mut region = HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(100.0, 1.0, 100.0)).at(vec3(0.0, -1.0, 0.0)))?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(5.0, 0.25, 2.0)).at(Vec3::X * 7.0))?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(5.0, 1.0, 2.0)).at(Vec3::X * 10.0))?;
    let hero = world.physics.create_character(&CharacterDef::default())?;
    world.physics.walk(hero, Vec3::X * 3.0)?;

    for tick in 0..180 {
        world.tick(&Serial);
        let state = world.physics.character(hero)?;
        if state.grounded && state.blocked_by.is_some() {
            world.physics.jump(hero, Vec3::Y * 5.0)?;
        }
        if tick % 20 == 0 {
            println!("{tick}: at {:.2}, {}", state.position, if state.grounded { "walking" } else { "in the air" });
        }
    }
    Ok(())
}
