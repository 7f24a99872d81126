//! The one pass that bakes a scene's components into the world's streams.

use sample_rules::{self as rules, Course, Game, Gem, Progress};
use sim_core::navigation::WalkGraphId;
use sim_core::{Error, World};

use super::{Chaser, Collectable, Crate, GameState, OrbitLight, Player, Scene};

/// The world has its level, and nothing else yet.
pub fn realise(scene: &Scene, world: &mut World<'_>, graph: WalkGraphId, region: u32) -> Result<(), Error> {
    let GameState { ticks, score, catches, ticks_since_win } = scene.one();
    let progress = Progress { ticks, score, catches, ticks_since_win };
    let course = Course::new(world, graph, region)?;
    let player = player(world, &course, &scene.one())?;
    Game::start(world, course, player, progress)?;

    for it in scene.all::<Crate>() {
        let body = rules::Crate::definition(it.size.get()).at(it.position.get()).with_rotation(it.rotation.get());
        let body = body.with_velocity(it.velocity.get()).with_spin(it.spin.get());
        rules::Crate::spawn(world, &body, it.size.get(), it.home.get())?;
    }
    for it in scene.all::<Collectable>() {
        world.tables.open()?.create(Gem { position: it.position.get(), is_taken: it.taken.into() })?;
    }
    for it in scene.all::<OrbitLight>() {
        let (centre, arm, colour) = (it.centre.get(), it.arm.get(), it.colour.get());
        let light = rules::OrbitLight { centre, arm, radius: it.radius.get(), speed: it.speed.get(), colour };
        world.tables.open()?.create(light)?;
    }
    for it in scene.all::<Chaser>() {
        let mut chaser = rules::Chaser { agent: Default::default(), home: it.home.get(), away_ticks: it.away_ticks };
        it.position.map_or(Ok(()), |position| chaser.hatch(world, player.hunt, position.get(), it.velocity.get()))?;
        world.tables.open()?.create(chaser)?;
    }
    Ok(())
}

fn player(world: &mut World<'_>, course: &Course, saved: &Player) -> Result<rules::Player, Error> {
    let mut player = rules::Player::spawn(world, course, saved.position.get(), saved.yaw.get())?;
    (player.view.pitch, player.view.facing) = (saved.pitch.get(), saved.facing.get());
    (player.home, player.home_yaw, player.last_view) = (saved.home.get(), saved.home_yaw.get(), player.view);
    (player.reload_ticks, player.shield_ticks) = (saved.reload_ticks.into(), saved.shield_ticks.into());
    player.blast_centre = saved.position.get();
    world.physics.walk(player.body, saved.walk.get())?;
    world.physics.jump(player.body, saved.drift.get())?;
    Ok(player)
}
