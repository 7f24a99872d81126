//! Whether hard islands slow the rest, and whether the solver's budget bounds the worst tick.

use std::fs;
use std::time::Instant;

use benches::cases::weight::ball_on_a_chain;
use sim_assets::effort::EffortTally;
use sim_assets::scene::Scene;
use sim_core::glam::dvec3;
use sim_core::lanes::Simd;
use sim_core::memory::HeapRegion;
use sim_core::threads::Serial;

use crate::table::{self, Target};
use crate::{Failure, figure, median};

#[derive(Default)]
struct Cost {
    mean_ms: f64,
    worst_ms: f64,
    effort: EffortTally,
}

pub fn compare(rounds: u32, simd: Simd) -> Result<(), Failure> {
    // With no budget, what is left is the ordinary cost of so many more bodies and joints.
    let mut unaided = pile_beside(1000)?;
    unaided.settings.solver_budget = 0;
    let names = ["None", "10", "1,000", "1,000, with no budget"];
    let (scenes, mut runs) = ([pile_beside(0)?, pile_beside(10)?, pile_beside(1000)?, unaided], Vec::new());
    for _ in 0..rounds {
        runs.push(scenes.iter().map(|scene| run(scene, simd)).collect::<Result<Vec<_>, _>>()?);
    }
    let mean = |at: usize| median(runs.iter().map(|costs| costs[at].mean_ms));
    let worst = |at: usize| median(runs.iter().map(|costs| costs[at].worst_ms));

    let columns = ["Wrecking balls", "Mean, ms", "Worst, ms", "Most effort", "Budget", "Hard islands", "Ticks run out"];
    table::head("A tick of `pile`, with wrecking balls beside it", &columns);
    for (at, name) in names.into_iter().enumerate() {
        let EffortTally { max, budget, max_islands, ran_out_ticks, .. } = runs[0][at].effort;
        let counts =
            [max.into(), budget.unwrap_or(0).into(), max_islands.into(), ran_out_ticks].map(|it| it.to_string());
        table::row([name.to_owned(), figure(mean(at)), figure(worst(at))].into_iter().chain(counts));
    }
    table::head_of_pairs("What the wrecking balls cost");
    table::pair(("The mean tick with 10", mean(1)), ("`pile` alone", mean(0)), "ms", Target::AtMost(1.3));
    table::pair(("The worst tick with 1,000", worst(2)), ("With no budget", worst(3)), "ms", Target::None);
    Ok(())
}

/// They hang in rows, clear of the cubes and the ground.
fn pile_beside(balls: u32) -> Result<Scene, Failure> {
    let path = crate::scenes::named("pile");
    let pivot = |at: u32| dvec3(25.0 + 10.0 * f64::from(at / 100), 10.0, f64::from(at % 100) - 50.0);
    let chains = String::from_iter((0..balls).map(|at| ball_on_a_chain(&format!("ball{at}"), pivot(at))));
    Ok(Scene::parse(&(fs::read_to_string(&path)? + &chains), &path)?)
}

fn run(scene: &Scene, simd: Simd) -> Result<Cost, Failure> {
    let mut region = HeapRegion::new(&scene.capacities()?)?;
    let (mut world, mut cost) = (scene.realise(&mut region)?.0, Cost::default());
    world.set_simd(simd);
    for _ in 0..scene.ticks {
        let start = Instant::now();
        let report = world.tick(&Serial);
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        if report.dropped.total() > 0 {
            return Err(format!("nothing should be dropped: {report:?}").into());
        }
        cost.mean_ms += milliseconds / scene.ticks as f64;
        cost.worst_ms = if milliseconds > cost.worst_ms { milliseconds } else { cost.worst_ms };
        cost.effort.add(report.effort);
    }
    Ok(cost)
}
