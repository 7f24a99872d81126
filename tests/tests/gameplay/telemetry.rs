use std::cell::Cell;

use sim_core::telemetry::{Budget, Telemetry};
use sim_core::threads::Serial;
use sim_core::{Capacities, Phase};

#[test]
fn overruns_are_counted_for_each_budget_and_blamed_on_what_spiked() {
    let now = Cell::new(500);
    let mut telemetry = Telemetry::<_, 4>::new(|| now.get());
    let frames = [[5000, 1000]; 20].into_iter().chain([[5000, 1940], [5000, 2500], [8000, 1000], [5000, 12_000]]);
    for microseconds in frames {
        now.set(now.get() + 99_000_000);
        telemetry.begin_frame();
        for (phase, time) in [Phase::Solver, Phase::Draw].into_iter().zip(microseconds) {
            now.set(now.get() + time * 1000);
            telemetry.finished(phase);
        }
        telemetry.end_frame();
    }
    let blamed = |budget| telemetry.overruns(budget).blamed().collect::<Vec<_>>();
    assert_eq!(blamed(Budget::Hz144), [(Phase::Solver, 1), (Phase::Draw, 2)]);
    assert_eq!(blamed(Budget::Hz120), [(Phase::Solver, 1), (Phase::Draw, 1)]);
    assert_eq!(blamed(Budget::Hz60), [(Phase::Draw, 1)]);
    assert!(telemetry.frames().map(|it| it.nanoseconds() / 1000).eq([6940, 7500, 9000, 17_000]));
}

#[test]
fn a_tick_reports_its_phases_in_their_order() {
    let mut phases = Vec::new();
    tests::world_with(Capacities::new(), Default::default()).tick_observed(&Serial, |phase| phases.push(phase));
    assert_eq!(phases, Phase::ALL[Phase::Steering as usize..=Phase::Animation as usize]);
}
