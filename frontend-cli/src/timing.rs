//! Tick times, in fixed memory however long the run.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use serde::Serialize;
use sim_core::telemetry::{Budget, FrameTimes, Telemetry};
use sim_core::threads::Executor;
use sim_core::{Error, Phase, TickReport, World};

const HOUR_NANOSECONDS: u64 = 3_600_000_000_000;

/// In milliseconds. The median and the 99th percentile are right to one part in 1,000.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Spread {
    pub median: Option<f64>,
    pub p99: Option<f64>,
    pub mean: Option<f64>,
    pub max: Option<f64>,
}

pub struct Samples {
    nanoseconds: Histogram<u64>,
    total: Duration,
    longest: Duration,
}

impl Samples {
    pub fn new() -> Self {
        let nanoseconds = Histogram::new_with_max(HOUR_NANOSECONDS, 3).expect("the bounds are valid");
        Self { nanoseconds, total: Duration::ZERO, longest: Duration::ZERO }
    }

    pub fn add(&mut self, time: Duration) {
        self.nanoseconds.saturating_record(time.as_nanos() as u64);
        (self.total, self.longest) = (self.total + time, self.longest.max(time));
    }

    pub fn spread(&self) -> Spread {
        let count = self.nanoseconds.len();
        let measured = |time: Duration| (count > 0).then_some(time.as_nanos() as f64 / 1e6);
        let quantile =
            |share| measured(Duration::from_nanos(self.nanoseconds.value_at_quantile(share)).min(self.longest));
        let mean = measured(self.total).map(|total| total / count as f64);
        Spread { median: quantile(0.5), p99: quantile(0.99), mean, max: measured(self.longest) }
    }
}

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
        Self { whole: Samples::new(), physics: Samples::new(), telemetry }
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
