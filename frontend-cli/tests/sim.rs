//! The `sim` command, as a script sees it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scenes/demo.toml");

/// One triangle with corners 90 m from the origin, at y = 0, as 16-bit integers.
const LEVEL: &str = r#"{
    "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
    "buffers": [{ "byteLength": 18, "uri": "data:application/octet-stream;base64,pv8AAKb/WgAAAKb/AAAAAFoA" }],
    "bufferViews": [{ "buffer": 0, "byteLength": 18 }],
    "accessors": [{ "bufferView": 0, "componentType": 5122, "count": 3, "type": "VEC3" }]
}"#;

const ON_LEVEL: &str = "ticks = 120\nlevel = 'level.gltf'\n\
    [[body]]\nname = 'ball'\nshape.sphere = 0.5\nposition = [0, 2, 0]\n\
    [[body]]\nname = 'gone'\nshape.sphere = 0.5\nposition = [3, 2, 0]\n\
    [[body]]\nkind = 'kinematic'\nshape.sphere = 0.5\nposition = [9, 9, 9]\nvelocity = [1, 0, 0]\n\
    [[event]]\ntick = 100\nremove = 'gone'\n[[emitter]]\nrate = 90\nlife = 1";

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("level.gltf"), LEVEL).unwrap();
    std::fs::write(folder.path().join("scene.toml"), ON_LEVEL).unwrap();
    folder
}

/// The exit code, standard output and standard error.
fn sim(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_sim")).args(arguments).current_dir(folder).output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn report(folder: &Path, arguments: &[&str]) -> Value {
    let (code, out, errors) = sim(folder, &[arguments, &["--json"]].concat());
    assert_eq!((code, errors.as_str()), (0, ""));
    serde_json::from_str(&out).unwrap()
}

#[test]
fn the_report_says_what_ran() {
    let report = report(folder().path(), &["run", "scene.toml", "--bodies", "--simd", "portable", "--threads", "2"]);
    let keys = ["ticks", "simd", "threads", "allocations", "dropped", "particles"];
    assert_eq!(json!(keys.map(|key| &report[key])), json!([120, "portable", 2, 0, 0, 90]));
    let [ball, kinematic] = &report["bodies"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&ball["name"], &ball["asleep"], &kinematic["name"]), (&json!("ball"), &json!(true), &Value::Null));
    assert!((ball["position"][1].as_f64().unwrap() - 0.5).abs() < 0.002);
    for times in [&report["step_ms"], &report["physics_ms"]] {
        let [median, p99, mean, max] = ["median", "p99", "mean", "max"].map(|key| times[key].as_f64().unwrap());
        assert!(0.0 < median && median <= p99 && p99 <= max && mean <= max);
    }
    assert!(report["snapshot"]["bytes"].as_u64() < report["memory_bytes"].as_u64());
}

#[test]
fn with_no_ticks_the_times_are_null() {
    let report = report(folder().path(), &["run", "scene.toml", "--ticks", "0"]);
    assert_eq!((&report["ticks"], &report["step_ms"]["mean"], report.get("bodies")), (&json!(0), &Value::Null, None));
}

#[test]
fn no_option_changes_the_hash_or_allocates() {
    let folder = folder();
    let run = |options: &[&str]| {
        let report = report(folder.path(), &[&["run", DEMO, "--ticks", "200"], options].concat());
        assert_eq!((&report["allocations"], &report["dropped"], &report["ticks"]), (&json!(0), &json!(0), &json!(200)));
        report["hash"].clone()
    };
    let expected = run(&[]);
    for options in [["--simd", "scalar"], ["--threads", "5"], ["--rollback", "8"], ["--record", "demo.replay"]] {
        assert_eq!(run(&options), expected, "{options:?}");
    }
}

#[test]
fn a_replay_plays_from_anywhere_once_its_scene_and_level_are_gone() {
    let (source, elsewhere) = (folder(), tempfile::tempdir().unwrap());
    let path = elsewhere.path().join("run.replay");
    let recorded = report(source.path(), &["run", "scene.toml", "--bodies", "--record", path.to_str().unwrap()]);
    drop(source);
    let played = report(elsewhere.path(), &["replay", "run.replay", "--bodies", "--threads", "2", "--simd", "scalar"]);
    for key in ["hash", "ticks", "bodies", "allocations"] {
        assert_eq!(played[key], recorded[key]);
    }
}

