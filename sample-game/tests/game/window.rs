//! The game on a virtual display, as a player meets it. Each step waits for what it should show.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use sample_game::scene::{GameState, Player, Scene};
use serde_json::Value;
use tests::screen::*;

use crate::command::*;
use crate::house::*;

/// A menu's unit is then a quarter of a pixel.
const SIZE: &str = "--size 240x180";
/// The top of the first row, and how wide the rows are.
type Menu = (u32, u32);
const TITLE: Menu = (290, 340);
const WON: Menu = (400, 340);
const PAUSE: Menu = (160, 340);
const PAGE: Menu = (160, 560);

struct Window<'a> {
    screen: &'a Screen,
    process: Process,
    id: String,
    corner: [usize; 2],
}

fn command(screen: &Screen, arguments: &str) -> Command {
    let mut command = screen.command(GAME, &format!("{SIZE} --json --assets none --config-dir config {arguments}"));
    command.current_dir(screen.file("")).stdout(Stdio::piped());
    command
}

impl<'a> Window<'a> {
    fn open(screen: &'a Screen, command: &mut Command) -> Self {
        let process = Process(command.spawn().unwrap());
        // The window manager may still name the last one as active.
        let id = screen.xdotool(&format!("search --sync --onlyvisible --pid {}", process.0.id()));
        eventually("the focus", || (screen.active_window() == id).then_some(()));
        Self { screen, process, corner: screen.point_at(&id, [0, 0]), id }
    }

    /// Whether that row is the chosen one, and is as wide as the menu's.
    fn shows(&self, (top, width): Menu, row: u32) -> bool {
        let is_lit = |x: u32| {
            let [x, y] = [x, top + 46 * row + 7].map(|it| it as usize / 4);
            self.screen.pixel([self.corner[0] + x, self.corner[1] + y]) == [80, 255, 190]
        };
        is_lit(90) && is_lit(560) == (width == 560)
    }

    #[track_caller]
    fn expect(&self, menu: Menu, row: u32) {
        eventually(&format!("row {row} of {menu:?}"), || self.shows(menu, row).then_some(()));
    }

    #[track_caller]
    fn press(&self, keys: &str, menu: Menu, row: u32) {
        self.screen.xdotool(&format!("key {keys}"));
        self.expect(menu, row);
    }

    /// Chooses the row, and waits for its menu to close and for any loading to end.
    fn leave(&self, menu: Menu, row: u32) {
        self.screen.xdotool("key Return");
        eventually("the menu to close", || (!self.shows(menu, row) && !self.is_loading()).then_some(()));
    }

    /// Whether the plain ground of the bar of progress is in two corners.
    fn is_loading(&self) -> bool {
        let colours = [[2, 2], [237, 177]].map(|[x, y]| self.screen.pixel([self.corner[0] + x, self.corner[1] + y]));
        colours.iter().all(|colour| colour.iter().zip([20, 25, 41]).all(|(a, b)| a.abs_diff(b) <= 1))
    }

    fn point(&self, x: u32, (top, _): Menu, row: u32) {
        self.screen.point_at(&self.id, [x / 4, (top + 46 * row + 21) / 4]);
    }

    /// From the pause menu's first row, to which it comes back.
    fn save(&self, slot: u32) -> Scene {
        let path = self.screen.file(&format!("config/save-{}.toml", slot + 1));
        _ = std::fs::remove_file(&path);
        self.press("Down", PAUSE, 1);
        self.press("Return", PAGE, 0);
        (1..=slot).for_each(|row| self.press("Down", PAGE, row));
        self.screen.xdotool("key Return");
        let scene = eventually("the save", || Scene::load(&path).ok());
        self.press("Escape", PAUSE, 1);
        self.press("Up", PAUSE, 0);
        scene
    }

    /// Runs and jumps from play, until a pause catches the player in the air. Returns that save.
    fn run_and_jump(&self, jump: &str, slot: u32) -> Scene {
        eventually("a jump", || {
            self.screen.xdotool(&format!("keydown w keydown {jump} sleep 0.35 keyup w keyup {jump}"));
            self.press("Escape", PAUSE, 0);
            let scene = self.save(slot);
            let player = scene.one::<Player>();
            let offset = player.position.get() - player.home.get();
            let has_jumped = offset.y > 0.5 && offset.with_y(0.0).length() > 0.3 && player.shield_ticks == 0;
            if !has_jumped {
                (1..=5).for_each(|row| self.press("Down", PAUSE, row));
                self.leave(PAUSE, 5);
                std::thread::sleep(Duration::from_millis(500));
            }
            has_jumped.then_some(scene)
        })
    }

