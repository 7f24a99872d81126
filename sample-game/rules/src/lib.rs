//! The rules of Gem Rush: take every gem, while a swarm gives chase among hundreds of crates.
//!
//! All that the rules change is in the [`World`]: one [`Game`], and a table each of [`Crate`]s, [`Gem`]s, [`Chaser`]s
//! and [`OrbitLight`]s. They know no file, clock or GPU, and cannot allocate. [`tick`] is their table of contents.
//!
//! ```no_run
//! # fn play(world: &mut sim_core::World<'_>) -> Result<(), sim_core::Error> {
//! let mut autopilot = sample_rules::Autopilot::new(0);
//! while !sample_rules::Game::read(world)?.progress.is_won() {
//!     let input = autopilot.play(world)?;
//!     sample_rules::tick(world, &[input])?;
//!     world.tick(&sim_core::threads::Serial);
//! }
//! # Ok(()) }
//! ```
#![no_std]

mod autopilot;
mod blast;
mod camera;
pub mod controls;
mod course;
mod crates;
mod effects;
mod game;
mod gems;
mod lights;
mod motions;
mod player;
mod seats;
mod swarm;
mod validation;

use sim_core::input::Input;
use sim_core::{Error, World};

pub use self::autopilot::Autopilot;
pub use self::blast::{BLAST_METRES, BLAST_RELOAD_TICKS};
pub use self::camera::{LENS_METRES, View};
pub use self::course::{Course, LEVEL_ONLY, is_in_sight, walker};
pub use self::crates::Crate;
pub use self::effects::Sound;
pub use self::game::{Game, Progress, TICKS_A_SECOND, capacities, settings};
pub use self::gems::Gem;
pub use self::lights::OrbitLight;
pub use self::motions::Motion;
pub use self::player::Player;
pub use self::seats::SEATS;
pub use self::swarm::{Chaser, Hunt};
pub use self::validation::validate;

/// Raised by every change to what the rules do. Players stay in step only if theirs are equal.
pub const REVISION: u32 = 3;

/// The rules of one tick, with an input for each seat from the first. The caller then advances the world.
pub fn tick(world: &mut World<'_>, inputs: &[Input]) -> Result<(), Error> {
    let mut game = Game::read(world)?;
    seats::join_and_leave(world, &mut game, inputs)?;
    if inputs.iter().any(|input| input.pressed(controls::RESTART)) {
        restart(world, &mut game)?;
    }
    let inputs = if game.progress.is_won() { &[] } else { inputs };
    for (player, input) in seats::seated(&mut game.players, inputs) {
        player::run_and_jump(world, player, &input)?;
        player::rescue(world, player, &game.course, &mut game.progress, &input)?;
        blast::fire(world, player, &mut game.progress, &input)?;
    }
    swarm::chase(world, &mut game)?;
    gems::collect(world, &mut game)?;
    crates::clatter(world)?;
    crates::rescue(world, &game.course)?;
    lights::orbit(world)?;
    for (player, input) in seats::seated(&mut game.players, inputs) {
        motions::animate(world, player, &game.progress)?;
        camera::follow(world, player, &game.progress, &input)?;
    }
    game.progress.count_tick();
    game.write(world)
}

/// Everything goes back to where it began, so nothing is loaded and a replay goes straight through it.
fn restart(world: &mut World<'_>, game: &mut Game) -> Result<(), Error> {
    game.progress = Progress::default();
    seats::seated(&mut game.players, &[]).try_for_each(|(player, _)| player.go_home(world))?;
    crates::go_home(world)?;
    swarm::go_home(world)?;
    world.tables.open::<Gem>()?.columns_mut().is_taken.fill(0);
    Ok(())
}