#[test]
fn a_wall_of_500_colliders_is_shot_apart_with_one_hash_and_no_allocation() {
    let (folder, wall) = (folder(), DEMO.replace("demo.toml", "wall.toml"));
    let run = |more: &[&str]| report(folder.path(), &[&["run", &wall, "--ticks", "140", "--bodies"], more].concat());
    let plain = run(&[]);
    let bricks = plain["bodies"].as_array().unwrap().iter().filter(|it| it["name"] == "brick").count();
    assert!(plain["high_water"]["colliders"] == 500 && bricks > 40, "{bricks}");
    let shots = Vec::from_iter(plain["bodies"].as_array().unwrap().iter().filter(|it| it["name"] == "first shot"));
    assert!(shots.len() == 4 && shots.iter().all(|it| it["position"][2].as_f64() < Some(-5.0)), "{shots:?}");
    for more in
        [&["--rollback", "8"][..], &["--simd", "scalar", "--threads", "2"], &["--simd", "portable", "--threads", "5"]]
    {
        let other = run(more);
        assert_eq!(json!([other["hash"], other["allocations"], other["dropped"]]), json!([plain["hash"], 0, 0]));
    }
}

#[test]
fn events_and_hits_name_colliders_and_an_impact_has_its_impulse() {
    let (folder, scene) = (
        folder(),
        "ticks = 30\ngravity = [0, 0, 0]\n\
        [[body]]\nname = 'hut'\nkind = 'static'\ncolliders = [{ name = 'roof', shape.box = [2, 1, 2] }]\n\
        [[body]]\nname = 'ball'\nshape.sphere = 0.5\nmass = 2\nrestitution = 0.5\nevents = true\n\
        position = [0, 2, 0]\nvelocity = [0, -4, 0]\n[[ray]]\norigin = [1.5, 9, 0]\ndirection = [0, -1, 0]",
    );
    std::fs::write(folder.path().join("hut.toml"), scene).unwrap();
    let report = report(folder.path(), &["run", "hut.toml", "--events"]);
    let impact = report["events"].as_array().unwrap().iter().find(|it| it["kind"] == "impact").unwrap();
    assert_eq!(
        json!([impact["collider_a"], impact["collider_b"], report["rays"][0]["collider"]]),
        json!(["roof", null, "roof"])
    );
    assert!((impact["impulse"].as_f64().unwrap() - 12.0).abs() < 0.1, "{impact}");
}

#[test]
fn a_world_that_runs_out_of_room_grows_and_ends_as_one_that_had_enough() {
    // They are far apart when their room is guessed, and are then put at one point.
    let scene = "ticks = 75\ngravity = [0, 0, 0]\n[[body]]\nname = 'all'\nshape.sphere = 0.5\n\
        repeat = { count = [150, 1, 1], step = [3, 0, 0] }\n[[event]]\ntick = 70\nchange = 'all'\nposition = [0, 0, 0]\n";
    let folder = folder();
    std::fs::write(folder.path().join("tight.toml"), scene).unwrap();
    std::fs::write(folder.path().join("roomy.toml"), format!("{scene}[capacities]\ncontacts = 20000\npairs = 20000"))
        .unwrap();
    let (code, out, errors) =
        sim(folder.path(), &["run", "tight.toml", "--json", "--rollback", "3", "--record", "a.replay"]);
    let (tight, roomy) = (serde_json::from_str::<Value>(&out).unwrap(), report(folder.path(), &["run", "roomy.toml"]));
    assert!(code == 0 && errors.contains("grew at tick 70: set `contacts = "), "{errors}");
    let figures =
        json!([tight["hash"], tight["dropped"], tight["allocations"], tight["grown"][0]["tick"], roomy["grown"]]);
    assert_eq!(figures, json!([roomy["hash"], 0, 0, 70, []]));
    assert_eq!(sim(folder.path(), &["replay", "a.replay"]).0, 0);
}

#[test]
fn drops_warn_but_succeed() {
    let folder = folder();
    std::fs::write(folder.path().join("scene.toml"), format!("{ON_LEVEL}\n[capacities]\nparticles = 80")).unwrap();
    let (code, out, errors) = sim(folder.path(), &["run", "scene.toml"]);
    assert!(code == 0 && out.contains("dropped      20"), "{out}");
    assert_eq!(errors, "warning: scene.toml: dropped 20 particles: raise `particles` in [capacities] (now 80)\n");
}

#[test]
fn a_bad_input_exits_with_one_and_a_wrong_call_with_two() {
    let folder = folder();
    for (arguments, code, words) in [
        ("run missing.toml --json", 1, "missing.toml: cannot read the scene"),
        ("replay scene.toml", 1, "scene.toml: this is not a replay"),
        ("run scene.toml --record ./scene.toml", 1, "would overwrite its own source"),
        ("run scene.toml --record level.gltf", 1, "would overwrite its own source"),
        ("run scene.toml --record no/such/folder", 1, "no/such/folder: cannot write the replay"),
        ("run scene.toml --threads 0", 2, "--threads"),
        ("run scene.toml --simd mmx", 2, "avx512"),
        ("run", 2, "<SCENE>"),
    ] {
        let (exit, out, errors) = sim(folder.path(), &arguments.split(' ').collect::<Vec<_>>());
        assert!(exit == code && out.is_empty() && errors.contains(words), "{arguments}: {exit} {errors}");
    }
    assert_eq!(std::fs::read_to_string(folder.path().join("scene.toml")).unwrap(), ON_LEVEL);
}

