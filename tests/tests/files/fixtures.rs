//! What users stored with a release opens in every later one. Add fixtures for a new version, and change none.

use std::path::PathBuf;

use sim_assets::Asset;
use sim_assets::replay::Replay;
use sim_assets::scene::Scene;
use sim_core::glam::vec3;
use sim_core::{SIMULATION_REVISION, World};
use tests::*;

fn fixture(name: &str) -> PathBuf {
    repository().join("tests/fixtures").join(name)
}

fn play_out(scene: &Scene, mut after_each: impl FnMut(&World<'_>)) {
    let (mut world, stage) = play(scene);
    for _ in 0..scene.ticks {
        stage.apply_events(&mut world).unwrap();
        run(&mut world, 1);
        after_each(&world);
    }
    let counts = [stage.bodies(&world).len(), stage.characters().len(), stage.joints().len(), stage.questions().len()];
    assert!(counts == [10, 1, 1, 1] && !world.physics.contains(stage.named(&world, "crate").next().unwrap()));
    // It has fallen for half a second, under the scene's own gravity.
    let ball = world.physics.body(stage.named(&world, "ball").next().unwrap()).unwrap();
    assert!(ball.velocity.distance(vec3(1.0, -2.0, 0.0)) < 1e-3, "{ball:?}");
}

#[test]
fn a_scene_of_version_1_runs() {
    play_out(&Scene::load(&fixture("scene-1.toml")).unwrap(), |_| ());
}

#[test]
fn a_replay_of_version_1_plays_and_matches_as_long_as_the_revision_does() {
    let replay = Replay::load(&fixture("scene-1.replay")).unwrap();
    play_out(&replay.scene().unwrap(), |world| {
        assert!(replay.matches(world) || replay.revision() < SIMULATION_REVISION)
    });
}

#[test]
fn cooked_files_of_version_1_hold_what_their_sources_do() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, tone) = (folder.path(), Vec::from_iter((0..200).map(|at| at as u8)));
    let sources = [write_model(folder, |_| ()), write_map(folder, &[]), write_wav(folder, [1, 1, 8], &tone)];
    for (kind, source) in ["model", "map", "sound"].into_iter().zip(sources) {
        let (source, newest) =
            (Asset::load(&source).unwrap(), fixture(&format!("{kind}-{}.cooked", sim_assets::COOKED_VERSION)));
        if std::env::var_os("EVENFRAME_BLESS").is_some() && !newest.exists() {
            source.cook(&newest, &|_, _| ()).unwrap();
        }
        assert!(newest.exists(), "EVENFRAME_BLESS=1 writes {newest:?}");
        match (source, Asset::load(&fixture(&format!("{kind}-1.cooked"))).unwrap()) {
            (Asset::Model(source), Asset::Model(cooked)) => {
                let [source, cooked] = [source, cooked].map(|it| {
                    let rig = it.with_rig(|rig| format!("{rig:?}"));
                    (
                        it.triangle_count(),
                        it.bounds(),
                        it.lights().len(),
                        it.materials().len(),
                        it.textures().len(),
                        rig,
                    )
                });
                assert!(source == cooked && cooked.0 == 2, "{cooked:?}");
            }
            (Asset::Map(source), Asset::Map(cooked)) => {
                assert_eq!(format!("{:?}", source.tilemap()), format!("{:?}", cooked.tilemap()));
                assert_eq!(source.images().len(), cooked.images().len());
            }
            (Asset::Audio(source), Asset::Audio(cooked)) => {
                assert_eq!(format!("{:?}", source.sound()), format!("{:?}", cooked.sound()));
            }
            _ => panic!("the {kind} is of another kind"),
        }
    }
}
