//! Checking a game that came from another machine. An import checks the engine's own streams, but only the rules know
//! what their root and their columns may hold.

use sim_core::glam::Vec3;
use sim_core::physics::BodyKind;
use sim_core::{Error, World};

use crate::{Chaser, Course, Crate, Game, Gem, OrbitLight, Player};

/// Beyond all that a save may hold, and small enough to square.
const MOST_MAGNITUDE: f32 = 1e6;
const MOST_RADIANS: f32 = 8.0;

/// Refuses a world that the rules could not have made on this `course`, and so might fail on.
pub fn validate(world: &World<'_>, course: &Course) -> Result<(), Error> {
    let require = |holds: bool, reason| holds.then_some(()).ok_or(Error::Malformed { what: "game", reason });
    let game = Game::read(world)?;
    require(game.course == *course, "it is on another course")?;
    require(game.present().count() > 0, "it has no player")?;
    require(game.present().all(Player::is_in_range), "a player has a number that is out of range")?;
    for (earlier, player) in game.present().enumerate() {
        let has_parts = world.physics.character(player.body).is_ok()
            && world.animation.playing(player.animator).is_ok()
            && player.hunt.exists(world);
        require(has_parts, "a player's character, animator or swarm is missing")?;
        let shares = |other: &Player| {
            other.body == player.body || other.animator == player.animator || other.hunt.overlaps(&player.hunt)
        };
        require(!game.present().take(earlier).any(shares), "two players have one character, animator or swarm")?;
    }

    let (gems, crates) = (world.tables.view::<Gem>()?, world.tables.view::<Crate>()?);
    let (chasers, lights) = (world.tables.view::<Chaser>()?, world.tables.view::<OrbitLight>()?);
    let counts = [gems.len(), crates.len(), chasers.len(), lights.len()];
    let limits = [1..=Gem::MOST, 0..=Crate::MOST, 0..=Chaser::MOST, 0..=OrbitLight::MOST];
    let are_counts_right = counts.into_iter().zip(limits).all(|(count, limit)| limit.contains(&(count as u32)));
    require(are_counts_right, "it has no gem, or too many of something")?;
    require(gems.iter().all(|(_, it)| is_bounded(it.position) && it.is_taken <= 1), "a gem is out of range")?;
    let is_crate = |it: Crate| {
        let is_dynamic = world.physics.body(it.body).is_ok_and(|body| body.kind == BodyKind::Dynamic);
        is_dynamic && (0.05..=10.0).contains(&it.size) && is_bounded(it.home)
    };
    require(crates.iter().all(|(_, it)| is_crate(it)), "a crate has no body, or is out of range")?;
    require(chasers.iter().all(|(_, it)| is_bounded(it.home)), "a chaser is out of range")?;
    let hatched = chasers.iter().filter(|(_, it)| it.agent != Default::default());
    let living: Result<usize, Error> = hatched.map(|(_, it)| world.agents.get(it.agent).map(|_| 1)).sum();
    require(living == Ok(world.agents.ids().len()), "its chasers and their agents do not pair up")?;
    let is_light = |it: OrbitLight| {
        [it.centre, it.arm, it.colour, Vec3::new(it.radius, it.speed, 0.0)].map(is_bounded) == [true; 4]
    };
    require(lights.iter().all(|(_, it)| is_light(it)), "a light is out of range")
}

pub(crate) fn is_bounded(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(MOST_MAGNITUDE)).all()
}

pub(crate) fn is_angle(radians: f32) -> bool {
    radians.abs() <= MOST_RADIANS
}
