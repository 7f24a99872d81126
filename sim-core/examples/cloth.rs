//! A hammock catches a ball, and lets it go.

use sim_core::glam::vec3;
use sim_core::physics::{BodyDef, ClothDef, FabricDef, Pin, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Settings};

fn main() -> Result<(), Error> {
    let corners = [vec3(0.0, 2.0, 0.0), vec3(2.0, 2.0, 0.0), vec3(0.0, 2.0, 1.0)];
    let sheet = FabricDef::grid(corners, [33, 17]).with_pinned(&[0, 32, 528, 560]);
    let mut world = OwnedWorld::new(&Capacities::for_bodies(1).and_cloth(&sheet), &Settings::default())?;
    let fabric = world.cloths.add_fabric(&sheet)?;
    let hammock = world.cloths.create(&ClothDef::new(fabric).with_mass(1.0))?;

    let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.25)).at(vec3(1.0, 3.0, 0.5)).with_mass(40.0))?;
    (0..300).for_each(|_| _ = world.tick(&Serial));
    println!("held, the ball is at {:.2}", world.physics.body(ball)?.position);

    for point in [32, 560] {
        world.cloths.set_pin(hammock, point, Pin::Loose)?;
    }
    (0..60).for_each(|_| _ = world.tick(&Serial));
    println!("a second after one end is cut, it is at {:.2}", world.physics.body(ball)?.position);
    Ok(())
}
