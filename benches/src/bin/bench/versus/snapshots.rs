//! Saving and restoring a scene as it is after its last tick, beside a copy and beside cloning rapier3d's world.

use std::cell::RefCell;
use std::hint::black_box;
use std::path::Path;

use serde::Deserialize;
use sim_assets::scene::Scene;
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::threads::Serial;

use super::contenders::Programs;
use crate::table::{self, Target};
use crate::{Failure, median};

#[derive(Deserialize)]
struct Run {
    clone_ms: f64,
}

pub fn compare(programs: &Programs, path: &Path, rounds: u32, simd: Simd) -> Result<(), Failure> {
    let scene = Scene::load(path)?;
    let mut region = HeapRegion::new(&scene.capacities()?)?;
    let (mut world, _) = scene.realise(&mut region)?;
    world.set_simd(simd);
    (0..scene.ticks).for_each(|_| _ = world.tick(&Serial));
    let mut saved = vec![0; world.snapshot_bytes()];
    world.save(&mut saved)?;

    let (world, mut buffer, mut copy) = (RefCell::new(world), saved.clone(), saved.clone());
    let (mut ours, mut clones) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        let mut save = || _ = black_box(world.borrow().save(&mut buffer));
        let mut restore = || world.borrow_mut().restore(black_box(&saved)).expect("it is this world's own");
        let mut plain = || black_box(&mut copy).copy_from_slice(&saved);
        ours.push(super::time_in_turns([&mut save, &mut restore, &mut plain], 8));
        clones.extend(programs.run_peer::<Option<Run>>("clone", path, 1)?.map(|run| run.clone_ms * 1e3));
    }
    let [save, restore, plain] = [0, 1, 2].map(|at| median(ours.iter().map(|times| times[at] * 1e6)));
    let name = crate::scenes::name_of(path);
    let target = if name == "pile" { Target::AtMost(2.0) } else { Target::None };
    table::head_of_pairs(&format!(
        "A snapshot of `{name}`: {} MB {}",
        target.judge(saved.len() as f64 / 1e6),
        target.cell()
    ));
    for action in [("Saving", save), ("Restoring", restore)] {
        table::pair(action, ("A copy of as many bytes", plain), "µs", Target::AtMost(1.5));
        if !clones.is_empty() {
            table::pair(("Cloning rapier3d's world", median(clones.clone())), action, "µs", Target::AtLeast(10.0));
        }
    }
    Ok(())
}
