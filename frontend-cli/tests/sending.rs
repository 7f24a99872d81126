//! `--export`, `--import` and `--dump`.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

/// Things come, go and break on both sides of tick 30.
const SCENE: &str = r#"
ticks = 70
[capacities]
bodies = 20
[[body]]
kind = "static"
shape.box = [30, 1, 30]
position = [0, -1, 0]
[[body]]
name = "ship"
position = [0, 0.5, 0]
events = true
colliders = [
    { name = "keel", shape.hull = [[-1, -0.5, -1], [1, -0.5, -1], [0, -0.5, 1], [0, 0.5, 0]] },
    { name = "mast", shape.sphere = 0.3, position = [0, 2, 0] },
    { name = "flag", shape.sphere = 0.2, position = [1, 3, 0] },
]
[[body]]
name = "pane"
kind = "static"
position = [8, 1, 0]
colliders = [{ name = "glass", shape.box = [1, 0.05, 1], breaking_impulse = 0.1 }]
[[body]]
name = "stone"
shape.sphere = 0.4
position = [8, 2.65, 0]
[[body]]
name = "late"
shape.sphere = 0.5
position = [-9, 1, 0]
repeat = { count = [5, 1, 5], step = [1.1, 0, 1.1] }
[[body]]
name = "gone"
shape.sphere = 0.5
position = [4, 1, 4]
[[character]]
name = "walker"
position = [0, 0, -9]
walk = [1, 0, 0]
[[cloth]]
name = "sheet"
corners = [[0, 5, 9], [1, 5, 9], [0, 5, 10]]
points = [3, 3]
pinned = [0, 2]
[[emitter]]
rate = 50
[[ray]]
origin = [8, 9, 0]
direction = [0, -1, 0]
[[event]]
tick = 5
capacities = { bodies = 40 }
[[event]]
tick = 10
add = "late"
[[event]]
tick = 12
detach = "mast"
[[event]]
tick = 20
remove = "gone"
[[event]]
tick = 30
change = "mast"
velocity = [0, 3, 0]
[[event]]
tick = 30
capacities = { bodies = 50 }
[[event]]
tick = 50
detach = "flag"
"#;

struct Folder(TempDir);

impl Folder {
    fn with(scenes: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        scenes.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    /// The exit code, standard output and standard error.
    fn run(&self, arguments: &str) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sim"));
        let output = command.arg("run").args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code().unwrap(), out, errors)
    }

    #[track_caller]
    fn report(&self, arguments: &str) -> Value {
        let (code, out, errors) = self.run(&format!("{arguments} --bodies --json"));
        assert_eq!(code, 0, "{errors}");
        serde_json::from_str(&out).unwrap()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, code: i32, words: &str) {
        let found = self.run(arguments);
        assert!(found.0 == code && found.1.is_empty() && found.2.contains(words), "{arguments}: {found:?}");
    }
}

fn outcome(report: &Value) -> Value {
    let keys =
        ["ticks", "hash", "bodies", "characters", "cloths", "rays", "particles", "body_count", "awake", "allocations"];
    json!([keys.map(|key| &report[key]), report["export"]["bytes"], report["capacities"]["bodies"]])
}

#[test]
fn a_run_that_is_exported_and_imported_at_any_tick_ends_as_an_unbroken_one() {
    let folder = Folder::with(&[("a.toml", SCENE)]);
    let whole = folder.report("a.toml --events --export whole");
    let names = Vec::from_iter(whole["bodies"].as_array().unwrap().iter().rev().take(3).map(|it| &it["name"]));
    assert_eq!(json!(names), json!(["flag", "glass", "mast"]));
    assert!(folder.read("whole").starts_with(b"EVFEXPRT") && whole["export"]["bytes"] == folder.read("whole").len());

    let events_from = |report: &Value, tick: u64| {
        Vec::from_iter(
            report["events"].as_array().unwrap().iter().filter(|it| it["tick"].as_u64() >= Some(tick)).cloned(),
        )
    };
    let struck = events_from(&whole, 0)
        .into_iter()
        .find(|it| it["kind"] == "impact" && it["b"] == "stone" || it["a"] == "stone");
    // The glass breaks just before the tick after that.
    for tick in [0, 5, 11, 30, struck.unwrap()["tick"].as_u64().unwrap() + 1, 70] {
        folder.report(&format!("a.toml --ticks {tick} --export half"));
        let flags = "--threads 2 --simd scalar --rollback 3 --events --export end";
        let rest = folder.report(&format!("a.toml --import half --ticks {} {flags}", 70 - tick));
        assert_eq!((outcome(&rest), &rest["first_tick"]), (outcome(&whole), &json!(tick)));
        assert_eq!(events_from(&rest, 0), events_from(&whole, tick));
    }
}

