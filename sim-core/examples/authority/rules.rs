//! The game: each player rolls a ball among some crates. Both sides run it.

use sim_core::bytemuck::{Pod, Zeroable};
use sim_core::glam::{Vec3, vec3};
use sim_core::input::{Axis, Input};
use sim_core::physics::{BodyDef, BodyId, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, World};

pub const PLAYERS: usize = 4;
pub const PUSH: [Axis; 2] = [Axis::new(0), Axis::new(1)];
pub const CAPACITIES: Capacities = Capacities::for_bodies(40).with_game_bytes(size_of::<Players>() as u32);

/// What each last did is state, so it reaches the clients, which take it to go on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Players {
    balls: [BodyId; PLAYERS],
    inputs: [Input; PLAYERS],
}

/// Only the server sets the level up. It has no stored shapes, so a client needs nothing but the first export.
pub fn set_up(world: &mut World<'_>) -> Result<(), Error> {
    world.physics.create(&BodyDef::fixed(Shape::cuboid(500.0, 1.0, 500.0)).at(Vec3::NEG_Y))?;
    for index in 0..30 {
        let place = vec3((index % 6) as f32 * 2.0 - 5.0, 0.3, (index / 6) as f32 * 2.0 - 4.0);
        world.physics.create(&BodyDef::dynamic(Shape::cuboid(0.3, 0.3, 0.3)).at(place))?;
    }
    world.game.initialize(Players::zeroed()).map(drop)
}

pub fn join(world: &mut World<'_>, player: usize) -> Result<(), Error> {
    let ball = BodyDef::dynamic(Shape::sphere(0.5)).at(vec3(0.0, 2.0, player as f32 * 2.0 - 3.0));
    let root = world.game.root::<Players>()?;
    world.game[root].balls[player] = world.physics.create(&ball.with_angular_damping(2.0))?;
    Ok(())
}

/// A player whose input is not known goes on as before.
pub fn tick(world: &mut World<'_>, inputs: [Option<Input>; PLAYERS]) -> Result<(), Error> {
    let root = world.game.root::<Players>()?;
    let Players { balls, inputs: last } = &mut world.game[root];
    for ((&ball, last), input) in balls.iter().zip(last).zip(inputs) {
        *last = input.unwrap_or(last.continued());
        if world.physics.contains(ball) {
            world.physics.apply_force(ball, vec3(last.axis(PUSH[0]), 0.0, last.axis(PUSH[1])) * 4.0, Vec3::ZERO)?;
        }
    }
    world.tick(&Serial);
    Ok(())
}
