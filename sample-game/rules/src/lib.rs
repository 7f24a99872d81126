//! The rules of Gem Rush: take every gem, while a swarm gives chase among hundreds of crates.
//!
//! All that the rules change is in the [`World`]: one [`Game`], and a table each of [`Crate`]s, [`Gem`]s, [`Chaser`]s
//! and [`OrbitLight`]s. They know no file, clock or GPU, and cannot allocate. [`tick`] is their table of contents.
//!
//! ```no_run
//! # fn play(world: &mut sim_core::World<'_>) -> Result<(), sim_core::Error> {
//! let mut autopilot = sample_rules::Autopilot::default();
//! while !sample_rules::Game::read(world)?.progress.is_won() {
//!     let input = autopilot.play(world)?;
//!     sample_rules::tick(world, &input)?;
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
mod swarm;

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
pub use self::swarm::Chaser;

/// The rules of one tick. The caller then advances the world.
pub fn tick(world: &mut World<'_>, input: &Input) -> Result<(), Error> {
    let mut game = Game::read(world)?;
    if input.pressed(controls::RESTART) {
        restart(world, &mut game)?;
    }
    let input = if game.progress.is_won() { Input::default() } else { *input };
    player::run_and_jump(world, &mut game.player, &input)?;
    player::rescue(world, &mut game, &input)?;
    blast::fire(world, &mut game, &input)?;
    swarm::chase(world, &mut game)?;
    gems::collect(world, &mut game)?;
    crates::clatter(world)?;
    crates::rescue(world, &game.course)?;
    lights::orbit(world)?;
    motions::animate(world, &game)?;
    camera::follow(world, &mut game, &input)?;
    game.progress.count_tick();
    game.write(world)
}

/// Everything goes back to where it began, so nothing is loaded and a replay goes straight through it.
fn restart(world: &mut World<'_>, game: &mut Game) -> Result<(), Error> {
    game.progress = Progress::default();
    game.player.go_home(world)?;
    crates::go_home(world)?;
    swarm::go_home(world)?;
    world.tables.open::<Gem>()?.columns_mut().is_taken.fill(0);
    Ok(())
}
