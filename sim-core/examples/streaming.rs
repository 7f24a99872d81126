//! Ground is loaded ahead of a sliding box and dropped behind it. Then the world moves to a larger region.

use sim_core::glam::{Vec2, Vec3};
use sim_core::physics::{BodyDef, HeightFieldDef, Shape, ShapeBytes};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Settings};

const CHUNK_METRES: f32 = 16.0;

fn main() -> Result<(), Error> {
    let capacities = Capacities::for_bodies(4).with_shapes(3).with_shape_bytes(3 * ShapeBytes::height_field(9, 9));
    let mut world = OwnedWorld::new(&capacities, &Settings::default())?;
    let puck = BodyDef::dynamic(Shape::cuboid(0.3, 0.1, 0.3)).at(Vec3::Y * 0.1).with_friction(0.0);
    let puck = world.physics.create(&puck.with_velocity(Vec3::X * 20.0))?;

    let (mut chunks, mut next) = ([None; 3], 0);
    for _ in 0..600 {
        while (next as f32 - 1.0) * CHUNK_METRES < world.physics.body(puck)?.position.x {
            if let Some((body, shape)) = chunks[next % 3] {
                world.physics.remove(body)?;
                world.physics.remove_shape(shape)?;
            }
            let shape =
                world.physics.add_height_field(&HeightFieldDef::new(&[0.0; 81], 9, Vec2::splat(CHUNK_METRES / 8.0)))?;
            let body = world.physics.create(&BodyDef::fixed(shape.into()).at(Vec3::X * next as f32 * CHUNK_METRES))?;
            (chunks[next % 3], next) = (Some((body, shape)), next + 1);
        }
        world.tick(&Serial);
    }
    println!("after {next} chunks it still moves at {:.3} m/s", world.physics.body(puck)?.velocity.x);

    let before = world.hash();
    world.grow(&capacities.with_bodies(100))?;
    println!("the hash is {before:016x}, and {:016x} with room for 100 bodies", world.hash());
    Ok(())
}
