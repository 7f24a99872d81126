//! The input map's file.

use frontend_desktop::{Action, InputMap};
use sim_core::input::{Axis, Button};
use tests::*;

fn defaults() -> InputMap {
    InputMap::new(&[Action::button("jump", Button::new(0), "Space"), Action::axis("look_x", Axis::new(0), "MouseX")])
        .unwrap()
}

/// The controls of both actions, and the warnings.
fn loaded(bytes: impl AsRef<[u8]>) -> ([String; 2], Vec<String>) {
    let (file, mut map) = (tempfile::NamedTempFile::new().unwrap(), defaults());
    std::fs::write(&file, bytes).unwrap();
    let warnings =
        map.load(file.path()).unwrap().iter().map(|it| format!("{}: {}", it.line.unwrap(), it.cause)).collect();
    (["jump", "look_x"].map(|action| map.controls(action).unwrap()), warnings)
}

#[test]
fn case_spacing_comments_and_encoding_make_no_difference() {
    let plain = "version = 1\njump = LeftShift, PadSouth\nlook_x = -MouseX * 2.5, D\n";
    let untidy = "\u{feff}# mine\r\n\r\n  JUMP:left shift ,padsouth,  ; why not\r\n\tLook X=- mousex*2.50 , +d";
    let quoted = "version = \"1\"\njump = 'LeftShift, PadSouth'\nlook_x = [\"-MouseX * 2.5\", \"D\"]";
    let utf16: Vec<_> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [plain.as_bytes(), untidy.as_bytes(), quoted.as_bytes(), plain.replace('\n', "\r").as_bytes(), &utf16]
    {
        assert_eq!(loaded(bytes), (["LeftShift, PadSouth", "-MouseX * 2.5, D"].map(String::from), Vec::new()));
    }
    assert_eq!(loaded("jump =").0, ["", "MouseX"]);
}

#[test]
fn a_bad_line_warns_with_its_number_and_leaves_the_default() {
    for (line, warning) in [
        ("jump = W, Spcae", "2: unknown control `Spcae`; did you mean `Space`?"),
        ("jmup = W", "2: unknown action `jmup`; did you mean `jump`?"),
        ("look_x = MouseX * 2,5", "2: unknown control `5`; did you mean `Digit5`?"),
        ("look_x = MouseX * NaN", "2: the scale `NaN` is not a number from -1000 to 1000"),
        ("jump = F3", "2: `F3` is kept for the overlay and full screen"),
        ("jump W", "2: a line must be like `name = value`"),
    ] {
        assert_eq!(loaded(format!("\n{line}")), (["Space", "MouseX"].map(String::from), vec![warning.to_owned()]));
    }
    says(
        InputMap::new(&[Action::button("a", Button::new(0), ""), Action::button("b", Button::new(0), "")]),
        "`a` and `b`",
    );
}

#[test]
fn saving_keeps_comments_and_unknown_lines_and_never_touches_a_later_version() {
    let (folder, mut map) = (tempfile::tempdir().unwrap(), defaults());
    let path = folder.path().join("input.txt");
    std::fs::write(&path, "# mine\r\ndash = X\r\nJUMP=W # up\r\n").unwrap();
    map.bind("jump", "Enter, -Wheel").unwrap();
    map.save(&path).unwrap();
    let text = std::fs::read_to_string(&path).unwrap();
    assert_eq!(text, "version = 1\r\n# mine\r\ndash = X\r\njump = Enter, -Wheel # up\r\nlook_x = MouseX\r\n");
    let mut again = defaults();
    assert_eq!((again.load(&path).unwrap().len(), &again), (1, &map));

    std::fs::write(&path, "jump = W\nversion = 2").unwrap();
    says(again.load(&path), "input.txt:2: unknown input map version `2`");
    says(again.save(&path), "unknown input map version");
    assert_eq!((std::fs::read_to_string(&path).unwrap().as_str(), again), ("jump = W\nversion = 2", map));
}

#[test]
fn saving_leaves_a_file_of_another_kind_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("other");
    for text in ["version = 1\n[[body]]\nshape.sphere = 1", r#"{ "asset": { "version": "2.0" } }"#, "Dear diary"] {
        std::fs::write(&path, text).unwrap();
        says(defaults().save(&path), "would overwrite it");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn saving_writes_only_what_has_changed_since_the_file_was_read_or_written() {
    let folder = tempfile::tempdir().unwrap();
    let [path, copy] = ["input.txt", "copy.txt"].map(|name| folder.path().join(name));
    let stored = |path| loaded(std::fs::read(path).unwrap()).0;
    [&path, &copy].into_iter().for_each(|path| defaults().save(path).unwrap());
    let [mut first, mut second] = [defaults(), defaults()];
    assert!([&mut first, &mut second].into_iter().all(|map| map.load(&path).unwrap().is_empty()));
    let untouched = first.clone();
    first.bind("jump", "J").and(second.bind("look_x", "L")).unwrap();
    first.save(&path).and(second.save(&path)).unwrap();
    assert_eq!(stored(&path), ["J", "L"]);
    untouched.save(&path).unwrap();
    assert_eq!(stored(&path), ["Space", "L"]);
    // Another file is given all of it, and so is any by a map that has not read it.
    second.save(&copy).and(defaults().save(&path)).unwrap();
    assert_eq!([stored(&copy), stored(&path)], [["Space", "L"], ["Space", "MouseX"]]);
}
