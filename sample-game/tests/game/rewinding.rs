use sample_game::rewind::Rewinder;
use sample_rules::{Autopilot, SEATS};
use sim_core::World;
use sim_core::input::Input;
use sim_core::particles::Pool;

use crate::command::new_game;
use crate::playthroughs::step;

fn tick(world: &mut World<'_>, inputs: &[Input; SEATS]) -> Result<(), sim_core::Error> {
    step(world, &inputs[0]);
    Ok(())
}

/// The autopilot plays on to `ticks`. The history has the hash before each tick, and its inputs.
fn play(world: &mut World<'_>, rewinder: &mut Rewinder, history: &mut Vec<(u64, [Input; SEATS])>, ticks: u64) {
    let mut autopilot = Autopilot::new(0);
    history.truncate(world.ticks() as usize);
    while world.ticks() < ticks {
        history.push((world.hash(), [autopilot.play(world).unwrap(); SEATS]));
        rewinder.forward(world, &history[history.len() - 1].1, &mut tick).unwrap();
    }
}

/// Rewinds to `ticks`, or as far as it goes, through the states of the history.
fn rewind(world: &mut World<'_>, rewinder: &mut Rewinder, history: &[(u64, [Input; SEATS])], ticks: u64) {
    let mut before = u64::MAX;
    while world.ticks() > ticks && world.ticks() < std::mem::replace(&mut before, world.ticks()) {
        rewinder.back(world, &mut tick).unwrap();
        assert_eq!(world.hash(), history[world.ticks() as usize].0);
    }
}

#[test]
fn rewinding_five_seconds_and_playing_the_same_inputs_gives_the_same_hashes() {
    let mut stage = new_game("arena", 0);
    let (world, history) = (&mut stage.world(), &mut Vec::new());
    let rewinder = &mut Rewinder::new(world).unwrap();
    play(world, rewinder, history, 703);
    let last = world.hash();
    rewind(world, rewinder, history, 403);
    assert_eq!(world.ticks(), 403);
    for (hash, inputs) in &history[403..] {
        assert_eq!(world.hash(), *hash);
        rewinder.forward(world, inputs, &mut tick).unwrap();
    }
    // The sparks have not waited for the old tick number to come round.
    assert!(world.hash() == last && !world.particles.streams(Pool::Cosmetic).is_empty());
}

#[test]
fn it_follows_a_game_that_went_another_way_and_stops_where_its_memory_does() {
    let mut stage = new_game("arena", 2);
    let (world, history) = (&mut stage.world(), &mut Vec::new());
    let rewinder = &mut Rewinder::new(world).unwrap();
    for (forward, back, reached) in
        [(37, 0, 0..=0), (255, 200, 199..=200), (231, 150, 149..=150), (2000, 0, 200..=1700)]
    {
        play(world, rewinder, history, forward);
        rewind(world, rewinder, history, back);
        println!("from tick {forward} back to {}", world.ticks());
        assert!(reached.contains(&world.ticks()));
    }
}