    /// From play. The frame that shows the menu closed has run a tick, however slow the machine is.
    fn play_and_pause(&self) {
        self.press("Escape", PAUSE, 0);
        self.leave(PAUSE, 0);
        self.press("Escape", PAUSE, 0);
    }

    fn text(&self, file: &str, line: &str) {
        let path = self.screen.file("config").join(file);
        eventually(line, || std::fs::read_to_string(&path).ok()?.contains(line).then_some(()));
    }

    fn report(mut self) -> Value {
        let mut text = String::new();
        assert!(eventually("the end", || self.process.0.try_wait().unwrap()).success());
        self.process.0.stdout.take().unwrap().read_to_string(&mut text).unwrap();
        let report: Value = serde_json::from_str(&text).unwrap();
        assert!(report["allocations"] == 0 && report["dropped"] == 0, "{report}");
        report
    }
}

#[test]
fn a_setting_a_key_and_a_save_are_all_kept_for_the_next_start() {
    let Some(screen) = Screen::new() else { return };
    let game = Window::open(&screen, &mut command(&screen, ""));
    game.expect(TITLE, 0);
    game.leave(TITLE, 0);
    game.run_and_jump("space", 0);
    // Many of these fall in one frame, and must still count in order.
    screen.xdotool("key --delay 2 Down Down Down Return Down Down Down Left Left Down Escape");
    screen.xdotool("key --delay 2 Down Return Down Down Down Down Return j");
    game.text("input.txt", "jump = J, PadSouth");
    screen.point_at(&game.id, [235, 5]);
    screen.xdotool("key Down Return click 5");
    game.text("input.txt", "blast = WheelDown, E");
    game.press("Escape", PAUSE, 4);
    game.press("Up Up Up Up", PAUSE, 0);
    game.leave(PAUSE, 0);
    let saved = game.run_and_jump("j", 0);
    game.press("Up", PAUSE, 7);
    screen.xdotool("key Return");
    game.report();

    let game = Window::open(&screen, &mut command(&screen, ""));
    game.expect(TITLE, 0);
    // With the mouse this time. The rewrite shows that the music's volume was read back.
    game.point(200, TITLE, 3);
    game.expect(TITLE, 3);
    screen.xdotool("click 1");
    eventually("the settings", || (0..8).any(|row| game.shows(PAGE, row)).then_some(()));
    game.point(70 + 290 + 80, PAGE, 4);
    game.expect(PAGE, 4);
    screen.xdotool("click 1");
    game.point(200, PAGE, 7);
    game.expect(PAGE, 7);
    screen.xdotool("click 1");
    game.text("settings.txt", "music_volume = 0.4\neffects_volume = 0.5\n");
    game.expect(TITLE, 3);
    game.press("Up", TITLE, 2);
    game.press("Return", PAGE, 0);
    game.leave(PAGE, 0);
    game.press("Escape", PAUSE, 0);
    let [then, now] = [saved, game.save(1)].map(|it| (it.one::<GameState>().ticks, it.one::<Player>().position.get()));
    assert!(now.0 >= then.0 && now.1.with_y(0.0).distance(then.1.with_y(0.0)) < 1.5, "{then:?} and {now:?}");
    // A slot that is in use asks first, and one that cannot be read is never written.
    let slot = |number: u32| screen.file(&format!("config/save-{number}.toml"));
    let first = std::fs::read(slot(1)).unwrap();
    std::fs::write(slot(2), "version = 2").unwrap();
    game.press("Down Return Return Down Return Return Down", PAGE, 2);
    assert!(std::fs::read(slot(1)).unwrap() == first && std::fs::read(slot(2)).unwrap() == b"version = 2");
    game.press("Up Up Return Return Escape Up", PAUSE, 0);
    assert!(std::fs::read(slot(1)).unwrap() != first);
    game.leave(PAUSE, 0);
    game.run_and_jump("j", 2);
}

