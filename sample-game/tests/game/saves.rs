use sample_game::scene::{self, Scene};

use crate::command::*;
use crate::house::*;
use crate::playthroughs::play_until;

#[test]
fn saving_loading_and_saving_again_gives_the_same_text_at_any_moment() {
    let mut stage = new_game("arena", u64::MAX);
    let (origin, level) = (stage.scene.origin.clone(), stage.level.clone());
    for tick in (0..2000).step_by(97) {
        play_until(&mut stage.world(), |world| world.ticks() == tick);
        let text = scene::capture(&stage.world(), &origin).unwrap().text();
        let scene = Scene::parse(&format!("\u{feff}# A note\n{text}").replace('\n', "\r\n"), "it".as_ref()).unwrap();
        let mut loaded = theatre().build(level.clone(), Some(scene), origin.seed).unwrap();
        assert!(scene::capture(&loaded.world(), &origin).unwrap().text() == text, "at tick {tick}");
    }
}

#[test]
fn a_damaged_or_newer_save_is_refused_with_its_line_and_cause_and_is_not_overwritten() {
    let (folder, whole) = (Folder::new(), new_game("arena", 0).scene.text());
    for (old, new, cause) in [
        ("version = 1", "version = 2 # {", "unknown save version 2: this release reads version 1"),
        ("version = 1", "version = 'one'", "invalid type"),
        ("score = 0", "score = -1", "-1"),
        ("version = 1", "```toml\nversion = 1", "a Markdown fence"),
        ("version = 1\n", "version = 1\r#", "carriage return"),
        ("score = 0", "score\u{a0}= 0", "no-break"),
        ("name = \"arena\"", "name = “arena”", "curly quotes"),
        ("name = \"arena\"", "name = ''", "`name` is empty"),
        ("score = 0", "score = 'none'", "invalid type: string"),
        ("score = 0", "scroe = 0", "unknown field `scroe`"),
        ("size = 0.6", "size = 0", "0.0 is not a size"),
        ("pitch = 0.3", "pitch = nan", "NaN is not a number"),
        ("walk = [0.0, 0.0, 0.0]", "walk = [0.0, 1e30, 0.0]", "1e30 is not a number from -1000 to 1000"),
        ("walk = [0.0, 0.0, 0.0]", "walk = [0.0, 0.0]", "3 numbers, not 2"),
        ("size = 0.6", "rotation = [0, 0, 0, 0]\nsize = 0.6", "all zeroes"),
        ("taken = false", "taken = \0\0\0", "damaged"),
        ("[end]\nentities = ", "[end]\nentities = 1", "`entities` is 1"),
    ] {
        let (line, text) = (1 + whole[..whole.find(old).unwrap()].matches('\n').count(), whole.replacen(old, new, 1));
        folder.write("bad.toml", &text);
        for flags in ["--load bad.toml", "--save bad.toml"] {
            folder.refuses(&format!("--no-render --ticks 1 {flags}"), 1, &format!("bad.toml:{line}: "));
            folder.refuses(&format!("--no-render --ticks 1 {flags}"), 1, cause);
        }
        assert!(Scene::parse(&whole, "it".as_ref()).unwrap().save(&folder.file("bad.toml")).is_err());
        assert!(folder.read("bad.toml") == text);
    }
}

#[test]
fn numbers_in_quotes_are_numbers() {
    let whole = new_game("arena", 0).scene.text();
    let mut typed = whole.clone();
    for [old, new] in
        [["version = 1", "version = '1'"], ["score = 0", "score = \"0\""], ["[0.0,", "['0.0',"], ["false", "'false'"]]
    {
        assert!(typed.contains(old));
        typed = typed.replace(old, new);
    }
    assert!(Scene::parse(&typed, "it".as_ref()).unwrap().text() == whole);
}

#[test]
fn a_save_that_is_cut_off_anywhere_is_refused_near_the_cut() {
    let whole = new_game("arena", 0).scene.text();
    let tables = whole.match_indices("\n\n").map(|(at, _)| at + 1).step_by(40);
    for cut in (0..400).chain(tables).chain(whole.len() - 60..whole.len() - 1) {
        let (fault, lines) = (Scene::parse(&whole[..cut], "it".as_ref()).err().unwrap(), whole[..cut].lines().count());
        assert!(fault.line.unwrap().abs_diff(lines) <= 10, "{fault}, cut in line {lines}");
    }
}

#[test]
fn a_save_finds_its_level_from_any_folder_or_where_it_has_moved_but_not_once_it_has_changed() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    write_level(&folder, "house", &house());
    let saved = folder.report("--no-render --autopilot --level house.gltf --ticks 400 --seed 4 --save it.toml");
    elsewhere.write("it.toml", folder.read("it.toml"));
    let load = "--no-render --ticks 0 --load it.toml";
    let loaded = elsewhere.report(&format!("{load} --save again.toml"));
    assert!(
        ["score", "collected", "seed", "timer_ticks"].iter().all(|key| loaded[key] == saved[key])
            && saved["score"] != 0
    );
    assert!(elsewhere.read("again.toml") == folder.read("it.toml"));
    write_level(&folder, "house", &house()[1..]);
    elsewhere.refuses(load, 1, "it.toml:3: it was saved on another level");
    write_level(&elsewhere, "moved", &house());
    assert_eq!(elsewhere.report(&format!("{load} --level moved.gltf"))["hash"], loaded["hash"]);
}

#[test]
#[cfg(unix)]
fn killing_the_game_while_it_saves_leaves_the_old_save_whole() {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::new();
    folder.report("--no-render --autopilot --ticks 100 --save it.toml");
    let old = folder.read("it.toml");
    for blocks in [1, 60] {
        // The system kills it with a signal at that many blocks of the file.
        let arguments = own_folders("--no-render --load it.toml --ticks 9 --save it.toml");
        let script = format!("ulimit -c 0; ulimit -f {blocks}; exec \"$0\" {arguments}");
        assert!(folder.command("sh").args(["-c", &script, GAME]).status().unwrap().signal().is_some());
        assert!(folder.read("it.toml") == old);
    }
    folder.report("--no-render --load it.toml --ticks 9 --save it.toml");
    assert!(folder.read("it.toml") != old);
}
