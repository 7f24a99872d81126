//! Games that players and spectators come to and go from, each guest through a lossy relay of its own.

use sample_game::coop::transfer::MOST_CREDIT;
use sample_rules::TICKS_A_SECOND;
use sim_assets::replay::Replay;

use crate::command::*;
use crate::mischief::Mischief;
use crate::party::*;
use crate::relay::Relay;

const TWO_SECONDS: u64 = 2 * TICKS_A_SECOND as u64;

#[test]
fn a_third_player_joins_is_killed_and_rejoins_a_desync_is_repaired_and_all_win_with_one_hash() {
    let party = Party::new("");
    let (steady, late) = (Relay::new(party.host, Mischief::None), Relay::muted(party.host, Mischief::None));
    // Both runs of the third player start now, so that how long a program takes to start is not counted.
    let doomed = party.join(late.host_side, "");
    late.wait_for_caller(0);
    let third = party.join(late.host_side, "--player 2 --record 2.replay --save 2.toml");
    let restarted = late.wait_for_caller(1);
    let host = party.start_host("--wait-for 1 --record 0.replay --save 0.toml");
    let second = party.join(steady.host_side, "--record 1.replay --save 1.toml --plant-desync 540");

    let called = steady.wait_for_ticks(240);
    late.state().is_muted = false;
    let joined = steady.wait_for_join(2, called);
    let killed = steady.wait_for_ticks(joined + 60);
    drop(doomed);
    late.state().guest = Some(restarted);
    let rejoined = steady.wait_for_join(2, killed);

    let outputs = [host, second, third].map(Side::finish);
    let reports = together(&outputs);
    println!("called at tick {called}, seated at {joined}; killed at {killed}, seated again at {rejoined}");
    reports.iter().for_each(|report| println!("{} ticks: {}", report["ticks"], report["coop"]));
    assert!(joined - called <= TWO_SECONDS && rejoined - killed <= TWO_SECONDS);
    reports.iter().for_each(assert_clean_win);
    assert_eq!(reports.each_ref().map(|it| count(it, "/coop/desyncs")), [1, 1, 0]);
    assert!(reports[2]["coop"]["player"] == 2 && count(&reports[2], "/coop/joined_tick") >= killed);
    assert_says(&outputs[1], 0, "The game is repaired");

    let [hosts, guests] =
        [0, 1].map(|seat| Replay::load(&party.folder.file(&format!("desync-1-player-{seat}.replay"))).unwrap());
    assert_eq!(hosts.parts_from(&guests).unwrap().tick, Some(540));
    party.assert_same_files(&["0.replay", "1.replay", "2.replay"]);
    party.assert_same_files(&["0.toml", "1.toml", "2.toml"]);
    party.assert_replays("2.replay", &reports[2]);
}

#[test]
fn four_play_and_one_watches_and_a_fifth_player_is_told_that_the_game_is_full() {
    let party = Party::new("--level yard.gltf --ticks 150");
    let relays = [(); 3].map(|()| Relay::new(party.host, Mischief::None));
    let [a, b, c] = relays.each_ref().map(|relay| party.join(relay.host_side, ""));
    let host = party.start_host("--wait-for 4");
    relays.iter().for_each(|relay| _ = relay.wait_for_ticks(0));

    let refusals = [("", "the game is full"), ("--player 2", "that seat is taken"), ("--seed 3", "has seed 3")];
    let callers = refusals.map(|(arguments, words)| (party.join(party.host, arguments), words));
    callers.into_iter().for_each(|(caller, words)| assert_says(&caller.finish(), 1, words));

    let spectator = party.join(party.host, "--spectate --record seen.replay");
    let outputs = [host, a, b, c, spectator].map(Side::finish);
    let reports = together(&outputs);
    let mut seats = reports.each_ref().map(|it| it["coop"]["player"].as_u64());
    seats.sort();
    assert_eq!(seats, [None, Some(0), Some(1), Some(2), Some(3)]);
    assert_eq!(relays[0].state().joins, [(1, 0), (2, 0), (3, 0)]);
    assert_says(&outputs[0], 0, "is refused: it has another layout of the level: seed 3");
    party.assert_replays("seen.replay", &reports[4]);
}

#[test]
fn a_late_guest_that_goes_wrong_has_a_replay_of_it_from_the_first_tick() {
    let party = Party::new("--level yard.gltf --ticks 330");
    let (steady, late) = (Relay::new(party.host, Mischief::None), Relay::muted(party.host, Mischief::None));
    let spectator = party.join(late.host_side, "--spectate --plant-desync 300");
    late.wait_for_caller(0);
    let (host, player) = (party.start_host("--wait-for 1"), party.join(steady.host_side, ""));
    steady.wait_for_ticks(30);
    late.state().is_muted = false;
    let reports = together(&[host, player, spectator].map(Side::finish));
    assert!(count(&reports[2], "/coop/joined_tick") >= 30);
    let [hosts, spectators] = ["player-0", "spectator-1"]
        .map(|it| Replay::load(&party.folder.file(&format!("desync-1-{it}.replay"))).unwrap());
    assert_eq!(hosts.parts_from(&spectators).unwrap().tick, Some(300));
}

