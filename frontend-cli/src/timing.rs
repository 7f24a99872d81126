//! Tick times, in fixed memory however long the run.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::Serialize;
use sim_assets::timing::Samples;
use sim_core::telemetry::{Budget, FrameTimes, Telemetry};
use sim_core::threads::Executor;
use sim_core::{Error, Phase, TickReport, World};

/// The ticks that took longer than one budget.
#[derive(Serialize)]
pub struct Overrun {
    pub budget_ms: f64,
    pub ticks: u64,
    pub blamed: BTreeMap<&'static str, u64>,
}

pub struct TickTimes {
    pub whole: Samples,
    pub physics: Samples,
    telemetry: Telemetry<Box<dyn FnMut() -> u64 + Send>, 1>,
}

impl TickTimes {
    pub fn new() -> Self {
        let epoch = Instant::now();
        let telemetry = Telemetry::new(Box::new(move || epoch.elapsed().as_nanos() as u64) as _);
        Self { whole: Samples::default(), physics: Samples::default(), telemetry }
    }

    /// Times `events` and then one tick.
    pub fn tick(
        &mut self,
        world: &mut World<'_>,
        executor: &impl Executor,
        events: impl FnOnce(&mut World<'_>) -> Result<(), Error>,
    ) -> Result<(TickReport, FrameTimes), Error> {
        self.telemetry.begin_frame();
        events(world)?;
        self.telemetry.finished(Phase::Rules);
        let report = world.tick_observed(executor, |phase| self.telemetry.finished(phase));
        let times = self.telemetry.end_frame();
        // A scene's events are calls on the physics.
        let physics = Phase::ALL.iter().filter(|&&phase| phase.is_physics() || phase == Phase::Rules);
        self.whole.add(Duration::from_nanos(times.nanoseconds()));
        self.physics.add(Duration::from_nanos(physics.map(|&phase| times.phase(phase)).sum()));
        Ok((report, times))
    }

    pub fn overruns(&self) -> Vec<Overrun> {
        let overrun = |&budget: &Budget| {
            let overruns = self.telemetry.overruns(budget);
            let blamed = overruns.blamed().map(|(phase, ticks)| (phase.name(), ticks)).collect();
            Overrun { budget_ms: budget.nanoseconds() as f64 / 1e6, ticks: overruns.frames(), blamed }
        };
        Budget::ALL.iter().map(overrun).collect()
    }
}
