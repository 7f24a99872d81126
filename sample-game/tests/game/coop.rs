//! Two processes on loopback.

use std::net::SocketAddr;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use sample_rules::controls::{BLAST, LEAVE, RESTART};
use sample_rules::{Autopilot, Game};
use serde_json::Value;
use sim_assets::replay::Replay;
use sim_core::input::Input;
use sim_core::threads::Serial;

use crate::command::*;
use crate::house::*;
use crate::playthroughs::is_won;
use crate::relay::{Mischief, Relay, loopback};

struct Pair {
    folder: Folder,
    addresses: [SocketAddr; 2],
    relay: Option<Relay>,
}

impl Pair {
    fn new() -> Self {
        let (folder, free) = (Folder::new(), [loopback(), loopback()]);
        write_level(&folder, "house", &house());
        Self { folder, addresses: free.map(|socket| socket.local_addr().unwrap()), relay: None }
    }

    fn through_relay(mischief: Mischief) -> Self {
        // Its ports are taken first, or it might be given those that the players are about to bind.
        let (mut pair, free) = (Self::new(), [loopback(), loopback()]);
        pair.addresses = free.each_ref().map(|socket| socket.local_addr().unwrap());
        Self { relay: Some(Relay::new(pair.addresses, mischief)), ..pair }
    }