#[test]
fn a_whole_game_with_sound_menus_and_the_win_never_allocates_and_has_the_hash_of_an_unseen_one() {
    let (Some(screen), folder) = (Screen::new(), Folder::new()) else { return };
    let level = write_level(&folder, "house", &house());
    assert!(Command::new("mkfifo").arg(screen.file("pad")).status().unwrap().success());
    let mut pad = std::fs::File::options().read(true).write(true).open(screen.file("pad")).unwrap();
    let game = Window::open(
        &screen,
        &mut command(&screen, &format!("--autopilot --threads 2 --level {level} --record it.replay")),
    );
    eventually("the music", || {
        (screen.file("sound").exists() && screen.heard().iter().any(|it| it.abs() > 1000.0)).then_some(())
    });

    // A tap of a gamepad's button, or a flick of its axis: Start, the stick down, South, the cross up, and East.
    let mut tap = |kind: u8, number: u8, value: i16, menu: Menu, row: u32| {
        let event = |value: i16| [0, 0, 0, 0, value.to_ne_bytes()[0], value.to_ne_bytes()[1], kind, number];
        pad.write_all(&[event(value), event(0)].concat()).unwrap();
        game.expect(menu, row);
    };
    tap(1, 7, 1, PAUSE, 0);
    (1..=3).for_each(|row| tap(2, 1, i16::MAX, PAUSE, row));
    tap(1, 0, 1, PAGE, 0);
    tap(2, 7, -i16::MAX, PAGE, 7);
    tap(1, 1, 1, PAUSE, 3);
    tap(1, 1, 1, WON, 0);

    let report = game.report();
    assert_clean_win(&report);
    assert!(report["foreign_allocations"]["wgpu"] != 0 && report["frames"].as_u64().unwrap() > 50);
    for arguments in
        [format!("--autopilot --level {level}"), format!("--replay {}", screen.file("it.replay").display())]
    {
        assert_eq!(folder.report(&format!("--no-render {arguments}"))["hash"], report["hash"]);
    }
}

#[test]
fn no_allocation_that_glibc_sees_in_play_at_the_win_or_in_a_restart_is_ours() {
    let (Some(screen), folder) = (Screen::new(), Folder::new()) else { return };
    let ticks = folder.report("--no-render --autopilot")["ticks"].as_u64().unwrap();
    folder.report(&format!("--no-render --autopilot --ticks {} --save late.toml", ticks - 1));
    let mut command = command(&screen, &format!("--load {}", folder.file("late.toml").display()));
    let library = std::env::current_exe().unwrap().with_file_name("liballoc_guard_preload.so");
    command.env("LD_PRELOAD", library).env("ALLOC_GUARD_REPORT", screen.file("audit")).env("RUST_BACKTRACE", "0");
    let game = Window::open(&screen, &mut command);
    game.expect(WON, 0);
    game.leave(WON, 0);
    game.press("e sleep 1 key Escape", PAUSE, 0);
    game.press("Up", PAUSE, 7);
    screen.xdotool("key Return");
    assert_eq!(game.report()["collected"], 0);

    let audit = std::fs::read_to_string(screen.file("audit")).unwrap();
    let rows =
        Vec::from_iter(audit.lines().filter(|it| !it.starts_with('#')).map(|it| Vec::from_iter(it.split_whitespace())));
    let of =
        |owner: &str| rows.iter().filter(|row| row[1] == owner).map(|row| row[2].parse::<u64>().unwrap()).sum::<u64>();
    assert!(of("ours") == 0 && of("wgpu") > 0 && screen.heard().iter().any(|it| it.abs() > 1000.0), "{audit}");
}

#[test]
fn a_held_key_takes_the_game_back_and_its_recording_keeps_only_what_stands() {
    let (Some(screen), folder) = (Screen::new(), Folder::new()) else { return };
    let game = Window::open(&screen, &mut command(&screen, "--record it.replay"));
    game.press("Escape", PAUSE, 0);
    let hold = |key: &str| {
        game.leave(PAUSE, 0);
        screen.xdotool(&format!("keydown {key} sleep 1 keyup {key}"));
        game.press("Escape", PAUSE, 0);
        game.save(0).one::<GameState>().ticks
    };
    let furthest = eventually("two seconds of play", || Some(hold("w")).filter(|&ticks| ticks > 120));
    eventually("an earlier time", || (hold("q") < furthest).then_some(()));
    hold("a");
    game.press("Up", PAUSE, 7);
    screen.xdotool("key Return");
    let (played, replay) = (game.report(), screen.file("it.replay"));
    assert_eq!(folder.report(&format!("--no-render --replay {}", replay.display()))["hash"], played["hash"]);
}

#[test]
fn a_run_that_is_left_unsaved_is_kept_apart_from_the_slots_and_can_be_loaded() {
    let Some(screen) = Screen::new() else { return };
    let file = |name: &str| screen.file(&format!("config/{name}.toml"));
    let ticks = |name: &str| eventually(name, || Scene::load(&file(name)).ok()).one::<GameState>().ticks;
    let game = Window::open(&screen, &mut command(&screen, ""));
    game.expect(TITLE, 0);
    game.leave(TITLE, 0);
    game.play_and_pause();
    let saved = game.save(0).text();
    game.press("Up Up Return", TITLE, 0);
    assert!(!file("autosave-1").exists());

    // It is loaded, played on and left by Title; that is loaded and left by Restart; and then the window is closed.
    game.press("Down Down Return", PAGE, 0);
    game.leave(PAGE, 0);
    game.play_and_pause();
    game.press("Up Up Return", TITLE, 0);
    game.press("Down Down Return Down Down Down", PAGE, 3);
    game.leave(PAGE, 3);
    game.play_and_pause();
    game.press("Up Up Up", PAUSE, 5);
    game.leave(PAUSE, 5);
    game.play_and_pause();
    screen.xdotool("key alt+F4");
    assert_eq!(game.report()["timer_ticks"], ticks("autosave-3"));
    assert!(ticks("save-1") < ticks("autosave-1") && ticks("autosave-1") < ticks("autosave-2"));
    assert!(std::fs::read_to_string(file("save-1")).unwrap() == saved);
}

