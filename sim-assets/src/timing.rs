//! The times in a JSON report.

use std::time::Duration;

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};

const HOUR_NANOSECONDS: u64 = 3_600_000_000_000;

/// In milliseconds. The median and the 99th percentile are right to one part in 1,000.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spread {
    /// The middle one.
    pub median: Option<f64>,
    /// What 99 in 100 are within.
    pub p99: Option<f64>,
    /// Their sum over their number.
    pub mean: Option<f64>,
    /// The longest.
    pub max: Option<f64>,
}

/// Times, in fixed memory however many there are.
pub struct Samples {
    nanoseconds: Histogram<u64>,
    total: Duration,
    longest: Duration,
}

impl Default for Samples {
    fn default() -> Self {
        let nanoseconds = Histogram::new_with_max(HOUR_NANOSECONDS, 3).expect("the bounds are valid");
        Self { nanoseconds, total: Duration::ZERO, longest: Duration::ZERO }
    }
}

impl Samples {
    /// It does not allocate.
    pub fn add(&mut self, time: Duration) {
        self.nanoseconds.saturating_record(time.as_nanos() as u64);
        (self.total, self.longest) = (self.total + time, self.longest.max(time));
    }

    /// Each figure is absent if there are no times.
    pub fn spread(&self) -> Spread {
        let count = self.nanoseconds.len();
        let measured = |time: Duration| (count > 0).then_some(time.as_nanos() as f64 / 1e6);
        let quantile =
            |share| measured(Duration::from_nanos(self.nanoseconds.value_at_quantile(share)).min(self.longest));
        let mean = measured(self.total).map(|total| total / count as f64);
        Spread { median: quantile(0.5), p99: quantile(0.99), mean, max: measured(self.longest) }
    }
}
