//! The solver's effort over a run, for a report. The field names are the JSON keys.

use std::fmt;

use serde::Serialize;
use sim_core::Effort;

/// What many ticks spent on hard islands, in the units of [`Effort`].
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct EffortTally {
    /// What each tick might spend. It is absent until one has run, like the mean.
    pub budget: Option<u32>,
    /// Of a tick.
    pub mean: Option<f64>,
    /// The most that a tick spent.
    pub max: u32,
    /// The most hard islands in a tick.
    pub max_islands: u32,
    /// The ticks in which an island got less than it needed.
    pub ran_out_ticks: u64,
    #[serde(skip)]
    ticks: u64,
    #[serde(skip)]
    total: u64,
}

impl EffortTally {
    /// Counts one tick.
    pub fn add(&mut self, effort: Effort) {
        self.ticks += 1;
        self.total += u64::from(effort.spent);
        self.budget = Some(effort.budget);
        self.mean = Some(self.total as f64 / self.ticks as f64);
        self.max = self.max.max(effort.spent);
        self.max_islands = self.max_islands.max(effort.islands);
        self.ran_out_ticks += u64::from(effort.ran_out);
    }
}

impl fmt::Display for EffortTally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { budget: Some(budget), mean: Some(mean), max, max_islands, ran_out_ticks, ticks, .. } = self else {
            return out.write_str("no tick ran");
        };
        write!(out, "mean {mean:.0}, max {max} of {budget} a tick; hard islands: at most {max_islands}; ")?;
        write!(out, "ran out in {ran_out_ticks} of {ticks} ticks")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_figure_is_over_all_ticks() {
        let mut tally = EffortTally::default();
        for (spent, islands, ran_out) in [(90, 2, true), (30, 5, false), (0, 0, false)] {
            let mut effort = Effort::default();
            (effort.spent, effort.budget, effort.islands, effort.ran_out) = (spent, 100, islands, ran_out);
            tally.add(effort);
        }
        let said = "mean 40, max 90 of 100 a tick; hard islands: at most 5; ran out in 1 of 3 ticks";
        assert_eq!(tally.to_string(), said);
    }
}
