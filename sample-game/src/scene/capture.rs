//! The reverse of the realise pass: from a running world back to components.

use sample_rules::{self as rules, Game, Gem, Progress};
use sim_core::{Error, World};

use super::values::{Number, Size};
use super::{Chaser, Collectable, Crate, GameState, OrbitLight, Origin, Player, Scene};

/// Of several players it takes the first, so all sides make the same save.
pub fn capture(world: &World<'_>, origin: &Origin) -> Result<Scene, Error> {
    let game = Game::read(world)?;
    let (Progress { ticks, score, catches, ticks_since_win }, player) = (game.progress, game.player(0));
    let mut scene = Scene { origin: origin.clone(), entities: hecs::World::new() };
    scene.add([GameState { ticks, score, catches, ticks_since_win }]);

    let character = world.physics.character(player.body)?;
    scene.add([Player {
        position: character.position.into(),
        walk: character.walk.into(),
        drift: character.drift.into(),
        yaw: Number::new(player.view.yaw),
        pitch: Number::new(player.view.pitch),
        facing: Number::new(player.view.facing),
        reload_ticks: player.reload_ticks as u8,
        shield_ticks: player.shield_ticks as u8,
        home: player.home.into(),
        home_yaw: Number::new(player.home_yaw),
    }]);
    for (_, gem) in world.tables.view::<Gem>()?.iter() {
        scene.add([Collectable { position: gem.position.into(), taken: gem.is_taken != 0 }]);
    }
    for (_, chaser) in world.tables.view::<rules::Chaser>()?.iter() {
        let agent = world.agents.get(chaser.agent).ok();
        scene.add([Chaser {
            home: chaser.home.into(),
            away_ticks: chaser.away_ticks,
            position: agent.map(|agent| agent.position.into()),
            velocity: agent.map(|agent| agent.velocity.into()).unwrap_or_default(),
        }]);
    }
    for (_, light) in world.tables.view::<rules::OrbitLight>()?.iter() {
        scene.add([OrbitLight {
            centre: light.centre.into(),
            arm: light.arm.into(),
            radius: Size::new(light.radius),
            speed: Number::new(light.speed),
            colour: light.colour.into(),
        }]);
    }
    for (_, row) in world.tables.view::<rules::Crate>()?.iter() {
        let body = world.physics.body(row.body)?;
        scene.add([Crate {
            size: Size::new(row.size),
            position: body.position.into(),
            rotation: body.rotation.into(),
            velocity: body.velocity.into(),
            spin: body.spin.into(),
            home: row.home.into(),
        }]);
    }
    Ok(scene)
}
