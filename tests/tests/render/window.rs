//! A real window, worked as a player would.

use std::f32::consts::TAU;
use std::io::Write;
use std::process::Command;

use crate::probe::*;

/// Waits until the probe's corner is on the screen with this many beeps, and then until it is drawn again.
#[track_caller]
fn is_drawn(screen: &Screen, window: &str, [width, height]: [u32; 2], beeps: u8) {
    let corner = || Some(screen.colour(window, [width - 3, height - 3])).filter(|it| it[..2] == [200, beeps * 10]);
    let first = eventually("the corner", corner);
    eventually("another frame", || corner().filter(|&it| it != first));
}

#[test]
fn keys_resizing_minimising_full_screen_and_closing_take_effect() {
    let Some(screen) = Screen::new() else { return };
    let dumps = tempfile::tempdir().unwrap();
    let probe = Probe::start(probe_on(&screen, "0 10 2").current_dir(&dumps));
    let window = screen.active_window();
    let act = |command: &str| screen.xdotool(&command.replace('%', &window));
    probe.until("frames", |frames| frames > 2.0);
    act("key shift+F11");
    let is_whole = |path: &std::path::PathBuf| path.extension().is_some_and(|it| it == "toml");
    let dump = eventually("the dump", || dumps.path().read_dir().unwrap().map(|it| it.unwrap().path()).find(is_whole));
    assert!(!sim_assets::scene::Scene::load(&dump).unwrap().bodies().is_empty());
    act("key space");
    probe.says("beeps", 1.0);
    is_drawn(&screen, &window, [240, 160], 1);

    act("windowsize % 333 222");
    assert_eq!(probe.says("width", 333.0)["height"], 222.0);
    is_drawn(&screen, &window, [333, 222], 1);
    act("key F3");
    probe.says("overlay", 1.0);
    eventually("the overlay", || screen.colour(&window, [1, 100]).iter().all(|&it| it < 60).then_some(()));
    act("key F3 click 3");
    assert_eq!(probe.says("msaa", 1.0)["overlay"], 0.0);
    is_drawn(&screen, &window, [333, 222], 1);

    act("keydown a");
    probe.says("walk", -1.0);
    act("windowminimize %");
    let hidden = probe.says("visible", 0.0);
    let later = probe.until("ticks", |ticks| ticks > hidden["ticks"] + 20.0);
    assert_eq!([later["frames"], later["walk"], later["focused"]], [hidden["frames"], 0.0, 0.0]);
    act("keyup a windowactivate %");
    probe.says("focused", 1.0);
    is_drawn(&screen, &window, [333, 222], 1);

    act("key F11");
    assert_eq!(probe.says("width", 800.0)["height"], 600.0);
    is_drawn(&screen, &window, Screen::SIZE, 1);
    act("key alt+Return");
    probe.says("width", 333.0);
    act("key alt+F4");
    let report = probe.report();
    assert_eq!(["closed", "sound", "ours", "dropped"].map(|key| report[key]), [1.0, 1.0, 0.0, 0.0]);

    // A quarter of a second at 1 kHz, as loud as it was made, and nothing else.
    let heard = screen.heard();
    let loud: Vec<_> = (0..heard.len()).filter(|&at| heard[at].abs() > 2000.0).collect();
    let beep = &heard[loud[0]..=loud[loud.len() - 1]];
    let part =
        |wave: fn(f32) -> f32| (0..).zip(beep).map(|(at, it)| it * wave((at % 48) as f32 * TAU / 48.0)).sum::<f32>();
    let amplitude = 2.0 * libm::hypotf(part(libm::sinf), part(libm::cosf)) / beep.len() as f32;
    assert!(
        beep.len().abs_diff(12_000) < 300 && (amplitude / 16_000.0 - 1.0).abs() < 0.03,
        "{} {amplitude}",
        beep.len()
    );
}

#[test]
fn a_dense_display_a_held_cursor_a_gamepad_and_a_failed_surface_all_work_with_no_sound_device() {
    let Some(screen) = Screen::new() else { return };
    std::fs::write(screen.file("alsa"), "").unwrap();
    assert!(Command::new("mkfifo").arg(screen.file("pad")).status().unwrap().success());
    let mut pad = std::fs::File::options().read(true).write(true).open(screen.file("pad")).unwrap();
    let probe = Probe::start(probe_on(&screen, "0 10 2").env("WINIT_X11_SCALE_FACTOR", "2"));
    let window = screen.active_window();
    let act = |command: &str| screen.xdotool(&command.replace('%', &window));
    assert_eq!(probe.says("width", 480.0)["scale"], 2.0);
    probe.until("frames", |frames| frames > 2.0);

    // The south button goes down, and the left stick is pushed all the way up. Then the pad is pulled out.
    pad.write_all(&[[0, 0, 0, 0, 1, 0, 1, 0], [0, 0, 0, 0, 0x01, 0x80, 2, 1]].concat()).unwrap();
    assert_eq!(probe.says("walk", 1.0)["beeps"], 1.0);
    drop(pad);
    probe.says("walk", 0.0);

    act("key l");
    act("key space");
    is_drawn(&screen, &window, [480, 320], 2);
    act("key z");
    probe.says("visible", 0.0);
    act("key space windowsize % 400 300");
    is_drawn(&screen, &window, [400, 300], 3);

    act("key c");
    let first = probe.says("captures", 1.0);
    let before = probe.until("frames", |frames| frames > first["frames"] + 3.0)["looked"];
    let corner = act("mousemove_relative 450 0 mousemove_relative 450 0 getmouselocation");
    probe.until("looked", |looked| (looked - before - 0.9).abs() < 0.01);
    assert!(corner[2..].split(' ').next().unwrap().parse::<u32>().unwrap() < 790, "it left the window: {corner}");

    // Destroyed with no asking.
    act("windowclose %");
    let report = probe.report();
    assert_eq!(["closed", "sound", "ours"].map(|key| report[key]), [1.0, 0.0, 0.0]);
}

#[test]
fn with_no_display_no_adapter_or_a_failing_game_there_is_a_clear_message_and_no_panic() {
    let Some(screen) = Screen::new() else { return };
    let says = |command: &mut Command, words: &str| {
        let output = command.output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && message.contains(words) && !message.contains("panicked"),
            "{message}"
        );
    };
    says(probe_on(&screen, "1 1 1").env_remove("DISPLAY"), "no display to open a window on: neither DISPLAY nor");
    says(
        probe_on(&screen, "1 1 1").env_remove("DISPLAY").env("WAYLAND_DISPLAY", "absent"),
        "no display to open a window on",
    );
    says(probe_on(&screen, "9 1 1 error").env("RUST_BACKTRACE", "1"), "body");
    let none = screen.file("no-driver.json");
    says(
        probe_on(&screen, "1 1 1").env("VK_ICD_FILENAMES", &none).env("VK_DRIVER_FILES", &none),
        "no graphics adapter: install",
    );
}

#[test]
fn a_game_is_finished_when_the_process_ends_inside_the_event_loop_as_on_macos() {
    let Some(screen) = Screen::new() else { return };
    let output = probe_on(&screen, "0 1 1 quit").output().unwrap();
    assert!(output.status.success() && output.stdout.ends_with(b"\nfinished_closed=1\n"), "{output:?}");
}
