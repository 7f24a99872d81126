//! A crowd that walks about a level, beside rapier3d's character controller.

use std::path::Path;
use std::time::Instant;

use benches::walkers;
use serde::Deserialize;
use sim_assets::scene::Scene;
use sim_core::lanes::Simd;
use sim_core::physics::{BodyKind, CharacterDef};
use sim_core::threads::Serial;

use super::contenders::Programs;
use crate::table::{self, Target};
use crate::{Failure, median};

#[derive(Deserialize)]
struct Run {
    tick_ms: f64,
    mean_height: f64,
}

pub fn compare(programs: &Programs, level: &Path, rounds: u32, simd: Simd) -> Result<(), Failure> {
    let (scene, mut runs) = (Scene::load(level)?, [Vec::new(), Vec::<Run>::new()]);
    for _ in 0..rounds {
        runs[0].push(walk(&scene, simd)?);
        runs[1].push(programs.run_peer("characters", level, 1)?);
    }
    let [ours, theirs] = runs.each_ref().map(|runs| median(runs.iter().map(|run| run.tick_ms)));
    let [of_ours, of_theirs] = [("Evenframe", 0), ("rapier3d", 1)]
        .map(|(name, at)| format!("{name}, ending {:.2} m up", runs[at][0].mean_height));
    table::head_of_pairs("A tick of 1,000 characters, among the static bodies of `level`");
    table::pair((&of_theirs, theirs), (&of_ours, ours), "ms", Target::AtLeast(3.0));
    Ok(())
}

fn walk(scene: &Scene, simd: Simd) -> Result<Run, Failure> {
    let ((mut world, stage), all) = (scene.realise_owned()?, walkers::all());
    world.set_simd(simd);
    for body in Vec::from_iter(stage.bodies(&world).map(|it| it.0)) {
        if world.physics.body(body)?.kind != BodyKind::Static {
            world.physics.remove(body)?;
        }
    }
    let capacities = world.capacities().with_characters(all.len() as u32);
    world.grow(&capacities)?;
    let mut characters = Vec::new();
    for [feet, velocity] in all {
        characters.push(world.physics.create_character(&CharacterDef::default().at(feet))?);
        world.physics.walk(characters[characters.len() - 1], velocity)?;
    }
    let (mut seconds, mut last) = (0.0, Instant::now());
    for _ in 0..walkers::TICKS {
        world.tick_observed(&Serial, |phase| {
            let spent = std::mem::replace(&mut last, Instant::now()).elapsed();
            seconds += if phase.is_physics() { spent.as_secs_f64() } else { 0.0 };
        });
    }
    let heights = characters.iter().map(|&it| Ok(f64::from(world.physics.character(it)?.position.y)));
    let mean_height = heights.sum::<Result<f64, Failure>>()? / characters.len() as f64;
    Ok(Run { tick_ms: seconds * 1e3 / f64::from(walkers::TICKS), mean_height })
}
