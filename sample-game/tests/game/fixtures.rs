//! What players stored with a release opens in every later one. Add fixtures for a new version, and change none.

use sample_game::config::{Config, Setting};
use sample_game::scene::{Chaser, Collectable, Crate, GameState, OrbitLight, Scene};
use sim_assets::replay::Replay;

use crate::command::*;

fn folder_with(fixtures: &[[&str; 2]]) -> Folder {
    let folder = Folder::new();
    for [fixture, name] in fixtures {
        std::fs::copy(tests::repository().join("tests/fixtures").join(fixture), folder.file(name)).unwrap();
    }
    folder
}

#[test]
fn a_save_of_version_1_opens_whole_on_its_arena_and_can_be_won() {
    let folder = folder_with(&[["save-1.toml", "it.toml"]]);
    let scene = Scene::load(&folder.file("it.toml")).unwrap();
    let counts = [scene.all::<Chaser>().len(), scene.all::<OrbitLight>().len(), scene.all::<Crate>().len()];
    assert!(counts == [3, 2, 4] && scene.one::<GameState>().ticks == 600);
    assert!(scene.all::<Collectable>().iter().any(|gem| gem.taken));
    let report = folder.report("--no-render --autopilot --load it.toml");
    assert!(report["won"] == true && report["seed"] == 3, "{report}");
}

#[test]
fn a_two_player_replay_of_version_1_plays_and_a_change_of_the_rules_raises_their_revision() {
    let folder = folder_with(&[["game-1.replay", "it.replay"]]);
    let (replay, output) =
        (Replay::load(&folder.file("it.replay")).unwrap(), folder.run("--no-render --replay it.replay"));
    assert_eq!((replay.ticks(), replay.input_bytes()), (40, 72));
    let has_changed = (replay.revision(), 1) != (sim_core::SIMULATION_REVISION, sample_rules::REVISION);
    let has_parted = String::from_utf8_lossy(&output.stderr).contains("the replay");
    assert!(output.status.success() || (has_changed && has_parted), "raise sample_rules::REVISION: {output:?}");
}

#[test]
fn settings_and_an_input_map_of_version_1_open_with_no_warning() {
    let folder = folder_with(&[["settings-1.txt", "settings.txt"], ["input-1.txt", "input.txt"]]);
    let config = Config::load(Some(&folder.file("")), render_wgpu::Quality::HIGH);
    use Setting::*;
    let settings = [Quality, Msaa, MasterVolume, MusicVolume, EffectsVolume, Sensitivity, InvertY];
    assert_eq!(settings.map(|it| config.settings.get(it)), [1.0, 0.0, 0.65, 0.25, 0.9, 1.7, 1.0]);
    let first = |action, on_pad| config.controls.first_control(action, on_pad).unwrap().name();
    assert_eq!([first("jump", false), first("jump", true), first("rewind", false)], ["J", "PadNorth", "LeftShift"]);
    assert_eq!(folder.run("--no-render --ticks 0 --config-dir .").stderr, b"");
}
