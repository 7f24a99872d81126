//! The solver's budget, from the scene's key to the reports.

use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A crate under a thousand times its mass, which is a hard island.
const HEAVY: &str = "ticks = 20\nsleep = false\n\
    [[body]]\nkind = 'static'\nshape.box = [9, 1, 9]\nposition = [0, -1, 0]\n\
    [[body]]\nshape.box = [0.5, 0.5, 0.5]\nposition = [0, 0.5, 0]\nmass = 1\n\
    [[body]]\nshape.box = [0.5, 0.5, 0.5]\nposition = [0, 1.5, 0]\nmass = 1000\n";

fn folder_with(first_line: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("it.toml"), format!("{first_line}\n{HEAVY}")).unwrap();
    folder
}

fn sim(folder: &TempDir, arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_sim")).args(arguments.split(' ')).current_dir(folder).output().unwrap()
}

fn printed(folder: &TempDir, arguments: &str) -> String {
    let output = sim(folder, arguments);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn effort(folder: &TempDir, arguments: &str) -> Value {
    serde_json::from_str::<Value>(&printed(folder, &format!("{arguments} --json"))).unwrap()["effort"].take()
}

#[test]
fn the_report_the_summary_and_the_trace_agree_on_what_was_spent() {
    let folder = folder_with("");
    let report = effort(&folder, "run it.toml --trace trace");
    let trace: Value = serde_json::from_slice(&std::fs::read(folder.path().join("trace")).unwrap()).unwrap();
    let counter = |name: &str, key: &str| {
        let events = trace["traceEvents"].as_array().unwrap().iter().filter(|it| it["name"] == name);
        Vec::from_iter(events.map(|it| it["args"][key].as_u64().unwrap()))
    };
    let spent = counter("effort", "spent");
    let (max, budget) = (*spent.iter().max().unwrap(), sim_core::Settings::default().solver_budget);
    let mean = spent.iter().sum::<u64>() as f64 / 20.0;
    assert!(max > 0 && counter("hard islands", "count").contains(&1) && counter("hard islands", "ran out") == [0; 20]);
    assert_eq!(report, json!({ "budget": budget, "mean": mean, "max": max, "max_islands": 1, "ran_out_ticks": 0 }));
    assert_eq!(effort(&folder, "run it.toml --rollback 3"), report);
    let summary = printed(&folder, "run it.toml");
    assert!(summary.contains(&format!("max {max} of {budget}")) && !summary.contains("raise"), "{summary}");
    assert!(effort(&folder, "run it.toml --ticks 0")["mean"].is_null());
}

#[test]
fn a_budget_that_runs_out_is_named_and_a_replay_keeps_it() {
    let folder = folder_with("solver_budget = 3");
    let report = effort(&folder, "run it.toml --record replay");
    let count = |key: &str| report[key].as_u64().unwrap();
    assert!(count("budget") == 3 && count("max") <= 3 && count("ran_out_ticks") > 0, "{report}");
    assert_eq!(effort(&folder, "replay replay"), report);
    assert!(printed(&folder, "run it.toml").contains("raise `solver_budget`"));
}

#[test]
fn a_budget_is_a_whole_number_of_32_bits() {
    for good in [0, u32::MAX] {
        assert_eq!(effort(&folder_with(&format!("solver_budget = {good}")), "run it.toml")["budget"], good);
    }
    for bad in ["-1", "0.5", "4294967296", "nan", "'plenty'"] {
        let output = sim(&folder_with(&format!("solver_budget = {bad}")), "run it.toml");
        let said = String::from_utf8_lossy(&output.stderr);
        let words = ["it.toml:1:", "solver_budget", "a whole number from 0 to the limit of 4294967295"];
        assert!(output.status.code() == Some(1) && words.iter().all(|it| said.contains(it)), "{said}");
    }
}
