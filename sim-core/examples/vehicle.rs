//! A car with an engine pulls away, turns and brakes.

use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, Controls, EngineDef, Shape, VehicleDef, WheelDef};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Settings};

fn main() -> Result<(), Error> {
    let mut world = OwnedWorld::new(&Capacities::for_bodies(2).with_vehicles(1).with_wheels(4), &Settings::default())?;
    let physics = &mut world.physics;
    physics.create(&BodyDef::fixed(Shape::cuboid(500.0, 1.0, 500.0)).at(Vec3::NEG_Y).with_friction(1.0))?;

    let car = physics.create(&BodyDef::dynamic(Shape::cuboid(2.0, 0.3, 0.9)).at(Vec3::Y * 0.6).with_mass(1200.0))?;
    let wheels = [[1.3, 0.8], [1.3, -0.8], [-1.3, 0.8], [-1.3, -0.8]]
        .map(|[x, z]| WheelDef::new(vec3(x, -0.25, z), 0.35).with_steers(x > 0.0).with_driven(x < 0.0));
    physics.add_vehicle(car, &VehicleDef::new(&wheels).with_engine(EngineDef::new(200.0)))?;
    physics.drive(car, Controls::default().with_throttle(1.0))?;

    for controls in [Controls::default().with_steer(0.05), Controls::default().with_brake(1.0), Controls::default()] {
        (0..240).for_each(|_| _ = world.tick(&Serial));
        let (state, loads) = (world.physics.vehicle(car)?, world.physics.wheels(car)?.map(|wheel| wheel.load));
        println!("{:.1} m/s in gear {}, on {:.0?} N", state.speed, state.gear, Vec::from_iter(loads));
        world.physics.drive(car, controls)?;
    }
    Ok(())
}
