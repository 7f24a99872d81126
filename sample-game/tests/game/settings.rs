use render_wgpu::Quality;
use sample_game::config::{Config, Setting, Settings};

use crate::command::*;

fn read(text: impl AsRef<[u8]>) -> (Settings, Vec<String>) {
    let (folder, mut settings) = (Folder::new(), Settings::new(Quality::HIGH));
    let warnings = settings.load(&folder.write("settings.txt", text)).unwrap();
    (settings, warnings.iter().map(|it| format!("{}: {}", it.line.unwrap(), it.cause)).collect())
}

#[test]
fn line_ends_marks_comments_case_and_spacing_make_no_difference() {
    let plain = "quality = medium\nmsaa = off\nmusic_volume = 0.25\nsensitivity = 2.5\n";
    let (expected, warnings) = read(plain);
    assert!(warnings.is_empty() && !expected.quality().msaa && expected.quality().shadow_cascades == 3);
    assert_eq!([Setting::MusicVolume, Setting::Sensitivity].map(|it| expected.get(it)), [0.25, 2.5]);
    let typed = "ｑｕａｌｉｔｙ = ｍｅｄｉｕｍ\nmsaa = off.\nmusic_volume = 0,25\nsensitivity = ２．５";
    assert_eq!(read(typed), (expected, vec![]));
    let odd = "# Mine\n\n\tQuality:\"Medium\"  ; slow\nMSAA=False\n Music Volume   =25 %\nsensitivity\t=\t+2.50 # fast";
    for text in [plain.replace('\n', "\r\n"), format!("\u{feff}{plain}"), plain.to_uppercase(), odd.to_owned()] {
        assert_eq!(read(&text), (expected, vec![]), "{text}");
    }
    assert_eq!(read(Vec::from_iter(format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes))).0, expected);
}

#[test]
fn a_bad_value_warns_with_its_line_and_takes_its_default() {
    let (settings, warnings) =
        read("quality = ultra\nmsaa = 3\nmaster_volume = 11\nsensitivity = nan\nmusic_volume =\nqualty = low");
    assert_eq!((settings, warnings.len()), (Settings::new(Quality::HIGH), 6));
    assert_eq!(warnings[0], "1: `quality` is one of low, medium, high, not `ultra`; it takes its default");
    assert_eq!(warnings[5], "6: unknown setting `qualty`; did you mean `quality`?");
}

#[test]
fn msaa_follows_the_preset_unless_it_is_given_and_a_run_with_no_gpu_warns_too() {
    assert_eq!(["quality = low", "msaa = on\nquality = low"].map(|text| read(text).0.quality().msaa), [false, true]);
    let folder = Folder::new();
    folder.write("settings.txt", "\nquality = ultra");
    let output = folder.run("--no-render --ticks 0 --config-dir .");
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("settings.txt:2: `quality`"));
}

#[test]
fn unknown_lines_and_comments_survive_a_rewrite_and_a_newer_file_is_left_alone() {
    let folder = Folder::new();
    folder.write("settings.txt", "# Mine\r\n[video]\r\nfov = 90\r\nMusic_Volume=0.5 # quiet\r\n");
    folder.write("input.txt", "version = 2\njump = J\n");
    let mut config = Config::load(Some(&folder.file("")), Quality::LOW);
    config.settings.nudge(Setting::MusicVolume, 7);
    config.write_settings().unwrap();
    assert!(
        folder
            .read("settings.txt")
            .contains("# Mine\r\n[video]\r\nfov = 90\r\nmusic_volume = 0.85 # quiet\r\nquality = low\r\n")
    );
    assert_eq!(Config::load(Some(&folder.file("")), Quality::HIGH).settings, config.settings);
    tests::says(config.write_controls(), "input.txt:1: unknown input map version");
    assert!(
        config.controls.controls("jump").unwrap().starts_with("Space") && folder.read("input.txt").ends_with("J\n")
    );
}

#[test]
fn two_games_that_share_a_folder_keep_each_others_changes() {
    for has_files in [false, true] {
        let folder = Folder::new();
        let start = || Config::load(Some(&folder.file("")), Quality::LOW);
        has_files.then(|| start().write_missing().unwrap());
        let mut games = [start(), start()];
        let changes = [(Setting::MusicVolume, "jump", "J"), (Setting::Sensitivity, "blast", "B")];
        // Where a folder can be locked, they do it at once, and so often that one reads as the other writes.
        std::thread::scope(|scope| {
            for (game, (setting, action, key)) in games.iter_mut().zip(changes) {
                let thread = scope.spawn(move || {
                    game.controls.bind(action, key).unwrap();
                    game.write_controls().unwrap();
                    for _ in 0..8 {
                        game.settings.nudge(setting, 1);
                        game.write_settings().unwrap();
                    }
                });
                cfg!(windows).then(|| thread.join().unwrap());
            }
        });
        let next = start();
        assert_eq!(changes.map(|it| next.settings.get(it.0)), [0.9, 1.8]);
        assert_eq!(changes.map(|it| next.controls.controls(it.1).unwrap()), ["J", "B"]);
    }
}

#[test]
fn an_autosave_takes_the_place_of_the_oldest_and_never_of_a_file_that_cannot_be_read() {
    let (folder, save) = (Folder::new(), new_game("arena", 0).scene.text());
    let config = Config::load(Some(&folder.file("")), Quality::LOW);
    for (name, text, seconds) in
        [("autosave-1.toml", &*save, 30), ("autosave-2.toml", "version = 2", 10), ("autosave-3.toml", &save, 20)]
    {
        assert_eq!(config.next_autosave(), folder.file(name));
        let file = std::fs::File::options().write(true).open(folder.write(name, text)).unwrap();
        file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(100 - seconds)).unwrap();
    }
    assert_eq!(config.next_autosave(), folder.file("autosave-3.toml"));
    assert_eq!(config.saves()[3..], [1, 3, 2].map(|number| folder.file(&format!("autosave-{number}.toml"))));
}

#[test]
fn binding_a_control_that_another_action_has_swaps_the_two_and_leaves_the_other_device_alone() {
    let mut map = sample_game::config::controls::defaults();
    let (w, west) = (map.first_control("forward", false).unwrap(), map.first_control("blast", true).unwrap());
    for control in [w, w, west] {
        map.rebind("jump", control, &["forward", "jump", "blast"]).unwrap();
    }
    let controls = ["jump", "forward", "blast", "menu_up"].map(|action| map.controls(action).unwrap());
    assert_eq!(
        controls,
        ["W, PadWest", "Space, Up, PadUp", "MouseLeft, E, PadSouth, RightTrigger", "Up, W, PadUp, LeftStickY"]
    );
    // One that was not a rival's first is only taken away.
    map.rebind("jump", map.first_control("menu_up", false).unwrap(), &["forward"]).unwrap();
    assert_eq!(["jump", "forward"].map(|action| map.controls(action).unwrap()), ["Up, PadWest", "Space, PadUp"]);
}
