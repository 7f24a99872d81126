//! Whole scenes beside rapier3d and Box3D.

use std::path::PathBuf;

use sim_core::lanes::Simd;

use super::contenders::{Engine, Outcome, Programs};
use crate::Failure;
use crate::scenes::name_of;
use crate::table::{self, Target, cell};

/// Of Evenframe, rapier3d and Box3D.
pub type Results = Vec<(String, [Option<Outcome>; 3])>;

fn target_of(simd: Simd) -> Target {
    match simd.name() {
        "avx512" => Target::AtLeast(2.0),
        "avx2" => Target::AtLeast(1.5),
        _ => Target::None,
    }
}

/// The faster peer's time over ours.
fn lead(ours: Option<f64>, peers: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    Some(peers.into_iter().flatten().min_by(f64::total_cmp)? / ours?)
}

pub fn on_one_thread(programs: &Programs, scenes: &[PathBuf], rounds: u32, simd: Simd) -> Result<Results, Failure> {
    let narrower: Vec<_> = Simd::available().skip(1).take_while(|&it| it != simd && simd != Simd::SCALAR).collect();
    let engines = [Engine::Evenframe(simd), Engine::Rapier, Engine::Box3d].into_iter();
    let entries: Vec<_> = engines.chain(narrower.iter().copied().map(Engine::Evenframe)).map(|it| (it, 1)).collect();
    let mut all = Vec::new();
    for scene in scenes {
        eprintln!("Running {}", name_of(scene));
        all.push((name_of(scene), programs.race(scene, &entries, rounds)?));
    }

    let engines = ["Scene", "Evenframe", "rapier3d", "Box3D", "Ratio"];
    let mean: fn(Outcome) -> f64 = |it| it.mean_ms;
    let tables = [("mean", mean, target_of(simd)), ("worst", |it| it.worst_ms, Target::AtLeast(2.0))];
    for (which, figure, target) in tables {
        table::head(&format!("The {which} tick, in ms, and the faster peer's over ours {}", target.cell()), &engines);
        for (name, outcomes) in &all {
            let [ours, rapier, box3d] = [0, 1, 2].map(|at| outcomes[at].map(figure));
            table::row([
                name.clone(),
                cell(ours),
                cell(rapier),
                cell(box3d),
                target.judge(lead(ours, [rapier, box3d])),
            ]);
        }
    }
    for (at, &simd) in (3..).zip(&narrower) {
        let is_portable = simd == Simd::PORTABLE;
        let (peer, target) =
            if is_portable { ("Box3D", Target::AtLeast(1.0)) } else { ("the faster peer", target_of(simd)) };
        table::head(
            &format!("The mean tick with `{simd}`, and {peer}'s over it {}", target.cell()),
            &["Scene", "ms", "Ratio"],
        );
        for (name, outcomes) in &all {
            let [ours, rapier, box3d] = [at, 1, 2].map(|at| outcomes[at].map(|it| it.mean_ms));
            table::row([name.clone(), cell(ours), target.judge(lead(ours, [rapier.filter(|_| !is_portable), box3d]))]);
        }
    }
    table::head("The bodies' mean height at the end, in metres", &engines[..4]);
    for (name, outcomes) in &all {
        let heights = outcomes[..3].iter().map(|it| it.map_or(String::new(), |it| format!("{:.3}", it.mean_height)));
        table::row([name.clone()].into_iter().chain(heights));
    }
    Ok(all.into_iter().map(|(name, outcomes)| (name, [0, 1, 2].map(|at| outcomes[at]))).collect())
}

pub fn on_two_threads(programs: &Programs, scenes: &[PathBuf], rounds: u32, simd: Simd) -> Result<(), Failure> {
    let entries = [Engine::Evenframe(simd), Engine::Rapier, Engine::Box3d].map(|engine| [(engine, 1), (engine, 2)]);
    let columns =
        ["Scene", "Evenframe", "Gain ≥ 1.7", "rapier3d", "Gain", "Box3D", "Gain", "Faster peer over ours ≥ 1"];
    table::head("The mean tick on two threads, in ms, and each engine's gain over its one", &columns);
    for scene in scenes {
        let outcomes = programs.race(scene, entries.as_flattened(), rounds)?;
        let mean = |at: usize| outcomes[at].map(|it| it.mean_ms);
        let targets = [(0, Target::AtLeast(1.7)), (2, Target::None), (4, Target::None)];
        let cells = targets.map(|(at, target)| [cell(mean(at + 1)), target.judge(lead(mean(at + 1), [mean(at)]))]);
        let ahead = Target::AtLeast(1.0).judge(lead(mean(1), [mean(3), mean(5)]));
        table::row([name_of(scene)].into_iter().chain(cells.into_iter().flatten()).chain([ahead]));
    }
    Ok(())
}
