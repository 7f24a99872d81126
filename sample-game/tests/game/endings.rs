//! Ways out of a game with no window that nobody chose from a menu.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use sample_game::scene::{GameState, Scene};
use sim_assets::replay::Replay;

use crate::command::*;

const OUTPUTS: &str = "--save it.toml --record it.replay";

pub fn send(signal: i32, process: u32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {process}")]).status().unwrap().success());
}

/// The replay plays, and ends in the game that was saved.
#[track_caller]
pub fn assert_outputs_agree(folder: &Folder) {
    folder.report("--no-render --replay it.replay --save replayed.toml");
    assert!(folder.read("it.toml") == folder.read("replayed.toml"));
}

fn wait_until_it_handles(signal: i32, process: u32) {
    tests::screen::eventually("the game's handler", || {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
        let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap().trim();
        let is_game = status.lines().next().unwrap().ends_with("sample-game");
        (is_game && u64::from_str_radix(caught, 16).unwrap() >> (signal - 1) & 1 == 1).then_some(())
    });
    std::thread::sleep(Duration::from_millis(300));
}

#[test]
fn a_signal_writes_the_save_and_the_replay_and_then_ends_the_game_as_it_would_have() {
    let drawn = tests::gpu().map(|_| (15, "--headless --size 32x24"));
    for (signal, mode) in [(1, "--no-render"), (2, "--no-render"), (15, "--no-render")].into_iter().chain(drawn) {
        let folder = Folder::new();
        // A test that runs in the background inherits a Ctrl-C that is ignored.
        let mut command = folder.command("env");
        command.args(["--default-signal", GAME]);
        command.args(own_folders(&format!("{mode} --ticks 9000000 {OUTPUTS}")).split_whitespace());
        let mut game = command.stderr(Stdio::piped()).spawn().unwrap();
        // As when the terminal has gone.
        drop(game.stderr.take());
        wait_until_it_handles(signal, game.id());
        send(signal, game.id());
        assert_eq!(game.wait().unwrap().signal(), Some(signal));
        assert_outputs_agree(&folder);
    }
}

#[test]
fn a_hangup_that_was_to_be_ignored_still_is() {
    let folder = Folder::new();
    let script = format!("trap '' HUP; exec \"$0\" {}", own_folders("--no-render --ticks 9000000"));
    let mut game = folder.command("sh").args(["-c", &script, GAME]).stderr(Stdio::null()).spawn().unwrap();
    wait_until_it_handles(15, game.id());
    [1, 15].into_iter().for_each(|signal| send(signal, game.id()));
    assert_eq!(game.wait().unwrap().signal(), Some(15));
}

#[test]
fn a_panic_in_a_tick_leaves_a_save_and_a_replay_of_all_the_ticks_before() {
    for mode in ["--no-render"].into_iter().chain(tests::gpu().map(|_| "--headless --size 32x24")) {
        let folder = Folder::new();
        folder.refuses(&format!("{mode} --autopilot --plant-panic 5 {OUTPUTS}"), 101, "as --plant-panic asks");
        assert_eq!(Replay::load(&folder.file("it.replay")).unwrap().ticks(), 5);
        assert!(Scene::load(&folder.file("it.toml")).unwrap().one::<GameState>().ticks >= 5);
        folder.report("--no-render --replay it.replay");
    }
}

#[test]
fn under_a_memory_cap_the_game_is_refused_with_a_message() {
    let (folder, [own, peer]) = (Folder::new(), [(); 2].map(|()| crate::relay::loopback()));
    let (own, peer) = ({ own }.local_addr().unwrap(), peer.local_addr().unwrap());
    let run = |mebibytes: u32, arguments: &str| {
        let script = format!("ulimit -c 0; ulimit -d {}; exec \"$0\" {}", mebibytes << 10, own_folders(arguments));
        folder.command("sh").args(["-c", &script, GAME]).output().unwrap()
    };
    let enough_for_one = (1..).map(|it| 4 * it).find(|&it| run(it, "--no-render --ticks 1").status.success()).unwrap();
    let output = run(enough_for_one, &format!("--no-render --listen {own} --peer {peer} --player 0"));
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("out of memory for the snapshots"), "{output:?}");

    // Every mebibyte less runs out somewhere else, parsers included.
    for mebibytes in 4..enough_for_one + 4 {
        let output = run(mebibytes, "--no-render --ticks 1 --record it.replay --save it.toml");
        let is_refused = output.status.code() == Some(1) && output.stderr.starts_with(b"error: out of memory");
        assert!(output.status.success() || is_refused, "{mebibytes} MiB: {output:?}");
    }
}
