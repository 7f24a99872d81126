//! A rollback loop. The peer's inputs come late, so the game guesses them, and runs those ticks again if it was wrong.

use sim_core::glam::Vec3;
use sim_core::input::{Axis, Gatherer, Input};
use sim_core::physics::{BodyDef, BodyId, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Random, Settings, SnapshotRing, World};

const CAPACITIES: Capacities = Capacities::for_bodies(3).with_game_bytes(64);
const PUSH: Axis = Axis::new(0);
const TICKS: usize = 600;
const LAG_TICKS: usize = 6;

fn new_game() -> Result<OwnedWorld, Error> {
    let mut world = OwnedWorld::new(&CAPACITIES, &Settings::default())?;
    world.physics.create(&BodyDef::fixed(Shape::cuboid(500.0, 1.0, 500.0)).at(Vec3::NEG_Y))?;
    let mut ball = |x: f32| world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::new(x, 0.5, 0.0)));
    let balls = [ball(-1.0)?, ball(1.0)?];
    world.game.initialize(balls)?;
    Ok(world)
}

/// The rules read nothing but the world and the inputs.
fn tick(world: &mut World<'_>, inputs: [Input; 2]) -> Result<(), Error> {
    for (ball, input) in world.game[world.game.root::<[BodyId; 2]>()?].into_iter().zip(inputs) {
        world.physics.apply_force(ball, Vec3::X * input.axis(PUSH) * 5.0, Vec3::ZERO)?;
    }
    world.tick(&Serial);
    Ok(())
}

/// Stands in for a player, who changes their mind three times a second.
fn input_of(player: u64, tick: usize) -> Input {
    let mut gatherer = Gatherer::default();
    gatherer.set_axis(PUSH, Random::new(tick as u64 / 20 * 2 + player).range(-1.0, 1.0));
    gatherer.take()
}

fn main() -> Result<(), Error> {
    let (mut world, mut ring) = (new_game()?, SnapshotRing::new(vec![0; CAPACITIES.ring_bytes(LAG_TICKS + 1)]));
    // What each tick last ran with, as the peer's input.
    let (mut theirs, mut rollbacks) = ([Input::default(); TICKS], 0);
    for frame in 0..TICKS + LAG_TICKS {
        if let Some(late) = frame.checked_sub(LAG_TICKS).filter(|&late| theirs[late] != input_of(1, late)) {
            theirs[late] = input_of(1, late);
            let guess = theirs[late].continued();
            theirs[late + 1..].fill(guess);
            ring.restore(&mut world, late as u64)?;
            rollbacks += 1;
        }
        while let number = world.ticks() as usize
            && number < TICKS.min(frame + 1)
        {
            ring.save(&world)?;
            tick(&mut world, [input_of(0, number), theirs[number]])?;
        }
    }

    let mut with_no_lag = new_game()?;
    (0..TICKS).try_for_each(|number| tick(&mut with_no_lag, [input_of(0, number), input_of(1, number)]))?;
    assert_eq!(world.hash(), with_no_lag.hash());
    println!("after {rollbacks} rollbacks the hash is {:016x}, as it is with no lag", world.hash());
    Ok(())
}
