//! What players stored with a release opens in every later one. Add fixtures for a new version, and change none.

use std::process::Output;

use sample_game::config::{Config, Setting};
use sample_game::scene::{Chaser, Collectable, Crate, GameState, OrbitLight, Scene};
use sim_assets::replay::Replay;
use sim_core::SIMULATION_REVISION;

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

#[track_caller]
fn assert_played_whole_with_one_notice(output: &Output) {
    let (report, said) = (report_of(output), String::from_utf8_lossy(&output.stderr));
    assert!(report["ticks"] == 40 && report["allocations"] == 0, "{report}");
    let notice = format!("it.replay: recorded with simulation revision 5, and this is revision {SIMULATION_REVISION}");
    assert!(said.contains(&notice) && said.lines().filter(|it| it.contains("it.replay")).count() == 1, "{said}");
}

#[test]
fn a_two_player_replay_from_an_older_revision_plays_all_its_inputs_with_one_notice() {
    let folder = folder_with(&[["game-1.replay", "it.replay"]]);
    assert_played_whole_with_one_notice(&folder.run("--no-render --replay it.replay --record new.replay --json"));
    let [old, new] = ["it.replay", "new.replay"].map(|name| Replay::load(&folder.file(name)).unwrap());
    assert_eq!((old.ticks(), old.input_bytes()), (40, 72));
    assert!((0..=40).all(|tick| old.input(tick) == new.input(tick)) && old.parts_from(&new).is_some());
    let again = folder.run("--no-render --replay new.replay");
    assert!(again.status.success() && !String::from_utf8_lossy(&again.stderr).contains("revision"), "{again:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn it_plays_to_its_end_in_a_window_too() {
    let Some(screen) = tests::screen::Screen::new() else { return };
    let folder = folder_with(&[["game-1.replay", "it.replay"]]);
    let mut game = screen.command(GAME, &own_folders("--size 240x180 --replay it.replay --json"));
    let output = game.current_dir(folder.file("")).output().unwrap();
    assert_played_whole_with_one_notice(&output);
    let report = report_of(&output);
    assert!(report["frames"] != 0 && report["hash"] == folder.report("--no-render --replay it.replay")["hash"]);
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
