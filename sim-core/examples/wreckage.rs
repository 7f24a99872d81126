//! A cart of several colliders loses a plank to a cannon ball, which flies on.

use sim_core::glam::{Vec3, vec3};
use sim_core::physics::{BodyDef, ColliderDef, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Settings};

/// What a plank's nails can bear, in newton seconds.
const NAILS: f32 = 40.0;

fn main() -> Result<(), Error> {
    let mut world = OwnedWorld::new(&Capacities::for_bodies(8).with_colliders(4), &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(50.0, 1.0, 50.0)).at(Vec3::NEG_Y))?;

    let bed = BodyDef::dynamic(Shape::cuboid(1.0, 0.25, 1.5)).at(Vec3::Y * 0.25).with_density(700.0);
    let cart = world.physics.create(&bed.with_events(true))?;
    let plank = ColliderDef::new(Shape::cuboid(0.02, 0.1, 1.5)).with_density(500.0);
    let mut planks = Vec::new();
    for height in [0.4, 0.9, 1.4] {
        planks.push(world.physics.add_collider(cart, &plank.at(vec3(-1.0, height, 0.0)))?);
    }
    let ball = BodyDef::dynamic(Shape::sphere(0.1)).with_mass(30.0).with_rolling_resistance(0.1);
    let ball = world.physics.create(&ball.at(vec3(-4.0, 1.2, 0.0)).with_velocity(Vec3::X * 30.0))?;

    for _ in 0..12 {
        world.tick(&Serial);
        for index in 0..world.physics.events().impacts.len() {
            let impact = world.physics.events().impacts[index];
            let hit = planks.iter().position(|plank| [impact.collider_a, impact.collider_b].contains(plank));
            if let Some(hit) = hit.filter(|_| impact.impulse > NAILS) {
                world.physics.break_through(&impact, NAILS)?;
                world.physics.detach_collider(planks.swap_remove(hit))?;
                println!("a blow of {:.0} N s tears a plank off", impact.impulse);
            }
        }
    }
    let speed = world.physics.body(ball)?.velocity.x;
    println!("the ball flies on at {speed:.1} m/s, and the cart weighs {:.0} kg", world.physics.body(cart)?.mass);
    assert!(planks.len() == 2 && speed > 15.0);
    Ok(())
}
