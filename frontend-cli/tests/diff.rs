//! `sim diff`, as a script sees it.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

fn sim(folder: &TempDir, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_sim")).args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

/// Records a ball, beside another that comes first, whose speed is set at tick 20. The world grows before that.
fn record(folder: &TempDir, name: &str, start: f32, speed: f32, ticks: u32) {
    let scene = format!(
        "gravity = [0, 0, 0]\nsleep = false\n[[body]]\nshape.sphere = 1\nposition = [0, 9, 0]\n\
         [[body]]\nname = 'ball'\nshape.sphere = 1\nposition = [{start:?}, 0, 0]\n\
         [[event]]\ntick = 5\ncapacities = {{ bodies = 99 }}\n\
         [[event]]\ntick = 20\nchange = 'ball'\nvelocity = [0, 0, {speed:?}]"
    );
    std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
    let output = sim(folder, &format!("run scene.toml --ticks {ticks} --record {name}"));
    assert!(output.status.success(), "{output:?}");
}

#[track_caller]
fn diff(folder: &TempDir, files: &str, code: i32) -> (Value, String) {
    let [report, summary] = [" --json", ""].map(|flag| sim(folder, &format!("diff {files}{flag}")));
    assert_eq!([report.status.code(), summary.status.code()], [Some(code); 2], "{summary:?}");
    (serde_json::from_slice(&report.stdout).unwrap(), String::from_utf8(summary.stdout).unwrap())
}

#[test]
fn one_bit_is_traced_to_its_tick_its_stream_its_element_and_both_values() {
    let (folder, next_up) = (tempfile::tempdir().unwrap(), 1.5_f32.next_up());
    record(&folder, "a", 0.0, 1.5, 60);
    record(&folder, "b", 0.0, next_up, 40);
    let (report, summary) = diff(&folder, "a b", 1);
    assert_eq!([&report["same"], &report["tick"], &report["ticks"]], [&json!(false), &json!(20), &json!([60, 40])]);
    let elements = report["elements"].as_array().unwrap();
    assert_eq!(json!(Vec::from_iter(elements.iter().map(|it| &it["stream"]))), report["streams"]);
    let velocity = elements.iter().find(|it| it["stream"] == "physics.bodies.velocity").unwrap();
    let found = ["element", "column", "name", "bits"].map(|key| &velocity[key]);
    assert_eq!(json!(found), json!([1, 2, "ball", [1.5_f32.to_bits(), next_up.to_bits()]]));
    assert!(
        summary.contains("(`ball`), column 2, is 1.5 (0x3fc00000) in A and 1.5000001 (0x3fc00001) in B"),
        "{summary}"
    );
}

#[test]
fn replays_that_agree_as_far_as_both_go_are_the_same_and_others_may_differ_from_the_start() {
    let folder = tempfile::tempdir().unwrap();
    record(&folder, "long", 0.0, 1.0, 60);
    record(&folder, "short", 0.0, 2.0, 20);
    record(&folder, "moved", 3.0, 1.0, 0);
    let (report, summary) = diff(&folder, "long short", 0);
    assert!(report["same"] == true && report["tick"].is_null() && summary.contains("the same for 20 ticks"));
    let (report, summary) = diff(&folder, "long moved", 1);
    assert!(report["same"] == false && report["tick"].is_null() && summary.contains("before the first tick"));
    assert_eq!(report["opening"], "line 9 is `position = [0.0, 0, 0]` in A, and `position = [3.0, 0, 0]` in B");
    let refused = sim(&folder, "diff long scene.toml --json");
    assert!(
        refused.stdout.is_empty()
            && String::from_utf8_lossy(&refused.stderr).contains("scene.toml: this is not a replay")
    );
}

#[test]
fn a_games_replay_is_compared_by_its_hashes_alone() {
    let (folder, fixtures) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures"));
    std::fs::copy(fixtures.join("game-1.replay"), folder.path().join("game")).unwrap();
    record(&folder, "scene", 0.0, 1.0, 5);
    diff(&folder, "game game", 0);
    let (report, summary) = diff(&folder, "scene game", 1);
    assert!(report["elements"].is_null() && summary.contains("game needs the rules of `sample-game`"), "{summary}");
}

#[test]
fn a_body_that_one_side_lacks_is_named_and_no_other_is_blamed() {
    let folder = tempfile::tempdir().unwrap();
    let scene = "[[body]]\nname = 'floor'\nkind = 'static'\nshape.box = [9, 1, 9]\n\
                 [[body]]\nname = 'ball'\nshape.sphere = 1\nposition = [0, 50, 0]\n";
    for (name, more) in [("a", ""), ("b", "[[event]]\ntick = 7\nremove = 'ball'")] {
        std::fs::write(folder.path().join("scene.toml"), [scene, more].concat()).unwrap();
        assert!(sim(&folder, &format!("run scene.toml --ticks 20 --record {name}")).status.success());
    }
    let (report, summary) = diff(&folder, "a b", 1);
    assert_eq!([&report["tick"], &report["only_in"]], [&json!(7), &json!([["ball"], []])]);
    assert!(summary.contains("only A has: `ball`") && !summary.contains("`floor`"), "{summary}");
}
