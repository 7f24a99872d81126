//! Two processes that name each other, and start together.

use std::net::SocketAddr;
use std::process::{Command, Output};

use sample_rules::Game;
use sim_assets::replay::Replay;

use crate::command::*;
use crate::house::write_level;
use crate::mischief::Mischief;
use crate::party::*;
use crate::relay::{Relay, loopback};

struct Pair {
    party: Party,
    guest: SocketAddr,
    relay: Option<Relay>,
}

impl Pair {
    fn new() -> Self {
        let (party, held) = (Party::new(""), loopback());
        Self { party, guest: held.local_addr().unwrap(), relay: None }
    }

    fn through_relay(mischief: Mischief) -> Self {
        let pair = Self::new();
        Self { relay: Some(Relay::new(pair.party.host, mischief)), ..pair }
    }

    fn command(&self, side: usize, arguments: &str) -> Command {
        let addresses = [self.party.host, self.guest];
        let peer = self.relay.as_ref().map_or(addresses[1 - side], |relay| [relay.guest_side, relay.host_side][side]);
        let seat = if arguments.contains("--player") { String::new() } else { format!("--player {side}") };
        self.party.command(&format!("--listen {} --peer {peer} {seat} {arguments}", addresses[side]))
    }

    fn play(&self, arguments: [&str; 2]) -> [Output; 2] {
        [0, 1].map(|side| Side::start(&mut self.command(side, arguments[side]))).map(Side::finish)
    }

    fn desync_replays(&self) -> [Replay; 2] {
        [0, 1].map(|seat| Replay::load(&self.party.folder.file(&format!("desync-1-player-{seat}.replay"))).unwrap())
    }
}

#[test]
fn two_processes_win_together_with_one_hash_and_record_the_same_replay() {
    let pair = Pair::new();
    let reports = together(&pair.play(["--record 0.replay", "--record 1.replay --simd portable --threads 2"]));
    reports.iter().for_each(assert_clean_win);
    assert!(reports.iter().all(|it| it["coop"]["bad_packets"] == 0 && it["coop"]["desyncs"] == 0), "{reports:?}");
    pair.party.assert_same_files(&["0.replay", "1.replay"]);
    pair.party.assert_replays("0.replay", &reports[0]);
}

#[test]
fn they_keep_in_step_through_delay_jitter_loss_duplicates_reordering_and_junk() {
    let reports = together(&Pair::through_relay(Mischief::Junk).play(["--level yard.gltf --ticks 300"; 2]));
    println!("{}", reports[1]["coop"]);
    assert!(reports.iter().all(|it| count(it, "/coop/bad_packets") > 20 && it["coop"]["desyncs"] == 0), "{reports:?}");
    let rollbacks = &reports[1]["coop"]["rollbacks"];
    assert!(count(rollbacks, "/count") > 5 && count(rollbacks, "/max_ticks") >= 6, "{rollbacks}");
}

#[test]
fn whole_packets_that_no_game_would_send_are_dropped() {
    let outputs = Pair::through_relay(Mischief::Nonsense).play(["--level yard.gltf --ticks 100"; 2]);
    for report in together(&outputs) {
        assert!(count(&report, "/coop/bad_packets") > 20 && report["coop"]["desyncs"] == 0, "{report}");
    }
}

#[test]
fn both_stop_at_the_tick_that_they_are_given() {
    for ticks in [0, 1, 50] {
        let arguments = format!("--level yard.gltf --ticks {ticks}");
        assert_eq!(together(&Pair::new().play([&arguments; 2].map(String::as_str)))[0]["ticks"], ticks);
    }
}

#[test]
fn a_guest_that_stops_first_takes_its_leave() {
    let outputs = Pair::new().play(["--level yard.gltf --ticks 240", "--level yard.gltf --ticks 30"]);
    let [stays, goes] = outputs.each_ref().map(report_of);
    assert!(goes["ticks"] == 30 && stays["ticks"] == 240 && stays["coop"]["peer"] == "left", "{stays}");
    assert_says(&outputs[0], 0, "has left. Play goes on alone");
    assert_eq!(count(&stays, "/body_count") + 1, count(&goes, "/body_count"));
}

#[test]
fn a_flipped_bit_is_repaired_after_each_side_writes_a_replay_that_shows_where() {
    // In the second, it is flipped in the very last tick.
    for (pair, limit) in [(Pair::through_relay(Mischief::None), 200), (Pair::new(), 61)] {
        let common = format!("--level yard.gltf --ticks {limit}");
        let own = [0, 1].map(|seat| format!("{common} --record {seat}.replay --save {seat}.toml"));
        let outputs = pair.play([&own[0], &format!("{} --plant-desync 60", own[1])]);
        let reports = together(&outputs);
        for seat in [0, 1] {
            assert_says(&outputs[seat], 0, &format!("desync-1-player-{seat}.replay"));
            assert_eq!(reports[seat]["coop"]["desyncs"], 1);
        }
        let [hosts, guests] = pair.desync_replays();
        let divergence = hosts.parts_from(&guests).unwrap();
        assert!(divergence.tick == Some(60) && divergence.streams == ["game.data"], "{divergence}");
        pair.party.assert_same_files(&["0.replay", "1.replay"]);
        pair.party.assert_same_files(&["0.toml", "1.toml"]);
        pair.party.assert_replays("1.replay", &reports[1]);
    }
}