#[test]
fn a_cooked_level_inspects_and_runs_the_same_as_its_source() {
    let folder = folder();
    let (folder, json) =
        (folder.path(), |arguments: &[&str]| serde_json::from_str::<Value>(&sim(folder.path(), arguments).1).unwrap());
    let (source, hash) =
        (json(&["inspect", "level.gltf", "--json"]), json(&["run", "scene.toml", "--json"])["hash"].clone());
    assert_eq!(
        [&source["triangles"], &source["bounds"]],
        [&json!(1), &json!([[-90.0, 0.0, -90.0], [90.0, 0.0, 90.0]])]
    );
    assert_eq!(sim(folder, &["cook", "level.gltf", "level.cooked"]).0, 0);
    std::fs::write(folder.join("scene.toml"), ON_LEVEL.replace("level.gltf", "level.cooked")).unwrap();
    assert_eq!(
        (json(&["inspect", "level.cooked", "--json"]), &json(&["run", "scene.toml", "--json"])["hash"]),
        (source, &hash)
    );
    assert!(sim(folder, &["inspect", "level.cooked"]).1.contains("triangles    1"));

    let cooked = std::fs::read(folder.join("level.cooked")).unwrap();
    std::fs::write(folder.join("level.gltf"), &LEVEL[..99]).unwrap();
    let (code, _, error) = sim(folder, &["cook", "level.gltf", "level.cooked"]);
    assert!(code == 1 && error.contains("level.gltf: not a valid glTF file"), "{error}");
    assert!(std::fs::read(folder.join("level.cooked")).unwrap() == cooked);
}

#[cfg(unix)]
#[test]
fn a_cook_that_runs_out_of_room_leaves_the_old_output_whole() {
    let folder = folder();
    std::fs::write(folder.path().join("out"), "EVFCOOKD old").unwrap();
    let script = r#"trap '' XFSZ; ulimit -f 0; exec "$0" cook level.gltf out"#;
    let output =
        Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_sim")]).current_dir(&folder).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("out: cannot write the cooked file"));
    assert_eq!(std::fs::read(folder.path().join("out")).unwrap(), b"EVFCOOKD old");
    assert_eq!((output.status.code(), folder.path().read_dir().unwrap().count()), (Some(1), 3));
}

#[test]
fn a_trace_has_each_tick_with_its_phases_inside_it_and_costs_no_allocation() {
    let folder = folder();
    let report: Value =
        serde_json::from_str(&sim(folder.path(), &["run", "scene.toml", "--trace", "trace.json", "--json"]).1).unwrap();
    assert_eq!([&report["allocations"], &report["over_budget"][2]["budget_ms"]], [&json!(0), &json!(6.94)]);
    let trace: Value = serde_json::from_slice(&std::fs::read(folder.path().join("trace.json")).unwrap()).unwrap();
    let slices: Vec<_> = trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["ph"] == "X").collect();
    let ticks: Vec<_> = slices.chunk_by(|_, next| next["name"] != "tick").collect();
    assert_eq!(ticks.len(), 120);
    for tick in ticks {
        let nanoseconds = |slice: &Value, key: &str| (slice[key].as_f64().unwrap() * 1e3).round();
        let end = tick[1..].iter().fold(nanoseconds(tick[0], "ts"), |start, phase| {
            assert_eq!(nanoseconds(phase, "ts"), start);
            start + nanoseconds(phase, "dur")
        });
        assert!(
            end == nanoseconds(tick[0], "ts") + nanoseconds(tick[0], "dur")
                && tick.iter().any(|it| it["name"] == "solver")
        );
    }
    assert!(sim(folder.path(), &["run", "scene.toml", "--trace", "level.gltf"]).2.contains("would overwrite"));
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_an_error_that_says_what_for() {
    let folder = folder();
    let lattice =
        |side| format!("[[body]]\nshape.sphere = 1\nrepeat = {{ count = [{side}, {side}, {side}], step = [3, 3, 3] }}");
    let growing = (0..200).map(|tick| format!("[[event]]\ntick = {tick}\ncapacities.contacts = {}\n", 20_000 + tick));
    for (scene, flags, words) in [
        (lattice(12), "--rollback 1000", "out of memory for the snapshots of --rollback 1000"),
        (lattice(50), "", "out of memory for the world"),
        (format!("gravity = [{}]", "0,".repeat(3_000_000)), "", "out of memory for the scene"),
        (String::from_iter(growing), "--ticks 200", ""),
    ] {
        std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
        let script = format!(r#"ulimit -v 200000; exec "$0" run scene.toml {flags}"#);
        let output =
            Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_sim")]).current_dir(&folder).output().unwrap();
        let is_said = String::from_utf8_lossy(&output.stderr).contains(words);
        assert!(is_said && output.status.code() == Some((!words.is_empty()).into()), "{words}: {output:?}");
    }
}
