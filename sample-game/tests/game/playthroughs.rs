use sample_game::{Start, scene};
use sample_rules::controls::RESTART;
use sample_rules::{Autopilot, Chaser, Crate, Game, Gem, OrbitLight};
use sim_core::World;
use sim_core::input::Input;
use sim_core::lanes::Simd;
use sim_core::threads::Serial;

use crate::command::*;
use crate::house::*;

pub fn step(world: &mut World<'_>, input: &Input) {
    sample_rules::tick(world, &[*input]).unwrap();
    assert_eq!(world.tick(&Serial).dropped.total(), 0);
}

/// Lets the autopilot play until something holds.
#[track_caller]
pub fn play_until(world: &mut World<'_>, mut is_done: impl FnMut(&World<'_>) -> bool) {
    let (mut autopilot, limit) = (Autopilot::new(0), world.ticks() + 36_000);
    while !is_done(world) {
        assert!(world.ticks() < limit);
        let input = autopilot.play(world).unwrap();
        step(world, &input);
    }
}

pub fn is_won(world: &World<'_>) -> bool {
    Game::read(world).unwrap().progress.is_won()
}

fn wins_on_five_seeds(arguments: &str) {
    let report = |seed| Folder::new().report(&format!("--headless --no-render --autopilot --seed {seed} {arguments}"));
    let reports = Vec::from_iter((0..5).map(report));
    reports.iter().for_each(assert_clean_win);
    println!("{arguments}: {:?} ticks", Vec::from_iter(reports.iter().map(|it| it["ticks"].as_u64().unwrap())));
    assert!(reports.windows(2).all(|pair| pair[0]["hash"] != pair[1]["hash"]));
}

#[test]
fn the_autopilot_wins_the_arena_with_nothing_downloaded() {
    wins_on_five_seeds("--level arena");
}

#[test]
fn the_autopilot_wins_the_dungeon_and_the_outpost() {
    let Some(packs) = cooked_packs() else { return };
    for level in ["dungeon", "outpost"] {
        wins_on_five_seeds(&format!("--level {level} --assets {}", packs.display()));
    }
}

#[test]
fn the_autopilot_wins_a_house_of_two_storeys_with_a_pit_and_a_sealed_room() {
    let folder = Folder::new();
    wins_on_five_seeds(&format!("--level {}", write_level(&folder, "house", &house())));
}

fn pools(world: &World<'_>) -> [usize; 7] {
    [
        world.physics.ids().len(),
        world.agents.len(),
        world.tables.view::<Crate>().unwrap().len(),
        world.tables.view::<Gem>().unwrap().len(),
        world.tables.view::<Chaser>().unwrap().len(),
        world.tables.view::<OrbitLight>().unwrap().len(),
        world.game.used(),
    ]
}

#[test]
fn a_game_is_saved_loaded_won_and_restarted_100_times_with_no_pool_growing() {
    let (folder, mut first) = (Folder::new(), new_game("arena", 3));
    let (path, origin, homes) =
        (folder.file("save.toml"), first.scene.origin.clone(), first.scene.all::<scene::Crate>());
    let (at_first, [_, gems]) = (pools(&first.world()), Gem::tally(&first.world()).unwrap());
    play_until(&mut first.world(), |world| Gem::tally(world).unwrap()[0] == gems / 2);
    scene::capture(&first.world(), &origin).unwrap().save(&path).unwrap();

    let mut loaded = theatre().stage(Start::Save { path: &path, level: None }).unwrap();
    let mut world = loaded.world();
    assert_eq!(scene::capture(&world, &origin).unwrap().text(), folder.read("save.toml"));
    assert_eq!((pools(&world), Gem::tally(&world)), (pools(&first.world()), Ok([gems / 2, gems])));
    assert!(!world.agents.is_empty());
    play_until(&mut world, is_won);

    let restart = Input::default().with_tap(RESTART);
    for round in 0..100 {
        // Now and then, long enough for chasers to hatch.
        let until = world.ticks() + if round % 25 == 1 { 300 } else { 2 };
        play_until(&mut world, |world| world.ticks() == until);
        step(&mut world, &restart);
        assert_eq!((pools(&world), Gem::tally(&world)), (at_first, Ok([0, gems])));
    }
    let progress = Game::read(&world).unwrap().progress;
    assert_eq!([progress.ticks, progress.score, progress.catches, progress.ticks_since_win], [1, 0, 0, 0]);
    let crates = scene::capture(&world, &origin).unwrap().all::<scene::Crate>();
    assert!(crates.iter().zip(homes).all(|(now, then)| now.position.get().distance(then.position.get()) < 0.01));
    play_until(&mut world, is_won);
}

