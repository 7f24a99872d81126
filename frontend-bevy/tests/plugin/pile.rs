use std::path::{Path, PathBuf};
use std::process::Command;

use bevy::prelude::*;
use frontend_bevy::prelude::*;
use frontend_bevy::sim_core::Settings;

use crate::game::*;

/// The position and the rotation of each cube.
fn sim_run(sim: &Path, ticks: &str) -> Vec<(Vec3, Quat)> {
    let output = Command::new(sim)
        .args(["run", "../scenes/pile.toml", "--bodies", "--json", "--ticks", ticks])
        .output()
        .unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let numbers = |value: &serde_json::Value| {
        Vec::from_iter(value.as_array().unwrap().iter().map(|it| it.as_f64().unwrap() as f32))
    };
    let pose = |body: &serde_json::Value| {
        (Vec3::from_slice(&numbers(&body["position"])), Quat::from_slice(&numbers(&body["rotation"])))
    };
    report["bodies"].as_array().unwrap().iter().map(pose).collect()
}

#[test]
fn pile_ends_with_the_bits_that_sim_run_gives() {
    let sim = std::env::var_os("EVENFRAME_SIM").map_or("../target/debug/sim".into(), PathBuf::from);
    if !sim.exists() {
        assert!(std::env::var_os("CI").is_none(), "there is no {}", sim.display());
        return eprintln!("SKIPPED: build {}, or name it in EVENFRAME_SIM", sim.display());
    }
    let mut game = Game::with(PhysicsPlugins::default().with_settings(Settings::default().with_sleep(false)));
    game.spawn(ground());
    let cubes = Vec::from_iter(sim_run(&sim, "0").into_iter().map(|(Vec3 { x, y, z }, _)| game.spawn(cube(x, y, z))));
    game.run(300);
    let ends = cubes.iter().map(|&it| game.get::<BodyState>(it)).map(|it| (it.position(), it.rotation()));
    let same = ends.zip(sim_run(&sim, "300")).filter(|(ours, theirs)| ours == theirs).count();
    assert_eq!(same, 2000);
}
