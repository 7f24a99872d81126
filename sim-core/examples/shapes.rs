//! A hull and a compound fall on a height field, and one of them is then changed.

use sim_core::glam::{Quat, Vec2, Vec3, vec3};
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, BodyKind, HeightFieldDef, PlacedShape, Shape, ShapeBytes};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, Settings, World};

fn main() -> Result<(), Error> {
    let capacities = Capacities::for_bodies(3)
        .with_shapes(3)
        .with_shape_bytes(ShapeBytes::hull(5) + ShapeBytes::compound(2) + ShapeBytes::height_field(3, 3));
    let mut region = HeapRegion::new(&capacities)?;
    let mut world = World::new(&mut region, &capacities, &Settings::default())?;
    let physics = &mut world.physics;

    let heights = [1.0, 1.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0];
    let hollow = physics.add_height_field(&HeightFieldDef::new(&heights, 3, Vec2::splat(8.0)))?;
    physics.create(&BodyDef::fixed(hollow.into()))?;

    let pyramid = physics.add_hull(&[Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::Y])?;
    let stone = physics.create(&BodyDef::dynamic(pyramid.into()).at(vec3(3.0, 2.0, 0.0)).with_density(2500.0))?;
    let parts = [
        PlacedShape::new(Shape::capsule(0.03, 0.3)),
        PlacedShape::new(Shape::cuboid(0.12, 0.05, 0.05)).at(Vec3::Y * 0.3),
    ];
    let hammer = physics.add_compound(&parts)?;
    let hammer = physics.create(&BodyDef::dynamic(hammer.into()).at(vec3(-3.0, 2.0, 0.0)).with_mass(1.5))?;

    (0..300).for_each(|_| _ = world.tick(&Serial));
    for body in [world.physics.body(stone)?, world.physics.body(hammer)?] {
        println!("{:.1} kg, with its centre of mass at {:.2}", body.mass, body.centre_of_mass);
    }

    world.physics.teleport(stone, Vec3::Y * 9.0, Quat::IDENTITY)?;
    world.physics.set_kind(stone, BodyKind::Static)?;
    (0..60).for_each(|_| _ = world.tick(&Serial));
    println!("the stone hangs at {}", world.physics.body(stone)?.position);
    Ok(())
}
