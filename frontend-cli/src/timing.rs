//! Tick times, in fixed memory however long the run.

use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use serde::Serialize;
use sim_core::threads::Executor;
use sim_core::{Error, TickReport, World};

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

pub struct TickTimes {
    pub whole: Samples,
    pub physics: Samples,
}

impl TickTimes {
    pub fn new() -> Self {
        Self { whole: Samples::new(), physics: Samples::new() }
    }

    /// Times `events` and then one tick.
    pub fn tick(
        &mut self,
        world: &mut World<'_>,
        executor: &impl Executor,
        events: impl FnOnce(&mut World<'_>) -> Result<(), Error>,
    ) -> Result<TickReport, Error> {
        let start = Instant::now();
        events(world)?;
        let mut physics_end = start;
        let report = world.tick_observed(executor, |phase| {
            if phase.is_physics() {
                physics_end = Instant::now();
            }
        });
        self.whole.add(start.elapsed());
        self.physics.add(physics_end - start);
        Ok(report)
    }
}