    fn command(&self, side: usize, arguments: &str) -> Command {
        let peer = self.relay.as_ref().map_or(self.addresses[1 - side], |relay| relay.addresses[side]);
        let seat = if arguments.contains("--player") { String::new() } else { format!("--player {side}") };
        let all = format!(
            "--no-render --autopilot --json --listen {} --peer {peer} {seat} {arguments}",
            self.addresses[side]
        );
        let mut command = self.folder.game(&all);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn start(&self, arguments: [&str; 2]) -> [Child; 2] {
        [0, 1].map(|side| self.command(side, arguments[side]).spawn().unwrap())
    }

    fn play(&self, arguments: [&str; 2]) -> [Output; 2] {
        self.start(arguments).map(|child| child.wait_with_output().unwrap())
    }
}

#[track_caller]
fn together(outputs: &[Output; 2]) -> [Value; 2] {
    let [a, b] = outputs.each_ref().map(report_of);
    assert_eq!([&a["hash"], &a["ticks"]], [&b["hash"], &b["ticks"]]);
    for report in [&a, &b] {
        assert!(
            report["coop"]["peer"] == "together" && report["coop"]["confirmed_ticks"] == report["ticks"],
            "{report}"
        );
        assert!(report["allocations"] == 0 && report["foreign_allocations"]["ggrs"] != 0, "{report}");
    }
    [a, b]
}

fn message(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn two_processes_win_together_with_one_hash_and_record_the_same_replay() {
    let pair = Pair::new();
    let reports = together(&pair.play(["--record 0.replay", "--record 1.replay --simd portable --threads 2"]));
    reports.iter().for_each(assert_clean_win);
    let [first, second] = ["0.replay", "1.replay"].map(|name| std::fs::read(pair.folder.file(name)).unwrap());
    assert!(first == second && reports[0]["coop"]["bad_packets"] == 0);
    assert_eq!(pair.folder.report("--no-render --replay 0.replay")["hash"], reports[0]["hash"]);
}

#[test]
fn they_still_do_through_delay_jitter_loss_duplicates_reordering_and_junk() {
    for report in together(&Pair::through_relay(Mischief::Junk).play(["--level house.gltf"; 2])) {
        println!("{}", report["coop"]);
        assert_clean_win(&report);
        let count = |pointer: &str| report["coop"].pointer(pointer).unwrap().as_u64().unwrap();
        assert!(count("/bad_packets") > 100 && count("/rollbacks/count") > 20, "{report}");
        assert!((6..=12).contains(&count("/rollbacks/max_ticks")), "{report}");
    }
}

#[test]
fn whole_packets_with_lengths_or_frames_that_no_game_would_send_are_dropped() {
    for report in together(&Pair::through_relay(Mischief::Nonsense).play(["--level house.gltf --ticks 150"; 2])) {
        assert!(report["coop"]["bad_packets"].as_u64().unwrap() >= crate::nonsense::COUNT as u64, "{report}");
    }
}

#[test]
fn both_stop_at_the_tick_that_they_are_given() {
    for ticks in [0, 1, 50] {
        let arguments = format!("--ticks {ticks}");
        assert_eq!(together(&Pair::new().play([&arguments; 2].map(String::as_str)))[0]["ticks"], ticks);
    }
}

#[test]
fn a_peer_that_vanishes_is_reported_and_play_goes_on_alone() {
    let pair = Pair::through_relay(Mischief::None);
    let [stays, mut goes] = pair.start(["--level house.gltf --record it.replay", "--level house.gltf"]);
    while pair.relay.as_ref().unwrap().packets() < 500 && goes.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    goes.kill().and_then(|()| goes.wait()).unwrap();
    let output = stays.wait_with_output().unwrap();
    let report = report_of(&output);
    assert_clean_win(&report);
    assert!(report["coop"]["peer"] == "lost" && report["coop"]["confirmed_ticks"] != 0, "{report}");
    assert!(message(&output).contains("is disconnected: no input for 5 s. Play goes on alone"), "{output:?}");
    assert_eq!(pair.folder.report("--no-render --replay it.replay")["hash"], report["hash"]);
}

#[test]
fn a_peer_that_stops_first_takes_its_leave() {
    let outputs = Pair::new().play(["--ticks 60", "--ticks 300"]);
    let [goes, stays] = outputs.each_ref().map(report_of);
    assert!(goes["ticks"] == 60 && stays["ticks"] == 300 && stays["coop"]["peer"] == "left", "{stays}");
    assert!(message(&outputs[1]).contains("has left. Play goes on alone"), "{outputs:?}");
    assert_eq!(stays["body_count"].as_u64().unwrap() + 1, goes["body_count"].as_u64().unwrap());
}

#[test]
fn a_flipped_bit_is_found_within_a_second_and_each_side_writes_a_replay_that_shows_where() {
    // The second is planted in the very last tick, which only the farewells compare.
    for (pair, limit) in [(Pair::through_relay(Mischief::None), 36_000), (Pair::new(), 101)] {
        let common = format!("--level house.gltf --config-dir . --ticks {limit}");
        let outputs = pair.play([&common, &format!("{common} --plant-desync 100")]);
        let [a, b] = [0, 1].map(|seat| {
            let name = format!("desync-1-player-{seat}.replay");
            assert!(outputs[seat].status.code() == Some(1) && message(&outputs[seat]).contains(&name), "{outputs:?}");
            Replay::load(&pair.folder.file(&name)).unwrap()
        });
        println!("planted at tick 100, and found by ticks {} and {}", a.ticks(), b.ticks());
        let divergence = a.parts_from(&b).unwrap();
        assert!(divergence.tick == Some(100) && divergence.streams == ["game.data"], "{divergence}");
        // Each side may have predicted 12 ticks beyond those that it keeps.
        assert!(a.ticks().max(b.ticks()) + 12 < 160);
    }
}

#[test]
fn each_side_refuses_another_level_seed_content_or_its_own_seat_by_name() {
    let pair = Pair::new();
    std::fs::create_dir(pair.folder.file("other")).unwrap();
    write_level(&pair.folder, "copy", &house()[..house().len() - 1]);
    std::fs::copy(pair.folder.file("copy.gltf"), pair.folder.file("other/house.gltf")).unwrap();
    std::fs::copy(pair.folder.file("copy.bin"), pair.folder.file("other/copy.bin")).unwrap();
    pair.folder.report("--no-render --autopilot --ticks 9 --save it.toml");
    for (arguments, words) in [
        (
            ["", "--level house.gltf"],
            ["another level: `house.gltf`, and this side has `arena`", "another level: `arena`"],
        ),
        (["--seed 4", ""], ["seed 0, and this side has seed 4", "seed 4, and this side has seed 0"]),
        (["--level house.gltf", "--level other/house.gltf"], ["other content: its level `house.gltf`"; 2]),
        (["--load it.toml", ""], ["starts from another state"; 2]),
        (["--player 1", "--player 1"], ["--player 1 too"; 2]),
    ] {
        for (output, words) in pair.play(arguments).iter().zip(words) {
            assert!(output.status.code() == Some(1) && message(output).contains(words), "{output:?}");
        }
    }
}

#[test]
fn a_bad_address_is_refused_before_playing() {
    let (folder, taken) = (Folder::new(), loopback());
    let own = taken.local_addr().unwrap();
    for (arguments, code, words) in [
        (format!("--listen {own} --peer 127.0.0.2:9 --player 0"), 1, "cannot listen on"),
        (format!("--listen {own} --peer {own} --player 0"), 1, "the address of the other player"),
        (format!("--listen {own} --peer [::1]:9 --player 0"), 1, "both be IPv4"),
        (format!("--listen 7000 --peer {own} --player 0"), 2, "a host and a port"),
        (format!("--listen {own} --peer {own} --player 2"), 2, "--player"),
        (format!("--listen {own} --player 0"), 2, "--peer"),
    ] {
        folder.refuses(&format!("--no-render {arguments}"), code, words);
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn what_glibc_sees_allocated_in_a_shared_game_is_all_ggrss() {
    let (pair, library) = (Pair::new(), std::env::current_exe().unwrap().with_file_name("liballoc_guard_preload.so"));
    let mut audited = pair.command(0, "--ticks 100");
    audited.env("LD_PRELOAD", library).env("ALLOC_GUARD_REPORT", pair.folder.file("audit"));
    together(
        &[audited, pair.command(1, "--ticks 100")]
            .map(|mut it| it.spawn().unwrap())
            .map(|it| it.wait_with_output().unwrap()),
    );
    let audit = pair.folder.read("audit");
    let rows = Vec::from_iter(audit.lines().skip(1).map(|row| Vec::from_iter(row.split_whitespace().skip(1))));
    assert!(rows.len() > 1 && rows[0][0] == "ggrs" && rows[1..].iter().all(|row| row == &["ours", "0"]), "{audit}");
}

#[test]
fn two_share_out_the_gems_and_the_swarm_and_a_restart_seats_both_again() {
    let mut stage = new_game("arena", 1);
    let mut world = stage.world();
    Game::join(&mut world).unwrap();
    let (mut autopilots, mut caught) = ([0, 1].map(Autopilot::new), [false; 2]);
    let homes = Game::read(&world).unwrap().players.map(|player| player.home);
    let step = |world: &mut sim_core::World<'_>, inputs: [Input; 2]| {
        sample_rules::tick(world, &inputs).unwrap();
        assert_eq!(world.tick(&Serial).dropped.total(), 0);
        Game::read(world).unwrap()
    };
    while !is_won(&world) {
        assert!(world.ticks() < 3000);
        let inputs = autopilots.each_mut().map(|autopilot| autopilot.play(&mut world).unwrap());
        step(&mut world, inputs);
    }
    let tap = |button| Input::default().with_tap(button);
    let game = step(&mut world, [Input::default(), tap(RESTART)]);
    let feet = game.players.map(|player| world.physics.character(player.body).unwrap().position);
    assert!(homes[0].distance(homes[1]) > 0.6 && (0..2).all(|seat| feet[seat].distance(homes[seat]) < 0.1));
    step(&mut world, [tap(BLAST); 2]);
    while caught != [true; 2] {
        assert!(step(&mut world, Default::default()).progress.ticks < 3000);
        caught = [0, 1].map(|seat| caught[seat] || Game::read(&world).unwrap().players[seat].is_stunned());
    }
    // The last player cannot leave.
    for inputs in [[tap(LEAVE), Input::default()], [tap(LEAVE); 2], [Input::default(), tap(LEAVE)]] {
        assert_eq!(step(&mut world, inputs).players.map(|player| player.is_present()), [false, true]);
    }
}