#[test]
fn a_bit_that_flips_on_the_host_stands_and_the_recordings_say_that_they_lack_it() {
    let (pair, common) = (Pair::new(), "--level yard.gltf --ticks 90");
    let outputs =
        pair.play([&format!("{common} --record 0.replay --plant-desync 30"), &format!("{common} --record 1.replay")]);
    let [report, _] = together(&outputs);
    outputs.iter().for_each(|output| assert_says(output, 0, "did not follow from its inputs"));
    let [hosts, guests] = pair.desync_replays();
    assert_eq!(hosts.parts_from(&guests).unwrap().tick, Some(30));
    pair.party.assert_same_files(&["0.replay", "1.replay"]);
    assert_eq!(
        count(&pair.party.folder.report("--no-render --replay 0.replay"), "/score") ^ 1,
        count(&report, "/score")
    );
}

#[test]
fn a_guest_that_no_repair_helps_gives_up_with_its_files_written() {
    let pair = Pair::through_relay(Mischief::WrongHashes);
    let _host = Side::start(&mut pair.command(0, "--level yard.gltf"));
    let output = Side::start(&mut pair.command(1, "--level yard.gltf --save it.toml --record it.replay")).finish();
    assert_says(&output, 1, "still parts from the host's after 8 repairs");
    let exists = |name: &str| pair.party.folder.file(name).exists();
    assert!(exists("it.toml") && exists("desync-8-player-1.replay") && !exists("desync-9-player-1.replay"));
    pair.party.folder.report("--no-render --replay it.replay");
}

#[test]
fn a_whole_export_of_a_game_that_the_rules_could_not_have_made_is_refused() {
    let mut stage = new_game("arena", 0);
    let mut world = stage.world();
    let [mut opening, mut delta] = [(); 2].map(|()| vec![0; world.capacities().max_export_bytes()]);
    let length = world.export(&mut opening).unwrap();
    let root = world.game.root::<Game>().unwrap();
    world.game[root].players[0].reload_ticks = u32::MAX;
    let length = world.export_delta(&opening[..length], &mut delta).unwrap();

    let pair = Pair::through_relay(Mischief::OtherTransfer(delta[..length].to_vec()));
    let _host = Side::start(&mut pair.command(0, ""));
    let output = Side::start(&mut pair.command(1, "--save it.toml")).finish();
    assert_says(&output, 1, "a player has a number that is out of range");
    assert!(!pair.party.folder.file("it.toml").exists());
}

#[test]
fn each_side_refuses_another_level_seed_content_or_its_own_seat_by_name() {
    let pair = Pair::new();
    let folder = &pair.party.folder;
    std::fs::create_dir(folder.file("other")).unwrap();
    write_level(folder, "copy", &[YARD.map(|corner| corner * 0.9)]);
    std::fs::copy(folder.file("copy.gltf"), folder.file("other/yard.gltf")).unwrap();
    std::fs::copy(folder.file("copy.bin"), folder.file("other/copy.bin")).unwrap();
    folder.report("--no-render --autopilot --level yard.gltf --ticks 9 --save it.toml");
    let yard = "--level yard.gltf";
    for (arguments, words) in [
        (["", yard], ["another level: `yard.gltf`, and this side has `arena`", "another level: `arena`"]),
        (
            ["--level yard.gltf --seed 4", yard],
            ["seed 0, and this side has seed 4", "seed 4, and this side has seed 0"],
        ),
        ([yard, "--level other/yard.gltf"], ["other content: its level `yard.gltf`"; 2]),
        (["--load it.toml", yard], ["starts from another state"; 2]),
        (["--level yard.gltf --player 1"; 2], ["--player 1 too"; 2]),
        (["--level yard.gltf --player 0"; 2], ["--player 0 too"; 2]),
    ] {
        pair.play(arguments).iter().zip(words).for_each(|(output, words)| assert_says(output, 1, words));
    }
}

#[test]
fn a_bad_address_or_role_is_refused_before_playing() {
    let (folder, taken, other) = (Party::new("").folder, loopback(), loopback());
    let [own, other] = [&taken, &other].map(|it| it.local_addr().unwrap());
    for (arguments, code, words) in [
        (format!("--listen {own} --peer {other} --player 0"), 1, "cannot listen on"),
        (format!("--listen {own} --peer {own} --player 0"), 1, "the address of the other player"),
        (format!("--listen {own} --peer [::1]:9 --player 0"), 1, "both be IPv4"),
        (format!("--listen 7000 --peer {own} --player 0"), 2, "a host and a port"),
        (format!("--listen {own} --peer {other} --player 4"), 2, "--player"),
        (format!("--listen {own} --player 1"), 2, "--peer"),
        (format!("--peer {other} --player 0"), 2, "--listen"),
        (format!("--listen {own} --spectate"), 2, "--peer"),
        (format!("--peer {other} --spectate --player 1"), 2, "cannot be used with"),
        (format!("--peer {other} --replay it.replay"), 2, "cannot be used with"),
        (format!("--listen {own} --wait-for 8"), 2, "--wait-for"),
    ] {
        folder.refuses(&format!("--no-render --level yard.gltf {arguments}"), code, words);
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn glibc_sees_no_allocation_on_either_side() {
    let (pair, library) = (Pair::new(), std::env::current_exe().unwrap().with_file_name("liballoc_guard_preload.so"));
    let audited = [0, 1].map(|side| {
        let mut command = pair.command(side, "--level yard.gltf --ticks 100");
        Side::start(command.env("LD_PRELOAD", &library).env("ALLOC_GUARD_REPORT", format!("audit-{side}")))
    });
    together(&audited.map(Side::finish));
    for audit in ["audit-0", "audit-1"].map(|name| pair.party.folder.read(name)) {
        let rows = Vec::from_iter(audit.lines().skip(1).map(|row| Vec::from_iter(row.split_whitespace().skip(1))));
        assert!(!rows.is_empty() && rows.iter().all(|row| row == &["ours", "0"]), "{audit}");
    }
}