#[test]
fn an_import_grows_what_its_scene_only_guesses_and_keeps_to_what_that_sets() {
    let heap = "[[body]]\nshape.sphere = 0.5\nrepeat = { count = [3, 1, 1], step = [0.9, 0, 0] }\n";
    let (tight, roomy) = (format!("{heap}[capacities]\ncontacts = 1"), format!("{heap}[capacities]\ncontacts = 99"));
    let folder = Folder::with(&[
        ("a.toml", heap),
        ("tight.toml", &tight),
        ("roomy.toml", &roomy),
        ("empty.toml", ""),
        ("other.toml", "[[body]]\nshape.cone = [1, 2]"),
    ]);
    let whole = folder.report("a.toml --ticks 9");
    folder.report("a.toml --ticks 1 --export first");
    assert_eq!(folder.report("roomy.toml --import first --ticks 8")["bodies"], whole["bodies"]);
    folder.refuses("tight.toml --import first", 1, "first: no room for the export: raise `contacts` to 2");
    folder.refuses("other.toml --import first", 1, "first: the export is of another scene");

    let grown = folder.report("empty.toml --import first --ticks 8 --trace trace");
    assert_eq!(
        (&grown["hash"], &grown["grown"][0]),
        (&whole["hash"], &json!({ "tick": 1, "capacity": "bodies", "to": 3 }))
    );
    assert!(folder.run("empty.toml --import first --ticks 0").2.contains("3 of its bodies are not the scene's"));
    let trace = String::from_utf8(folder.read("trace")).unwrap();
    assert!(trace.contains(r#""tick":8"#) && !trace.contains(r#""tick":0"#));
}

#[test]
fn an_import_that_is_refused_names_its_file_and_cause_and_nothing_is_written() {
    let folder = Folder::with(&[
        ("a.toml", SCENE),
        ("b.toml", &SCENE.replace("[0, 0.5, 0]] }", "[0, 0.6, 0]] }")),
        ("empty.toml", ""),
    ]);
    folder.report("a.toml --ticks 3 --export good");
    folder.report("empty.toml --ticks 3 --export blank");
    let mut bytes = folder.read("good");
    folder.write("short", &bytes[..200]);
    bytes[200] ^= 4;
    folder.write("damaged", bytes);
    for (arguments, words) in [
        ("a.toml --import damaged", "damaged: the export is damaged"),
        ("a.toml --import short", "short: the export is cut off"),
        ("a.toml --import b.toml", "b.toml: the bytes are not an export"),
        ("a.toml --import missing", "missing: cannot read the export"),
        ("b.toml --import good", "good: the export has other content: shape 0"),
        ("a.toml --import blank", "blank: the export is of another scene"),
    ] {
        folder.refuses(&format!("{arguments} --export new --dump new.toml"), 1, words);
    }
    folder.refuses("a.toml --import good --export good", 1, "would overwrite its own source");
    folder.refuses("a.toml --import good --record new", 2, "cannot be used with");
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 7);
}

#[test]
fn a_dump_has_the_same_named_things_and_a_dump_of_it_is_the_same_file() {
    let folder = Folder::with(&[("a.toml", SCENE)]);
    let first = folder.report("a.toml --dump first.toml");
    std::fs::remove_file(folder.0.path().join("a.toml")).unwrap();
    let second = folder.report("first.toml --ticks 0 --dump second.toml");
    assert!(folder.read("first.toml") == folder.read("second.toml"));
    let [first, second] = [first, second].map(|report| {
        let mut bodies = Vec::from_iter(report["bodies"].as_array().unwrap().iter().map(Value::to_string));
        bodies.sort();
        json!([bodies, report["characters"], report["cloths"][0]["points"], report["cloths"][0]["name"]])
    });
    assert_eq!(first, second);
    folder.refuses("first.toml --dump first.toml", 1, "would overwrite its own source");
}
