use std::path::{Path, PathBuf};

use sim_assets::replay::{Recorder, Replay};
use sim_assets::scene::Scene;
use sim_core::glam::Vec3;
use sim_core::physics::BodyId;
use sim_core::{SIMULATION_REVISION, World};
use tests::*;

const TICKS: u64 = 12;

/// A game whose one byte of input shoves a ball.
fn tick(world: &mut World<'_>, ball: BodyId, input: &[u8]) {
    world.physics.apply_impulse(ball, Vec3::X * f32::from(input[0]), Vec3::ZERO).unwrap();
    run(world, 1);
}

fn scene() -> Scene {
    Scene::parse("[[body]]\nname = 'ball'\nshape.sphere = 1", "ball.toml".as_ref()).unwrap()
}

fn record(folder: &Path) -> PathBuf {
    let (path, scene) = (folder.join("game.replay"), scene());
    let (mut world, stage) = play(&scene);
    let mut recorder = Recorder::create(&path, &scene, &world, 1).unwrap();
    for input in 0..TICKS as u8 {
        let ball = stage.named(&world, "ball").next().unwrap();
        tick(&mut world, ball, &[input]);
        recorder.record(&world, &[input]);
    }
    recorder.finish().unwrap();
    path
}

#[test]
fn recorded_inputs_give_the_recorded_state_and_others_are_found_out() {
    let folder = tempfile::tempdir().unwrap();
    let replay = Replay::load(&record(folder.path())).unwrap();
    assert_eq!((replay.scene().unwrap().ticks, replay.input(TICKS)), (TICKS, None));
    for wrong_tick in [None, Some(7)] {
        let (mut world, stage) = play(&replay.scene().unwrap());
        while replay.matches(&world) && world.ticks() < TICKS {
            let input = if wrong_tick == Some(world.ticks()) { &[0] } else { replay.input(world.ticks()).unwrap() };
            let ball = stage.named(&world, "ball").next().unwrap();
            tick(&mut world, ball, input);
        }
        let divergence = replay.divergence(&world);
        assert_eq!(divergence.as_ref().and_then(|it| it.tick), wrong_tick);
        if let Some(mut divergence) = divergence {
            assert!(divergence.streams.contains(&"physics.bodies.velocity".into()), "{divergence}");
            assert!(!divergence.to_string().contains("revision") && !divergence.to_string().contains("particles"));
            divergence.recorded_revision = 0;
            assert!(
                divergence.to_string().ends_with(&format!("revision 0, and this is revision {SIMULATION_REVISION}"))
            );
        }
    }
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = record(folder.path());
    let whole = std::fs::read(&path).unwrap();
    let load = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        Replay::load(&path)
    };
    for at in 0..whole.len() {
        says(load(&whole[..at]), "game.replay: the replay is cut off");
        let mut changed = whole.clone();
        changed[at] ^= 0x41;
        says(load(&changed), "replay");
    }
    says(load(&[&whole[..8], &[9], &whole[9..]].concat()), "unknown replay version 9");
    says(load(b"ticks = 3"), "not a replay");
}

#[test]
fn a_recording_that_is_not_finished_leaves_the_old_file_whole() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), scene());
    let path = record(folder.path());
    let before = std::fs::read(&path).unwrap();
    drop(Recorder::create(&path, &scene, &play(&scene).0, 0).unwrap());
    assert_eq!((std::fs::read(&path).unwrap(), std::fs::read_dir(folder.path()).unwrap().count()), (before, 1));
}

#[test]
fn a_recording_keeps_only_the_ticks_that_stand_and_refuses_a_gap() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), scene());
    let (straight, path) = (std::fs::read(record(folder.path())).unwrap(), folder.path().join("winding.replay"));
    let (mut world, stage) = play(&scene);
    let (mut recorder, ball) =
        (Recorder::create(&path, &scene, &world, 1).unwrap(), stage.named(&world, "ball").next());
    for input in 0..TICKS as u8 {
        for guesses in [[99; 100].as_slice(), &[input]] {
            let before = snapshot(&world);
            for &guess in guesses {
                tick(&mut world, ball.unwrap(), &[guess]);
                recorder.record(&world, &[guess]);
            }
            (guesses != [input]).then(|| world.restore(&before).unwrap());
        }
    }
    let end = snapshot(&world);
    run(&mut world, 1);
    recorder.record(&world, &[0]);
    world.restore(&end).unwrap();
    recorder.go_back(&world);
    recorder.finish().unwrap();
    assert!(std::fs::read(&path).unwrap() == straight);

    says(Recorder::create(&path, &scene, &world, 1), "starts at tick 0");
    let mut recorder = Recorder::create(&path, &scene, &play(&scene).0, 1).unwrap();
    recorder.record(&world, &[0]);
    says(recorder.finish(), "a tick ran and was not recorded");
}
