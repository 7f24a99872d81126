//! A raft rides a swell, while a stone sinks.

use sim_core::glam::{Vec2, Vec3, vec3};
use sim_core::physics::{BodyDef, Shape, WaterDef, Wave};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Settings};

fn main() -> Result<(), Error> {
    let mut world = OwnedWorld::new(&Capacities::for_bodies(2).with_waters(1).with_waves(1), &Settings::default())?;
    let physics = &mut world.physics;
    physics.add_water(&WaterDef::new(vec3(50.0, 20.0, 50.0), 1000.0).at(Vec3::NEG_Y * 20.0))?;
    let raft = physics.create(&BodyDef::dynamic(Shape::cuboid(2.0, 0.2, 2.0)).with_density(400.0))?;
    let stone = physics.create(&BodyDef::dynamic(Shape::sphere(0.2)).at(Vec3::X * 5.0).with_density(2500.0))?;

    for tick in 0..360 {
        let phase = 0.3 * world.physics.body(raft)?.position.x - tick as f32 / 40.0;
        let (height, slope) = (0.4 * libm::sinf(phase), Vec2::X * 0.4 * 0.3 * libm::cosf(phase));
        world.physics.set_wave(raft, Some(Wave::new(height, slope)))?;
        world.tick(&Serial);
        if tick % 60 == 59 {
            let [raft, stone] = [world.physics.body(raft)?.position.y, world.physics.body(stone)?.position.y];
            println!("the wave is at {height:.2}, the raft at {raft:.2} and the stone at {stone:.2}");
        }
    }
    Ok(())
}