#[test]
fn damaged_oversized_and_abandoned_transfers_leave_the_game_as_it_would_have_been() {
    let party = Party::new("--level yard.gltf --ticks 540");
    let mischief = [
        Mischief::DamagedTransfers(1),
        Mischief::DamagedTransfers(u32::MAX),
        Mischief::OversizedTransfers,
        Mischief::StalledTransfers,
    ];
    let relays = mischief.map(|mischief| Relay::muted(party.host, mischief));
    let mut roles = ["--spectate", "--save kept.toml", "", ""].into_iter();
    party.folder.report("--no-render --autopilot --level yard.gltf --ticks 9 --save kept.toml");
    let kept = party.folder.read("kept.toml");
    let [once, always, oversized, vanishing] =
        relays.each_ref().map(|it| party.join(it.host_side, roles.next().unwrap()));
    relays.iter().for_each(|relay| _ = relay.wait_for_caller(0));
    let steady = Relay::new(party.host, Mischief::None);
    let (host, watcher) = (party.start_host("--wait-for 1"), party.join(steady.host_side, "--spectate"));
    steady.wait_for_ticks(60);
    relays.iter().for_each(|relay| relay.state().is_muted = false);

    relays[3].wait_for("part of a transfer", |state| (state.chunks > 3).then_some(()));
    drop(vanishing);
    assert_says(&always.finish(), 1, "the host's game is refused, 3 times over");
    assert_says(&oversized.finish(), 1, "it has 4294967295 bytes, and a transfer may have 8388608");
    let outputs = [host, watcher, once].map(Side::finish);
    assert_eq!(
        together(&outputs)[0]["hash"],
        party.folder.report("--no-render --autopilot --level yard.gltf --ticks 540")["hash"]
    );
    assert_says(&outputs[2], 0, "the host's game is refused, and asked for again");
    assert_says(&outputs[0], 0, &format!("{} went before it had the game", relays[3].guest_side));
    assert_eq!(party.folder.read("kept.toml"), kept);

    // It had 5 s in which to send 5,000. Acknowledgements that were on their way earn it a few more than its credit.
    let abandoned = relays[3].state().chunks;
    assert!(abandoned <= 2 * MOST_CREDIT, "{abandoned}");
}

#[test]
fn the_others_play_on_while_one_is_cut_off_and_another_is_killed_and_the_first_comes_back() {
    let party = Party::new("--level yard.gltf --ticks 570");
    let [bad, good] = [(); 2].map(|()| Relay::new(party.host, Mischief::None));
    let (cut_off, killed) = (party.join(bad.host_side, "--player 1"), party.join(party.host, "--player 2"));
    let (host, watcher) =
        (party.start_host("--wait-for 3 --record it.replay"), party.join(good.host_side, "--spectate"));
    good.wait_for_ticks(40);
    bad.state().is_muted = true;
    drop(killed);
    let left = good.wait_for("both to go", |state| Some(state.leaves.get(1)?.1));
    bad.state().is_muted = false;
    good.wait_for_join(1, left);

    let outputs = [host, cut_off, watcher].map(Side::finish);
    let [report, ..] = together(&outputs);
    assert_says(&outputs[0], 0, "is disconnected: no input for 5 s. Play goes on");
    assert_says(&outputs[1], 0, "Player 2 has left");
    // With a wait for their inputs, it would have stood still within the 40 ticks that they had given.
    assert!(left > 130, "{left}");
    party.assert_replays("it.replay", &report);
}

#[test]
fn when_the_host_leaves_or_is_killed_a_player_goes_on_alone_and_a_spectator_stops() {
    for (is_killed, status, words) in [(false, "left", "has left"), (true, "lost", "is disconnected")] {
        let party = Party::new("--level yard.gltf");
        let relay = Relay::new(party.host, Mischief::None);
        let host = party.start_host(&format!("--wait-for 2 {}", if is_killed { "" } else { "--ticks 60" }));
        let player = party.join(relay.host_side, "--record 1.replay --save 1.toml");
        let spectator = party.join(party.host, "--spectate --record seen.replay");
        relay.wait_for_ticks(60);
        let last = (!is_killed).then(move || report_of(&host.finish()));

        let outputs = [player, spectator].map(Side::finish);
        let [played, seen] = outputs.each_ref().map(report_of);
        assert_says(&outputs[0], 0, &format!("the host, {words}"));
        assert_says(&outputs[0], 0, "Play goes on alone");
        assert_says(&outputs[1], 0, "The game ends at tick");
        assert_clean_win(&played);
        assert!(played["coop"]["peer"] == status && seen["coop"]["peer"] == status && seen["won"] == false);
        assert!(last.is_none_or(|last| last["hash"] == seen["hash"] && played["coop"]["confirmed_ticks"] == 60));
        party.assert_replays("1.replay", &played);
        party.assert_replays("seen.replay", &seen);
        assert_eq!(party.folder.report("--no-render --load 1.toml")["score"], played["score"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn in_windows_a_guest_joins_late_and_is_repaired_with_no_allocation() {
    let Some(screen) = tests::screen::Screen::new() else { return };
    let party = Party::new("");
    let start = |arguments: String| {
        let all = own_folders(&format!("--size 160x120 --level yard.gltf --json --ticks 300 {arguments}"));
        Side::start(screen.command(GAME, &all).current_dir(party.folder.file("")))
    };
    let (steady, late) = (Relay::new(party.host, Mischief::None), Relay::muted(party.host, Mischief::None));
    let guest = start(format!("--peer {} --plant-desync 270 --record it.replay", late.host_side));
    late.wait_for_caller(0);
    let host = start(format!("--listen {} --wait-for 1", party.host));
    let watcher = party.join(steady.host_side, "--level yard.gltf --ticks 300 --spectate");
    steady.wait_for_ticks(10);
    late.state().is_muted = false;
    let [_, report, _] = together(&[host, guest, watcher].map(Side::finish));
    assert!(count(&report, "/coop/joined_tick") >= 10 && report["coop"]["desyncs"] == 1, "{report}");
    party.assert_replays("it.replay", &report);
}
