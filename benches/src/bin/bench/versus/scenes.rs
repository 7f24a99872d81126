//! Whole scenes beside rapier3d and Box3D.

use std::path::PathBuf;

use sim_core::lanes::Simd;

use super::contenders::{Engine, Outcome, Programs};
use crate::Failure;
use crate::scenes::{name_of, written};
use crate::table::{self, Target, cell};

/// Of Evenframe, rapier3d and Box3D.
pub type Results = Vec<(String, [Option<Outcome>; 3])>;

const TARGET: Target = Target::AtLeast(2.0);

/// The faster peer's time over ours.
fn lead(ours: Option<f64>, peers: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    Some(peers.into_iter().flatten().min_by(f64::total_cmp)? / ours?)
}

pub fn on_one_thread(programs: &Programs, scenes: &[PathBuf], rounds: u32, simd: Simd) -> Result<Results, Failure> {
    let entries = [Engine::Evenframe(simd), Engine::Rapier, Engine::Box3d].map(|it| (it, 1));
    let mut all = Vec::new();
    for scene in scenes {
        eprintln!("Running {}", name_of(scene));
        all.push((name_of(scene), programs.race(scene, &entries, rounds)?));
    }

    let engines = ["Scene", "Evenframe", "rapier3d", "Box3D", "Ratio"];
    let mean: fn(Outcome) -> f64 = |it| it.mean_ms;
    for (which, figure) in [("mean", mean), ("worst", |it| it.worst_ms)] {
        table::head(&format!("The {which} tick, in ms, and the faster peer's over ours {}", TARGET.cell()), &engines);
        let mut leads = Vec::new();
        for (name, outcomes) in &all {
            let [ours, rapier, box3d] = [0, 1, 2].map(|at| outcomes[at].map(figure));
            let lead = lead(ours, [rapier, box3d]);
            table::row([name.clone(), cell(ours), cell(rapier), cell(box3d), TARGET.judge(lead)]);
            leads.extend(lead);
        }
        #[expect(clippy::disallowed_methods, reason = "it is only printed")]
        let geometric_mean = leads.iter().product::<f64>().powf(1.0 / leads.len() as f64);
        table::row(["Geometric mean", "", "", "", &cell(Some(geometric_mean))].map(String::from));
    }
    table::head("The bodies' mean height at the end, in metres", &engines[..4]);
    for (name, outcomes) in &all {
        let heights = outcomes[..3].iter().map(|it| it.map_or(String::new(), |it| format!("{:.3}", it.mean_height)));
        table::row([name.clone()].into_iter().chain(heights));
    }
    Ok(all.into_iter().map(|(name, outcomes)| (name, [0, 1, 2].map(|at| outcomes[at]))).collect())
}

pub fn with_continuous_collision(programs: &Programs, rounds: u32, simd: Simd) -> Result<(), Failure> {
    let engines = [Engine::Evenframe(simd), Engine::Continuous("rapier3d"), Engine::Continuous("box3d")];
    let outcomes = programs.race(&written("gas", &benches::suite::gas())?, &engines.map(|it| (it, 1)), rounds)?;
    let columns = ["Engine", "Mean, ms", "Worst, ms", "The furthest ball, in metres"];
    table::head("2,000 balls at 50 m/s, in a box that reaches 20 m from its middle", &columns);
    for (name, outcome) in ["Evenframe", "rapier3d", "Box3D"].into_iter().zip(outcomes) {
        let figures = outcome.map_or([None; 3], |it| [it.mean_ms, it.worst_ms, it.reach].map(Some));
        table::row([name.to_owned()].into_iter().chain(figures.map(cell)));
    }
    Ok(())
}

pub fn on_two_threads(programs: &Programs, scenes: &[PathBuf], rounds: u32, simd: Simd) -> Result<(), Failure> {
    let entries = [Engine::Evenframe(simd), Engine::Rapier, Engine::Box3d].map(|engine| [(engine, 1), (engine, 2)]);
    let columns =
        ["Scene", "Evenframe", "Gain ≥ 1.75", "rapier3d", "Gain", "Box3D", "Gain", "Faster peer over ours ≥ 1"];
    table::head("The mean tick on two threads, in ms, and each engine's gain over its one", &columns);
    for scene in scenes {
        let outcomes = programs.race(scene, entries.as_flattened(), rounds)?;
        let mean = |at: usize| outcomes[at].map(|it| it.mean_ms);
        let targets = [(0, Target::AtLeast(1.75)), (2, Target::None), (4, Target::None)];
        let cells = targets.map(|(at, target)| [cell(mean(at + 1)), target.judge(lead(mean(at + 1), [mean(at)]))]);
        let ahead = Target::AtLeast(1.0).judge(lead(mean(1), [mean(3), mean(5)]));
        table::row([name_of(scene)].into_iter().chain(cells.into_iter().flatten()).chain([ahead]));
    }
    Ok(())
}