#[test]
fn a_restored_game_continues_bit_for_bit_and_the_autopilot_changes_no_state() {
    let mut stage = new_game("arena", 0);
    let (mut world, mut autopilot) = (stage.world(), Autopilot::new(0));
    play_until(&mut world, |world| world.ticks() == 600);
    let snapshot = tests::snapshot(&world);
    let history = Vec::from_iter((0..300).map(|_| {
        let input = autopilot.play(&mut world).unwrap();
        step(&mut world, &input);
        (input, world.hash())
    }));
    world.restore(&snapshot).unwrap();
    for (input, hash) in history {
        step(&mut world, &input);
        assert_eq!(world.hash(), hash);
    }
}

#[test]
fn a_recording_replays_to_its_hash_on_every_back_end_and_thread_count_with_its_level_gone() {
    let folder = Folder::new();
    write_level(&folder, "house", &house());
    let recorded = folder.report("--no-render --autopilot --level house.gltf --record game.replay");
    assert_eq!(recorded["hash"], folder.report("--no-render --autopilot --level house.gltf --size 9x9")["hash"]);
    std::fs::remove_file(folder.file("house.gltf")).unwrap();
    for (simd, threads) in Simd::available().flat_map(|simd| [1, 2, 3].map(|threads| (simd.name(), threads))) {
        let replayed = folder.report(&format!("--no-render --replay game.replay --simd {simd} --threads {threads}"));
        assert_clean_win(&replayed);
        assert_eq!([&replayed["hash"], &replayed["ticks"]], [&recorded["hash"], &recorded["ticks"]]);
        assert!(replayed["simd"] == simd && replayed["threads"] == threads);
    }
}

#[test]
fn a_drawn_game_with_packs_has_the_hash_of_an_unseen_one_without() {
    let (Some(_), Some(packs), folder) = (tests::gpu(), cooked_packs(), Folder::new()) else { return };
    folder.report("--no-render --autopilot --ticks 500 --save middle.toml");
    let recorded = folder.report("--no-render --autopilot --load middle.toml --ticks 12 --record game.replay");
    let arguments =
        format!("--headless --replay game.replay --size 96x64 --screenshot it.png --assets {}", packs.display());
    let drawn = folder.report(&arguments);
    assert!(drawn["hash"] == recorded["hash"] && drawn["allocations"] == 0 && drawn["dropped"] == 0, "{drawn}");
    assert!(
        drawn["adapter"].is_string() && drawn["submit_ms"]["p99"].is_f64() && drawn["foreign_allocations"]["wgpu"] != 0
    );
    assert!(recorded["adapter"].is_null() && recorded["submit_ms"]["p99"].is_null() && recorded["startup_ms"].is_f64());
    assert_eq!(sim_assets::Texture::load(&folder.file("it.png"), true).unwrap().size(), [96, 64]);
    for level in ["dungeon", "outpost"] {
        let report =
            folder.report(&format!("--headless --ticks 1 --size 64x64 --level {level} --assets {}", packs.display()));
        assert!(report["allocations"] == 0 && report["dropped"] == 0 && report["frames"] != 0, "{report}");
    }
}

#[test]
fn a_replay_that_the_game_parts_from_fails_and_names_the_tick() {
    let (folder, mut stage) = (Folder::new(), new_game("arena", 0));
    let (text, level) = (stage.scene.text(), stage.level.clone());
    let (mut world, opening) =
        (stage.world(), sim_assets::replay::Opening::new("sample-game", &text, Some(&level.collision)));
    let mut recorder = sim_assets::replay::Recorder::create(&folder.file("bad.replay"), opening, &world, 36).unwrap();
    for tick in 0..20 {
        if tick == 7 {
            world.random().bits();
        }
        step(&mut world, &Input::default());
        recorder.record(&world, &[0; 36]);
    }
    recorder.finish().unwrap();
    folder.refuses("--no-render --replay bad.replay", 1, "bad.replay: the run parts from the replay at tick 7");
    tests::says(
        sim_assets::replay::Replay::load(&folder.file("bad.replay")).unwrap().scene(),
        "the rules of `sample-game`",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_says_so_and_the_autopilot_plays() {
    let folder = Folder::new();
    let output = folder.run("");
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("no display"), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).starts_with("arena, seed 0: won in"), "{output:?}");
}

#[test]
fn a_wrong_call_or_an_output_that_would_destroy_a_file_is_refused_before_playing() {
    let folder = Folder::new();
    folder.report("--no-render --ticks 0 --save it.toml");
    for (arguments, code, words) in [
        ("--size 100", 2, "like 1280x720"),
        ("--threads 0", 2, "--threads"),
        ("--screenshot it.png", 2, "--screenshot"),
        ("--load it.toml --record ./it.toml", 1, "would overwrite it"),
        ("--record it.toml", 1, "would overwrite it"),
        ("--save nowhere/it.toml", 1, "nowhere/it.toml: cannot write the save"),
        ("--save new --record ./new", 1, "need a file each"),
        ("--replay it.toml", 1, "not a replay"),
    ] {
        folder.refuses(&format!("--no-render {arguments}"), code, words);
    }
    folder.refuses("--headless --screenshot it.toml", 1, "it.toml: it is not a PNG image");
}