#[test]
fn where_a_run_cannot_be_kept_the_menu_asks_before_it_is_lost() {
    let Some(screen) = Screen::new() else { return };
    std::fs::write(screen.file("config"), "not a folder").unwrap();
    let game = Window::open(&screen, &mut command(&screen, "--record it.replay"));
    for (keys, row) in [("Up Up Up", 5), ("Up Up", 6), ("Up", 7)] {
        game.play_and_pause();
        game.press(&format!("{keys} Return Up"), PAUSE, row - 1);
        game.press("Down", PAUSE, row);
        // Going back to play withdraws the warning, so the next is asked too.
        if row < 7 {
            screen.xdotool("key Escape");
        }
    }
    screen.xdotool("key Return");
    game.report();
}

#[test]
fn a_signal_or_the_end_of_the_display_finishes_the_save_the_replay_the_settings_and_the_run() {
    for has_signal in [true, false] {
        let (Some(screen), folder) = (Screen::new(), Folder::new()) else { return };
        let mut command = command(&screen, "--save it.toml --record it.replay");
        let mut game = Window::open(&screen, command.current_dir(folder.file("")));
        game.play_and_pause();
        game.press("Down Down Down Return Down Down Down Left Down", PAGE, 4);
        crate::endings::send(15, if has_signal { game.process.0.id() } else { screen.server() });
        eventually("the end", || game.process.0.try_wait().unwrap());
        crate::endings::assert_outputs_agree(&folder);
        assert!(folder.read("config/settings.txt").contains("music_volume = 0.45"));
        assert!(folder.read("config/autosave-1.toml") == folder.read("it.toml"));
    }
}

#[test]
fn a_level_follows_its_files_and_neither_a_bad_one_nor_a_new_one_loses_the_run() {
    let (Some(screen), folder) = (Screen::new(), Folder::new()) else { return };
    let level = write_level(&folder, "house", &house());
    let start = folder.write("start.toml", new_game(&level, 0).scene.text());
    let mut command = command(&screen, &format!("--load {}", start.display()));
    let window = Window::open(&screen, command.stderr(std::fs::File::create(folder.file("said")).unwrap()));
    let said = |words: &str| std::fs::read_to_string(folder.file("said")).unwrap().matches(words).count();
    let reloaded = |count: usize| {
        eventually("the reload", || (said("Reloaded ") == count).then_some(()));
        window.expect(PAUSE, 0);
    };
    let ticks = |scene: &Scene| scene.one::<GameState>().ticks;
    let kept = || (1..=3).filter_map(|it| Scene::load(&screen.file(&format!("config/autosave-{it}.toml"))).ok());
    let kept = || Vec::from_iter(kept().map(|it| ticks(&it)));
    let run_on = |from: u32| {
        eventually("a pause after some ticks", || {
            screen.xdotool("key Escape sleep 0.7");
            window.shows(PAUSE, 0).then(|| ticks(&window.save(0))).filter(|&it| it > from)
        })
    };
    let (first, part) = (run_on(0), std::fs::read(folder.file("house.bin")).unwrap());

    folder.write("house.bin", &part[..99]);
    eventually("a warning", || (said("not reloaded") > 0 && said("cut off") > 0).then_some(()));
    assert_eq!(ticks(&window.save(0)), first);

    // With the same triangles the run goes on, and is still paused.
    folder.write("house.bin", &part);
    reloaded(1);
    assert_eq!((ticks(&window.save(0)), kept()), (first, vec![]));

    // However often an unsaved run is reloaded, it takes one autosave.
    for (count, blocks) in [(2, &house()[..]), (3, &house()), (4, &house()[..4])] {
        let before = kept().first().copied().unwrap_or(first);
        window.leave(PAUSE, 0);
        screen.xdotool("sleep 0.7");
        window.press("Escape", PAUSE, 0);
        write_level(&folder, "house", blocks);
        reloaded(count);
        assert!(matches!(kept()[..], [now] if now >= before), "{:?}", kept());
    }
    assert_eq!(ticks(&window.save(0)), 0);
}
