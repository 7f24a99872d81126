//! Scene dumps: what they keep, how the loaded world moves on, and that they load in later releases.
#![allow(clippy::disallowed_methods, reason = "no pinned hash depends on what is measured here")]

mod editing;
mod everything;
mod likeness;
mod motion;
mod same_file;
mod tables;

// The simulator's random calls, which name each other from the root.
#[path = "../../simulator/tests/simulator/calls.rs"]
mod calls;
#[path = "../../simulator/tests/simulator/features.rs"]
mod features;
#[path = "../../simulator/tests/simulator/values.rs"]
mod values;

use sim_assets::scene::{Dump, Scene, Stage};
use sim_core::{OwnedWorld, World};

#[derive(Default)]
struct Tally {
    calls: u64,
    refused: u64,
}

#[track_caller]
fn load(text: &str) -> (OwnedWorld, Stage) {
    let (world, stage) = Scene::parse(text, "dump.toml".as_ref()).unwrap().realise_owned().unwrap();
    sim_core::internals::check_invariants(&world);
    (world, stage)
}

/// Loads a dump of `world`, and asserts that it has the same things, and that a dump of it is the same file.
#[track_caller]
fn reload(world: &World<'_>, stage: Option<&Stage>) -> (OwnedWorld, Stage) {
    let first = stage.into_iter().fold(Dump::new(world), Dump::with_stage).text();
    let (loaded, loaded_stage) = load(&first);
    let second = stage.map(|_| &loaded_stage).into_iter().fold(Dump::new(&loaded), Dump::with_stage).text();
    assert_same_text(&first, &second);
    likeness::assert_alike(world, &loaded, loaded_stage.handles());
    (loaded, loaded_stage)
}

#[track_caller]
fn assert_same_text(first: &str, second: &str) {
    let difference = (1..).zip(first.lines().zip(second.lines())).find(|(_, (a, b))| a != b);
    assert!(first == second, "the dumps differ, by line: {difference:?}");
}
