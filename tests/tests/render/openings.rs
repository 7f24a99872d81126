//! What the shell opens to a game, in a real window; and the examples' reloading.

use std::fs::{self, File};
use std::io::Write;
use std::process::Command;

use tests::repository;

use crate::examples::example;
use crate::probe::*;

#[test]
fn a_game_shows_its_progress_takes_events_and_text_tells_pads_apart_and_reloads() {
    let Some(screen) = Screen::new() else { return };
    let paths = ["pad", "other-pad"].map(|name| screen.file(name));
    assert!(Command::new("mkfifo").args(&paths).status().unwrap().success());
    let [mut pad, mut other_pad] = paths.each_ref().map(|it| File::options().read(true).write(true).open(it).unwrap());
    let mut command = screen.command(env!("CARGO_BIN_EXE_openings"), "");
    command.env("EVENFRAME_JOYSTICK", std::env::join_paths(&paths).unwrap()).env("LC_ALL", "C.UTF-8");
    let game = Probe::start(command.current_dir(screen.file("")));
    let window = screen.active_window();

    // The bar is from 60 to 180, and three quarters full.
    let blue = |x| screen.colour(&window, [x, 80])[2];
    eventually("the bar", || (blue(145) == 255).then_some(()));
    assert!((60..120).contains(&blue(155)) && (20..60).contains(&blue(30)));
    screen.xdotool("key a");
    fs::write(screen.file("number"), "1").unwrap();
    game.says("first", 1.0);

    game.says("pads", 2.0);
    let tap = [[0, 0, 0, 0, 1, 0, 1, 0], [0, 0, 0, 0, 0, 0, 1, 0]].concat();
    other_pad.write_all(&tap.repeat(2)).unwrap();
    assert_eq!(game.says("third", 2.0)["second"], 0.0);
    pad.write_all(&tap).unwrap();
    game.says("second", 1.0);
    drop(pad);
    game.says("pads", 1.0);
    other_pad.write_all(&tap).unwrap();
    game.says("third", 3.0);

    screen.xdotool("click 4");
    game.until("taken", |events| events > 0.0);
    screen.xdotool("key t");
    let since = game.says("typing", 1.0);
    // The input method starts between two frames.
    (0..3).for_each(|_| _ = game.says("typing", 1.0));
    screen.xdotool("key shift+a x BackSpace ctrl+c space a Escape Return");
    game.says("typing", 0.0);

    fs::write(screen.file("number"), "bad").unwrap();
    assert_eq!(game.says("reloads", 1.0)["number"], 1.0);
    fs::write(screen.file("new"), "2").unwrap();
    fs::rename(screen.file("new"), screen.file("number")).unwrap();
    let last = game.says("number", 2.0);
    assert_eq!([since["first"], last["first"], last["second"]], [1.0; 3]);
    screen.xdotool("key Escape");
    assert_eq!(game.report()["ours"], 0.0);
    assert_eq!(fs::read_to_string(screen.file("typed")).unwrap(), "A a");
}

#[test]
fn the_viewer_and_tiles_show_a_saved_map_and_keep_the_old_in_place_of_a_bad_one() {
    let Some(screen) = Screen::new() else { return };
    let (source, path) = (repository().join("frontend-desktop/examples/tiles"), screen.file("level.tmx"));
    let map = fs::read_to_string(source.join("level.tmx")).unwrap();
    fs::copy(source.join("tiles.png"), screen.file("tiles.png")).unwrap();
    for (name, arguments) in [("viewer", "--size 960x540"), ("tiles", "")] {
        let Some(program) = example(name) else { return };
        let paint = |colour: &str| fs::write(&path, map.replace("#9ad4f5", colour)).unwrap();
        paint("#ff0000");
        let mut command = screen.command(program, arguments);
        command.arg(&path).env("WINIT_X11_SCALE_FACTOR", "0.25").stderr(File::create(screen.file("said")).unwrap());
        let mut process = Process(command.spawn().unwrap());
        let window = screen.xdotool(&format!("search --sync --onlyvisible --pid {}", process.0.id()));
        let shows = |colour| eventually("the sky", || (screen.colour(&window, [200, 20]) == colour).then_some(()));
        shows([255, 0, 0]);
        fs::write(&path, &map[..map.len() / 2]).unwrap();
        let said = || fs::read_to_string(screen.file("said")).unwrap();
        eventually("a warning", || {
            said().lines().any(|it| it.contains("not reloaded") && it.contains("level.tmx")).then_some(())
        });
        shows([255, 0, 0]);
        paint("#00ff00");
        shows([0, 255, 0]);
        screen.xdotool("key Escape");
        assert!(eventually("the end", || process.0.try_wait().unwrap()).success(), "{}", said());
    }
}
