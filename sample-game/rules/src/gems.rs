//! What the player collects, and the win.

use sim_core::glam::Vec3;
use sim_core::{Error, World, table};

use crate::course::is_in_sight;
use crate::{Game, Player, Progress, effects};

const GEM_POINTS: i32 = 100;
/// From the player's middle.
const REACH_METRES: f32 = 1.1;

table! {
    /// A collectable.
    pub struct Gem {
        /// Of its middle.
        pub position: Vec3,
        /// One, once the player has it.
        pub is_taken: u8,
    }
}

impl Gem {
    /// The most in one game.
    pub const MOST: u32 = 64;
    /// How high above its floor it floats.
    pub const HOVER_METRES: f32 = 0.9;

    /// How many are taken, and how many there are.
    pub fn tally(world: &World<'_>) -> Result<[u32; 2], Error> {
        let gems = world.tables.view::<Self>()?;
        Ok([gems.columns().is_taken.iter().map(|&it| u32::from(it)).sum(), gems.len() as u32])
    }

    /// Where the nearest that is left is, apart from one to pass over. A storey counts as a long way.
    pub fn nearest(world: &World<'_>, feet: Vec3, except: Option<Vec3>) -> Result<Option<Vec3>, Error> {
        let gems = world.tables.view::<Self>()?;
        let left = gems.iter().filter(|(_, gem)| gem.is_taken == 0).map(|(_, gem)| gem.position);
        let distance = |&gem: &Vec3| ((gem - feet - Vec3::Y * Self::HOVER_METRES) * Vec3::new(1.0, 4.0, 1.0)).length();
        Ok(left.min_by_key(|gem| (Some(*gem) == except, distance(gem).to_bits())))
    }
}

pub fn collect(world: &mut World<'_>, game: &mut Game) -> Result<(), Error> {
    let twinkling = world.tables.view::<Gem>()?.iter().nth((world.ticks() % 16) as usize);
    if let Some((_, gem)) = twinkling.filter(|(_, gem)| gem.is_taken == 0) {
        effects::twinkle(world, gem.position)?;
    }
    for player in game.players.iter().filter(|player| player.is_present()) {
        let feet = world.physics.character(player.body)?.position;
        match game.progress.is_won() {
            true => effects::celebrate(world, feet, game.progress.ticks_since_win)?,
            false => take(world, &mut game.progress, feet + Vec3::Y * Player::HEIGHT / 2.0)?,
        }
    }
    let [taken, all] = Gem::tally(world)?;
    if taken == all && !game.progress.is_won() {
        game.progress.add_points(game.progress.time_bonus() as i32);
        game.progress.ticks_since_win = 1;
        effects::win(world)?;
    }
    Ok(())
}

fn take(world: &mut World<'_>, progress: &mut Progress, middle: Vec3) -> Result<(), Error> {
    let is_reached =
        |gem: &Gem| gem.position.distance(middle) < REACH_METRES && is_in_sight(world, middle, gem.position);
    let reached = world.tables.view::<Gem>()?.iter().find(|(_, gem)| gem.is_taken == 0 && is_reached(gem));
    let Some((id, gem)) = reached else { return Ok(()) };
    world.tables.open::<Gem>()?.update(id, |gem| gem.is_taken = 1)?;
    progress.add_points(GEM_POINTS);
    effects::take_gem(world, gem.position, Gem::tally(world)?)
}
